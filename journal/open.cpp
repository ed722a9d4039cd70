// Creating and opening the journal's file, and what can go wrong with it.
#include <fcntl.h>
#include <linux/magic.h>
#include <sqlite3.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cstring>

#include "journal/schema.h"
#include "journal/storage.h"

namespace nictune {
namespace {

constexpr int kBusyMilliseconds = 10'000;

Error unusable_journal(const Path& path, const std::string& cause, bool lacks_privilege) {
  if (lacks_privilege && geteuid() != 0) return {Exit::refused, fmt::format("{} needs root", path.string()), "sudo !!"};
  return {Exit::refused, fmt::format("cannot use the journal {}: {}", path.string(), cause),
          "df -h " + shell_word(path.parent_path().string())};
}

void sync_folder(const Path& folder) { fsync(Descriptor(open(folder.c_str(), O_RDONLY | O_CLOEXEC)).get()); }

// Built aside and linked into place, so that a journal with no tables is always damage, never a fresh start.
void create_journal(const Path& path) {
  std::error_code shows_below;
  std::filesystem::create_directories(path.parent_path(), shows_below);
  std::string staged = path.string() + ".XXXXXX";
  const auto failure = [&] { return unusable_journal(path, std::strerror(errno), errno == EACCES || errno == ENOENT); };
  // Private to its owner: anyone who can read an SQLite file can lock its writers out.
  if (!Descriptor(mkostemp(staged.data(), O_CLOEXEC)).valid()) throw failure();
  const std::unique_ptr<const char, int (*)(const char*)> removed_at_the_end(staged.c_str(), unlink);
  migrate(staged, schema_steps());
  if (link(staged.c_str(), path.c_str()) != 0 && errno != EEXIST) throw failure();
  sync_folder(path.parent_path());
  sync_folder(path.parent_path().parent_path());
}

}  // namespace

Error damaged_journal(const Path& path, const std::string& cause) {
  const std::string file = shell_word(path.string());
  return {Exit::refused,
          fmt::format("the journal {} is damaged ({}). It is kept as it is. Restore it from a backup, or move it aside "
                      "to start a new one",
                      path.string(), cause),
          fmt::format("mv -n {0} {0}.damaged", file)};
}

Error explain_database_error(const Path& path, const SQLite::Exception& error) {
  const int code = error.getErrorCode();
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR) {
    return damaged_journal(path, error.what());
  }
  if (code == SQLITE_BUSY) {
    return {Exit::refused, "another program keeps the journal locked", "fuser -v " + shell_word(path.string())};
  }
  return unusable_journal(path, error.what(), code == SQLITE_CANTOPEN || code == SQLITE_READONLY);
}

Journal::Journal(Path path, std::string log_name) : path_(std::move(path)), log_name_(std::move(log_name)) {
  require_trusted(path_, "the journal");
  guarded([&] {
    if (!path_exists(path_)) create_journal(path_);
    database_ = std::make_unique<SQLite::Database>(path_.string(), SQLite::OPEN_READWRITE, kBusyMilliseconds);
    const std::size_t version = database_->execAndGet("PRAGMA user_version").getUInt();
    if (version == 0) throw damaged_journal(path_, "it is empty, or not nictune's");
    if (version != schema_steps().size()) migrate(path_, schema_steps());
    // EXTRA also syncs the folder, without which a power cut can undo the last commit.
    database_->exec("PRAGMA synchronous = EXTRA");
  });
}

Journal::Journal(Journal&&) noexcept = default;
Journal::~Journal() = default;

std::string Journal::identity() const {
  return guarded([&] { return memo("identity").get<std::string>(); });
}

bool Journal::is_on_ram_disk() const {
  struct statfs disk{};
  return statfs(path_.c_str(), &disk) == 0 && (disk.f_type == TMPFS_MAGIC || disk.f_type == RAMFS_MAGIC);
}

}  // namespace nictune

#include "tests/support/programs.h"

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "knobs/base/ranges.h"

namespace nictune::testing {
namespace {

// A detached worker has no stderr, so the sanitizers write here.
const ScratchFolder& sanitizer_folder() {
  static const ScratchFolder folder;
  return folder;
}

Launch launch_for(const Strings& command, const Surroundings& surroundings, int input, int out, int err) {
  const std::string log = "log_path=" + (sanitizer_folder().path() / "report").string();
  // LeakSanitizer needs ptrace, which a process under `strike` cannot have.
  const Strings plain{fmt::format("PATH={}:{}:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
                                  Path(nictune_program()).parent_path().string(), NICTUNE_BINARY_DIR),
                      "HOME=" + sanitizer_folder().path().string(), "LC_ALL=C.UTF-8",
                      fmt::format("ASAN_OPTIONS={}:detect_leaks={}", log, includes(command, "strike") ? 0 : 1),
                      "UBSAN_OPTIONS=" + log};
  return {Strings{"/usr/bin/env"} + surroundings.environment + command,
          plain,
          Signals::ours,
          input,
          out,
          err,
          -1,
          surroundings.account};
}

void kill_processes_that_name(const Path& folder) {
  for (const std::string& pid : list_folder("/proc")) {
    const auto number = parse_number<pid_t>(pid);
    if (number && contains(read_trimmed("/proc/" + pid + "/cmdline").value_or(""), folder.string())) {
      kill(*number, SIGKILL);
    }
  }
}

}  // namespace

Json Ran::json() const {
  Json parsed = Json::parse(out, nullptr, false);
  if (parsed.is_discarded()) throw std::runtime_error("not one JSON document:\n" + out + err);
  return parsed;
}

std::string Ran::said() const { return join(split(out + " " + err), " "); }

std::ostream& operator<<(std::ostream& stream, const Ran& ran) {
  return stream << "exit " << ran.exit << "\n" << ran.out << ran.err;
}

Ran run(const Strings& command, const Surroundings& surroundings) { return Background(command, surroundings).wait(); }

Background::Background(const Strings& command, const Surroundings& surroundings)
    : input_(memory_file(surroundings.input)),
      process_(launch_for(command, surroundings, input_.get(), out_.get(), err_.get())) {}

Background::~Background() {
  try {
    if (process_.wait_for(Seconds(0))) return;
    signal(SIGKILL);
    process_.wait();
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): it is gone already
  }
}

Ran Background::wait() {
  const int exit = process_.wait();
  return {exit, contents_of(out_), contents_of(err_)};
}

std::string nictune_program() {
  const std::string given = environment_variable("NICTUNE_PROGRAM");
  return given.empty() ? NICTUNE_BINARY_DIR "/nictune" : given;
}

Path source_file(const std::string& relative) { return Path(NICTUNE_SOURCE_DIR) / relative; }

bool eventually(const std::function<bool()>& holds, Seconds limit) {
  for (const Seconds start = uptime(); uptime() - start < limit; std::this_thread::sleep_for(Seconds(0.02))) {
    if (holds()) return true;
  }
  return holds();
}

Strings operator+(Strings left, const Strings& right) {
  extend(left, right);
  return left;
}

ScratchFolder::ScratchFolder() {
  umask(022);
  std::string pattern = std::filesystem::temp_directory_path() / "nictune-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), pattern);
  path_ = pattern;
  chmod(pattern.c_str(), 0755);
}

ScratchFolder::~ScratchFolder() {
  kill_processes_that_name(path_);
  std::error_code still_in_use;
  std::filesystem::remove_all(path_, still_in_use);
}

Path write_file(Path file, std::string_view text) {
  std::filesystem::create_directories(file.parent_path());
  replace_file(file, text);
  return file;
}

std::string take_sanitizer_reports() {
  std::string reports;
  for (const std::string& name : list_folder(sanitizer_folder().path())) {
    if (!name.starts_with("report")) continue;
    reports += read_trimmed(sanitizer_folder().path() / name).value_or("");
    std::filesystem::remove(sanitizer_folder().path() / name);
  }
  return reports;
}

}  // namespace nictune::testing

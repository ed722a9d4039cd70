#include "tests/rig/node/flash.h"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <endian.h>
#include <fmt/format.h>

#include "tests/rig/node/knobs.h"

namespace rig {
namespace {

constexpr uint32_t port_scope = 1;

// The database writes offsets and sizes as 0xBYTES.BITS.
unsigned in_bits(const std::string& text) {
  const size_t dot = text.find('.');
  return std::stoul(text, nullptr, 16) * 8 + (dot == std::string::npos ? 0 : std::stoul(text.substr(dot + 1)));
}

std::optional<uint32_t> factory_value(std::string_view parameter, const Shape& shape) {
  for (const Knob& knob : knobs) {
    if (knob.parameter == parameter) return knob.factory;
  }
  if (parameter == "ROCE_CC_PRIO_MASK") return 255;
  if (parameter == "LINK_TYPE") return shape.is_infiniband() ? 1 : 2;
  if (parameter == "ROCE_CC_LEGACY_DCQCN") return 1;
  return std::nullopt;
}

}  // namespace

FlashLayout::FlashLayout(const Shape& shape) {
  const fs::path& database = shape.database;
  if (!fs::exists(database)) {
    throw std::runtime_error(database.string() + " is missing; install mstflint, or give --database");
  }
  const SQLite::Database source(database.string());
  // Switches, modules and QCN are not modelled.
  SQLite::Statement tlvs(
      source, "SELECT name, id, class, size FROM tlvs WHERE class NOT IN (6, 8, 9) AND name NOT GLOB '*_qcn'");
  while (tlvs.executeStep()) {
    tlvs_[tlvs.getColumn(0).getString()] = {tlvs.getColumn(1).getUInt(), tlvs.getColumn(2).getUInt(),
                                            std::vector<uint32_t>((tlvs.getColumn(3).getUInt() + 3) / 4)};
  }
  // The card has every capability but the 32-bit rates.
  SQLite::Statement fields(source,
                           "SELECT tlv_name, offset, p.size, p.mlxconfig_name,"
                           " cap AND type = 'BOOL' AND p.name NOT GLOB '*32b_rate*'"
                           " FROM params p JOIN tlvs t ON t.name = tlv_name");
  while (fields.executeStep()) {
    const Field field{fields.getColumn(0).getString(), in_bits(fields.getColumn(1).getString()),
                      in_bits(fields.getColumn(2).getString())};
    const auto tlv = tlvs_.find(field.tlv);
    if (tlv == tlvs_.end() || field.width > 32) continue;
    const std::string parameter = fields.getColumn(3).getString();
    if (!parameter.empty()) fields_.emplace(parameter, field);
    if (const uint32_t factory = factory_value(parameter, shape).value_or(fields.getColumn(4).getUInt())) {
      tlv->second.factory_words.at(field.offset / 32) |= factory << field.offset % 32;
    }
  }
}

std::string FlashLayout::Tlv::type(unsigned port) const {
  return fmt::format("{:08x}", scope << 24 | (scope == port_scope ? port << 16 : 0) | index);
}

const FlashLayout::Field& FlashLayout::find(std::string_view parameter) const {
  const auto field = fields_.find(parameter);
  if (field == fields_.end()) {
    throw std::invalid_argument(fmt::format("unknown parameter {}; give a name such as RPG_TIME_RESET", parameter));
  }
  return field->second;
}

Tlvs FlashLayout::factory_settings(unsigned ports) const {
  Tlvs settings;
  for (const auto& [name, tlv] : tlvs_) {
    std::string bytes;
    for (const uint32_t word : tlv.factory_words) {
      const uint32_t stored = htobe32(word);
      bytes.append(reinterpret_cast<const char*>(&stored), sizeof stored);
    }
    for (unsigned port = 1; port <= ports; ++port) settings[tlv.type(port)] = bytes;
  }
  return settings;
}

uint32_t FlashLayout::value(const fs::path& card, Layer layer, std::string_view parameter, unsigned port) const {
  const Field& field = find(parameter);
  const Tlv& tlv = tlvs_.at(field.tlv);
  const size_t word_index = field.offset / 32;
  uint32_t word = tlv.factory_words.at(word_index);
  if (auto bytes = read_bytes(card / (layer == Layer::current ? "current" : "next") / tlv.type(port))) {
    bytes->resize(tlv.factory_words.size() * sizeof word);
    bytes->copy(reinterpret_cast<char*>(&word), sizeof word, word_index * sizeof word);
    word = be32toh(word);
  }
  return word >> field.offset % 32 & ((uint64_t{1} << field.width) - 1);
}

Tlvs changed_settings(const fs::path& card) {
  Tlvs changed;
  for (const fs::path& stored : fs::directory_iterator(card / "next")) {
    const std::string factory = read_bytes(card / "default" / stored.filename()).value_or("");
    std::string bytes = required_bytes(stored);
    // Firmware reads a short TLV as if zeros followed it.
    bytes.resize(std::max(factory.size(), bytes.find_last_not_of('\0') + 1));
    if (bytes != factory) changed[stored.filename()] = bytes;
  }
  return changed;
}

void load_next_boot_settings(const fs::path& card) {
  fs::remove_all(card / "current");
  make_folder(card / "current");
  for (const fs::path& stored : fs::directory_iterator(card / "next")) {
    put_bytes(card / "current" / stored.filename(), required_bytes(stored));
  }
}

void write_database_without(const fs::path& database, const std::vector<std::string>& parameters,
                            const fs::path& copy) {
  put_bytes(copy, required_bytes(database));
  SQLite::Database edited(copy.string(), SQLite::OPEN_READWRITE);
  edited.exec("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF");
  for (const std::string& parameter : parameters) {
    SQLite::Statement update(edited, "UPDATE params SET supported_from_version = 15 WHERE mlxconfig_name = ?");
    update.bind(1, parameter);
    update.exec();
  }
}

}  // namespace rig

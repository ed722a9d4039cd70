// A card's stored settings. Where each parameter sits in the firmware's TLVs comes from the tool's own database.
#pragma once
#include <vector>

#include "tests/rig/node/node.h"

namespace rig {

enum class Layer { current, next_boot };

// TLVs' bytes by type, which in hexadecimal is also the name of the file.
using Tlvs = std::map<std::string, std::string>;

class FlashLayout {
 public:
  explicit FlashLayout(const Shape& shape);

  Tlvs factory_settings(unsigned ports) const;
  uint32_t value(const fs::path& card, Layer layer, std::string_view parameter, unsigned port) const;
  void require(std::string_view parameter) const { find(parameter); }

 private:
  struct Tlv {
    uint32_t index;
    uint32_t scope;
    std::vector<uint32_t> factory_words;

    std::string type(unsigned port) const;
  };
  struct Field {
    std::string tlv;
    unsigned offset;  // in bits, as is the width
    unsigned width;
  };

  const Field& find(std::string_view parameter) const;

  std::map<std::string, Tlv> tlvs_;
  std::map<std::string, Field, std::less<>> fields_;
};

// The next-boot TLVs whose bytes differ from the factory's.
Tlvs changed_settings(const fs::path& card);

// What firmware does when it starts: the next-boot settings become the current ones.
void load_next_boot_settings(const fs::path& card);

// Copies the database, with `parameters` marked as needing a newer TLV version than the virtual firmware has.
void write_database_without(const fs::path& database, const std::vector<std::string>& parameters, const fs::path& copy);

}  // namespace rig

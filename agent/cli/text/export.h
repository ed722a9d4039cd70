// The journal's entries for programs and spreadsheets.
#pragma once

#include "journal/entry.h"

namespace nictune {

// Ports and changes are nearly all of a listing, so it writes changes directly, and the same ports only once.
class EntryJsonWriter {
 public:
  std::string operator()(Entry entry);

 private:
  Ports ports_;
  std::string ports_json_ = "[]";
};

Json entry_json(const Entry& entry);

extern const char* const kCsvHeader;
// A line for each change, or one for an entry with none.
std::string entry_csv(const Entry& entry);

}  // namespace nictune

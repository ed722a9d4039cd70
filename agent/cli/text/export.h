// The journal's entries for programs and spreadsheets.
#pragma once

#include "journal/entry.h"

namespace nictune {

Json entry_json(const Entry& entry);

extern const char* const kCsvHeader;
// A line for each change, or one for an entry with none.
std::string entry_csv(const Entry& entry);

}  // namespace nictune

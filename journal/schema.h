#pragma once

#include <span>
#include <string_view>

#include "knobs/base/files.h"

namespace nictune {

// Step N takes a journal from version N to N + 1. A released step never changes.
std::span<const std::string_view> schema_steps();

// Runs the steps that the file lacks, in one transaction, after copying it to FILE.vN. Refuses a newer file.
void migrate(const Path& path, std::span<const std::string_view> steps);

}  // namespace nictune

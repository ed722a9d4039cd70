#pragma once

#include <string>
#include <vector>

#include "knobs/base/json.h"
#include "knobs/base/text.h"

namespace nictune {

// In rising order of severity.
enum class Grade { pass, unknown, fail };
NLOHMANN_JSON_SERIALIZE_ENUM(Grade, {{Grade::unknown, "unknown"}, {Grade::pass, "pass"}, {Grade::fail, "fail"}})

// One line of the checklist. What could not be read is unknown, never a pass.
struct Finding {
  std::string item;  // a stable name for programs, such as "mtu" or "switch-pfc"
  Grade grade = Grade::unknown;
  std::string where;  // the ports that it speaks of, folded; empty for the whole host or switch
  std::string found;
  std::string wanted;
  Strings mend;  // commands that mend a failure, or that would supply what is unknown

  bool operator==(const Finding&) const = default;
  NICTUNE_JSON(Finding, item, grade, where, found, wanted, mend)
};

using Findings = std::vector<Finding>;

}  // namespace nictune

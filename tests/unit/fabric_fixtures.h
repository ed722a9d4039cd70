#pragma once

#include <gmock/gmock.h>

#include "agent/fabric/chain.h"
#include "agent/fabric/switch.h"
#include "knobs/base/ranges.h"
#include "tests/unit/captures.h"

namespace nictune::fabric_test {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline const Standard kLossless = {9000, 26, 3, 48, 6, true, true, Scheduler::any, 150000, 1500000, 100};
inline const Standard kLossy = {9000, 26, 3, 48, 6, false, false, Scheduler::any, 150000, 1500000, 100};

inline const std::string kGoodLeaf =
    "nv set interface swp1-4 qos pfc-watchdog state enable\n"
    "nv set qos roce mode lossless\n";

inline const std::string kWatchdogTable = R"(cumulus@leaf:~$ nv show interface swp2 qos pfc-watchdog
       operational  applied
-----  -----------  -------
state  enabled      enabled

PFC WD Status
================
    traffic-class  status    deadlock-count
    -------------  --------  --------------
    0              OK        1
    3              DEADLOCK  4
)";

inline SwitchModel switch_of(const Strings& texts) {
  return read_switch(mapped(texts, [](const std::string& text) { return UserFile{"leaf.txt", text}; }));
}

// The good leaf with more settings, each the words after `nv set`.
inline std::string leaf_with(const Strings& settings) {
  return kGoodLeaf + join(mapped(settings, [](const std::string& setting) { return "nv set " + setting + "\n"; }), "");
}

inline Strings items_graded(const Findings& findings, Grade grade) {
  return mapped(filtered(findings, [&](const Finding& finding) { return finding.grade == grade; }), &Finding::item);
}

// The worst line of an item.
inline Finding line_of(const Findings& findings, const std::string& item) {
  const Findings lines = filtered(findings, [&](const Finding& finding) { return finding.item == item; });
  return lines.empty() ? Finding{.found = "(no such line)"} : std::ranges::max(lines, {}, &Finding::grade);
}

}  // namespace nictune::fabric_test

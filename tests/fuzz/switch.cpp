#include "agent/fabric/chain.h"
#include "tests/fuzz/fuzz.h"

void nictune::fuzz(std::string_view input) {
  const SwitchModel model = read_switch({{"input", std::string(input)}});
  const SwitchOptions options{"", 8e-6, 400};
  const Standard standard{9000, 26, 3, 48, 6, true, true, Scheduler::any, 150000, 1500000, 100};
  for (const Finding& finding : check_switch(model, standard, options)) {
    require((finding.grade == Grade::pass) == finding.mend.empty());
  }
  const std::string drawing = draw_chain(follow_chain({"nic", 26, 3, 48, 9000, true, true, true}, model, options));
  for (const auto line : split(drawing, "\n")) require(line.size() <= 80);
}

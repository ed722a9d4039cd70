#include "agent/diagnosis/sampler.h"

#include <thread>

#include "knobs/base/parallel.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

constexpr Seconds kLoadPoll{0.05};
constexpr Seconds kEndPoll{0.005};

Observation live_knobs(const Context& context, const Ports& ports) {
  return observe(context.tools(), ports, {.running = tunable_knobs()});
}

void note_who_is_in_charge(const Root& root, const Observation& seen, Sample& sample) {
  const bool only_dcqcn = std::ranges::all_of(sample.ports, [&](const Port& port) {
    return lookup(seen.values, {port.id, Layer::current, Setting::named("roce_cc_legacy_dcqcn")}) == 1;
  });
  if (only_dcqcn) return;
  if (const Strings rivals = root.running_among({"doca_spcx_cc", "doca_pcc"}); !rivals.empty()) {
    sample.clues.other_causes.push_back(
        {"", join(rivals) + " is running, so another algorithm controls congestion", "pgrep -a doca_"});
  } else {
    sample.notes.emplace_back(
        "Whether DCQCN is in charge is undetermined: newer NICs may negotiate ZTR-RTT. Only a trial proves that a knob "
        "matters.");
  }
}

}  // namespace

Sample prepare_sample(NodeAccess& node, bool may_read_flash) {
  Sample sample{.ports = node.context.select(node.present).ports};
  Query query{.running = tunable_knobs(), .columns = Columns::all, .current_if_no_live = may_read_flash};
  if (may_read_flash) query.flash = settings_with({Role::card_mode});
  const Observation seen = node.observe(sample.ports, query);
  sample.running = seen.running();
  note_who_is_in_charge(node.context.root, seen, sample);
  // Evidence holds only while the knobs keep their values, so those must be known.
  sample.clues.spoilers =
      summarize(filtered(seen.failed_reads(), [](const auto& item) { return item.first.setting->role == Role::knob; }),
                sample.ports);
  return sample;
}

Sampler::Sampler(const Context& context, Sample prepared)
    : context_(context),
      sample_(std::move(prepared)),
      live_(live_knobs(context, sample_.ports)),
      first_(read_all_ports(read_counters)) {}

std::vector<Counters> Sampler::read_all_ports(Counters (*read)(const Tools&, const Port&)) const {
  return in_parallel(sample_.ports, [&](const Port& port) { return read(context_.tools(), port); });
}

void Sampler::watch_until(const std::function<bool()>& is_over) {
  const auto read_bytes = [&] {
    return mapped(sample_.ports, [&](const Port& port) { return rdma_bytes(context_.root, port).value_or(0); });
  };
  std::optional<Seconds> load_began;
  Seconds then = uptime();
  std::vector<double> before = read_bytes();
  for (bool over = false; !over;) {
    while (!over && uptime() - then < kLoadPoll) {
      std::this_thread::sleep_for(kEndPoll);
      over = is_over();
    }
    const Seconds now = uptime();
    const std::vector<double> after = read_bytes();
    for (std::size_t i = 0; i < after.size(); ++i) {
      const double gbps = (after[i] - before[i]) * 8e-9 / (now - then).count();
      if (gbps <= context_.config.thresholds.loaded * sample_.ports[i].rate_gbps) continue;
      load_began = load_began.value_or(then);
      busy_ = now - *load_began;
    }
    then = now;
    before = after;
  }
}

Sample Sampler::finish() {
  last_ = read_all_ports(read_closing_counters);
  sample_.window = busy_.value_or(last_.front().taken_at - first_.front().taken_at);
  for (std::size_t i = 0; i < last_.size(); ++i) {
    const Port& port = sample_.ports[i];
    PortTraffic& traffic = sample_.traffic.emplace_back(traffic_between(port, first_[i], last_[i], busy_));
    if (port.owns_rdma_device()) continue;
    // A bond's first member has counted the RDMA device's events already; only the link's own are this one's.
    traffic.packets = traffic.marks = traffic.cnps_sent = traffic.cnps_handled = traffic.loss = 0;
  }
  if (live_knobs(context_, sample_.ports).values != live_.values) {
    sample_.clues.spoilers.push_back({"", "a knob changed during the window", "nictune blame"});
  }
  return sample_;
}

}  // namespace nictune

#include "agent/diagnosis/verdict.h"

#include <gmock/gmock.h>

namespace nictune {
namespace {

using Increase = std::map<std::string, std::uint64_t>;

// One second of a 400 Gb/s port that carries ten million packets, with PFC on.
struct Window {
  Counters first{Seconds(1), {}, true};
  Counters last{Seconds(2), {}, true};

  explicit Window(const Increase& increase) {
    for (const char* name : {"np_ecn_marked_roce_packets", "np_cnp_sent", "rp_cnp_handled", "rp_cnp_ignored",
                             "roce_slow_restart_cnps", "packet_seq_err", "local_ack_timeout_err", "rx_crc_errors_phy",
                             "rx_prio3_pause_duration", "tx_prio3_pause_duration"}) {
      move(name, 0);
    }
    for (const char* name : {"port_xmit_data", "port_rcv_data"}) move(name, 7'000'000'000);
    for (const char* name : {"port_xmit_packets", "port_rcv_packets"}) move(name, 10'000'000);
    for (const auto& [name, count] : increase) move(name, count);
  }

  void move(const std::string& name, std::uint64_t count) {
    first.values[name] = 1000;
    last.values[name] = 1000 + count;
  }

  void drop(const std::string& name) {
    first.values.erase(name);
    last.values.erase(name);
  }

  PortTraffic traffic() const {
    return traffic_between({.name = "mlx5_0", .rate_gbps = 400}, first, last, std::nullopt);
  }
  Judgement judged(std::optional<double> performance) const {
    return judge({traffic()}, {.performance = performance}, {});
  }
};

Increase congested(Increase more = {}) {
  more.insert({{"np_ecn_marked_roce_packets", 1000}, {"np_cnp_sent", 1000}, {"rp_cnp_handled", 1000}});
  return more;
}

TEST(Verdict, TheFirstRowThatMatchesDecides) {
  using enum Verdict;
  const std::vector<std::tuple<Increase, std::optional<double>, Verdict, std::string>> rows{
      {congested({{"rx_crc_errors_phy", 1}}), 0.95, not_dcqcn, "rx_crc_errors_phy rose by 1"},
      {congested({{"rx_corrected_bits_phy", 1'000'000}}), 0.5, over_reacting, "slow down too much"},
      {congested({{"outbound_pci_stalled_rd", 40}}), 0.5, over_reacting, "slow down too much"},
      {{{"link_downed", 1}, {"port_xmit_data", 0}, {"port_rcv_data", 0}}, 0.5, not_dcqcn, "went down"},
      {congested({{"port_xmit_data", 249'000'000}, {"port_rcv_data", 0}}), 0.5, inconclusive,
       "idle counters prove nothing"},
      {congested({{"port_xmit_data", 251'000'000}, {"port_rcv_data", 0}}), 0.5, over_reacting, "50%"},
      {congested({{"rx_prio3_pause_duration", 500'000}}), 0.85, healthy, "85%"},
      {congested({{"packet_seq_err", 10}}), 0.95, under_reacting, "loss"},
      {congested({{"packet_seq_err", 9}}), 0.95, healthy, "no loss"},
      {congested({{"out_of_sequence", 5000}, {"out_of_buffer", 5000}}), 0.95, healthy, "no loss"},
      {congested({{"out_of_sequence", 5000}, {"local_ack_timeout_err", 1}}), 0.95, under_reacting, "loss"},
      {congested({{"rx_prio3_discards", 50}}), 0.95, under_reacting, "loss"},
      {{{"rx_prio3_pause_duration", 10'001}}, std::nullopt, not_dcqcn, "probably not marking"},
      {{{"rx_global_pause_duration", 10'001}}, 0.5, not_dcqcn, "probably not marking"},
      {{{"tx_prio3_pause_duration", 10'001}}, 0.5, not_dcqcn, "host is the bottleneck"},
      {congested({{"rx_prio3_pause_duration", 10'001}}), std::nullopt, under_reacting, "pauses"},
      {congested({{"tx_prio3_pause_duration", 10'001}}), 0.5, inconclusive, "send pauses"},
      {congested(), std::nullopt, inconclusive, "throughput is unknown"},
      {{{"np_ecn_marked_roce_packets", 999}, {"rp_cnp_handled", 999}}, 0.5, not_dcqcn, "NCCL_IB_HCA"},
      {congested(), 0.699, over_reacting, "69%"},
      {congested(), 0.70, inconclusive, "neither healthy nor clearly slow"},
      {congested({{"rp_cnp_handled", 0}}), 0.5, inconclusive, "marks without CNPs"},
      {congested({{"roce_slow_restart_cnps", 5000}}), 0.5, inconclusive, "marks without CNPs"},
  };
  for (const auto& [increase, performance, verdict, words] : rows) {
    const Judgement judgement = Window(increase).judged(performance);
    EXPECT_EQ(name_of(judgement.verdict), name_of(verdict)) << judgement.rule;
    EXPECT_THAT(judgement.rule, testing::HasSubstr(words));
  }
}

TEST(Verdict, AMissingCounterIsNotZero) {
  for (const auto& [name, value] : Window({}).first.values) {
    Window window(congested());
    window.drop(name);
    EXPECT_EQ(window.judged(0.5).verdict, Verdict::inconclusive) << name;
  }
}

TEST(Verdict, PauseCountersAreNeededOnlyWithPfcOn) {
  Window window(congested());
  window.drop("rx_prio3_pause_duration");
  window.drop("tx_prio3_pause_duration");
  window.last.pfc_on = false;
  EXPECT_EQ(window.judged(0.5).verdict, Verdict::over_reacting);
  window.last.pfc_on.reset();
  EXPECT_EQ(window.judged(0.5).verdict, Verdict::inconclusive);
}

TEST(Verdict, ANarrowCounterWrapsButAWideOneWasReset) {
  Window window(congested());
  window.first.values["packet_seq_err"] = 4294967290;
  window.last.values["packet_seq_err"] = 94;
  EXPECT_EQ(window.traffic().loss, 100);
  window.last.values["rp_cnp_handled"] = 5;
  EXPECT_THAT(window.judged(0.5).rule, testing::HasSubstr("rp_cnp_handled was reset"));
}

TEST(Verdict, OnlyAWholeJobShowsLostCnps) {
  const Traffic traffic{Window(congested({{"np_cnp_sent", 10'000}})).traffic()};
  EXPECT_EQ(judge(traffic, {.performance = 0.5}, {}).verdict, Verdict::over_reacting);
  EXPECT_THAT(judge(traffic, {.performance = 0.5, .is_whole_job = true}, {}).rule,
              testing::HasSubstr("90% of the CNPs"));
}

}  // namespace
}  // namespace nictune

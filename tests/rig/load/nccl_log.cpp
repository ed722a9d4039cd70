#include "tests/rig/load/nccl_log.h"

#include <fmt/format.h>

#include <array>

namespace rig {
namespace {

constexpr std::array<unsigned, 8> gpu_buses = {0x1b, 0x43, 0x52, 0x61, 0x9d, 0xc3, 0xd1, 0xdf};
constexpr uint64_t smallest_size = 8, largest_size = uint64_t{8} << 30;
constexpr size_t first_pid = 5000;

// A message of this size reaches half of the bandwidth: below it, latency dominates.
constexpr double half_bandwidth_size = 16e6;

double share_of_bandwidth(double size) { return size / (size + half_bandwidth_size); }

std::string measurement(double size, double busbw, double bus_factor, uint64_t wrong) {
  const double algbw = busbw / bus_factor, microseconds = size / algbw / 1e3;
  const int decimals = microseconds >= 10'000 ? 0 : microseconds >= 100 ? 1 : 2;
  return fmt::format("  {:7.{}f}  {:6.2f}  {:6.2f}  {:5g}", microseconds, decimals, algbw, busbw,
                     static_cast<double>(wrong));
}

}  // namespace

std::string NcclLog::preamble() const {
  std::string text = fmt::format(
      "# nThread 1 nGpus 1 minBytes {} maxBytes {} step: 2(factor) warmup iters: 5 iters: 20 agg iters: 1 "
      "validation: 1 graph: 0\n#\n# Using devices\n",
      smallest_size, largest_size);
  for (size_t rank = 0; rank < hosts_.size() * gpu_buses.size(); ++rank) {
    const size_t device = rank % gpu_buses.size();
    text += fmt::format("#  Rank {:2} Group  0 Pid {:6} on {:>10} device {:2} [0000:{:02x}:00] Virtual GPU\n", rank,
                        first_pid + device, hosts_[rank / gpu_buses.size()], device, gpu_buses[device]);
  }
  return text;
}

std::string NcclLog::failure() const {
  return fmt::format(
      "{0}: Test NCCL failure common.cu:1005 'unhandled system error (run with NCCL_DEBUG=INFO for details) / '\n"
      " .. {0} pid {1}: Test failure common.cu:891\n",
      hosts_.front(), first_pid);
}

std::string NcclLog::heading() {
  std::string text = fmt::format("#\n#{:>74}{:>31}\n", "out-of-place", "in-place");
  constexpr std::string_view row =
      "# {0:>10}  {1:>12}  {2:>8}  {3:>6}  {4:>6}  {5:>7}  {6:>6}  {7:>6} {8:>6}  {5:>7}  {6:>6}  {7:>6} {8:>6}\n";
  text += fmt::format(row, "size", "count", "type", "redop", "root", "time", "algbw", "busbw", "#wrong");
  return text + fmt::format(row, "(B)", "(elements)", "", "", "", "(us)", "(GB/s)", "(GB/s)", "");
}

std::string NcclLog::results(double peak_busbw, Values values) const {
  constexpr double in_place_share = 0.997;
  const auto ranks = static_cast<double>(hosts_.size() * gpu_buses.size());
  const double bus_factor = 2 * (ranks - 1) / ranks;
  std::string text;
  double sum = 0;
  int measurements = 0;
  for (uint64_t size = smallest_size; size <= largest_size; size *= 2) {
    const auto bytes = static_cast<double>(size);
    const uint64_t elements = size / sizeof(float), wrong = values == Values::wrong ? elements : 0;
    const double out_of_place = peak_busbw * share_of_bandwidth(bytes) / share_of_bandwidth(largest_size);
    text += fmt::format("{:12}  {:12}     float     sum      -1", size, elements);
    for (const double busbw : {out_of_place, out_of_place * in_place_share}) {
      text += measurement(bytes, busbw, bus_factor, wrong);
      sum += busbw;
      ++measurements;
    }
    text += '\n';
  }
  return text + fmt::format("# Out of bounds values : {}\n# Avg bus bandwidth    : {:g} \n#\n\n",
                            values == Values::wrong ? fmt::format("{} FAILED", measurements) : "0 OK",
                            sum / measurements);
}

}  // namespace rig

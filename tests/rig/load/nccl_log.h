// The text that all_reduce_perf prints, for eight GPUs on each host.
#pragma once
#include <string>
#include <vector>

namespace rig {

class NcclLog {
 public:
  enum class Values { right, wrong };

  explicit NcclLog(std::vector<std::string> hosts) : hosts_(std::move(hosts)) {}

  std::string preamble() const;
  std::string failure() const;
  static std::string heading();
  // The largest size reaches `peak_busbw`, in GB/s, out of place.
  std::string results(double peak_busbw, Values values) const;

 private:
  std::vector<std::string> hosts_;
};

}  // namespace rig

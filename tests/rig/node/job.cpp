#include "tests/rig/node/job.h"

namespace rig {
namespace {

constexpr std::string_view job_pid = "4242";
constexpr size_t longest_comm = 15;

}  // namespace

void start_job(const Node& node, const Buses& only, const std::string& program) {
  const std::vector<Function> functions = node.working_functions(only);
  put_line(node.root() / "proc" / job_pid / "comm", program.substr(0, longest_comm));
  put_bytes(node.root() / "proc" / job_pid / "cmdline", program + '\0');
  for (const Function& function : functions) {
    if (!function.rdma.empty()) put_line(node.root() / "rig/jobs" / function.rdma, job_pid);
  }
}

void stop_job(const Node& node, const Buses& only) {
  const fs::path users = node.root() / "rig/jobs";
  for (const Function& function : node.working_functions(only)) {
    if (!function.rdma.empty()) fs::remove(users / function.rdma);
  }
  if (!only.empty() && fs::exists(users) && !fs::is_empty(users)) return;
  fs::remove_all(users);
  fs::remove_all(node.root() / "proc" / job_pid);
}

}  // namespace rig

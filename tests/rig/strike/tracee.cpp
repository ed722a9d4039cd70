#include "tests/rig/strike/tracee.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "tests/rig/node/processes.h"

namespace rig {
namespace {

template <class Registers, class Change>
void change_registers(pid_t thread, long set, Change change) {
  Registers registers{};
  iovec place{&registers, sizeof registers};
  if (ptrace(PTRACE_GETREGSET, thread, set, &place) != 0) return;
  change(registers);
  ptrace(PTRACE_SETREGSET, thread, set, &place);
}

#if defined(__x86_64__)
auto& argument_register(user_regs_struct& all, size_t index) {
  return *std::array{&all.rdi, &all.rsi, &all.rdx, &all.r10, &all.r8, &all.r9}.at(index);
}
auto& result_register(user_regs_struct& all) { return all.rax; }
void void_call_number(pid_t thread) {
  change_registers<user_regs_struct>(thread, NT_PRSTATUS, [](user_regs_struct& all) { all.orig_rax = -1; });
}
#elif defined(__aarch64__)
auto& argument_register(user_regs_struct& all, size_t index) { return all.regs[index]; }
auto& result_register(user_regs_struct& all) { return all.regs[0]; }
void void_call_number(pid_t thread) {
  change_registers<int>(thread, NT_ARM_SYSTEM_CALL, [](int& number) { number = -1; });
}
#else
#error "strike knows the registers of x86-64 and AArch64 only"
#endif

}  // namespace

std::optional<SystemCall> Tracee::entering() const {
  __ptrace_syscall_info info{};
  if (ptrace(PTRACE_GET_SYSCALL_INFO, thread_, sizeof info, &info) < 0 || info.op != PTRACE_SYSCALL_INFO_ENTRY) {
    return std::nullopt;
  }
  SystemCall call{.number = info.entry.nr};
  std::ranges::copy(info.entry.args, call.arguments.begin());
  return call;
}

pid_t Tracee::event_pid() const {
  unsigned long pid = 0;
  ptrace(PTRACE_GETEVENTMSG, thread_, nullptr, &pid);
  return static_cast<pid_t>(pid);
}

std::string Tracee::memory(uint64_t address, size_t size) const {
  std::string bytes(size, '\0');
  const int file = open((proc_folder(thread_) / "mem").c_str(), O_RDONLY | O_CLOEXEC);
  bytes.resize(std::max<ssize_t>(pread(file, bytes.data(), size, static_cast<off_t>(address)), 0));
  close(file);
  return bytes;
}

std::string Tracee::text(uint64_t address) const {
  const std::string bytes = memory(address, PATH_MAX);
  return bytes.substr(0, bytes.find('\0'));
}

std::string Tracee::path_of(uint64_t descriptor) const {
  const int number = static_cast<int>(descriptor);
  std::error_code closed;
  return fs::read_symlink(proc_folder(thread_) / (number == AT_FDCWD ? "cwd" : "fd/" + std::to_string(number)), closed);
}

void Tracee::set_argument(size_t index, uint64_t value) const {
  change_registers<user_regs_struct>(thread_, NT_PRSTATUS, [&](auto& all) { argument_register(all, index) = value; });
}

void Tracee::skip_call() const { void_call_number(thread_); }

void Tracee::set_result(long result) const {
  change_registers<user_regs_struct>(thread_, NT_PRSTATUS, [&](auto& all) { result_register(all) = result; });
}

void Tracee::resume(int signal) const { ptrace(PTRACE_SYSCALL, thread_, nullptr, static_cast<long>(signal)); }
void Tracee::stay_stopped() const { ptrace(PTRACE_LISTEN, thread_, nullptr, nullptr); }
void Tracee::release(int signal) const { ptrace(PTRACE_DETACH, thread_, nullptr, static_cast<long>(signal)); }
void Tracee::interrupt() const { ptrace(PTRACE_INTERRUPT, thread_, nullptr, nullptr); }

}  // namespace rig

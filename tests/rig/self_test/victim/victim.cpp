// A program of nictune's shape for strike's tests: rig-victim FILE [SECONDS].
// It detaches a watcher, whose worker appends "abc" to FILE from a thread, one letter at a time. If the worker dies,
// the watcher appends "RS". With SECONDS, the watcher then sleeps that long, as a timer would, and appends "T".
#include <fcntl.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <initializer_list>
#include <string_view>

namespace {

void append_letters(int file, std::string_view letters) {
  for (const char letter : letters) {
    if (write(file, &letter, 1) != 1) _exit(1);
  }
}

[[noreturn]] void watch(int file, unsigned timer_seconds) {
  for (const int standard : {STDOUT_FILENO, STDERR_FILENO}) close(standard);
  if (fork() == 0) {
    // Not std::thread: UBSan checks its virtual calls by writing to a pipe, which is a step.
    pthread_t thread{};
    const auto work = [](void* target) -> void* {
      append_letters(*static_cast<int*>(target), "abc");
      return nullptr;
    };
    pthread_create(&thread, nullptr, work, &file);
    pthread_join(thread, nullptr);
    _exit(0);
  }
  int status = 0;
  wait(&status);
  if (WIFSIGNALED(status)) append_letters(file, "RS");
  if (timer_seconds > 0) {
    sleep(timer_seconds);
    append_letters(file, "T");
  }
  _exit(0);
}

}  // namespace

int main(int count, char** words) {
  if (count < 2) return 2;
  const int file = open(words[1], O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0644);
  if (fork() == 0) {
    setsid();
    if (fork() == 0) watch(file, count > 2 ? std::strtoul(words[2], nullptr, 10) : 0);
    _exit(0);
  }
  wait(nullptr);
}

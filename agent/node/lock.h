// /run/nictune/lock: one writer or many readers. Tools inherit the descriptor, so it is closed and never unlocked:
// the node stays locked for as long as any tool runs.
#pragma once

#include "agent/node/context.h"

namespace nictune {

class Lock {
 public:
  // Waits for readers, and up to `patience` for another writer. Throws Error with the holder's name.
  static Lock for_writing(const Context& context, Seconds patience);
  // Waits briefly for a writer, then gives up and says who it is in `holder`.
  static Lock for_reading(const Context& context);

  Lock(Lock&& other) noexcept;
  ~Lock();

  int descriptor() const { return file_.get(); }
  // Empty unless a writer kept this reader out.
  const std::string& holder() const { return holder_; }

 private:
  explicit Lock(const Root& root);

  Descriptor file_;
  Path name_card_;  // says who the writer is, while there is one
  std::string holder_;
};

}  // namespace nictune

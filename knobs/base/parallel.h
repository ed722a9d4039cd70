#pragma once

#include <future>
#include <vector>

namespace nictune {

// Runs `job` on every item at once and returns the results in order. No thread outlives the call.
template <class Item, class Job>
auto in_parallel(const std::vector<Item>& items, const Job& job) {
  using Result = std::invoke_result_t<Job, const Item&>;
  std::vector<std::future<Result>> running;
  running.reserve(items.size());
  for (const Item& item : items) {
    const auto where = &item == &items.back() ? std::launch::deferred : std::launch::async;
    running.push_back(std::async(where, std::cref(job), std::cref(item)));
  }
  if (!running.empty()) running.back().wait();  // this thread takes the last
  std::vector<Result> results;
  results.reserve(items.size());
  for (auto& future : running) results.push_back(future.get());
  return results;
}

}  // namespace nictune

#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

namespace nictune {

template <class Map>
std::optional<typename Map::mapped_type> lookup(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? std::nullopt : std::optional(found->second);
}

template <class Range, class Item>
bool includes(const Range& range, const Item& item) {
  return std::find(range.begin(), range.end(), item) != range.end();
}

template <class Range, class Projection>
auto mapped(const Range& range, const Projection& projection) {
  std::vector<std::decay_t<std::invoke_result_t<Projection, const typename Range::value_type&>>> results;
  results.reserve(range.size());
  for (const auto& item : range) results.push_back(std::invoke(projection, item));
  return results;
}

template <class Range, class Predicate>
Range filtered(const Range& range, const Predicate& keep) {
  Range kept;
  for (const auto& item : range) {
    if (std::invoke(keep, item)) kept.insert(kept.end(), item);
  }
  return kept;
}

template <class Item>
void extend(std::vector<Item>& list, const std::vector<Item>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

// Members that share a key, with the keys in order of first appearance.
template <class Key, class Member>
class Groups {
 public:
  void add(const Key& key, Member member) {
    auto group = std::find_if(groups_.begin(), groups_.end(), [&](const auto& known) { return known.first == key; });
    if (group == groups_.end()) group = groups_.insert(group, {key, {}});
    if (!includes(group->second, member)) group->second.push_back(std::move(member));
  }

  void put_largest_first() {
    std::ranges::stable_sort(groups_, std::greater(), [](const auto& group) { return group.second.size(); });
  }

  auto begin() const { return groups_.begin(); }
  auto end() const { return groups_.end(); }
  std::size_t size() const { return groups_.size(); }
  bool empty() const { return groups_.empty(); }

 private:
  std::vector<std::pair<Key, std::vector<Member>>> groups_;
};

}  // namespace nictune

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace nictune {

// One row of the table. nccl-tests prints it in three pieces (the message, the out-of-place figures, the in-place
// figures) and NCCL's debug lines can land between them, so a row may have to be put together from several lines.
class NcclRow {
 public:
  using Words = std::span<const std::string_view>;

  // The row that starts among these words, whatever a launcher put in front of it.
  static std::optional<NcclRow> find(Words words);

  // Takes the figures that end a later line. False if there are none.
  bool resume(Words words);

  bool complete() const;
  std::uint64_t size() const { return size_; }

  // These three need a complete row.
  double busbw() const;
  bool has_wrong_values() const;
  bool could_be_allreduce() const;

 private:
  using Figure = std::optional<double>;  // empty for N/A

  Figure figure(std::size_t column) const;

  std::uint64_t size_ = 0;
  bool reduces_whole_message_ = false;
  std::vector<Figure> figures_;  // the root, if the layout has one, and then two groups of four
};

// Stands in for a figure that ran into the host name of a debug line.
inline constexpr std::string_view kLostNcclFigure = "?";

}  // namespace nictune

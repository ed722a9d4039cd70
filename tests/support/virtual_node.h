#pragma once

#include <array>

#include "tests/support/programs.h"

namespace nictune::testing {

// The PCI buses of the compute cards: mlx5_0, 3, 4, 5, 6, 9, 10 and 11 on a node with storage cards.
inline const std::array<std::string, 8> kBuses{"18", "40", "4f", "5e", "9a", "c0", "ce", "dc"};

// A node that nictune-rig has made, and the ways to act on it with and without nictune.
class NodeView {
 public:
  explicit NodeView(Path root) : root_(std::move(root)) {}

  const Path& root() const { return root_; }
  Strings command(const Strings& arguments) const { return Strings{nictune_program(), "--root", root_} + arguments; }
  Ran nictune(const Strings& arguments, const Surroundings& surroundings = {}) const {
    return run(command(arguments), surroundings);
  }
  Json json(const Strings& arguments) const { return nictune(Strings{"--json"} + arguments).json(); }
  // An apply that needs no evidence, for tests that are not about the gate.
  Ran force_apply(const Strings& arguments) const {
    return nictune(Strings{"apply", "--yes", "--override", "a test"} + arguments);
  }
  // Under a traffic scenario of the rig, by default with a busbw of 54%.
  Json diagnose(const Strings& load, const Strings& arguments = {"--busbw", "200", "--expected-busbw", "370"}) const;
  // Newest first.
  Json entries(const Strings& filters = {}) const {
    return json(Strings{"history", "--limit", "0"} + filters).at("entries");
  }

  // Throws if it fails.
  std::string rig(const std::string& verb, const Strings& arguments = {}) const;
  // Every card's flash bytes, live values and QoS.
  std::string snapshot() const { return rig("snapshot"); }
  // The distinct "live/current/next boot" values of an mlxconfig parameter, as the rig sees them.
  std::string values(const std::string& parameter) const;
  void set_fault(const std::string& bus, const std::string& file, const std::string& value = "1") const;
  void clear_fault(const std::string& bus, const std::string& file) const;
  // As another writer would.
  void set_flash(const std::string& bus, const std::string& assignment) const;
  void set_live(const std::string& bus, const std::string& knob, const std::string& value) const;

  Path write(const std::string& relative, std::string_view text) const;
  std::string read(const std::string& relative) const { return read_trimmed(root_ / relative).value_or(""); }
  std::size_t launches(const std::string& tool = "mstconfig") const;
  std::size_t flash_writes() const;

 private:
  Path root_;
};

class VirtualNode : private ScratchFolder, public NodeView {
 public:
  // The options of `nictune-rig new`.
  explicit VirtualNode(const Strings& options = {});

  using NodeView::write;
};

}  // namespace nictune::testing

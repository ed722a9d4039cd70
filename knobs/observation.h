#pragma once

#include <map>
#include <string>

#include "knobs/inventory.h"
#include "knobs/state.h"

namespace nictune {

// Why a value cannot be read or written, and the command that would help.
struct Obstacle {
  enum class Kind {
    failure,
    unsupported,  // this firmware or tool has no such knob
    overdue,      // the tool still runs: nothing else may be asked of the card
    locked,       // a writer holds the node
  };
  std::string cause;
  std::string next;
  Kind kind = Kind::failure;

  bool operator==(const Obstacle&) const = default;
};
using Obstacles = std::map<Slot, Obstacle>;
bool any_overdue(const Obstacles& obstacles);

// A slot that was asked for is in exactly one of `values`, `unknown` and `absent`.
struct Observation {
  State values;
  Obstacles unknown;
  Obstacles absent;     // live values for which this node has no file: changes to them are staged
  Obstacles read_only;  // beside `values`

  void absorb(const Observation& newer);
  // `unknown`, less the knobs that a firmware simply lacks.
  Obstacles failed_reads() const;
  Settings without_live_file() const;
  // What the NIC runs: live values, with Current standing in where there is no live path.
  State running() const;
};

// An obstacle, once for all the ports that it stands before.
struct Problem {
  std::string where;
  std::string cause;
  std::string next;

  std::string sentence() const { return where.empty() ? cause : where + ": " + cause; }
  bool operator==(const Problem&) const = default;
  NICTUNE_JSON(Problem, where, cause, next)
};
using Problems = std::vector<Problem>;

Problems summarize(const Obstacles& obstacles, const Ports& ports);

}  // namespace nictune

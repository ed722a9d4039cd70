#pragma once

#include "knobs/base/text.h"

namespace nictune {

constexpr std::size_t kMostNodes = 65536;

// The nodes of a set that is written just as fold_names writes it, such as "dgx[001-512],login". Nothing for any other
// text: its meaning is ClusterShell's to say, at the price of starting Python.
std::optional<Strings> expand_plain_node_set(std::string_view node_set);

}  // namespace nictune

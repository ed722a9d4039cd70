#include "knobs/selection.h"

#include <fcntl.h>

#include "knobs/base/error.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

// Reading an MFT device file gives a description that holds its PCI address.
std::string address_of_mst_name(const Root& root, const std::string& name) {
  constexpr std::string_view key = "domain:bus:dev.fn=";
  const Descriptor file(open((root / name.substr(1)).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const std::string text = read_all(file.get(), 1).value_or("");
  const auto at = text.find(key);
  return at == std::string::npos ? "" : text.substr(at + key.size(), text.find_first_of(" \n", at) - at - key.size());
}

Ports named_ports(const Root& root, const Ports& present, const Strings& names) {
  Ports wanted;
  for (const std::string& name : names) {
    const Ports matches = ports_named(root, present, name);
    if (matches.empty()) {
      throw Error(Exit::usage,
                  fmt::format("no physical ConnectX port is named {}{}; this node has {}", name,
                              suggestion(name, mapped(present, &Port::name)), fold_ports(present)),
                  name.starts_with("/dev/mst/") ? "mst start" : "nictune status --devices " + present.front().name);
    }
    extend(wanted, matches);
  }
  Ports chosen;
  for (Port port : present) {
    // The two addresses of a socket-direct port share their flash, so one brings the other.
    const auto match = std::ranges::find_if(
        wanted, [&](const Port& other) { return other.card == port.card && other.number == port.number; });
    if (match == wanted.end()) continue;
    port.mst_name = match->mst_name;
    chosen.push_back(port);
  }
  return chosen;
}

// InfiniBand ports compete too: where they are the compute fabric, the largest Ethernet group is the storage's.
Ports compute_ports(const Ports& present) {
  Groups<std::pair<std::string, bool>, Port> groups;
  for (const Port& port : present) groups.add({port.board, port.ethernet}, port);
  groups.put_largest_first();
  const Ports& largest = groups.begin()->second;
  for (const auto& [model, rival] : groups) {
    if (&rival == &largest || (rival.size() < largest.size() && by_card(rival).size() < by_card(largest).size())) {
      continue;
    }
    throw Error(Exit::usage,
                fmt::format("cannot tell which NICs carry the GPUs' traffic: {} ({}) or {} ({}). Name them, here or "
                            "as devices in config.toml",
                            fold_ports(largest), largest.front().board, fold_ports(rival), model.first),
                "nictune status --devices " + join(mapped(largest, &Port::name), ","));
  }
  return largest;
}

void require_identities(const Ports& chosen, const Ports& present) {
  for (const Port& port : chosen) {
    const bool is_zero = port.id.text().find_first_not_of('0') == port.id.text().find('/');
    if (!is_zero && std::ranges::count(present, port.id, &Port::id) == 1) continue;
    throw Error(Exit::refused,
                fmt::format("{} has {} node GUID, so a rollback could not find it again. Give the card a GUID, or "
                            "leave it out with --devices",
                            port.name, is_zero ? "no" : "another port's"),
                fmt::format("mstflint -d {} query", port.pci));
  }
}

}  // namespace

Ports ports_named(const Root& root, const Ports& present, const std::string& name) {
  const bool is_mst = name.starts_with("/dev/mst/");
  const std::string address = lower(is_mst ? address_of_mst_name(root, name) : name);
  Ports matches = filtered(present, [&](const Port& port) {
    return includes(std::array{lower(port.rdma), lower(port.netdev), port.pci}, address) ||
           port.pci == "0000:" + address;
  });
  for (Port& port : matches) port.mst_name = is_mst ? name : "";
  return address.empty() ? Ports() : matches;
}

Ports with_mst_names(const Root& root, Ports present, const Ports& journaled) {
  for (const Port& old : journaled) {
    if (old.mst_name.empty()) continue;
    const Strings cards = mapped(ports_named(root, present, old.mst_name), &Port::card);
    for (Port& port : present) {
      if (includes(cards, port.card)) port.mst_name = old.mst_name;
    }
  }
  return present;
}

Selection select_ports(const Root& root, const Ports& present, const Strings& names) {
  if (present.empty()) {
    throw Error(Exit::refused,
                fmt::format("no ConnectX NIC in {}: is the driver loaded?", (root / "sys/class/infiniband").string()),
                "modprobe mlx5_ib");
  }
  Selection selection{names.empty() ? compute_ports(present) : named_ports(root, present, names), {}, !names.empty()};
  require_identities(selection.ports, present);
  Groups<std::string, Port> others;
  for (const Port& port : present) {
    if (find_port(selection.ports, port.id) != nullptr) continue;
    const bool same_board = port.board == selection.ports.front().board;
    others.add(selection.named  ? "not named"
               : !port.ethernet ? "InfiniBand"
               : same_board     ? "Ethernet, where the others are InfiniBand"
                                : fmt::format("another model ({})", port.board),
               port);
  }
  for (const auto& [why, ports] : others) selection.left_out.push_back(fold_ports(ports) + ": " + why);
  return selection;
}

Strings expand_device_list(std::string_view list) {
  const auto malformed = [&] {
    return Error(Exit::usage, fmt::format("cannot read the device list \"{}\"", list),
                 "nictune status --devices mlx5_0,mlx5_3");
  };
  Strings names;
  for (std::string_view rest = list; !rest.empty();) {
    const std::size_t stop = std::min(rest.find_first_of(", ["), rest.size());
    const std::string stem(rest.substr(0, stop));
    if (stop == rest.size() || rest[stop] != '[') {
      if (!stem.empty()) names.push_back(stem);
      rest.remove_prefix(std::min(stop + 1, rest.size()));
      continue;
    }
    const std::size_t close = rest.find(']');
    if (close == std::string_view::npos || close < stop) throw malformed();
    for (const std::string_view range : split(rest.substr(stop + 1, close - stop - 1), ",")) {
      const auto first = parse_number<std::uint8_t>(range.substr(0, range.find('-')));
      const auto last = parse_number<std::uint8_t>(range.substr(range.find('-') + 1));
      if (!first || !last || *first > *last) throw malformed();
      for (int index = *first; index <= *last; ++index) names.push_back(stem + std::to_string(index));
    }
    rest.remove_prefix(close + 1);
  }
  if (names.empty()) throw malformed();
  return names;
}

}  // namespace nictune

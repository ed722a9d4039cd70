#include "tests/support/virtual_node.h"

#include <csignal>
#include <set>

namespace nictune::testing {
namespace {

std::string output_of(const Strings& command) {
  const Ran ran = run(command);
  if (ran.exit != 0) throw std::runtime_error(join(command, " ") + " failed: " + ran.said());
  return ran.out;
}

std::size_t lines_with(const std::string& text, std::string_view part) {
  return static_cast<std::size_t>(
      std::ranges::count_if(split(text, "\n"), [&](std::string_view line) { return contains(line, part); }));
}

}  // namespace

Json NodeView::diagnose(const Strings& load, const Strings& arguments) const {
  const pid_t traffic = std::stoi(rig("traffic", Strings{"600"} + load + Strings{"--detach"}));
  const Ran ran = nictune(Strings{"--json", "diagnose", "--window", "0.3s"} + arguments);
  kill(traffic, SIGTERM);
  return ran.json();
}

std::string NodeView::rig(const std::string& verb, const Strings& arguments) const {
  return output_of(Strings{"nictune-rig", verb, root_} + arguments);
}

std::string NodeView::values(const std::string& parameter) const {
  const std::string dump = rig("dump", {parameter});
  std::set<std::string> distinct;
  for (const std::string_view line : split(dump, "\n")) {
    const auto words = split(line);
    distinct.insert(fmt::format("{}/{}/{}", words.at(2), words.at(3), words.at(4)));
  }
  return join(distinct, " ");
}

void NodeView::set_fault(const std::string& bus, const std::string& file, const std::string& value) const {
  write(fmt::format("firmware/0000:{}:00/{}", bus, file), value + "\n");
}

void NodeView::clear_fault(const std::string& bus, const std::string& file) const {
  std::filesystem::remove(root_ / fmt::format("firmware/0000:{}:00/{}", bus, file));
}

void NodeView::set_flash(const std::string& bus, const std::string& assignment) const {
  output_of({root_ / "usr/bin/mstconfig", "-y", "-d", fmt::format("0000:{}:00.0", bus), "set", assignment});
}

void NodeView::set_live(const std::string& bus, const std::string& knob, const std::string& value) const {
  write(fmt::format("sys/kernel/debug/mlx5/0000:{}:00.0/cc_params/{}", bus, knob), value + "\n");
}

Path NodeView::write(const std::string& relative, std::string_view text) const {
  return write_file(root_ / relative, text);
}

std::size_t NodeView::launches(const std::string& tool) const { return lines_with(read("rig/calls.log"), tool + " "); }

std::size_t NodeView::flash_writes() const {
  std::size_t count = 0;
  for (const std::string& card : list_folder(root_ / "firmware")) {
    count += lines_with(read("firmware/" + card + "/commands.log"), "9024 write");
  }
  return count;
}

VirtualNode::VirtualNode(const Strings& options) : NodeView(path() / "gpu01") { rig("new", options); }

}  // namespace nictune::testing

// The one model of values and changes that every part shares.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "knobs/base/json.h"
#include "knobs/catalog.h"

namespace nictune {

// Node GUID and physical port, "02005e0300180000/1": it follows a card from slot to slot.
// Every value of a state has one, so equal texts are kept once and it is as cheap as a pointer.
class PortId {
 public:
  PortId(const std::string& text = "");
  const std::string& text() const { return *text_; }
  bool operator==(const PortId&) const = default;
  std::strong_ordering operator<=>(const PortId& other) const {
    return *this == other ? std::strong_ordering::equal : text() <=> other.text();
  }

 private:
  const std::string* text_;
};
inline void to_json(Json& json, const PortId& id) { json = id.text(); }
inline void from_json(const Json& json, PortId& id) { id = json.get_ref<const std::string&>(); }

enum class Layer {
  next_boot,     // flash
  live,          // what the NIC runs now
  qos,           // the host's QoS, lost at reboot
  current,       // what firmware loaded at boot; read-only
  factory,       // read-only
  desired,       // not hardware: what operators have asked for
  desired_live,  // the same for --live-only, until the next boot
};
NLOHMANN_JSON_SERIALIZE_ENUM(Layer, {{Layer::next_boot, "next_boot"},
                                     {Layer::live, "live"},
                                     {Layer::qos, "qos"},
                                     {Layer::current, "current"},
                                     {Layer::factory, "default"},
                                     {Layer::desired, "desired"},
                                     {Layer::desired_live, "desired_live"}})

inline bool is_hardware(Layer layer) { return layer != Layer::desired && layer != Layer::desired_live; }
inline bool is_lost_at_boot(Layer layer) { return layer == Layer::live || layer == Layer::qos; }
// Where a setting takes effect at once.
inline Layer running_layer(Setting setting) { return setting->role == Role::qos ? Layer::qos : Layer::live; }
std::string layer_label(Layer layer);

constexpr Value kUnset = -1;           // a DSCP with no entry, or a setting that nobody has asked for
constexpr Value kFactoryDefault = -2;  // in a profile: whatever the card's default is
constexpr Value kUnknown = -3;         // in a report: it could not be read
std::string value_label(Value value);

struct Slot {
  PortId port;
  Layer layer = Layer::live;
  Setting setting;

  Slot in(Layer other) const { return {port, other, setting}; }
  auto operator<=>(const Slot&) const = default;
};

// In JSON: {port: {layer: {setting: value}}}.
struct State : std::map<Slot, Value> {
  using map::map;
  void overlay(const State& newer);
  State only(Layer layer) const;
  State only(const PortId& port) const;
  Settings settings() const;
};
void to_json(Json& json, const State& state);
void from_json(const Json& json, State& state);

struct Change {
  PortId port;
  Layer layer = Layer::live;
  Setting setting;
  Value before = kUnset;
  Value after = kUnset;

  Slot slot() const { return {port, layer, setting}; }
  bool operator==(const Change&) const = default;
  NICTUNE_JSON(Change, port, layer, setting, before, after)
};
using Changes = std::vector<Change>;

inline Change change_of(const Slot& slot, Value before, Value after) {
  return {slot.port, slot.layer, slot.setting, before, after};
}
Changes hardware_only(const Changes& changes);

// Layers in which the same ports are meant, for one line of a report.
struct Place {
  Strings ports;
  std::string layers;
};
std::vector<Place> fold_layers(const std::map<Layer, Strings>& ports_by_layer);

// The kernel takes the link down to change the MTU or the PFC mask.
bool drops_link(Setting setting);

}  // namespace nictune

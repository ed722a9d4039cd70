#include "knobs/state.h"

#include <mutex>

#include "knobs/base/ranges.h"

namespace nictune {

PortId::PortId(const std::string& text) {
  static std::mutex one_at_a_time;
  static std::set<std::string> texts;
  const std::lock_guard guard(one_at_a_time);
  text_ = &*texts.insert(text).first;
}

std::string layer_label(Layer layer) {
  if (layer == Layer::desired_live) return "desired for this boot";
  return layer == Layer::next_boot ? "next boot" : layer == Layer::qos ? "QoS" : name_of(layer);
}

std::string value_label(Value value) {
  if (value == kUnknown) return "unknown";
  return value == kUnset ? "none" : value == kFactoryDefault ? "default" : std::to_string(value);
}

void State::overlay(const State& newer) {
  for (const auto& [slot, value] : newer) insert_or_assign(slot, value);
}

State State::only(Layer layer) const {
  return filtered(*this, [&](const auto& item) { return item.first.layer == layer; });
}

State State::only(const PortId& port) const {
  const auto first = lower_bound({port, Layer(), Setting()});
  return {first, std::find_if(first, end(), [&](const auto& item) { return item.first.port != port; })};
}

Settings State::settings() const {
  Settings found;
  for (const auto& [slot, value] : *this) found.insert(slot.setting);
  return found;
}

void to_json(Json& json, const State& state) {
  json = Json::object();
  for (auto item = state.begin(); item != state.end();) {
    const Slot first = item->first;
    Json& values = json[first.port.text()][name_of(first.layer)];
    for (; item != state.end() && item->first.port == first.port && item->first.layer == first.layer; ++item) {
      values[item->first.setting->name] = item->second;
    }
  }
}

void from_json(const Json& json, State& state) {
  state.clear();
  for (const auto& port : json.items()) {
    for (const auto& layer : port.value().items()) {
      const Slot place{{port.key()}, Json(layer.key()).get<Layer>(), {}};
      for (const auto& setting : layer.value().items()) {
        state[{place.port, place.layer, Setting::named(setting.key())}] = setting.value().get<Value>();
      }
    }
  }
}

Changes hardware_only(const Changes& changes) {
  return filtered(changes, [](const Change& change) { return is_hardware(change.layer); });
}

std::vector<Place> fold_layers(const std::map<Layer, Strings>& ports_by_layer) {
  Groups<Strings, std::string> layers_by_ports;
  for (const auto& [layer, ports] : ports_by_layer) layers_by_ports.add(ports, layer_label(layer));
  std::vector<Place> places;
  for (const auto& [ports, layers] : layers_by_ports) places.push_back({ports, join(layers)});
  return places;
}

bool drops_link(Setting setting) { return setting->name == "mtu" || setting->name.starts_with("pfc_"); }

}  // namespace nictune

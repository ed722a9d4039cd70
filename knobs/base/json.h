#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace nictune {

using Json = nlohmann::json;

// Never throws: bytes that are not UTF-8 become U+FFFD.
inline std::string to_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

template <class Enum>
  requires std::is_enum_v<Enum>
std::string name_of(Enum value) {
  return Json(value).get<std::string>();
}

}  // namespace nictune

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) { out = value ? json(*value) : json(); }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional<T>(in.get<T>());
  }
};

// Inside a struct: lists the members that make up its JSON form. A missing member keeps its default, so that stored
// documents outlive added fields. The functions are templates, so only the files that use them compile them.
#define NICTUNE_JSON_PUT(member) json[#member] = self.member;
#define NICTUNE_JSON_GET(member) \
  if (auto stored = json.find(#member); stored != json.end()) stored->get_to(self.member);
#define NICTUNE_JSON(Type, ...)                                              \
  template <class J>                                                         \
  friend void to_json(J& json, const Type& self) {                           \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NICTUNE_JSON_PUT, __VA_ARGS__)) \
  }                                                                          \
  template <class J, std::same_as<Type> Self>                                \
  friend void from_json(const J& json, Self& self) {                         \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NICTUNE_JSON_GET, __VA_ARGS__)) \
  }

#pragma once

#include <map>
#include <string>

#include "agent/fabric/nvue_statements.h"
#include "agent/fabric/switch_model.h"

namespace nictune {

// The profiles of one kind, by name.
template <class QosProfile>
class QosProfiles {
 public:
  QosProfile& operator[](const std::string& name) { return by_name_.try_emplace(name, QosProfile{name}).first->second; }
  bool defines(const std::string& name) const { return by_name_.contains(name); }

 private:
  std::map<std::string, QosProfile> by_name_;
};

// What a configuration says under `qos`, on top of the defaults and the RoCE preset, which it leaves out.
struct NvueQos {
  RoceMode mode = RoceMode::off;
  PerQueue<std::optional<int>> class_of_priority;
  QosProfiles<MappingProfile> mappings;
  QosProfiles<PfcProfile> pfcs;
  QosProfiles<EcnProfile> ecns;
  QosProfiles<SchedulerProfile> schedulers;
};

NvueQos read_nvue_qos(const NvueStatements& statements);

RoceMode roce_mode_named(std::string_view word, const SavedPlace& place);

}  // namespace nictune

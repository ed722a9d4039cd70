#pragma once

#include "agent/fabric/nvue_statements.h"
#include "agent/fabric/switch_model.h"

namespace nictune {

// The switch that a whole configuration describes.
SwitchModel configured_switch(const NvueStatements& statements);

}  // namespace nictune

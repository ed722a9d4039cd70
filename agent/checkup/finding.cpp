#include "agent/checkup/finding.h"

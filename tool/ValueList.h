#ifndef PRAGMATUNE_TOOL_VALUELIST_H
#define PRAGMATUNE_TOOL_VALUELIST_H

#include "runtime/plan/Value.h"

namespace pragmatune {

/// Values in their order, as `param` takes them, with a range for each long
/// run.
std::string valueList(const std::vector<Value> &Values);

} // namespace pragmatune

#endif

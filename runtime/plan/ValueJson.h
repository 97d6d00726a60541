// Converts the values of tunables and problem sizes to and from JSON.

#ifndef PRAGMATUNE_RUNTIME_PLAN_VALUEJSON_H
#define PRAGMATUNE_RUNTIME_PLAN_VALUEJSON_H

#include "runtime/plan/Value.h"
#include "runtime/support/Json.h"

namespace pragmatune {

Json toJson(const Value &V);
Json toJson(const Bindings &Values);
/// Values in the order of Parameters.
Json toJson(const std::vector<Parameter> &Parameters, const Config &Values);

/// These throw Error for JSON of another shape.
Value toValue(const Json &Scalar);
Bindings toBindings(const Json &Object);

} // namespace pragmatune

#endif

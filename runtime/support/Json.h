#ifndef PRAGMATUNE_RUNTIME_SUPPORT_JSON_H
#define PRAGMATUNE_RUNTIME_SUPPORT_JSON_H

#include "runtime/plan/Value.h"

#include <nlohmann/json.hpp>

namespace pragmatune {

using Json = nlohmann::ordered_json;

Json toJson(const Value &V);
Json toJson(const Bindings &Values);
/// Values in the order of Parameters.
Json toJson(const std::vector<Parameter> &Parameters, const Config &Values);

/// These throw Error for JSON of another shape.
Value toValue(const Json &Scalar);
Bindings toBindings(const Json &Object);

/// Prints a command's result. Bytes that are not UTF-8 become U+FFFD.
void printJson(const Json &Document);

} // namespace pragmatune

#endif

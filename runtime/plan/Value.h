// Named values: configurations and problem sizes.

#ifndef PRAGMATUNE_RUNTIME_PLAN_VALUE_H
#define PRAGMATUNE_RUNTIME_PLAN_VALUE_H

#include <pragmatune/Plan.h>

#include <map>
#include <optional>
#include <string_view>

namespace pragmatune {

/// Values by name.
using Bindings = std::map<std::string, Value, std::less<>>;
/// A value for each parameter of a plan, by Parameter::Name.
using Config = Bindings;
/// A value for each problem size of a plan.
using Problem = Bindings;

/// As C++ writes it: `64`, `0.5`, `2.0`, `true`, `float4`.
std::string toString(const Value &V);
/// "BLOCK=64 ITEMS=2".
std::string toString(const Bindings &Values);

/// Whether the names that both have have the same values.
bool compatible(const Bindings &A, const Bindings &B);

/// Whether truncating Real gives a 64-bit integer.
bool fitsInteger(double Real);

/// Throws Error for a type name.
double toReal(const Value &V);
/// Truncates as C++ does. Throws Error for a type name, and out of range.
std::int64_t toInteger(const Value &V);

/// V with the kind of Like, if that loses nothing: 1 is true, and 2 is 2.0.
std::optional<Value> convertLike(const Value &V, const Value &Like);
/// Reads what toString writes. Text that is no number or bool is a type name.
Value parseValue(std::string_view Text);

} // namespace pragmatune

#endif

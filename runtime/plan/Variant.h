// From a plan and a configuration to source text.

#ifndef PRAGMATUNE_RUNTIME_PLAN_VARIANT_H
#define PRAGMATUNE_RUNTIME_PLAN_VARIANT_H

#include "runtime/plan/Value.h"

namespace pragmatune {

Config defaultConfig(const Plan &P);

/// Returns Values with the default of each tunable that cannot be written.
Config writablePart(const Plan &P, Config Values);

/// The text that stands for V in source, in a variant and in a rewrite alike.
std::string spell(const Parameter &Param, const Value &V);

/// What stands for a parameter's value in a SourceText.
std::string placeholder(std::string_view Name);

/// Text with each placeholder replaced by its value in Values.
std::string instantiate(const SourceText &Text,
                        const std::vector<Parameter> &Parameters,
                        const Config &Values);

/// "BLOCK=64 ITEMS=2", in the order of Parameters.
std::string describe(const std::vector<Parameter> &Parameters,
                     const Config &Values);

/// The values that each of some tunables is confined to.
using ValueLists = std::map<std::string, std::vector<Value>>;

/// Returns the values that `--set NAME=V,...` gives to each plan. Throws
/// UsageError for a name that no plan has or that is ambiguous, and for a value
/// of another kind.
std::vector<ValueLists> parseSettings(const std::vector<Plan> &Plans,
                                      const std::vector<std::string> &Settings);

} // namespace pragmatune

#endif

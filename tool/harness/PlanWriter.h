#ifndef PRAGMATUNE_TOOL_HARNESS_PLANWRITER_H
#define PRAGMATUNE_TOOL_HARNESS_PLANWRITER_H

#include <pragmatune/Plan.h>

#include <functional>

namespace pragmatune {

/// Gives the C++ expression for a source's text, or for the path of a data
/// file.
struct PlanHooks {
  std::function<std::string(const Source &)> Text;
  std::function<std::string(const std::string &)> DataFile;
};

/// A braced initialiser for P, whose lines after the first are indented by two.
std::string writePlan(const Plan &P, const PlanHooks &Hooks);

} // namespace pragmatune

#endif // PRAGMATUNE_TOOL_HARNESS_PLANWRITER_H

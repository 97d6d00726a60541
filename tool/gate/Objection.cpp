#include "tool/gate/Objection.h"

#include "tool/lint/Findings.h"

#include <fmt/format.h>

namespace pragmatune {
namespace {

std::string locationOf(const PlacedFinding &F) {
  return fmt::format("{}:{}:{}", F.Path, F.Line, F.Column);
}

std::string_view remedyFor(const std::string &Check) {
  if (Check == "launch-mismatch")
    return "Write the launch in terms of the tunables, or restrict them to "
           "what it allows";
  if (Check == "host-allocation")
    return "Write the size in terms of the tunables";
  if (Check == "shared-opt-in")
    return "Ask for enough with cudaFuncSetAttribute and "
           "cudaFuncAttributeMaxDynamicSharedMemorySize";
  if (Check == "cluster-opt-in")
    return "Allow them with cudaFuncSetAttribute and "
           "cudaFuncAttributeNonPortableClusterSizeAllowed";
  if (Check == "host-copy")
    return "Give the host the new value first, or let both include one header";
  return "Use the tunable itself";
}

} // namespace

Objections toObjections(std::vector<Finding> Found) {
  Objections Raised;
  for (const PlacedFinding &F : place(std::move(Found)))
    if (!F.isSilenced())
      Raised.push_back(
          {locationOf(F), fmt::format("{} [{}]", F.Message, F.Check),
           fmt::format("{}. If this line is right, add // NOLINT to it",
                       remedyFor(F.Check))});
  return Raised;
}

std::string locationOf(const FileRange &Where) {
  return locationOf(place({{.Where = Where}})[0]);
}

std::string describe(const std::string &Summary, const Objections &Raised) {
  std::string Text = Summary;
  for (const Objection &Each : Raised)
    Text += fmt::format("\n{}: {}\n  {}.", Each.Location, Each.Message,
                        Each.Remedy);
  return Text;
}

} // namespace pragmatune

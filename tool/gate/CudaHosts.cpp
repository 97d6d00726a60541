#include "tool/gate/CudaHosts.h"

#include "runtime/plan/Geometry.h"
#include "runtime/plan/Uses.h"
#include "runtime/plan/Variant.h"

#include <algorithm>
#include <fmt/format.h>

namespace pragmatune {
namespace {

using Words = HostText::Words;

std::vector<ExprText> gridOf(const Launch &L) {
  std::vector<ExprText> Grid = L.Grid.empty() ? L.Threads : L.Grid;
  for (std::size_t I = 0; I < std::min(L.Threads.size(), L.Block.size()); ++I)
    Grid[I] = fmt::format("ceil_div({}, {})", Grid[I], L.Block[I]);
  return Grid;
}

bool needsOptIn(const HostComparison &Both, const Config &Values) {
  return Both.L.Dialect == Language::CUDA &&
         std::ranges::any_of(Both.valuesOf({Both.L.DynamicShared}, Values),
                             [](const Value &V) {
                               return toInteger(V) > MostSharedWithoutOptIn;
                             });
}

bool hasLargeClusters(const HostComparison &Both, const Config &Values) {
  return std::ranges::any_of(
      Both.valuesOf({Both.L.ClusterBlocks}, Values),
      [](const Value &V) { return toInteger(V) > MostPortableClusterBlocks; });
}

} // namespace

bool compareCudaLaunches(const HostComparison &Both, std::string_view Name,
                         const std::set<FileRange> &Parsed) {
  const HostText &Host = Both.Host;
  const Launch &L = Both.L;
  bool Any = false;
  for (const std::size_t At : Host.find({Name, "<", "<", "<"})) {
    const std::vector<Words> Given = Host.listAt(At + 4);
    // The front end has seen a macro's launch wherever that is used.
    if (Given.size() < 2 || Given[0].empty() ||
        Parsed.contains(Host.rangeOf(Given[0][0])) ||
        (!Parsed.empty() && Host.isInMacro(At)))
      continue;
    Any = true;
    const auto Report = [&](const char *Check, const std::string &Message) {
      Both.report(Check, Host.words()[At],
                  fmt::format("{} (with {})", Message,
                              describe(Both.P.Parameters, Both.New)));
    };
    const bool Strides = L.Code.Text.find("gridDim") != std::string::npos;
    if (!Both.follows(Given[1], L.Block) ||
        (!Strides && !Both.follows(Given[0], gridOf(L))) ||
        (Given.size() > 2 && !Both.follows(Given[2], {L.DynamicShared})))
      Report("launch-mismatch", "this launch does not follow the tunables");
    if (needsOptIn(Both, Both.New) &&
        !needsOptIn(Both, defaultConfig(Both.P)) &&
        !Host.mentions("MaxDynamicSharedMemorySize"))
      Report("shared-opt-in", "this launch has more than 48 KiB of shared "
                              "memory, and the host never asks for that");
    if (hasLargeClusters(Both, Both.New) &&
        !hasLargeClusters(Both, defaultConfig(Both.P)) &&
        !Host.mentions("NonPortableClusterSizeAllowed"))
      Report("cluster-opt-in",
             "this launch has clusters of more than 8 blocks, "
             "and the host never asks for that");
  }
  return Any;
}

void findUnmeasuredLaunches(const HostText &Host, const Tunable &T,
                            const Value &New, std::vector<Finding> &Found) {
  for (const std::string &Kernel : T.UnmeasuredKernels)
    for (const std::size_t At :
         Host.find({plainKernelName(Kernel), "<", "<", "<"}))
      if (const std::vector<Words> Given = Host.listAt(At + 4);
          Given.size() > 1 && (Host.repeats(Given[1], T, New) ||
                               (Host.repeats(Given[0], T, New) &&
                                Host.behind(Given[0]).contains("/"))))
        Found.push_back(
            {"launch-mismatch", Host.rangeOf(Host.words()[At]),
             fmt::format(
                 "this launch stays at {}, and '{}' would be {} in its kernel",
                 toString(T.Param.Default), T.Param.Name, toString(New))});
}

std::string plainKernelName(const std::string &Kernel) {
  const std::string Qualified = Kernel.substr(0, Kernel.find('<'));
  return Qualified.substr(Qualified.rfind(':') + 1);
}

} // namespace pragmatune

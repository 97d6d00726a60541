#include "tool/Targets.h"

#include "runtime/backend/gpu/Toolkit.h"
#include "runtime/exec/Devices.h"
#include "runtime/store/Choice.h"
#include "runtime/store/TunedFile.h"

#include <algorithm>

namespace pragmatune {
namespace {

bool isArchitecture(std::string_view Name) {
  return Name.starts_with("gfx") ||
         (Name.starts_with("sm_") && Name.size() > 3 && std::isdigit(Name[3]));
}

/// An OpenCL device that is not here may have any extensions.
ParseTarget targetOfResult(const TunedResult &Result, Language Dialect) {
  if (Dialect != Language::OpenCL)
    return targetOf(
        DeviceInfo{.Name = Result.Device, .Architecture = Result.Architecture});
  for (const BackendReport &Backend : listDevices())
    for (const DeviceInfo &Device : Backend.Devices)
      if (Device.Name == Result.Device && !Device.Extensions.empty())
        return targetOf(Device);
  return installedTarget();
}

void addSites(Tunable &T, const Tunable &Other) {
  for (const EditSite &Site : Other.Sites)
    if (std::ranges::none_of(T.Sites, [&](const EditSite &Known) {
          return Known.File == Site.File && Known.Offset == Site.Offset;
        })) {
      T.Sites.push_back(Site);
      T.Follows = true;
    }
}

} // namespace

ParseTarget installedTarget() {
  ParseTarget Target;
  if (const auto Cuda = findHeaders(Vendor::Nvidia)) {
    Target.CudaVersion = Cuda->Version;
    Target.CudaFolders.assign(Cuda->Folders.begin(), Cuda->Folders.end());
  }
  if (const auto Hip = findHeaders(Vendor::Amd)) {
    Target.HipVersion = Hip->Version;
    Target.HipFolders.assign(Hip->Folders.begin(), Hip->Folders.end());
  }
  return Target;
}

ParseTarget targetOf(const DeviceInfo &Device, const std::string &Compiler) {
  ParseTarget Target = installedTarget();
  if (isEmulator(Device.Name)) {
    Target.EmulatedLanes = Device.Name == "cpu" ? 32 : 64;
    return Target;
  }
  if (!Device.Extensions.empty())
    Target.Extensions = Device.Extensions;
  // Only the name of a bare architecture has its suffix, as in "sm_90a".
  Target.Architecture =
      isArchitecture(Device.Name) ? Device.Name : Device.Architecture;
  Target.ByClang = std::filesystem::path(Compiler).filename().string().find(
                       "clang") != std::string::npos;
  return Target;
}

std::vector<ParseTarget>
targetsOfResults(const Analysis &Source, const std::string &Target,
                 const std::vector<std::string> &Files) {
  if (isArchitecture(Target))
    return {targetOf(DeviceInfo{.Architecture = Target})};
  std::vector<ParseTarget> Targets;
  std::set<std::string> Devices;
  for (const Plan &P : Source.Plans) {
    std::vector<TunedResult> Results;
    for (const std::string &File : Files)
      std::ranges::move(readTunedFile(File), std::back_inserter(Results));
    for (const TunedResult &R :
         choose(P, Files.empty() ? readTunedResults(P) : Results, Target).Used)
      if (Devices.insert(R.Device).second)
        Targets.push_back(targetOfResult(R, P.Launches[0].Dialect));
  }
  return Targets;
}

Analysis analyzeFor(const SourceOptions &Source, const Analysis &Usual,
                    const ParseTarget &Target, Review *Seen) {
  SourceOptions Aimed = Source;
  Aimed.Target = Target;
  Review Own;
  // The usual analysis has printed the warnings.
  std::optional<Analysis> Result =
      analyze(Aimed.inputs(), /*Quiet=*/true, Seen ? &Own : nullptr);
  if (!Result) {
    analyze(Aimed.inputs());
    throw Diagnosed();
  }
  if (Seen)
    *Seen = std::move(Own);
  adoptFingerprints(*Result, Usual);
  return std::move(*Result);
}

PlanAdapter planAdapter(const SourceOptions &Source, const Analysis &Usual,
                        const RunOptions &Run) {
  return [&, ByDevice = std::map<std::string, std::vector<Plan>>()](
             const Plan &P, const DeviceInfo &Device) mutable {
    const ParseTarget Target =
        Usual.DependsOnDevice ? targetOf(Device, Run.Compiler) : Source.Target;
    if (Target == Source.Target)
      return P;
    if (!ByDevice.contains(Device.Name))
      ByDevice[Device.Name] = analyzeFor(Source, Usual, Target).Plans;
    for (const Plan &Own : ByDevice[Device.Name])
      if (Own.Name == P.Name && Own.Files == P.Files)
        return Own;
    fail("the source gives no plan '{}' for {}, since its '#if' branches hide "
         "a description or a shared tunable there; give the architecture after "
         "'--' too, as in '-- -arch=sm_80'",
         P.Name, Device.Name);
  };
}

Analysis analyzeForResults(const SourceOptions &Source, Analysis Usual,
                           const std::string &Target, Review &Seen,
                           const std::vector<std::string> &ResultFiles) {
  if (!Usual.DependsOnDevice)
    return Usual;
  const std::vector<ParseTarget> Targets =
      targetsOfResults(Usual, Target, ResultFiles);
  if (Targets.empty())
    return Usual;
  Analysis Result = analyzeFor(Source, Usual, Targets[0], &Seen);
  for (std::size_t I = 1; I < Targets.size(); ++I) {
    Analysis There = analyzeFor(Source, Usual, Targets[I]);
    Result.Contents.merge(There.Contents);
    for (const Tunable &Other : There.Tunables)
      for (Tunable &T : Result.Tunables)
        if (T.Location == Other.Location && T.Param.Name == Other.Param.Name)
          addSites(T, Other);
  }
  return Result;
}

} // namespace pragmatune

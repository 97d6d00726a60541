#include "tool/report/Peaks.h"

#include "runtime/exec/Devices.h"
#include "runtime/support/Files.h"
#include "runtime/support/Process.h"
#include "runtime/support/Text.h"
#include "runtime/tune/Format.h"
#include "tool/report/Parts.h"

#include <algorithm>
#include <sstream>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

Peaks measure(const DeviceInfo &Target) {
  fmt::print(stderr, "Measuring the peaks of {}, once\n", Target.Name);
  const TemporaryDirectory Folder;
  const char *Name = Target.Id.starts_with("opencl") ? "peaks.cl" : "peaks.cu";
  const fs::path Source = Folder.path() / Name, Store = Folder.path() / "db";
  replaceFile(Source, std::string(reportPart(Name)));
  std::vector<std::string> Command{
      "/proc/self/exe", "tune",    Source, "--device",
      Target.Id,        "--store", Store};
  if (Target.Id.starts_with("hip"))
    Command.insert(Command.end(), {"--language", "hip"});
  if (const ProgramResult Ran = runProgram(Command); !Ran.Succeeded)
    fail("{}", gist(Ran.Output));
  Peaks Most;
  for (const Recording &Data : readRecordings(Store)) {
    const TuningGain W = assessTuningGain(RankedRecording(Data, true));
    Most.Flops = std::max(Most.Flops, W.Flops / W.BestMs.Median * 1e-6);
    Most.Bytes = std::max(Most.Bytes, W.Bytes / W.BestMs.Median * 1e-6);
  }
  return Most;
}

class PeakFinder {
public:
  Peaks of(const std::string &Device) try {
    const auto [Own, IsNew] = Known.try_emplace(Device);
    if (IsNew)
      Own->second = find(Device);
    return Own->second;
  } catch (const Error &E) {
    fmt::print(stderr, "warning: cannot measure the peaks of {}: {}\n", Device,
               E.what());
    return {};
  }

private:
  Peaks find(const std::string &Device) {
    const fs::path File = cacheDirectory() / ("peaks-" + digest(Device));
    if (Peaks Kept; exists(File) && std::istringstream(readFile(File)) >>
                                        Kept.Flops >> Kept.Bytes)
      return Kept;
    if (Here.empty())
      Here = listDevices();
    for (const BackendReport &Backend : Here)
      for (const DeviceInfo &Target : Backend.Devices)
        if (Target.Name == Device) {
          const Peaks Measured = measure(Target);
          replaceFile(File,
                      fmt::format("{} {}\n", Measured.Flops, Measured.Bytes));
          return Measured;
        }
    return {};
  }

  std::map<std::string, Peaks> Known;
  std::vector<BackendReport> Here;
};

} // namespace

void addPeaks(Findings &Found, const Peaks &Given) {
  PeakFinder Finder;
  for (const auto &A : Found.Each)
    if (Given.Flops > 0 || Given.Bytes > 0)
      A->Peak = Given;
    else if (const Recording &Data = A->Of.Data;
             Data.Origin.empty() && !isEmulator(Data.Device) &&
             (A->Gain.Flops > 0 || A->Gain.Bytes > 0))
      A->Peak = Finder.of(Data.Device);
}

} // namespace pragmatune

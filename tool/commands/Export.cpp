#include "runtime/recording/Export.h"
#include "pragmas/Review.h"
#include "runtime/exec/Devices.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Text.h"
#include "tool/Inputs.h"
#include "tool/commands/Commands.h"
#include "tool/t1/T1.h"

#include <fmt/format.h>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

bool isEarlierExport(std::string_view Bytes) {
  const std::string Start = uncompressedStart(Bytes);
  return isExportedResults(Start) || isExportedT1(Start);
}

struct ExportCommand {
  Inputs From;
  std::string Format, Output;

  std::string t1() const {
    if (From.Given.Files.size() != 1 || From.Given.Files[0].ends_with(".json"))
      fail<UsageError>("--format t1 takes one annotated source");
    const Selection &Only = From.Filter;
    Review Seen;
    const Analysis Found = From.Given.analyze(&Seen);
    From.Given.requireKernels(Found);
    std::vector<Plan> Plans = Found.Plans;
    std::vector<std::string> Names;
    std::erase_if(Plans, [&](const Plan &P) {
      return Names.emplace_back(P.Name) != Only.Kernel && !Only.Kernel.empty();
    });
    if (Plans.size() != 1)
      fail<UsageError>("choose a kernel with --kernel: '{}'",
                       fmt::join(Names, "', '"));
    const Plan &P = Plans[0];
    std::vector<std::string> Fixed;
    for (const Tunable &T : Found.Tunables)
      if (T.PlanIndex && Found.Plans[*T.PlanIndex].Name == P.Name &&
          !T.Sites.empty() && T.Sites[0].Length && !T.Use.Overridable)
        Fixed.push_back(T.Param.Name);
    if (!Fixed.empty())
      fmt::print(stderr,
                 "warning: another tuner can set '{}' only as a #define under "
                 "#ifndef\n",
                 fmt::join(Fixed, "', '"));
    std::optional<DeviceInfo> Target;
    if (!Only.Device.empty())
      Target = findDevice(Only.Device, P.Launches[0].Dialect);
    const DeviceInfo *Device = Target ? &*Target : nullptr;
    const std::vector<std::string> Overrides(!Only.Size.empty(), Only.Size);
    checkProblemOverrides(Plans, Overrides);
    const std::vector<Problem> Sizes = problemsOf(P, Device, Overrides);
    if (Sizes.size() > 1)
      fmt::print(stderr,
                 "note: T1 has one size; writing {}, unless --problem "
                 "says otherwise\n",
                 toString(Sizes[0]));
    if (Sizes[0].size() < P.Sizes.size())
      fail("the sizes depend on the device; give --device or --problem");
    const fs::path File = fs::proximate(
        From.Given.Files[0],
        fs::absolute(Output.empty() ? "-" : Output).parent_path());
    return exportT1(P, Sizes[0], Device, File)
               .dump(2, ' ', false, Json::error_handler_t::replace) +
           "\n";
  }

  std::string results() const {
    if (Format != "csv" && From.Given.Files.size() > 1)
      fail<UsageError>("--format {} takes one file; `pragmatune import` merges "
                       "several into the store",
                       Format);
    std::vector<Recording> All = From.read(true);
    if (Format == "csv")
      return toCsv(All);
    const Recording Data = Selection().one(
        std::move(All),
        From.Given.Files.empty() ? From.Store : From.Given.Files[0]);
    return Format == "t4" ? toT4(Data) : toKernelTunerCache(Data);
  }

  int run() const {
    const std::string Bytes = Format == "t1" ? t1() : results();
    writeOutput(Output, Output.ends_with(".gz") ? gzipped(Bytes) : Bytes,
                {"export of pragmatune", isEarlierExport}, From.Given.Files);
    return 0;
  }
};

} // namespace

Command exportCommand() {
  const auto State = std::make_shared<ExportCommand>();
  Command C{
      .Name = "export",
      .Summary = "Writes results, or a tuning problem, for other tools.",
      .Example = "pragmatune export --format t4 -o gemm-t4.json\n"
                 "pragmatune export gemm.cu --format t1 -o gemm-t1.json",
      .Options = {{.Names = "--format",
                   .ValueName = "NAME",
                   .Help = "t1 takes a source, and a device's ID for --device",
                   .Target = &State->Format,
                   .Required = true,
                   .Choices = {"t4", "kernel-tuner", "csv", "t1"}},
                  {"-o,--output", "FILE",
                   "Write here, gzipped if it ends in .gz", &State->Output}},
      .Run = [State] { return State->run(); }};
  State->From.addTo(C);
  return C;
}

} // namespace pragmatune

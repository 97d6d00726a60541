#include "runtime/tune/Task.h"

#include "runtime/backend/gpu/GpuBackends.h"
#include "runtime/exec/Devices.h"
#include "runtime/measure/Elements.h"
#include "runtime/measure/Shape.h"
#include "runtime/plan/CodeFlags.h"
#include "runtime/plan/CompiledSizes.h"
#include "runtime/plan/LibraryHeaders.h"
#include "runtime/plan/Uses.h"
#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <fmt/format.h>

namespace pragmatune {
namespace {

constexpr double DefaultCompileSeconds = 120, DefaultBuildSeconds = 3600;

/// A template may be named without its arguments.
std::vector<std::string> namesOf(const Plan &P) {
  std::vector<std::string> Names{P.Name};
  for (const Launch &L : P.Launches)
    Names.insert(Names.end(),
                 {L.Kernel, L.Kernel.substr(0, L.Kernel.find('<'))});
  return Names;
}

bool answersTo(const Plan &P, const std::string &Name) {
  return std::ranges::any_of(namesOf(P), [&](const std::string &Own) {
    return replaceAll(Own, " ", "") == replaceAll(Name, " ", "");
  });
}

void checkKernelNames(const std::vector<Plan> &Plans,
                      const std::vector<std::string> &Wanted) {
  std::vector<std::string> Known;
  for (const Plan &P : Plans)
    for (const Launch &L : P.Launches)
      Known.push_back(L.Kernel);
  for (const std::string &Name : Wanted)
    if (std::ranges::none_of(Plans,
                             [&](const Plan &P) { return answersTo(P, Name); }))
      fail<UsageError>("no kernel '{}' has a launch description, only {}{}",
                       Name, fmt::join(Known, ", "), didYouMean(Name, Known));
}

/// Include paths and definitions are left out: what they change is in the
/// fingerprint, or in a library's headers.
std::string compilerKey(const Plan &P, const std::string &Compiler,
                        const DeviceInfo &Target) {
  if (isProgram(P))
    return "commands:" + P.Program.Digest;
  std::string Key = Compiler.empty() ? "default" : Compiler;
  // The driver's text has the version of the run-time compiler.
  if (!Target.Driver.ends_with(Target.SearchCompiler))
    Key += " (" + Target.SearchCompiler + ")";
  for (const Launch &L : P.Launches)
    for (std::size_t I = 0; I < L.Code.Flags.size(); ++I) {
      const std::string &Flag = L.Code.Flags[I];
      if (Flag == "-I" || Flag == "-D" || Flag == "-U" || Flag == "-isystem")
        ++I;
      else if (!Flag.starts_with("-I") && !Flag.starts_with("-D") &&
               !Flag.starts_with("-U") && !Flag.starts_with("-isystem"))
        Key += " " + Flag;
    }
  for (const Launch &L : P.Launches)
    for (const Source *Code : {&L.Code, &L.Answer.Code, &L.DriverCode})
      if (const std::string Headers =
              libraryHeadersDigest(*Code, /*SystemToo=*/false);
          !Headers.empty())
        Key += " headers:" + Headers;
  return Key + flagsFromEnvironment(P.Launches[0].Dialect);
}

/// The bytes of all arguments at the largest size.
double footprint(const Task &T) {
  double Most = 0;
  for (const Problem &Size : T.Problems)
    Most =
        std::max(Most, argumentBytes(*T.Kernels,
                                     merged(Size, deviceBindings(&T.Target))));
  return Most;
}

} // namespace

std::string Task::title(const Problem &Size) const {
  return fmt::format("{} on {}{}{}", Kernels->Name, Target.Name,
                     Size.empty() ? "" : ", ", toString(Size));
}

bool Task::honoursPins(const Config &Values) const {
  return std::ranges::all_of(Pinned, [&](const auto &Pin) {
    const auto Given = Values.find(Pin.first);
    return Given != Values.end() &&
           std::ranges::count(Pin.second, Given->second);
  });
}

bool Task::hasReference() const {
  return !isProgram(*Kernels) &&
         std::ranges::none_of(Kernels->Launches, [](const Launch &L) {
           return L.Answer.Entry.empty();
         });
}

/// An input file fits one size. At another, random reals can stand in for it,
/// but random integers are no use as indices. An answer from a file is of no
/// use there.
static void replaceSizedFiles(Plan &P) {
  for (Launch &L : P.Launches)
    for (Argument &A : L.Arguments)
      if (!A.ExpectedFile.empty() ||
          std::ranges::any_of(L.Arguments, [](const Argument &Input) {
            return !Input.File.empty();
          })) {
        A.ExpectedFile.clear();
        A.ExpectedFill.clear();
      }
  for (Launch &L : P.Launches)
    for (Argument &A : L.Arguments)
      if (!A.File.empty() && !A.Count.empty() &&
          std::ranges::any_of(P.Sizes,
                              [&](const std::string &Size) {
                                return namesIn(A.Count).contains(Size);
                              }) &&
          std::ranges::all_of(A.Types.at(0).Fields, isReal, &Field::Kind))
        A.File.clear();
}

Assignment Task::assignment(const Problem &Size,
                            const RunOptions &Options) const {
  Assignment Work{
      .Kernels = *Kernels,
      .Size = Size,
      .Target = Target,
      .Options = {.Compiler = Options.Compiler},
      .CompileSeconds = Options.CompileTimeout.value_or(
          isProgram(*Kernels) ? DefaultBuildSeconds : DefaultCompileSeconds)};
  if (const auto Found = Captures.find(Size); Found != Captures.end())
    Found->second.applyTo(Work.Kernels);
  else if (!std::ranges::count(Problems, Size))
    replaceSizedFiles(Work.Kernels);
  compileIn(Work.Kernels, Size);
  return Work;
}

Study Task::study(const Problem &Size, const std::string &Compiler,
                  const std::string &Method) const {
  return {.Kernel = Kernels->Name,
          .Fingerprint = Kernels->Fingerprint,
          .Device = Target.Name,
          .Architecture = Target.Architecture,
          .Driver = Target.Driver,
          .Compiler = compilerKey(*Kernels, Compiler, Target),
          .Method = Method,
          .Size = Size};
}

DeviceSlot Task::slot(const RunOptions &Options) const {
  return {.Target = Target,
          .Jobs = Options.Jobs,
          .Footprint = Target.IsCpu && !Options.Jobs ? footprint(*this) : 0,
          .RunsProgram = isProgram(*Kernels)};
}

std::vector<Task>
makeTasks(const std::vector<Plan> &Plans, const RunOptions &Options,
          const std::function<std::vector<DeviceInfo>(Language)> &Targets,
          const PlanAdapter &Adapt) {
  checkKernelNames(Plans, Options.Kernels);
  checkProblemOverrides(Plans, Options.Problems);
  const std::vector<ValueLists> Pins = parseSettings(Plans, Options.Settings);
  std::map<Language, std::vector<DeviceInfo>> Devices;
  std::vector<Task> Tasks;
  for (std::size_t I = 0; I < Plans.size(); ++I) {
    const Plan &Usual = Plans[I];
    if (!Options.Kernels.empty() &&
        std::ranges::none_of(Options.Kernels, [&](const std::string &Name) {
          return answersTo(Usual, Name);
        }))
      continue;
    if (Usual.Launches.empty() && !isProgram(Usual))
      fail("the plan '{}' has no launch", Usual.Name);
    const Language Dialect = dialectOf(Usual);
    if (!Devices.contains(Dialect))
      Devices[Dialect] = Targets(Dialect);
    for (const DeviceInfo &Target : Devices[Dialect]) {
      const Plan P = Adapt ? Adapt(Usual, Target) : Usual;
      Task T{.Kernels = std::make_shared<Plan>(P),
             .Target = Target,
             .PlanIndex = I,
             .Pinned = Pins[I]};
      if (Target.Architecture.starts_with("gfx") &&
          codeFlags(P).contains("-mwavefrontsize64"))
        T.Target.WarpSize = 64;
      chooseCompiler(T.Target, Options.Compiler);
      if (isProgram(P))
        T.Target.SearchCompiler = T.Target.ShippingCompiler = "";
      for (const Launch &L : P.Launches)
        requireLanguage(T.Target, L.Dialect);
      if (Options.Capture.empty())
        T.Problems = problemsOf(P, &T.Target, Options.Problems);
      else
        T.Captures = readCaptures(Options.Capture, P, T.Target);
      for (const auto &Entry : T.Captures)
        T.Problems.push_back(Entry.first);
      for (const Problem &Size : T.Problems)
        requireNonEmpty(
            T.Domains.emplace_back(spaceOf(P, {Size}, &T.Target, T.Pinned)),
            P.Name);
      if (!T.Problems.empty())
        Tasks.push_back(std::move(T));
    }
  }
  if (Tasks.empty() && !Options.Capture.empty())
    fail("--capture: '{0}' holds no launch of these kernels; run the "
         "application under 'pragmatune record -o {1}', or if it launches "
         "through "
         "our runtime, with PRAGMATUNE_CAPTURE={1}",
         Options.Capture, shellQuote(Options.Capture));
  return Tasks;
}

} // namespace pragmatune

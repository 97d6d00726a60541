#include "runtime/runner/ProgramWorkload.h"

#include "runtime/backend/Backend.h"
#include "runtime/plan/Variant.h"
#include "runtime/program/Probes.h"
#include "runtime/support/Json.h"
#include "runtime/support/Process.h"
#include "runtime/support/Text.h"

#include <cstring>
#include <fcntl.h>
#include <sys/stat.h>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;
using Ending = CommandResult::Ending;

/// A file of this size is shared among the copies, if nothing writes it.
constexpr std::int64_t LargeBytes = 1 << 20;
/// A larger file is not compared.
constexpr std::int64_t MostComparedBytes = 1 << 30;
/// The finals go from one configuration to another, so each keeps its copy.
constexpr std::size_t MostCopies = 32;
/// The default runs twice, and more often while that has taken under a second.
constexpr std::size_t LeastDefaultRuns = 2, MostDefaultRuns = 5;
constexpr double DefaultRunsMs = 1000;
constexpr double DefaultRunSeconds = 3600;

/// Returns the end of what a command printed, on lines of its own.
std::string lastWords(const CommandResult &Result) {
  constexpr std::size_t Most = 2000;
  std::string Text;
  for (std::string_view Stream :
       {std::string_view(Result.Output), std::string_view(Result.Errors)}) {
    Stream = Stream.substr(0, Stream.find_last_not_of(" \n") + 1);
    if (Stream.size() > Most)
      Stream.remove_prefix(Stream.size() - Most);
    if (!Stream.empty())
      Text.append("\n").append(Stream);
  }
  std::erase(Text, '\0');
  return Text;
}

std::string describeFailure(const char *What, const CommandResult &Result,
                            double Seconds) {
  switch (Result.How) {
  case Ending::TimedOut:
    return fmt::format("the {} took more than {:.3g} s", What, Seconds);
  case Ending::Flooded:
    return fmt::format("the {} printed more than {} MiB", What,
                       MostOutputBytes >> 20);
  case Ending::Signalled:
    return fmt::format("the {} ended with signal {} ({}){}", What, Result.Code,
                       strsignal(Result.Code), lastWords(Result));
  case Ending::Exited:
    break;
  }
  return fmt::format("the {} ended with status {}{}", What, Result.Code,
                     lastWords(Result));
}

/// Returns the variables that tell a run which device it is measured for.
std::vector<std::string> deviceVariables(const Assignment &Work) {
  const std::string &Id = Work.Target.Id;
  std::vector<std::string> Variables{"PRAGMATUNE_DEVICE=" + Id};
  const char *Name = Id.starts_with("cuda:")  ? "CUDA_VISIBLE_DEVICES"
                     : Id.starts_with("hip:") ? "HIP_VISIBLE_DEVICES"
                                              : nullptr;
  if (!Name || !Work.Kernels.Program.HidesOtherGpus)
    return Variables;
  // Our number counts the devices that are visible already.
  const std::string Number = Id.substr(Id.find(':') + 1),
                    Visible = environmentVariable(Name);
  Variables.push_back(fmt::format(
      "{}={}", Name,
      Visible.empty() ? Number : split(Visible, ',').at(std::stoul(Number))));
  return Variables;
}

Bytes toBytes(std::string_view Text) {
  const std::span Raw = std::as_bytes(std::span(Text));
  return {Raw.begin(), Raw.end()};
}

std::string_view toText(std::span<const std::byte> Part) {
  return {reinterpret_cast<const char *>(Part.data()), Part.size()};
}

} // namespace

ProgramWorkload::ProgramWorkload(Assignment Given, Watchdog &Guard,
                                 double TimeoutSeconds)
    : Work(std::move(Given)), Program(Work.Kernels.Program), Guard(Guard),
      Filter(Program), Defaults(defaultConfig(Work.Kernels)),
      TimeoutSeconds(TimeoutSeconds) {}

void ProgramWorkload::makeOriginal() {
  if (!fs::is_directory(Program.Root))
    fail("there is no folder '{}' on this machine", Program.Root);
  const ProgramCopy &Copy = Variants.emplace_front(Work).Copy;
  Copy.keep();
  Facts = {.Original = Copy.path()};
  PathSet Own = copyProject(Program, Copy.path()), Edited;
  const FileStates Before = listFiles(Copy.path());
  for (const EditedFile &File : Program.Files)
    Edited.insert(File.Path);
  Facts.Includers = findIncluders(Copy.path(), Before, Edited);
  buildFront(Defaults);
  const FileStates After = listFiles(Copy.path());
  Own.merge(changedFiles(Before, After));
  for (const auto &[Path, State] : After)
    if (State.Size >= LargeBytes && !Own.contains(Path)) {
      Facts.Shared.insert(Path);
      SharedStates[Path] = State;
    }
  Variants.clear();
}

void ProgramWorkload::addCopy() {
  cloneProject(Facts.Original, Variants.emplace_front(Work).Copy.path(),
               Facts.Shared);
}

void ProgramWorkload::buildFront(const Config &Values) {
  Variant &V = Variants.front();
  V.Values.reset();
  const CommandResult Built =
      V.Copy.build(textsFor(Work.Kernels, Values), Facts, Work.CompileSeconds);
  if (Built.succeeded()) {
    V.Values = Values;
    return;
  }
  // A build that was ended may have left half of a file, which looks new.
  if (Built.How != Ending::Exited)
    Variants.pop_front();
  throw VariantFailure(Status::CompileFailed,
                       describeFailure("build", Built, Work.CompileSeconds));
}

ProgramWorkload::Outcome ProgramWorkload::runFront(double Seconds) {
  const ProgramCopy &Copy = Variants.front().Copy;
  Copy.restore(Facts);
  FileStates Before;
  for (const std::string &File : Program.Compare)
    Before[File] = stateOf(Copy.path() / File);
  const CommandResult Ran = Copy.run(deviceVariables(Work), Seconds);
  if (!Ran.succeeded())
    throw VariantFailure(Ran.How == Ending::TimedOut    ? Status::Timeout
                         : Ran.How == Ending::Signalled ? Status::Crashed
                                                        : Status::Wrong,
                         describeFailure("run", Ran, Seconds));
  Outcome Result{
      Ran.Milliseconds, Ran.Milliseconds, {Filter.apply(Ran.Output)}};
  for (const std::string &File : Program.Compare) {
    const FileState Now = stateOf(Copy.path() / File);
    if (!Now.exists() || Now == Before[File])
      throw VariantFailure(Status::Wrong,
                           fmt::format("the run did not write '{}'", File));
    if (Now.Size > MostComparedBytes)
      throw VariantFailure(Status::Wrong,
                           fmt::format("'{}' is larger than 1 GiB", File));
    const std::string Written = readFile(Copy.path() / File);
    Result.Outputs.push_back(Filter.apply(Copy.asInOriginal(Written)));
  }
  if (Program.Measure.empty())
    return Result;
  std::optional<double> Cost = Filter.measure(Ran.Output);
  if (!Cost)
    Cost = Filter.measure(Ran.Errors);
  if (!Cost)
    throw VariantFailure(Status::Wrong,
                         "--measure finds no number in the run's output" +
                             lastWords(Ran));
  Result.Cost = *Cost;
  return Result;
}

/// A shared file that a run has written is fetched again, and is then restored
/// as any other.
void ProgramWorkload::learnWrites(const FileStates &Before) {
  const fs::path &Folder = Variants.front().Copy.path();
  for (const std::string &File : changedFiles(Before, listFiles(Folder))) {
    if (Facts.Shared.erase(File) > 0) {
      const fs::path Kept = fs::path(Facts.Original) / File;
      fs::remove(Kept);
      fs::copy_file(fs::path(Program.Root) / File, Kept);
      SharedStates.erase(File);
    }
    Facts.Written.insert(File);
  }
}

std::vector<ProgramWorkload::Outcome> ProgramWorkload::sampleDefault() {
  addCopy();
  buildFront(Defaults);
  const FileStates Built = listFiles(Variants.front().Copy.path());
  std::vector<Outcome> Runs;
  for (double SpentMs = 0;
       Runs.size() < LeastDefaultRuns ||
       (Runs.size() < MostDefaultRuns && SpentMs < DefaultRunsMs);) {
    Runs.push_back(
        runFront(TimeoutSeconds > 0 ? TimeoutSeconds : DefaultRunSeconds));
    SpentMs += Runs.back().Milliseconds;
    learnWrites(Built);
  }
  return Runs;
}

WorkloadAnswer ProgramWorkload::computeAnswer() {
  // The commands have limits of their own.
  Guard.rest();
  Answer.reset();
  SharedStates.clear();
  makeOriginal();
  const std::vector<Outcome> Runs = sampleDefault();
  const Outcome &Quickest =
      *std::ranges::min_element(Runs, {}, &Outcome::Milliseconds);
  Json States = Json::array();
  for (const auto &[Path, State] : SharedStates)
    States.push_back({Path, State.Size, State.ModifiedNs});
  const std::vector<std::uint8_t> Summary =
      Json::to_cbor({{"original", Facts.Original},
                     {"shared", States},
                     {"written", Facts.Written},
                     {"includers", Facts.Includers},
                     {"ms", Quickest.Milliseconds},
                     {"cost", Quickest.Cost}});

  WorkloadAnswer Result;
  const std::span Raw = std::as_bytes(std::span(Summary));
  Result.Parts.emplace_back(Raw.begin(), Raw.end());
  for (const Outcome &Run : Runs)
    std::ranges::transform(Run.Outputs, std::back_inserter(Result.Parts),
                           toBytes);
  takeAnswer(AnswerParts(Result.Parts.begin(), Result.Parts.end()));
  requireEditsToArrive();
  Result.Warnings = describeChecks();
  Expected.clear();
  return Result;
}

void ProgramWorkload::takeAnswer(const AnswerParts &Parts) {
  const Json Summary = Json::from_cbor(toText(Parts.at(0)));
  Facts = {.Original = Summary["original"],
           .Written = Summary["written"],
           .Includers = Summary["includers"]};
  for (const Json &File : Summary["shared"]) {
    Facts.Shared.insert(File[0].get<std::string>());
    SharedStates[File[0]] = {File[1], File[2]};
  }
  DefaultMs = Summary["ms"];
  DefaultCost = Summary["cost"] > 0 ? Summary["cost"].get<double>() : 1;
  const std::size_t Outputs = 1 + Program.Compare.size();
  Expected.clear();
  for (std::size_t Output = 0; Output < Outputs; ++Output) {
    std::vector<std::string_view> Runs;
    for (std::size_t Part = 1 + Output; Part < Parts.size(); Part += Outputs)
      Runs.push_back(toText(Parts[Part]));
    Expected.emplace_back(std::move(Runs), Program, Defaults);
  }
}

void ProgramWorkload::requireEditsToArrive() {
  Variant &V = Variants.front();
  V.Values.reset();
  for (const Probe &Fault : probesOf(Work.Kernels)) {
    if (!V.Copy.build(Fault.Texts, Facts, Work.CompileSeconds).succeeded())
      continue;
    try {
      check(runFront(limitSeconds()), Defaults);
    } catch (const VariantFailure &) {
      continue;
    }
    throw Error(Fault.Complaint);
  }
}

std::string ProgramWorkload::nameOf(std::size_t Output) const {
  return Output == 0 ? "the output" : "'" + Program.Compare[Output - 1] + "'";
}

std::vector<std::string> ProgramWorkload::describeChecks() const {
  std::vector<std::string> Warnings;
  for (std::size_t I = 0; I < Expected.size(); ++I)
    if (const std::string Line = Expected[I].firstUnstable(); !Line.empty())
      Warnings.push_back(fmt::format("what differs between runs of the default "
                                     "is not compared, as in {} in {}",
                                     Line, nameOf(I)));
  if (std::ranges::none_of(Expected, &ExpectedOutput::checksAnything))
    Warnings.emplace_back("nothing but the exit status is checked, since the "
                          "run prints no result that stays the same; "
                          "print one, or name a file with --compare");
  return Warnings;
}

void ProgramWorkload::build(const Request &Job, Reply &Out) {
  Guard.rest();
  if (!Answer)
    takeAnswer(Answer.emplace(Work.AnswerPath).partsOf(0));
  TimeoutSeconds = Job.TimeoutSeconds;
  HasRival = Job.RivalMs.has_value();
  Out.Result.TimeoutSeconds = limitSeconds();
  if (const auto Built =
          std::ranges::find(Variants, Job.Values, &Variant::Values);
      Built != Variants.end())
    return Variants.splice(Variants.begin(), Variants, Built);
  if (Variants.empty() || (Job.Standalone && Variants.front().Values &&
                           Variants.size() < MostCopies))
    addCopy();
  buildFront(Job.Values);
}

/// A run that has a faster rival is hopeless long before it is known to hang.
double ProgramWorkload::limitSeconds() const {
  const double Usual = DefaultMs / 1000;
  return TimeoutSeconds > 0 ? TimeoutSeconds
         : HasRival         ? 3 + 4 * Usual
                            : 10 + 20 * Usual;
}

void ProgramWorkload::check(const Outcome &Run, const Config &Values) const {
  for (std::size_t I = 0; I < Expected.size(); ++I)
    if (const std::string Difference =
            Expected[I].findDifference(Run.Outputs[I], Values);
        !Difference.empty())
      throw VariantFailure(Status::Wrong, nameOf(I) + " " + Difference);
}

/// Throws VariantFailure if there was anything to mend.
void ProgramWorkload::mendSharedFiles() {
  std::string Damaged;
  for (const auto &[Path, State] : SharedStates)
    if (const fs::path File = fs::path(Facts.Original) / Path;
        stateOf(File) != State) {
      // This writes in place, so that every link has it.
      fs::copy_file(fs::path(Program.Root) / Path, File,
                    fs::copy_options::overwrite_existing);
      constexpr std::int64_t Second = 1'000'000'000;
      const timespec Time{State.ModifiedNs / Second, State.ModifiedNs % Second};
      utimensat(AT_FDCWD, File.c_str(), std::array{Time, Time}.data(), 0);
      Damaged = Path;
    }
  if (!Damaged.empty())
    throw VariantFailure(
        Status::Wrong,
        fmt::format("the run changed '{}', which the default only reads",
                    Damaged));
}

double ProgramWorkload::runOnce() {
  Guard.rest();
  Outcome Run;
  try {
    Run = runFront(limitSeconds());
  } catch (const VariantFailure &) {
    mendSharedFiles();
    throw;
  }
  mendSharedFiles();
  check(Run, Variants.front().Values.value_or(Defaults));
  return Run.Cost;
}

} // namespace pragmatune

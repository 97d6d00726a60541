#include "runtime/exec/ExternalChecker.h"

#include "runtime/exec/WorkerProcess.h"
#include "runtime/plan/Uses.h"
#include "runtime/support/Process.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <regex>
#include <unistd.h>

namespace pragmatune {
namespace {

using Words = std::vector<std::string>;

struct CheckerRuns {
  /// A variant runs under each of these commands in turn.
  std::vector<Words> Launchers;
  Words Environment;
  /// Returns the first fault in the tool's output, if it has one.
  std::function<std::optional<Measurement>(const std::string &Log)> Read;
  /// The output is complete only once the worker has ended.
  bool ReportsAtExit = false;
};

class CheckerWorker final : public Worker {
public:
  explicit CheckerWorker(CheckerRuns Runs) : Runs(std::move(Runs)) {}

  void send(const Request &New) override {
    Job = New;
    if (Job.Work)
      Work = Job.Work;
    Pass = 0;
    start();
  }

  std::optional<Reply> receive() override {
    std::optional<Reply> Answer = Process->receive();
    if (!Answer)
      return Answer;
    if (Runs.ReportsAtExit && !Answer->Tainted)
      Process->close();
    if (const std::optional<Measurement> Fault =
            Job.Verify ? Runs.Read(Process->printed()) : std::nullopt) {
      Answer->Result.Outcome = Fault->Outcome;
      Answer->Result.Message = Fault->Message;
      Answer->Result.Printed.clear();
    }
    if (Runs.ReportsAtExit)
      Process.reset();
    if (!Job.Verify || !Answer->Result.ok() || !Answer->Fatal.empty() ||
        ++Pass == Runs.Launchers.size())
      return Answer;
    start();
    return std::nullopt;
  }

  int descriptor() const override { return Process->descriptor(); }

private:
  void start() {
    if (!Process) {
      Process.emplace(Runs.Launchers[Pass], Runs.Environment);
      Job.Work = Work;
    }
    Process->send(Job);
  }

  CheckerRuns Runs;
  std::optional<WorkerProcess> Process;
  std::optional<Assignment> Work;
  Request Job;
  std::size_t Pass = 0;
};

/// Looks in PATH, and then in the CUDA toolkit.
std::string findProgram(const std::string &Name, std::string_view Advice) {
  Words Folders = split(environmentVariable("PATH"), ':');
  if (const std::string Home = environmentVariable("CUDA_HOME"); !Home.empty())
    Folders.push_back(Home + "/bin");
  Folders.emplace_back("/usr/local/cuda/bin");
  for (const std::filesystem::path Folder : Folders)
    if (access((Folder / Name).c_str(), X_OK) == 0)
      return Folder / Name;
  fail("{} is not installed; {}", Name, Advice);
}

/// A report is a line with the fault, and indented lines that say where.
std::optional<Measurement> readOclgrind(const std::string &Log,
                                        bool TrustsGlobalRaces) {
  static const std::regex Race(R"(\w+-write data race at (\w+) memory.*)"),
      Fault(R"((Invalid (read|write)|Unaligned|Work-group divergence).*)"),
      Thread(R"(\s+(?:(?:First|Second) e|E)ntity:\s+Global(\S+).*)"),
      Line(R"(\s+At line (\d+) \(column \d+\) of (.*):)");
  std::optional<Measurement> Found;
  for (const std::string &Text : split(Log, '\n')) {
    std::smatch Match;
    if (Text.size() > 4096)
      continue;
    if (Found && std::regex_match(Text, Match, Thread))
      Found->Message += Match.format("; work-item $1");
    else if (Found && std::regex_match(Text, Match, Line))
      Found->Message += Match.format(" at $2:$1");
    else if (Found && !Text.empty() && Text[0] != '\t')
      break;
    else if (std::regex_match(Text, Match, Race) &&
             (TrustsGlobalRaces || Match[1] != "global"))
      Found = {Status::Wrong, Match.format("Oclgrind: race in $1 memory")};
    else if (std::regex_match(Text, Fault))
      Found = {Status::Crashed,
               "Oclgrind: " + Text.substr(0, Text.find(" address 0x"))};
  }
  return Found;
}

ExternalChecker oclgrind(const Plan &P, const DeviceInfo &Target,
                         bool Samples) {
  Words Launcher{
      findProgram("oclgrind", "Debian, Ubuntu and conda-forge have a package"),
      "--data-races",
      "--num-threads",
      "1",
      "--max-errors",
      "100"};
  for (const auto &[Option, Limit] :
       {std::pair("--max-wgsize", Target.MaxThreadsPerBlock),
        {"--local-mem-size", Target.SharedMemoryPerBlock},
        {"--global-mem-size",
         std::min<std::int64_t>(Target.MemoryBytes, INT32_MAX)},
        {"--constant-mem-size", INT32_MAX}})
    Launcher.insert(Launcher.end(), {Option, std::to_string(Limit)});
  // A driver's host code needs whole results.
  if (Samples && std::ranges::all_of(P.Launches, &std::string::empty,
                                     &Launch::DriverEntry))
    Launcher.emplace_back("--quick");
  // It does not know that fences and atomics order work-groups.
  const bool TrustsGlobalRaces =
      std::ranges::none_of(P.Launches, [](const Launch &L) {
        const auto Has = [&](const char *Word) {
          return L.Code.Text.find(Word) != std::string::npos;
        };
        return Has("atom") && (Has("_fence") || Has("cmpxchg"));
      });
  ExternalChecker Tool{"Oclgrind", Target, [=] {
                         return std::make_unique<CheckerWorker>(CheckerRuns{
                             {Launcher},
                             {"PRAGMATUNE_OPENCL_LIBRARY=liboclgrind-rt.so"},
                             [=](const std::string &Log) {
                               return readOclgrind(Log, TrustsGlobalRaces);
                             }});
                       }};
  // It notes the latest load and store of every byte.
  Tool.MemoryFactor = 50;
  Tool.Target.Id = "opencl:0";
  Tool.Target.Driver = Tool.Name;
  Tool.Target.IsCpu = true;
  return Tool;
}

/// Each of its lines has a prefix, and the prefix alone ends a report.
std::optional<Measurement> readComputeSanitizer(const std::string &Log) {
  constexpr std::string_view Prefix = "=========";
  static const std::regex Start(
      "((Error|Warning): )?(Race reported|Potential|Invalid __|Barrier error|"
      "Misaligned|Out-of-range).*");
  std::optional<Measurement> Found;
  for (const std::string &Line : split(Log, '\n')) {
    if (!Line.starts_with(Prefix))
      continue;
    const std::string Text = Line.substr(
        std::min(Line.find_first_not_of(' ', Prefix.size()), Line.size()), 400);
    if (Found && (Text.empty() || Text.starts_with("Saved host backtrace")))
      break;
    if (Found)
      Found->Message += " " + Text;
    else if (std::regex_match(Text, Start))
      Found = {Text.find("Race") == Text.npos ? Status::Crashed : Status::Wrong,
               "compute-sanitizer: " + Text};
  }
  return Found;
}

ExternalChecker computeSanitizer(const DeviceInfo &Target) {
  const std::string Program =
      findProgram("compute-sanitizer", "it comes with the CUDA toolkit");
  CheckerRuns Runs{.Read = readComputeSanitizer, .ReportsAtExit = true};
  for (const char *Tool : {"memcheck", "racecheck"})
    Runs.Launchers.push_back({Program, "--tool", Tool, "--print-limit", "10",
                              "--report-api-errors", "no"});
  return {"compute-sanitizer", Target,
          [Runs] { return std::make_unique<CheckerWorker>(Runs); }};
}

} // namespace

ExternalChecker findExternalChecker(const Plan &P, const DeviceInfo &Target,
                                    bool Samples) {
  if (dialectOf(P) == Language::OpenCL)
    return oclgrind(P, Target, Samples);
  if (Target.Id.starts_with("cuda:"))
    return computeSanitizer(Target);
  fail("no tool checks kernels on {}; '--device cpu' does so with no GPU",
       Target.Id);
}

} // namespace pragmatune

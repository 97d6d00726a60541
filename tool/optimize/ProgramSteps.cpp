#include "tool/optimize/ProgramSteps.h"

#include "pragmas/parse/ParseJob.h"
#include "runtime/support/Error.h"
#include "runtime/support/Process.h"
#include "runtime/support/StatusLine.h"
#include "runtime/support/Text.h"
#include "tool/Defaults.h"

#include <algorithm>
#include <cstring>
#include <unistd.h>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr double MostSeconds = 3600;

/// Returns a command line that runs this very program.
std::string ownCommand(const std::string &Name, const SourceOptions &Source,
                       const std::vector<std::string> &Words) {
  return shellQuote(fs::read_symlink("/proc/self/exe").native()) +
         commandLine(Name, Source, Words).substr(std::strlen("pragmatune"));
}

void requireSuccess(const CommandResult &Result, const WorkCopy &Copy,
                    const char *Step, const char *Advice = "") {
  if (Result.succeeded())
    return;
  constexpr std::size_t MostShown = 3000;
  const std::string Text = Copy.inOriginal(Result.Output + Result.Errors);
  printAboveStatus(Text.substr(Text.size() - std::min(Text.size(), MostShown)));
  fail("the {} {} in a copy of the folder{}", Step,
       Result.How == CommandResult::Ending::Exited
           ? fmt::format("ended with status {}", Result.Code)
       : Result.How == CommandResult::Ending::Signalled
           ? fmt::format("ended with signal {}", Result.Code)
           : "took too long or printed too much",
       Advice);
}

} // namespace

std::string ProgramSteps::sharedBuild() const {
  return "export NVCC_APPEND_FLAGS=\"$NVCC_APPEND_FLAGS -cudart shared\"\n" +
         Options.Program.Given.Build;
}

std::vector<std::string> ProgramSteps::build() {
  const WaitDisplay Wait("building");
  RecordSession Watcher({});
  Copy.touchSources();
  requireSuccess(Copy.run(sharedBuild(), Watcher.environment(), MostSeconds),
                 Copy, "build",
                 "; if it needs files from outside, give a folder that holds "
                 "them all with --root");
  json Commands = Watcher.finish().Compilations;
  // Of a file that is only included, the flags are those of any other.
  const fs::path Main = resolvePath(Options.Source.Files[0]);
  for (const bool OnlyMain : {true, false})
    for (json &Command : Commands)
      for (const std::string Word : Command["arguments"])
        if (const fs::path File = resolvePath(
                Command["directory"].get<std::string>() / fs::path(Word));
            isSourceName(File) && exists(File) && (File == Main || !OnlyMain)) {
          Command["file"] = File;
          replaceFile(Copy.beside("compile_commands.json"),
                      json::array({Command}).dump(
                          -1, ' ', false, json::error_handler_t::replace));
          return prepareJob({.Path = File,
                             .Dialect = Options.Source.inputs()[0].Dialect,
                             .BuildDirectory = Copy.beside("")})
              .Flags;
        }
  return {};
}

std::vector<RecordedKernel> ProgramSteps::record(const fs::path &Output) {
  // No value is chosen on the cpu device, so there the first launches will do.
  const bool MayBeCut = isOnCpu() && !Output.empty();
  RecordOptions How{Options.Source, isOnCpu(), Output, DefaultCaptureMiB << 20};
  double Seconds = MostSeconds;
  if (Options.TimeLimit && !Output.empty())
    Seconds = *Options.TimeLimit / (MayBeCut ? 2 : 1);
  if (Options.TimeLimit && MayBeCut)
    How.SkipAfter = *Options.TimeLimit / 3;
  const WaitDisplay Wait("running the program");
  RecordSession Session(How);
  const CommandResult Result =
      Copy.run(Options.Program.Given.Run, Session.environment(), Seconds);
  RecordSummary Summary = Session.finish();
  const bool IsLate = Result.How == CommandResult::Ending::TimedOut;
  if (MayBeCut && !Summary.Kernels.empty() &&
      (IsLate || Summary.HasSkipped || !Summary.Refusal.empty()))
    Copy.State["cut"] = IsLate || Summary.HasSkipped
                            ? "it takes too long on the cpu device"
                            : Copy.inOriginal(Summary.Refusal);
  else if (!Summary.Refusal.empty())
    fail("{}", Copy.inOriginal(Summary.Refusal));
  else
    requireSuccess(Result, Copy, "run",
                   IsLate ? "; give it a smaller input, or raise --time-limit"
                          : "");
  return std::move(Summary.Kernels);
}

json ProgramSteps::command(const std::string &Name,
                           std::vector<std::string> Words) const {
  Words.emplace_back("--json");
  const fs::path Output = Copy.beside("output");
  Pipe Messages;
  const pid_t Child = startProcess(
      {"sh", "-c",
       fmt::format("exec {} >{}", ownCommand(Name, Options.Source, Words),
                   shellQuote(Output.native()))},
      {}, Messages.Writing.get());
  Messages.Writing = Descriptor();
  // Its progress is passed on, and its last error is kept.
  const WaitDisplay Wait(Name == "tune" ? "measuring" : "comparing");
  std::string Text;
  std::array<char, 4096> Buffer{};
  for (std::size_t Shown = 0;;) {
    const ssize_t Count =
        read(Messages.Reading.get(), Buffer.data(), Buffer.size());
    if (Count <= 0)
      break;
    Text.append(Buffer.data(), Count);
    for (std::size_t End = 0; (End = Text.find('\n', Shown)) != Text.npos;
         Shown = End + 1)
      if (const std::string Line = Text.substr(Shown, End + 1 - Shown);
          Line.starts_with("  [") || Line.starts_with("warning: "))
        printAboveStatus(Copy.inOriginal(Line));
  }
  waitForProcess(Child);
  json Result =
      json::parse(readFile(Output), nullptr, /*allow_exceptions=*/false);
  if (Result.is_discarded()) {
    Text = Copy.inOriginal(Text);
    const std::size_t Error = Text.rfind("error: ");
    const std::string Last =
        Error == Text.npos ? Text : Text.substr(Error + std::strlen("error: "));
    fail("{}", Last.substr(0, Last.find('\n')));
  }
  return Result;
}

json ProgramSteps::compare(const std::string &Name,
                           const Config &Values) const {
  ProgramOptions Program = Options.Program;
  if (isOnCpu()) {
    Program.Given.Build = sharedBuild();
    Program.Given.Run =
        ownCommand("record", Options.Source,
                   {"--quiet", "--device", "cpu", "--run", Program.Given.Run});
  }
  std::vector<std::string> Words = Program.words();
  if (!Options.Run.Device.empty())
    Words.insert(Words.end(), {"--device", Options.Run.Device});
  if (Name == "tune")
    Words.insert(Words.end(),
                 {"--no-save", "--store", Copy.beside("results.db")});
  for (const auto &[Tunable, Chosen] : Values)
    Words.insert(Words.end(), {"--set", Tunable + "=" + toString(Chosen)});
  return command(Name, Words).at("results").at(0);
}

} // namespace pragmatune

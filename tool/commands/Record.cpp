#include "runtime/support/Error.h"
#include "runtime/support/Json.h"
#include "runtime/support/Process.h"
#include "runtime/support/Text.h"
#include "tool/commands/Commands.h"
#include "tool/record/RecordSession.h"

#include <csignal>
#include <sys/wait.h>
#include <unistd.h>

namespace pragmatune {
namespace {

struct RecordCommand {
  SourceOptions Source;
  std::string Run, Output, Device;
  std::optional<std::size_t> LimitMiB;
  bool AsJson = false, Quiet = false;

  /// Returns the status as a shell gives it.
  int runProgram(const RecordSession &Session) const {
    const pid_t Child =
        startProcess({"sh", "-c", (AsJson ? "exec >&2\n" : "") + Run},
                     Session.environment(), /*Output=*/-1);
    // Ctrl-C ends the program, and what was captured until then stays.
    std::signal(SIGINT, SIG_IGN);
    const int Status = waitForProcess(Child);
    std::signal(SIGINT, SIG_DFL);
    return WIFEXITED(Status) ? WEXITSTATUS(Status) : 128 + WTERMSIG(Status);
  }

  void report(const std::vector<RecordedKernel> &Kernels) const {
    Json Rows = Json::array();
    for (const RecordedKernel &Each : Kernels)
      Rows.push_back({{"name", Each.Name},
                      {"launches", Each.Launches},
                      {"time_ms", Each.Milliseconds},
                      {"grid", Each.Grid},
                      {"block", Each.Block},
                      {"captured", Each.Captures > 0},
                      {"reason", Each.Obstacle}});
    if (AsJson)
      printJson({{"kernels", Rows}});
    if (Quiet)
      return;
    if (Kernels.empty())
      fmt::print(stderr, "warning: no launch of a kernel was seen\n");
    else if (!AsJson)
      fmt::print(stderr, "{}{}", formatRanking(Kernels),
                 Device == "cpu"
                     ? "These times are the CPU's, and no guide to a GPU.\n"
                     : "");
    for (const RecordedKernel &Each : Kernels)
      if (!Each.Obstacle.empty())
        fmt::print(stderr, "warning: {} launch of '{}' was {}captured: {}\n",
                   Each.Captures > 0 ? "a" : "no", Each.Name,
                   Each.Captures > 0 ? "not " : "", Each.Obstacle);
  }

  int run() const {
    for (const std::string &File : Source.Files)
      readFile(File);
    if (!Device.empty() && Device != "cpu" && Device.find(':') == Device.npos)
      fail<UsageError>(
          "--device takes cpu, cuda:N, hip:N or opencl:N, not '{}'", Device);
    RecordSession Session({Source, Device == "cpu", Output,
                           LimitMiB.value_or(DefaultCaptureMiB) << 20});
    const int Status = runProgram(Session);
    const RecordSummary Summary = Session.finish();
    if (!Summary.Refusal.empty())
      fail("{}", Summary.Refusal);
    report(Summary.Kernels);
    return Status;
  }
};

} // namespace

Command recordCommand() {
  const auto State = std::make_shared<RecordCommand>();
  Command C{
      .Name = "record",
      .Summary =
          "Runs a program, ranks its kernels and captures their launches.",
      .Example = "pragmatune record main.cu --run './app 4096' -o captures\n"
                 "pragmatune record --device cpu --run ./app",
      .Run = [State] { return State->run(); }};
  State->Source.addTo(C);
  C.Options[0].Help = "The kernels' sources (default: those below this folder)";
  C.Options[0].Required = false;
  C.Options.insert(
      C.Options.end(),
      {{"--run", "CMD", "Run the program with this", &State->Run, true},
       {"-o,--output", "DIR", "Write the captures to this folder",
        &State->Output},
       {"--device", "ID", "With cpu, run a CUDA program with no GPU",
        &State->Device},
       {"--capture-limit", "MIB",
        "The most that the captures take (default: 4096)", &State->LimitMiB},
       {"-q,--quiet", "", "Print only what the program prints", &State->Quiet},
       {"--json", "", "Print JSON, and the program's output to standard error",
        &State->AsJson}});
  return C;
}

} // namespace pragmatune

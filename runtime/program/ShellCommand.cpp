#include "runtime/program/ShellCommand.h"

#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/Process.h"
#include "runtime/support/Stopwatch.h"

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <poll.h>
#include <sstream>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

namespace pragmatune {
namespace {

/// What the supervisor says once every process of the command has ended.
struct Report {
  int Status = 0;
  double Milliseconds = 0;
};

void killChildren() {
  std::error_code Ignored;
  for (const auto &Entry :
       std::filesystem::directory_iterator("/proc", Ignored)) {
    const pid_t Process = static_cast<pid_t>(
        std::strtol(Entry.path().filename().c_str(), nullptr, 10));
    std::string Line;
    if (Process <= 0 ||
        !std::getline(std::ifstream(Entry.path() / "stat"), Line, '\0'))
      continue;
    // The name, in brackets, may hold anything.
    std::istringstream Fields(Line.substr(Line.rfind(')') + 1));
    char State = 0;
    if (pid_t Parent = 0; Fields >> State >> Parent && Parent == getpid())
      kill(Process, SIGKILL);
  }
}

/// Each orphan becomes a child of this process, and is killed in its turn.
void endDescendants() {
  for (pid_t Ended = 0; (Ended = waitpid(-1, nullptr, WNOHANG)) >= 0;)
    if (Ended == 0) {
      killChildren();
      usleep(1000);
    }
}

[[noreturn]] void becomeShell(const ShellCommand &Command, int Output,
                              int Errors) {
  setpgid(0, 0);
  for (int Signal = 1; Signal < NSIG; ++Signal)
    std::signal(Signal, SIG_DFL);
  sigset_t None;
  sigemptyset(&None);
  sigprocmask(SIG_SETMASK, &None, nullptr);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(Output, STDOUT_FILENO);
  dup2(Errors, STDERR_FILENO);
  for (const std::string &Setting : Command.Environment)
    putenv(const_cast<char *>(Setting.c_str()));
  if (chdir(Command.Folder.c_str()) == 0)
    execl("/bin/sh", "sh", "-c", Command.Text.c_str(), nullptr);
  std::perror(Command.Folder.c_str());
  _exit(127);
}

/// Runs the command until it exits or Lifeline is closed. Its own session keeps
/// it alive when a worker's process group is killed.
[[noreturn]] void supervise(const ShellCommand &Command, int Lifeline,
                            int Output, int Errors, int Reports) {
  setsid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  sigset_t All, Child;
  sigfillset(&All);
  sigprocmask(SIG_SETMASK, &All, nullptr);
  sigemptyset(&Child);
  sigaddset(&Child, SIGCHLD);
  std::array<pollfd, 2> Watched{
      {{signalfd(-1, &Child, SFD_CLOEXEC | SFD_NONBLOCK), POLLIN, 0},
       {Lifeline, POLLIN, 0}}};

  const Stopwatch Clock;
  const pid_t Shell = fork();
  if (Shell == 0)
    becomeShell(Command, Output, Errors);
  if (Shell < 0)
    _exit(1);
  Report Done;
  for (pid_t Ended = 0; Ended != Shell && Watched[1].revents == 0;) {
    poll(Watched.data(), Watched.size(), -1);
    for (signalfd_siginfo Info{};
         read(Watched[0].fd, &Info, sizeof Info) > 0;) {
    }
    do
      Ended = waitpid(-1, &Done.Status, WNOHANG);
    while (Ended > 0 && Ended != Shell);
  }
  Done.Milliseconds = 1e3 * Clock.seconds();
  kill(-Shell, SIGKILL);
  endDescendants();
  _exit(write(Reports, &Done, sizeof Done) == sizeof Done ? 0 : 1);
}

/// Reads both streams to their ends, unless a limit comes first.
CommandResult collect(const Descriptor &Output, const Descriptor &Errors,
                      double Seconds) {
  // Time for which the job is suspended is counted as one such step.
  constexpr int StepMs = 100;
  CommandResult Result;
  std::array<pollfd, 2> Streams{
      {{Output.get(), POLLIN, 0}, {Errors.get(), POLLIN, 0}}};
  const std::array Texts{&Result.Output, &Result.Errors};
  std::vector<char> Block(1 << 16);
  for (Stopwatch Clock; Streams[0].fd >= 0 || Streams[1].fd >= 0;) {
    const bool IsReady = poll(Streams.data(), Streams.size(), StepMs) > 0;
    for (std::size_t I = 0; I < Streams.size(); ++I) {
      if (!IsReady || Streams[I].revents == 0)
        continue;
      if (const ssize_t Count = read(Streams[I].fd, Block.data(), Block.size());
          Count > 0)
        Texts[I]->append(Block.data(), Count);
      else
        Streams[I].fd = -1;
      if (Texts[I]->size() > MostOutputBytes)
        Result.How = CommandResult::Ending::Flooded;
    }
    if (Seconds -= std::min(Clock.lap(), 5e-3 * StepMs); Seconds < 0)
      Result.How = CommandResult::Ending::TimedOut;
    if (Result.How != CommandResult::Ending::Exited)
      break;
  }
  return Result;
}

} // namespace

CommandResult runCommand(const ShellCommand &Command) {
  Pipe Lifeline, Output, Errors, Reports;
  const pid_t Supervisor = fork();
  if (Supervisor < 0)
    fail("cannot start a command: {}", std::strerror(errno));
  if (Supervisor == 0) {
    Lifeline.Writing = Descriptor();
    supervise(Command, Lifeline.Reading.get(), Output.Writing.get(),
              Errors.Writing.get(), Reports.Writing.get());
  }
  for (Pipe *Each : {&Output, &Errors, &Reports})
    Each->Writing = Descriptor();
  // The supervisor holds both streams open until it is done.
  CommandResult Result =
      collect(Output.Reading, Errors.Reading, Command.Seconds);
  Lifeline.Writing = Descriptor();
  const std::string Said = Reports.Reading.readAll();
  waitForProcess(Supervisor);
  Report Done;
  if (Said.size() != sizeof Done)
    fail("lost track of the command {}", Command.Text);
  std::memcpy(&Done, Said.data(), sizeof Done);
  Result.Milliseconds = Done.Milliseconds;
  if (Result.How != CommandResult::Ending::Exited)
    return Result;
  // A shell reports the signal that ended its child as a status above this.
  constexpr int SignalBase = 128;
  Result.Code = WIFSIGNALED(Done.Status) ? SignalBase + WTERMSIG(Done.Status)
                                         : WEXITSTATUS(Done.Status);
  if (Result.Code > SignalBase && Result.Code < SignalBase + NSIG) {
    Result.How = CommandResult::Ending::Signalled;
    Result.Code -= SignalBase;
  }
  return Result;
}

} // namespace pragmatune

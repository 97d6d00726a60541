#include "runtime/exec/WorkerProcess.h"

#include "runtime/runner/VariantRunner.h"
#include "runtime/support/Process.h"

#include <algorithm>
#include <bit>
#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

namespace pragmatune {

namespace {

constexpr std::string_view WorkerFlag = "--internal-worker";

/// The end of what a worker printed, which may say why it died.
std::string lastWords(const Descriptor &Output) {
  constexpr off_t Most = 4000;
  lseek(Output.get(),
        std::max<off_t>(lseek(Output.get(), 0, SEEK_END) - Most, 0), SEEK_SET);
  std::string Text = Output.readAll();
  Text.erase(Text.find_last_not_of(" \n") + 1);
  return Text.empty() ? "" : "\n" + Text;
}

/// Where the runtime is in a library, as in a Python extension, a worker has to
/// load that before the program starts.
std::vector<std::string>
workerEnvironment(const std::filesystem::path &Scratch) {
  std::vector<std::string> Variables{"TMPDIR=" + Scratch.string()};
  Dl_info Ours{}, Program{};
  if (!dladdr(&WorkerFlag, &Ours) ||
      !dladdr(std::bit_cast<void *>(getauxval(AT_PHDR)), &Program) ||
      Ours.dli_fbase == Program.dli_fbase)
    return Variables;
  std::string Library = std::filesystem::absolute(Ours.dli_fname);
  // The loader would split the path there.
  if (Library.find_first_of(" :") != std::string::npos) {
    static const int Open = open(Library.c_str(), O_RDONLY | O_CLOEXEC);
    Library = fmt::format("/proc/{}/fd/{}", getpid(), Open);
  }
  const char *Before = std::getenv("LD_PRELOAD");
  Variables.push_back(
      fmt::format("LD_PRELOAD={} {}", Before ? Before : "", Library));
  return Variables;
}

/// A compiler's own children would outlive a worker that was simply killed.
void dieWithTuner() {
  const int Orphaned = SIGRTMIN + 3;
  if (setpgid(0, 0) == 0 &&
      std::signal(Orphaned, [](int) { kill(0, SIGKILL); }) != SIG_ERR)
    prctl(PR_SET_PDEATHSIG, Orphaned);
  std::signal(SIGALRM, SIG_DFL);
  sigset_t None;
  sigemptyset(&None);
  sigprocmask(SIG_SETMASK, &None, nullptr);
}

} // namespace

Descriptor createMemoryFile() {
  Descriptor File(memfd_create("pragmatune", MFD_CLOEXEC));
  if (File.get() < 0)
    fail("cannot create a file in memory: {}", std::strerror(errno));
  return File;
}

WorkerProcess::WorkerProcess(std::vector<std::string> Launcher,
                             std::vector<std::string> Environment) {
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
    fail("cannot start a worker: {}", std::strerror(errno));
  Socket = Descriptor(Ends[0]);
  const Descriptor Theirs(Ends[1]);
  Output = createMemoryFile();
  fcntl(Output.get(), F_SETFL, O_APPEND);
  Launcher.insert(Launcher.end(),
                  {Launcher.empty() ? "/proc/self/exe"
                                    : fmt::format("/proc/{}/exe", getpid()),
                   std::string(WorkerFlag), std::to_string(Theirs.get())});
  std::ranges::move(workerEnvironment(Scratch.path()),
                    std::back_inserter(Environment));
  Process = startProcess(Launcher, Environment, Output.get(), Theirs.get());
}

std::string WorkerProcess::printed() const {
  constexpr std::size_t Most = 1 << 20;
  std::string Text(Most, '\0');
  Text.resize(std::max<ssize_t>(pread(Output.get(), Text.data(), Most, 0), 0));
  return Text;
}

void WorkerProcess::close() {
  Socket = Descriptor();
  if (Process >= 0)
    waitForProcess(std::exchange(Process, -1));
}

WorkerProcess::~WorkerProcess() { stop(); }

int WorkerProcess::stop() {
  if (Process < 0)
    return 0;
  // It may not lead its own group yet.
  kill(-Process, SIGKILL);
  kill(Process, SIGKILL);
  return waitForProcess(std::exchange(Process, -1));
}

void WorkerProcess::send(const Request &Job) {
  Current = Stage::Prepare;
  TimeoutSeconds = Job.TimeoutSeconds;
  if (Job.Work) {
    CompileSeconds = Job.Work->CompileSeconds;
    ShowsPrinted = Job.Work->ShowsPrinted;
  }
  if (ftruncate(Output.get(), 0) != 0)
    fail("cannot clear a worker's output: {}", std::strerror(errno));
  sendMessage(Socket.get(), Job);
}

std::optional<Reply> WorkerProcess::receive() {
  std::optional<Reply> Message = receiveReply(Socket.get());
  if (!Message)
    return explainDeath();
  if (!Message->Entered) {
    if (ShowsPrinted)
      Message->Result.Printed = printed();
    return Message;
  }
  Current = *Message->Entered;
  return std::nullopt;
}

Reply WorkerProcess::explainDeath() {
  const int Ending = stop();
  const bool Late = WIFSIGNALED(Ending) && WTERMSIG(Ending) == SIGALRM;
  const std::string Cause =
      (WIFSIGNALED(Ending)
           ? fmt::format("signal {} ({})", WTERMSIG(Ending),
                         strsignal(WTERMSIG(Ending)))
           : fmt::format("exit status {}", WEXITSTATUS(Ending))) +
      lastWords(Output);

  if (Current == Stage::LateCompile)
    Current = Late ? Stage::Compile : Stage::Run;
  Reply Death{.Tainted = true,
              .DiedBetweenRuns = !Late && Current != Stage::Run};
  Measurement &Result = Death.Result;
  Result.TimeoutSeconds = TimeoutSeconds;
  switch (Current) {
  case Stage::LateCompile:
  case Stage::Run:
    Result.Outcome = Late ? Status::Timeout : Status::Crashed;
    Result.Message =
        Late ? fmt::format("a launch took more than {:g} s", TimeoutSeconds)
             : "it ended with " + Cause;
    Result.RunSeconds = Late ? TimeoutSeconds : 0;
    break;
  case Stage::Compile:
    Result.Outcome = Status::CompileFailed;
    Result.Message =
        Late ? fmt::format("compiling took more than {:g} s", CompileSeconds)
             : "the compiler ended with " + Cause;
    Result.CompileSeconds = Late ? CompileSeconds : 0;
    Death.CompilerCrashed = !Late;
    break;
  case Stage::CompilerTest:
    Death.Fatal =
        "the compiler fails even on an empty kernel: it ended with " + Cause;
    break;
  case Stage::Reference:
    Death.Fatal = Late ? fmt::format("the reference took more than {:g} s",
                                     Watchdog::LongSeconds)
                       : "the reference crashed, with " + Cause;
    break;
  case Stage::Prepare:
    Death.Fatal =
        Late ? fmt::format("the device did not answer in {:g} s",
                           Watchdog::LongSeconds)
             : "a worker that was preparing the device ended with " + Cause;
    break;
  }
  return Death;
}

std::unique_ptr<Worker> startWorkerProcess() {
  return std::make_unique<WorkerProcess>();
}

void serveIfWorker(int Argc, char **Argv) {
  if (Argc != 3 || Argv[1] != WorkerFlag)
    return;
  const int Socket = std::stoi(Argv[2]);
  fcntl(Socket, F_SETFD, FD_CLOEXEC);
  prctl(PR_SET_NAME, "pragmatune-work");
  dieWithTuner();
  // Crashing variants are routine, and must not fill the disk with cores.
  const rlimit NoCore{};
  setrlimit(RLIMIT_CORE, &NoCore);
  std::signal(SIGXFSZ, SIG_IGN);
  // A batch system signals every process of a job, and that is no variant's
  // crash.
  std::signal(SIGTERM, SIG_IGN);

  VariantRunner Inside(Socket);
  while (const std::optional<Request> Job = receiveRequest(Socket)) {
    const Reply Answer = Inside.handle(*Job);
    // What a kernel printed belongs to this request, even if it then failed.
    std::fflush(stdout);
    sendMessage(Socket, Answer);
  }
  // A driver's exit handlers may hang.
  _exit(0);
}

} // namespace pragmatune

#include "runtime/support/Process.h"

#include "runtime/support/Error.h"
#include "runtime/support/Files.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <iterator>
#include <sched.h>
#include <sstream>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace pragmatune {
namespace {

std::vector<char *> pointers(const std::vector<std::string> &Words) {
  std::vector<char *> Result;
  Result.reserve(Words.size() + 1);
  for (const std::string &Word : Words)
    Result.push_back(const_cast<char *>(Word.c_str()));
  Result.push_back(nullptr);
  return Result;
}

std::vector<std::string> withInherited(std::vector<std::string> Additions) {
  std::vector<std::string> Result = Additions;
  for (char **Entry = environ; *Entry; ++Entry) {
    const std::string_view Name(*Entry, std::strcspn(*Entry, "=") + 1);
    if (std::ranges::none_of(
            Additions, [&](const auto &New) { return New.starts_with(Name); }))
      Result.emplace_back(*Entry);
  }
  return Result;
}

} // namespace

Pipe::Pipe() {
  int Ends[2];
  if (pipe2(Ends, O_CLOEXEC) != 0)
    fail("cannot create a pipe: {}", std::strerror(errno));
  Reading = Descriptor(Ends[0]);
  Writing = Descriptor(Ends[1]);
}

pid_t startProcess(const std::vector<std::string> &Command,
                   const std::vector<std::string> &Environment, int Output,
                   int Keep) {
  const std::vector<std::string> Variables = withInherited(Environment);
  const std::vector<char *> Argv = pointers(Command);
  const std::vector<char *> Envp = pointers(Variables);
  Pipe ExecFailure;
  const pid_t Parent = getpid();
  const pid_t Child = fork();
  if (Child < 0)
    fail("cannot start '{}': {}", Command[0], std::strerror(errno));
  if (Child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // The parent may have died before the line above.
    if (getppid() != Parent)
      _exit(1);
    if (Output >= 0) {
      dup2(Output, STDOUT_FILENO);
      dup2(Output, STDERR_FILENO);
    }
    if (Keep >= 0)
      fcntl(Keep, F_SETFD, 0);
    execvpe(Argv[0], Argv.data(), Envp.data());
    const char Cause = static_cast<char>(errno);
    _exit(write(ExecFailure.Writing.get(), &Cause, 1) == 1 ? 127 : 126);
  }
  ExecFailure.Writing = Descriptor();
  if (const std::string Cause = ExecFailure.Reading.readAll(); !Cause.empty()) {
    waitForProcess(Child);
    fail("cannot run '{}': {}", Command[0], std::strerror(Cause[0]));
  }
  return Child;
}

int waitForProcess(pid_t Child) {
  int Status = -1;
  while (waitpid(Child, &Status, 0) < 0 && errno == EINTR) {
  }
  return Status;
}

ProgramResult runProgram(const std::vector<std::string> &Command) {
  Pipe Output;
  const pid_t Child = startProcess(Command, {}, Output.Writing.get());
  Output.Writing = Descriptor();
  std::string Text = Output.Reading.readAll();
  return {waitForProcess(Child) == 0, std::move(Text)};
}

std::string environmentVariable(const char *Name) {
  const char *Text = std::getenv(Name);
  return Text ? Text : "";
}

std::int64_t physicalMemory() {
  return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

std::size_t usableCores() {
  cpu_set_t Cores{};
  sched_getaffinity(0, sizeof Cores, &Cores);
  return static_cast<std::size_t>(std::max(CPU_COUNT(&Cores), 1));
}

std::vector<std::string> hostCompiler() {
  const char *Variable = std::getenv("CXX");
  if (std::error_code Ignored;
      Variable && std::filesystem::is_regular_file(Variable, Ignored))
    return {Variable};
  std::istringstream Stream(Variable ? Variable : "");
  std::vector<std::string> Words(std::istream_iterator<std::string>(Stream),
                                 {});
  if (Words.empty())
    return {"c++"};
  return Words;
}

} // namespace pragmatune

#ifndef PRAGMATUNE_RUNTIME_SUPPORT_PROCESS_H
#define PRAGMATUNE_RUNTIME_SUPPORT_PROCESS_H

#include "runtime/support/Files.h"

#include <string>
#include <sys/types.h>
#include <vector>

namespace pragmatune {

/// Both ends are closed when a program is executed.
struct Pipe {
  Pipe();

  Descriptor Reading, Writing;
};

/// Starts a program from PATH that is killed when this thread ends. Environment
/// holds additions, as NAME=VALUE. Standard output and error go to Output,
/// unless that is negative. Keep, unless negative, stays open in the child.
pid_t startProcess(const std::vector<std::string> &Command,
                   const std::vector<std::string> &Environment, int Output,
                   int Keep = -1);

/// Waits for a child to end, and gives its status as waitpid does.
int waitForProcess(pid_t Child);

struct ProgramResult {
  bool Succeeded = false;
  /// Standard output and error together.
  std::string Output;
};

/// Runs a program to its end, with no shell.
ProgramResult runProgram(const std::vector<std::string> &Command);

/// Returns the value of a variable, or "" where it is not set.
std::string environmentVariable(const char *Name);

/// How many cores this process may run on.
std::size_t usableCores();
/// Returns the bytes of memory that this machine has.
std::int64_t physicalMemory();

/// The words of `$CXX`, or else `c++`.
std::vector<std::string> hostCompiler();

} // namespace pragmatune

#endif

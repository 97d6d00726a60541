// Runs a user's command so that none of its processes outlives it, even if they
// leave their session, or if this process is killed.

#ifndef PRAGMATUNE_RUNTIME_PROGRAM_SHELLCOMMAND_H
#define PRAGMATUNE_RUNTIME_PROGRAM_SHELLCOMMAND_H

#include <filesystem>
#include <string>
#include <vector>

namespace pragmatune {

/// A command is ended once it has printed so much on either stream.
constexpr std::size_t MostOutputBytes = 64 << 20;

struct ShellCommand {
  std::string Text;
  std::filesystem::path Folder;
  /// Additions, as NAME=VALUE.
  std::vector<std::string> Environment;
  double Seconds = 0;
};

struct CommandResult {
  enum class Ending { Exited, Signalled, TimedOut, Flooded };
  Ending How = Ending::Exited;
  /// The exit status, or the signal.
  int Code = 0;
  std::string Output, Errors;
  double Milliseconds = 0;

  bool succeeded() const { return How == Ending::Exited && Code == 0; }
};

/// The command has no terminal, and its standard input is empty.
CommandResult runCommand(const ShellCommand &Command);

} // namespace pragmatune

#endif

// Commands declare their options through this thin layer, so that one file pays
// for compiling CLI11.

#ifndef PRAGMATUNE_RUNTIME_CLI_COMMANDLINE_H
#define PRAGMATUNE_RUNTIME_CLI_COMMANDLINE_H

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace pragmatune {

struct Option {
  /// "-o,--output", or a name with no dash for a positional argument.
  std::string Names;
  /// What the help calls the value, as in "N". Empty for a flag.
  std::string ValueName;
  std::string Help;
  /// A bool is a flag, and a vector may be repeated. A size or a double must be
  /// above zero.
  std::variant<bool *, std::string *, std::vector<std::string> *,
               std::optional<std::size_t> *, std::optional<double> *,
               std::int64_t *>
      Target;
  bool Required = false;
  /// The only values allowed, if any are given.
  std::vector<std::string> Choices;
  /// The long names of earlier options that cannot be given with this one.
  std::vector<std::string> Excludes;
  /// A vector also takes several values after one name.
  bool Greedy = false;
};

struct Command {
  std::string Name, Summary;
  /// Lines that the help shows under "Example".
  std::string Example;
  std::vector<Option> Options;
  /// Receives what follows `--`. Null where the command takes no such flags.
  std::vector<std::string> *CompilerFlags = nullptr;
  /// Gives the exit status. It owns what the options point to.
  std::function<int()> Run;
};

/// Parses the arguments, runs Program or the one of Subcommands that they name,
/// prints any Error, and gives the exit status.
int runCommandLine(const Command &Program,
                   const std::vector<Command> &Subcommands,
                   const std::string &Version, int Argc, char **Argv);

} // namespace pragmatune

#endif

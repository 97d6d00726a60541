// pragmatune.toml, whose keys are in docs/files.md.

#ifndef PRAGMATUNE_TOOL_SETTINGS_H
#define PRAGMATUNE_TOOL_SETTINGS_H

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace pragmatune {

/// The options of a whole program, as they are written.
struct ProgramSettings {
  std::string Build, Run, Measure, Tolerance, Root;
  std::vector<std::string> Compare, Ignore;
};

struct Settings {
  /// Of the file, or empty where there is none.
  std::filesystem::path Path;
  /// Compiler flags, with include paths made absolute.
  std::vector<std::string> Flags;
  std::vector<std::string> Targets;

  /// Defaults for the options of the same names.
  std::string Device, Strategy;
  std::optional<std::size_t> Budget, Jobs;
  std::optional<double> TimeLimit, Timeout;

  std::vector<std::string> LintChecks;
  bool LintWerror = false;
  ProgramSettings Program;
};

/// Those of the nearest pragmatune.toml above Source, if there is one. Throws
/// Error for an unknown key or a value of the wrong type.
Settings settingsFor(const std::filesystem::path &Source);

} // namespace pragmatune

#endif

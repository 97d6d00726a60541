// The options of every command that reads annotated source.

#ifndef PRAGMATUNE_TOOL_SOURCEOPTIONS_H
#define PRAGMATUNE_TOOL_SOURCEOPTIONS_H

#include "pragmas/Analysis.h"
#include "runtime/cli/CommandLine.h"

#include <filesystem>

namespace pragmatune {

struct SourceOptions {
  std::vector<std::string> Files;
  /// Empty where the extension decides.
  std::string LanguageName;
  std::string BuildDirectory;
  std::vector<std::string> Flags;
  /// With another than the usual one, fingerprints are those of no other
  /// command.
  ParseTarget Target;
  /// As in SourceInput.
  std::map<std::string, std::string> Edited;

  /// Adds `FILE...`, `--language`, `-p` and `-- FLAGS`. This must outlive C.
  void addTo(Command &C);

  /// One for each file. The flags of its pragmatune.toml precede Flags.
  std::vector<SourceInput> inputs() const;

  /// Returns the folders of all their `-I` flags.
  std::vector<std::filesystem::path> includeFolders() const;

  /// Has at least one tunable or plan. Throws Diagnosed after errors in the
  /// source.
  Analysis analyze(Review *Seen = nullptr) const;

  /// Throws Error where no kernel has a launch description.
  void requireKernels(const Analysis &Found) const;

  /// The same, with warnings of tunables that tuning would not serve.
  void requireTunedKernels(const Analysis &Found) const;
  /// Analyses, and then does that.
  Analysis analyzeKernels(Review *Seen = nullptr) const;
};

} // namespace pragmatune

#endif

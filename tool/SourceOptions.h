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

  /// Both of those, with warnings of tunables that tuning would not serve.
  Analysis analyzeKernels(Review *Seen = nullptr) const;
};

} // namespace pragmatune

#endif

// The options that choose among a store's recordings.

#ifndef PRAGMATUNE_TOOL_SELECTION_H
#define PRAGMATUNE_TOOL_SELECTION_H

#include "runtime/cli/CommandLine.h"
#include "runtime/recording/Recording.h"

namespace pragmatune {

struct Selection {
  std::string Kernel, Device, Size;

  /// This must outlive C.
  void addTo(Command &C);

  /// Those of All that match, the oldest first. Of one
  /// kernel, device and size it keeps our newest, and those that were imported.
  std::vector<Recording> among(std::vector<Recording> All) const;
  /// Throws Error unless exactly one matches, where our own come first.
  Recording one(std::vector<Recording> All, const std::string &Path) const;
};

/// As in "\n  gemm on A100\n  gemm on H100".
std::string listTitles(const std::vector<Recording> &All);

} // namespace pragmatune

#endif

// What `header` and `stage` share as steps of a build.

#ifndef PRAGMATUNE_TOOL_BUILD_BUILDOPTIONS_H
#define PRAGMATUNE_TOOL_BUILD_BUILDOPTIONS_H

#include "tool/SourceOptions.h"

#include <set>

namespace pragmatune {

struct BuildOptions {
  std::string Depfile;
  bool Strict = false;

  /// This must outlive C.
  void addTo(Command &C);

  /// Reports results that are missing or stale: as a warning, or under
  /// `--strict` by throwing Error.
  void lack(const std::string &Message) const;

  /// A rule that makes the depfile depend on all that was read, and on Others.
  /// So it serves as the step's stamp, and outputs need change only with their
  /// contents.
  void writeDepfile(const SourceOptions &Options, const Analysis &Source,
                    std::set<std::string> Others = {}) const;
};

} // namespace pragmatune

#endif

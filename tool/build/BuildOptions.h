// What `header` and `stage` share as steps of a build.

#ifndef PRAGMATUNE_TOOL_BUILD_BUILDOPTIONS_H
#define PRAGMATUNE_TOOL_BUILD_BUILDOPTIONS_H

#include "runtime/support/Files.h"
#include "tool/OutputGuard.h"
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

  /// Writes Outputs, which Guard has passed, and the depfile: all or none. Its
  /// rule makes the depfile depend on all that was read, and on Others. So it
  /// serves as the step's stamp, and outputs need change only with their
  /// contents.
  void writeWithDepfile(std::vector<FileContents> Outputs, OutputGuard &Guard,
                        const SourceOptions &Options, const Analysis &Source,
                        std::set<std::string> Others = {}) const;
};

} // namespace pragmatune

#endif

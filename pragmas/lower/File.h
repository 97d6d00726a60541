// All that one annotated file says.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_FILE_H
#define PRAGMATUNE_PRAGMAS_LOWER_FILE_H

#include "pragmas/lower/Description.h"

namespace pragmatune {

struct LoweredFile {
  std::string Path;
  std::vector<BoundTunable *> Tunables;
  std::vector<Description> Launches;
  /// Those that are tied to no one launch.
  std::vector<Restriction> Restrictions;
};

/// The tunables have their values. Reports mistakes, and may parse again.
LoweredFile lowerFile(Model &File);

} // namespace pragmatune

#endif

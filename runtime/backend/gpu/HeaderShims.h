// Headers that let an ordinary source build where the ones that it names are
// missing: with the other vendor, or in a run-time compiler.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_HEADERSHIMS_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_HEADERSHIMS_H

#include "runtime/backend/Backend.h"
#include "runtime/backend/gpu/Toolkit.h"

#include <map>

namespace pragmatune {

/// A translation unit, and the headers that go before any others of their name.
struct Unit {
  std::string Text;
  std::map<std::string, std::string> Headers;
  /// The `#include` lines that Text starts with, if they are slow to read.
  std::string HeavyStart;
};

Unit withHeaderShims(const CompileJob &Job, Vendor Maker, bool AtRunTime);

/// The variable of withPointers for the kernel (0) or for a symbol (from 1).
std::string pointerName(std::size_t Index);

/// Text, and after it a variable that points to Job's kernel and to each of its
/// symbols. This instantiates them, and shows their names in the binary.
std::string withPointers(std::string Text, const CompileJob &Job, Vendor Maker);

} // namespace pragmatune

#endif

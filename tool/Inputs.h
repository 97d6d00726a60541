// What `report` and `export` read: recordings, stores, and annotated sources,
// which stand for their current results in the store.

#ifndef PRAGMATUNE_TOOL_INPUTS_H
#define PRAGMATUNE_TOOL_INPUTS_H

#include "runtime/store/Store.h"
#include "tool/OutputGuard.h"
#include "tool/Selection.h"
#include "tool/SourceOptions.h"

namespace pragmatune {

struct Inputs {
  /// Its Files may be of any kind. With none, the store is read.
  SourceOptions Given;
  std::string Store = DefaultStore;
  Selection Filter;

  /// This must outlive C.
  void addTo(Command &C);

  /// In the order of the files. Those with no valid time are kept only with
  /// KeepFailed. Throws Error where that leaves none.
  std::vector<Recording> read(bool KeepFailed) const;
};

void warnIfCutOff(const Recording &Data, const std::string &Path);

/// Writes to standard output where Path is empty. An existing file must be of
/// this Kind, and none of those that were Read.
void writeOutput(const std::string &Path, const std::string &Bytes,
                 const OutputKind &Kind, const std::vector<std::string> &Read);

} // namespace pragmatune

#endif

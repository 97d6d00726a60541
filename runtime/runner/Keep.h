#ifndef PRAGMATUNE_RUNTIME_RUNNER_KEEP_H
#define PRAGMATUNE_RUNTIME_RUNNER_KEEP_H

#include "runtime/runner/Protocol.h"

namespace pragmatune {

/// Writes a variant's source and its compiler's log, if `--keep` names a
/// folder.
void keepVariant(const Assignment &Work, const Launch &L, const Config &Values,
                 const CompileJob &Job, const std::string &Log);

} // namespace pragmatune

#endif

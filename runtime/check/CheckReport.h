#ifndef PRAGMATUNE_CHECK_CHECKREPORT_H
#define PRAGMATUNE_CHECK_CHECKREPORT_H

#include "runtime/check/Check.h"

#include <functional>

namespace pragmatune {

/// The command that runs one variant again.
using Reproducer =
    std::function<std::string(const CheckResult &, const CheckedVariant &)>;

/// WithResources also lists what each variant uses.
void printChecks(const std::vector<CheckResult> &Results,
                 const Reproducer &Command, bool WithResources);
void printChecksAsJson(const std::vector<CheckResult> &Results,
                       const Reproducer &Command, bool WithResources);

} // namespace pragmatune

#endif // PRAGMATUNE_CHECK_CHECKREPORT_H

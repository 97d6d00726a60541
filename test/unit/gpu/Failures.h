#ifndef PRAGMATUNE_TEST_UNIT_GPU_FAILURES_H
#define PRAGMATUNE_TEST_UNIT_GPU_FAILURES_H

#include "runtime/backend/Backend.h"

namespace pragmatune {

/// "STATUS: MESSAGE" for a variant's failure, "fatal: MESSAGE" for one that
/// ends the run, or else "none".
template <typename Action> std::string failureOf(Action Act) {
  try {
    Act();
  } catch (const VariantFailure &Failure) {
    return fmt::format("{}: {}", toString(Failure.Outcome), Failure.what());
  } catch (const Error &Failure) {
    return fmt::format("fatal: {}", Failure.what());
  }
  return "none";
}

} // namespace pragmatune

#endif

// Compares one output with the right answer, and decides who is to blame for a
// difference: the variant, or an answer that leaves the output unwritten.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_OUTPUTCHECK_H
#define PRAGMATUNE_RUNTIME_RUNNER_OUTPUTCHECK_H

#include "runtime/runner/GuardedBuffer.h"

namespace pragmatune {

/// Checks the buffer A of the launch L in the configuration Values. Throws
/// VariantFailure if that is wrong, and Error if the answer is at fault.
/// HasReference is false where the default configuration gave Expected.
void checkOutput(const DeviceSession &Session, const Launch &L,
                 const Config &Values, const ArgumentShape &A,
                 std::span<const std::byte> Expected,
                 const GuardedBuffer &Actual, bool HasReference);

/// Returns a warning if Answer leaves part of the buffer A unwritten, or "".
std::string warnOfUnwritten(const Launch &L, const ArgumentShape &A,
                            std::span<const std::byte> Answer,
                            bool HasReference);

} // namespace pragmatune

#endif

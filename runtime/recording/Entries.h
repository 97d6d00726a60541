// One result, as a Kernel Tuner cache, a T4 file and KTT write it. What has no
// place there goes into a member of our own, which other readers pass over.

#ifndef PRAGMATUNE_RUNTIME_RECORDING_ENTRIES_H
#define PRAGMATUNE_RUNTIME_RECORDING_ENTRIES_H

#include "runtime/measure/Measurement.h"
#include "runtime/plan/ValueJson.h"

namespace pragmatune {

constexpr const char *OwnMember = "pragmatune";

/// Throws Error for an unknown unit.
double millisecondsIn(const Json &Unit);

Measurement readCacheEntry(const Json &Entry);
Json cacheEntry(Json Values, const Measurement &M);

/// A T4 file may give its unit after its results. So they are read as if it
/// were milliseconds, and then scaled.
struct T4Entry {
  Measurement Result;
  /// The time had a unit of its own, and is not to be scaled.
  bool HasUnit = false;
};
T4Entry readT4Entry(const Json &Entry);
void applyUnit(Measurement &M, bool HasUnit, double Milliseconds);
Json t4Entry(Json Values, const Measurement &M);

/// Reads a result of KTT's own format, in its file's unit.
Measurement readKttEntry(const Json &Entry);
/// Returns its configuration as an object.
Json kttValues(const Json &Entry);

} // namespace pragmatune

#endif

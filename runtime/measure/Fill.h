// What arguments hold before a launch. It is the same in every run, whatever
// the seed of the search, so that stored results stay comparable.

#ifndef PRAGMATUNE_RUNTIME_MEASURE_FILL_H
#define PRAGMATUNE_RUNTIME_MEASURE_FILL_H

#include "runtime/measure/Elements.h"
#include "runtime/measure/Shape.h"

namespace pragmatune {

/// Throws Error where the fill has no value.
Bytes initialContents(const ArgumentShape &Shape);

/// Returns the contents of one buffer that all of Users point to. It is as long
/// as the longest, and where they overlap the first that has contents counts.
Bytes joinedContents(std::span<const ArgumentShape> Users);

/// With a fill, `out` says only that the fill is not an input.
bool startsPoisoned(const Argument &A);

/// Elements that show where a kernel has not written.
Bytes poisoned(const ArgumentShape &Shape);

/// Size bytes to stand before or after a buffer. They are numbers of its type,
/// unlike any default input, so that reading one spoils a result and updating
/// one changes it.
Bytes guardContents(const ArgumentShape &Shape, std::size_t Size, bool Before);

} // namespace pragmatune

#endif

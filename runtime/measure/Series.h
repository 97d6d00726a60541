// A buffer seen as series of scalars that mean the same thing, such as one
// member or one vector lane of every element. Each series has its own scale.

#ifndef PRAGMATUNE_RUNTIME_MEASURE_SERIES_H
#define PRAGMATUNE_RUNTIME_MEASURE_SERIES_H

#include "runtime/measure/Elements.h"

#include <vector>

namespace pragmatune {

struct Series {
  Scalar Kind;
  /// The offset of the first scalar, and the distance between elements.
  std::size_t Offset, Stride;
  /// The number of scalars in all, and of adjacent ones in each element.
  std::size_t Count, PerElement = 1;

  /// Returns the offset of a scalar in the buffer.
  std::size_t at(std::size_t I) const {
    return PerElement == 1 ? Offset + I * Stride
                           : Offset + I / PerElement * Stride +
                                 I % PerElement * sizeOf(Kind);
  }
};

/// Returns the series in a buffer of Size bytes.
std::vector<Series> seriesOf(const ElementType &Type, std::size_t Size);

/// Returns the size of an ordinary value of S in Data, or 0 if all are zero or
/// not finite. A result that cancels to nearly zero has rounding errors in
/// proportion to this. It is the median magnitude, less any sentinels such as a
/// mask of -1e9, which are not computed and say nothing about rounding.
double typicalMagnitude(const Series &S, const std::byte *Data);

} // namespace pragmatune

#endif

// The range of values that an integer expression may take.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_BOUNDS_H
#define PRAGMATUNE_PRAGMAS_LOWER_BOUNDS_H

#include "runtime/plan/Expr.h"

namespace pragmatune {

struct Model;

/// Both ends are included. They have room for any product of two int64_t.
struct Bounds {
  __extension__ using Wide = __int128;
  Wide Low = 0, High = 0;

  static Bounds ofType(unsigned Bits, bool IsSigned);
  bool fitsIn(unsigned Bits, bool IsSigned) const;
};

/// Returns bounds that hold for the listed values of the tunables. They pass 64
/// bits where E's last operator may overflow. A problem size is taken to be
/// positive, and small enough that the product of two fits in an `int`.
Bounds boundsOf(Model &File, const Expr &E);

} // namespace pragmatune

#endif

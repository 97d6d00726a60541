// A launch's geometry and the sizes of its arguments in one configuration.

#ifndef PRAGMATUNE_RUNTIME_MEASURE_SHAPE_H
#define PRAGMATUNE_RUNTIME_MEASURE_SHAPE_H

#include "runtime/plan/Geometry.h"
#include "runtime/plan/Value.h"

namespace pragmatune {

/// Points into a Launch.
struct ArgumentShape {
  const Argument *Spec = nullptr;
  const ElementType *Type = nullptr;
  std::size_t Count = 1;
  /// The same scalars as elements of the default configuration's type. Contents
  /// are made in this form, so that every variant gets the same numbers.
  const ElementType *BaseType = nullptr;
  std::size_t BaseCount = 1;
  /// The values of the names in the fill, or in the operands that stand for it.
  Bindings FillNames;

  std::size_t bytes() const { return Count * Type->Size; }
  bool isCompared() const {
    return Spec->How == Passing::Buffer &&
           (Spec->Use == Role::InOut || Spec->Use == Role::Out);
  }
  ArgumentShape base() const {
    return {Spec, BaseType, BaseCount, BaseType, BaseCount, FillNames};
  }
  /// Equal shapes have the same initial contents.
  bool operator==(const ArgumentShape &) const = default;
};

struct LaunchShape {
  Geometry Threads;
  std::vector<ArgumentShape> Arguments;
};

/// Returns the first argument that is the same buffer as the one at Index,
/// which is Index itself unless that has Argument::SameAs.
std::size_t ownerOf(const LaunchShape &Shape, std::size_t Index);
/// Returns the argument at Index, and then those whose owner it is.
std::vector<ArgumentShape> usersOf(const LaunchShape &Shape, std::size_t Index);

/// Returns the position of the argument with this name. Throws Error if there
/// is none.
std::size_t indexOf(const LaunchShape &Shape, const std::string &Name);

/// These throw Error where an expression has no value, or one that no launch
/// can have.
const ElementType &typeIn(const Argument &A, const Bindings &Names);
Geometry geometryOf(const Launch &L, const Bindings &Names);
ArgumentShape argumentShape(const Argument &A, const Bindings &Names,
                            const Config &Defaults, const Bindings &Constants);
LaunchShape shapeOf(const Launch &L, const Config &Values,
                    const Config &Defaults, const Bindings &Constants);

/// Returns the bytes of all of P's arguments in the default configuration.
double argumentBytes(const Plan &P, const Bindings &Constants);

/// Values and Constants together.
Bindings merged(Bindings Values, const Bindings &Constants);

} // namespace pragmatune

#endif

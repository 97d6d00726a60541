// Checks the values, buffers and images that a driver function passes against
// what a kernel takes. All of it throws Error for a mismatch.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_DRIVERVALUES_H
#define PRAGMATUNE_RUNTIME_RUNNER_DRIVERVALUES_H

#include "runtime/backend/Backend.h"
#include "runtime/measure/Elements.h"
#include "runtime/measure/Shape.h"

namespace pragmatune {

/// What Driver::Objects says about an array or a value in the driver's code.
struct HostObjects {
  enum class Class { Signed, Unsigned, Real, Other };

  const std::byte *First = nullptr;
  std::size_t Count = 0, Size = 0;
  Class Of = Class::Other;
};

/// Returns the kind of a type that is a single scalar.
std::optional<Scalar> onlyScalar(const ElementType &Type);

/// Returns the type of Given's numbers, or that of a byte for structs.
const ElementType &plainTypeOf(const HostObjects &Given);

/// Returns the bytes of Given as the by-value argument Wanted.
Bytes convertValue(const HostObjects &Given, const ArgumentShape &Wanted);

/// Checks that a buffer of Given can be passed as the pointer Wanted.
void checkPointee(const HostObjects &Given, const ArgumentShape &Wanted);

/// Returns the format of an image of this Size that holds Given.
ImageFormat imageFormatOf(const HostObjects &Given,
                          const std::vector<std::size_t> &Size,
                          const Sampling &Reads);

/// Returns the shape of the buffer behind an image that is passed as Wanted.
ArgumentShape imageShapeOf(const ImageFormat &Format,
                           const ArgumentShape &Wanted, Language Dialect);

/// Returns the shape of the buffer Given, whose tensor map is passed as Wanted.
ArgumentShape tensorShapeOf(const HostObjects &Given,
                            const TensorLayout &Layout,
                            const ArgumentShape &Wanted);

/// Returns Layout with its strides, which has to lie inside Given.
TensorLayout checkedLayout(TensorLayout Layout, const HostObjects &Given);

} // namespace pragmatune

#endif

// The bytes of a kernel's arguments, scalar by scalar.

#ifndef PRAGMATUNE_RUNTIME_MEASURE_ELEMENTS_H
#define PRAGMATUNE_RUNTIME_MEASURE_ELEMENTS_H

#include <pragmatune/Plan.h>

#include <span>

namespace pragmatune {

using Bytes = std::vector<std::byte>;

/// Returns no bytes, but with room for Size. Large room is asked for in huge
/// pages, since faulting small ones in takes longer than most fills.
Bytes reservedBytes(std::size_t Size);

std::size_t sizeOf(Scalar Kind);
bool isReal(Scalar Kind);
bool isSigned(Scalar Kind);
/// The integer of so many bytes. That of 8 is signed.
Scalar integerOf(std::size_t Size, bool Signed);

double loadReal(Scalar Kind, const std::byte *From);
/// Kind is not real. An unsigned value of 64 bits wraps.
std::int64_t loadInteger(Scalar Kind, const std::byte *From);
/// These convert as C++ does, except that a real out of an integer's range
/// gives 0.
void storeReal(Scalar Kind, std::byte *To, double Number);
void storeInteger(Scalar Kind, std::byte *To, std::int64_t Number);

/// Poison marks what a kernel has not written. For a real it is a NaN that no
/// arithmetic on numbers gives.
void storePoison(Scalar Kind, std::byte *To);
bool isPoison(Scalar Kind, const std::byte *At);

/// With enough digits to tell it from its neighbours.
std::string showScalar(Scalar Kind, const std::byte *At);

struct Lane {
  Scalar Kind;
  std::size_t Offset;
};
std::vector<Lane> lanesOf(const ElementType &Type);
std::size_t laneCount(const ElementType &Type);
/// Whether an array of Type is an array of one kind of scalar, with no padding.
bool isDense(const ElementType &Type);
/// Whether arrays of the two types hold the same scalars in the same bytes.
bool sameLayout(const ElementType &A, const ElementType &B);

/// Count elements of To with the scalars of Data, in order. Any beyond them are
/// zero.
Bytes convertElements(std::span<const std::byte> Data, const ElementType &From,
                      const ElementType &To, std::size_t Count);

} // namespace pragmatune

#endif

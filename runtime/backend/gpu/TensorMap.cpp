#include "runtime/backend/gpu/TensorMap.h"

#include "runtime/measure/Elements.h"

#include <bit>

namespace pragmatune {
namespace {

/// Returns a CUtensorMapDataType. Narrow integers are only ever copied.
int dataTypeOf(Scalar Kind) {
  switch (Kind) {
  case Scalar::Int32:
    return 3;
  case Scalar::UInt64:
    return 4;
  case Scalar::Int64:
    return 5;
  case Scalar::Half:
    return 6;
  case Scalar::Float:
    return 7;
  case Scalar::Double:
    return 8;
  case Scalar::BFloat16:
    return 9;
  default:
    return std::countr_zero(sizeOf(Kind));
  }
}

/// The vendor's enumerators are 0 for none, and then one for each doubling.
int stepsFrom(unsigned Least, unsigned Bytes) {
  return std::bit_width(Bytes / Least);
}

} // namespace

TensorMapBytes encodeTensorMap(const Context &Gpu, DeviceAddress Start,
                               Scalar Kind, const TensorLayout &Layout) {
  if (Gpu.Api.Maker != Vendor::Nvidia)
    fail("this device has no tensor maps");
  auto *Encode = Gpu.Api.lookUp<int(
      void *, int Type, unsigned Rank, DeviceAddress, const std::size_t *Size,
      const std::size_t *Strides, const unsigned *Box, const unsigned *Steps,
      int Interleave, int Swizzle, int Promotion, int Fill)>(
      "cuTensorMapEncodeTiled", nullptr);
  // No array may be null, even where a tensor has one dimension.
  std::array<std::size_t, 5> Strides{};
  std::ranges::copy(Layout.RowBytes, Strides.begin());
  const std::vector<unsigned> Box(Layout.Box.begin(), Layout.Box.end()),
      Steps(Box.size(), 1);
  alignas(128) TensorMapBytes Map{};
  Gpu.checkVariant(Encode(Map.data(), dataTypeOf(Kind), Box.size(), Start,
                          Layout.Size.data(), Strides.data(), Box.data(),
                          Steps.data(), 0, stepsFrom(32, Layout.SwizzleBytes),
                          stepsFrom(64, Layout.L2PromotionBytes), 0),
                   "make a tensor map");
  return Map;
}

} // namespace pragmatune

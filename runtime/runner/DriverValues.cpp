#include "runtime/runner/DriverValues.h"

#include "runtime/support/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace pragmatune {
namespace {

using Class = HostObjects::Class;

/// Host code has only the bits of the 16-bit reals.
bool holdsReals(Scalar Kind) { return isReal(Kind) && sizeOf(Kind) > 2; }

/// Shapes point to their types, and outlive a call of the driver.
const ElementType &plainType(Scalar Kind) {
  static std::map<Scalar, ElementType> Types;
  return Types
      .try_emplace(Kind, ElementType{"element", sizeOf(Kind), {{.Kind = Kind}}})
      .first->second;
}

} // namespace

std::optional<Scalar> onlyScalar(const ElementType &Type) {
  return laneCount(Type) == 1 ? std::optional(Type.Fields[0].Kind)
                              : std::nullopt;
}

const ElementType &plainTypeOf(const HostObjects &Given) {
  if (Given.Of == Class::Other || Given.Size > sizeof(double))
    return plainType(Scalar::UInt8);
  if (Given.Of == Class::Real)
    return plainType(Given.Size == 4 ? Scalar::Float : Scalar::Double);
  return plainType(integerOf(Given.Size, Given.Of == Class::Signed));
}

Bytes convertValue(const HostObjects &Given, const ArgumentShape &Wanted) {
  const std::byte *From = Given.First;
  const std::optional<Scalar> Kind = onlyScalar(*Wanted.Type);
  Bytes Result(Wanted.Type->Size);
  if (Given.Of == Class::Other && Given.Size == Result.size())
    return {From, From + Given.Size};
  if (!Kind || Given.Of == Class::Other || Given.Size > sizeof(double) ||
      (Given.Of == Class::Real && !isReal(*Kind)))
    fail("'{}' has the type {}, and gets another", Wanted.Spec->Name,
         Wanted.Type->Name);
  if (Given.Of == Class::Real) {
    storeReal(*Kind, Result.data(),
              loadReal(Given.Size == 4 ? Scalar::Float : Scalar::Double, From));
    return Result;
  }
  const std::int64_t Number =
      loadInteger(integerOf(Given.Size, Given.Of == Class::Signed), From);
  storeInteger(*Kind, Result.data(), Number);
  if (!isReal(*Kind) && loadInteger(*Kind, Result.data()) != Number)
    fail("'{}' has the type {}, which cannot hold {}", Wanted.Spec->Name,
         Wanted.Type->Name, Number);
  return Result;
}

void checkPointee(const HostObjects &Given, const ArgumentShape &Wanted) {
  const ElementType &Type = *Wanted.Type;
  const bool Fits =
      Given.Of == Class::Other
          ? Given.Size == Type.Size
          : std::ranges::all_of(Type.Fields, [&](const Field &F) {
              return sizeOf(F.Kind) == Given.Size &&
                     holdsReals(F.Kind) == (Given.Of == Class::Real);
            });
  if (!Fits || Given.Count * Given.Size % Type.Size != 0)
    fail("'{}' points to {}, and gets a buffer of {} {} of {}",
         Wanted.Spec->Name, Type.Name, Given.Count,
         Given.Of == Class::Other  ? "structs"
         : Given.Of == Class::Real ? "reals"
                                   : "integers",
         plural(Given.Size, "byte"));
}

ImageFormat imageFormatOf(const HostObjects &Given,
                          const std::vector<std::size_t> &Size,
                          const Sampling &Reads) {
  if (Size.empty() || Size.size() > 3 || std::ranges::count(Size, 0U))
    fail("an image has one to three dimensions, none of them 0");
  ImageFormat Format{.Kind =
                         Given.Of == Class::Real
                             ? Scalar::Float
                             : integerOf(Given.Size, Given.Of == Class::Signed),
                     .Reads = Reads};
  std::ranges::copy(Size, Format.Size.begin());
  double Pixels = 1;
  for (const std::size_t Side : Size)
    Pixels *= Side;
  const double Channels = Given.Count / Pixels;
  if (Channels != 1 && Channels != 2 && Channels != 4)
    fail("an image of {:.0f} pixels gets {} numbers, and needs 1, 2 or 4 for "
         "each",
         Pixels, Given.Count);
  if (Reads.AsFraction && Given.Size > 2)
    fail("only integers of 8 or 16 bits can be read as fractions");
  Format.Channels = Channels;
  return Format;
}

ArgumentShape imageShapeOf(const ImageFormat &Format,
                           const ArgumentShape &Wanted, Language Dialect) {
  // An OpenCL driver need not check this, and the kernel would read at random.
  const std::string &Declared = Wanted.Type->Name;
  const auto Dimensions = 3 - std::ranges::count(Format.Size, 0U);
  if (Dialect == Language::OpenCL &&
      Declared.find(fmt::format("image{}d_t", Dimensions)) == Declared.npos)
    fail("'{}' has the type {}, and gets an image{}d_t", Wanted.Spec->Name,
         Declared, Dimensions);
  return {.Spec = Wanted.Spec, .Type = &plainType(Format.Kind)};
}

ArgumentShape tensorShapeOf(const HostObjects &Given,
                            const TensorLayout &Layout,
                            const ArgumentShape &Wanted) {
  if (Wanted.Type->Size != sizeof(TensorMapBytes))
    fail("'{}' has the type {}, and gets a tensor map", Wanted.Spec->Name,
         Wanted.Type->Name);
  Scalar Kind = plainTypeOf(Given).Fields[0].Kind;
  if (Layout.Holds != TensorLayout::AsBuffer)
    Kind = Layout.Holds == TensorLayout::Half ? Scalar::Half : Scalar::BFloat16;
  if (sizeOf(Kind) != Given.Size)
    fail("the tensor of '{}' has elements of {}, and its buffer of {}",
         Wanted.Spec->Name, plural(sizeOf(Kind), "byte"), Given.Size);
  return {.Spec = Wanted.Spec, .Type = &plainType(Kind)};
}

TensorLayout checkedLayout(TensorLayout Layout, const HostObjects &Given) {
  const std::size_t Rank = Layout.Size.size();
  if (Rank < 1 || Rank > 5 || Layout.Box.size() != Rank ||
      std::ranges::count(Layout.Size, 0U) > 0 ||
      (!Layout.RowBytes.empty() && Layout.RowBytes.size() != Rank - 1))
    fail("a tensor has one to five sizes that are not 0, as many for its box, "
         "and one stride fewer or none");
  if (std::ranges::max(Layout.Box) > 256)
    fail("a side of a tensor's box is at most 256");
  const auto IsStep = [](unsigned Bytes, unsigned Least) {
    return Bytes == 0 || Bytes == Least || Bytes == 2 * Least ||
           Bytes == 4 * Least;
  };
  if (!IsStep(Layout.SwizzleBytes, 32) || !IsStep(Layout.L2PromotionBytes, 64))
    fail("a tensor's swizzle is 0, 32, 64 or 128 bytes, and its L2 promotion "
         "0, 64, 128 or 256");
  double Spanned = static_cast<double>(Layout.Size[0]) * Given.Size;
  for (std::size_t I = 1; I < Rank; ++I) {
    if (Layout.RowBytes.size() < I)
      Layout.RowBytes.push_back(Layout.Size[I - 1] *
                                (I == 1 ? Given.Size : Layout.RowBytes.back()));
    Spanned += (Layout.Size[I] - 1.0) * Layout.RowBytes[I - 1];
  }
  if (Spanned > static_cast<double>(Given.Count) * Given.Size)
    fail("a tensor spans {:.0f} bytes, and its buffer has {}", Spanned,
         Given.Count * Given.Size);
  return Layout;
}

} // namespace pragmatune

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
const ElementType &pixelType(Scalar Kind) {
  static std::map<Scalar, ElementType> Types;
  return Types
      .try_emplace(Kind, ElementType{"pixel", sizeOf(Kind), {{.Kind = Kind}}})
      .first->second;
}

} // namespace

std::optional<Scalar> onlyScalar(const ElementType &Type) {
  return laneCount(Type) == 1 ? std::optional(Type.Fields[0].Kind)
                              : std::nullopt;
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
  return {.Spec = Wanted.Spec, .Type = &pixelType(Format.Kind)};
}

} // namespace pragmatune

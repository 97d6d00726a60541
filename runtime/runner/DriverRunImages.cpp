// The part of DriverRun for textures, surfaces and images.

#include "runtime/runner/DriverRun.h"

#include <algorithm>

namespace pragmatune {
namespace {

/// Shapes point to their types, and outlive a run.
const ElementType &typeOf(Scalar Kind) {
  static std::map<Scalar, ElementType> Types;
  return Types
      .try_emplace(Kind, ElementType{"pixel", sizeOf(Kind), {{.Kind = Kind}}})
      .first->second;
}

} // namespace

std::size_t DriverRun::addImage(const Objects &Contents,
                                const std::vector<std::size_t> &Size,
                                const Sampling &Reads) {
  if (Size.empty() || Size.size() > 3 || std::ranges::count(Size, 0U))
    fail("an image has one to three dimensions, none of them 0");
  ImageFormat Format{
      .Kind = Contents.Of == Objects::Real
                  ? Scalar::Float
                  : integerOf(Contents.Size, Contents.Of == Objects::Signed),
      .Reads = Reads};
  std::ranges::copy(Size, Format.Size.begin());
  double Pixels = 1;
  for (const std::size_t Side : Size)
    Pixels *= Side;
  const double Channels = Contents.Count / Pixels;
  if (Channels != 1 && Channels != 2 && Channels != 4)
    fail("an image of {:.0f} pixels gets {} numbers, and needs 1, 2 or 4 for "
         "each",
         Pixels, Contents.Count);
  if (Reads.AsFraction && Contents.Size > 2)
    fail("only integers of 8 or 16 bits can be read as fractions");
  Format.Channels = Channels;
  const std::size_t Id = addBuffer(Contents);
  Buffers[Id].Image = Format;
  return Id;
}

GuardedBuffer &DriverRun::bindImage(std::size_t Id,
                                    const ArgumentShape &Wanted) {
  const ImageFormat &Format = *Buffers[Id].Image;
  // A driver need not check this, and the kernel would then read at random.
  const std::string &Declared = Wanted.Type->Name;
  const auto Dimensions = 3 - std::ranges::count(Format.Size, 0U);
  if (Work.Kernels.Launches[First].Dialect == Language::OpenCL &&
      Declared.find(fmt::format("image{}d_t", Dimensions)) == Declared.npos)
    fail("'{}' has the type {}, and gets an image{}d_t", Wanted.Spec->Name,
         Declared, Dimensions);
  if (!Buffers[Id].OnDevice)
    upload(Id, {.Spec = Wanted.Spec, .Type = &typeOf(Format.Kind)});
  return *Held.Buffers[Id];
}

} // namespace pragmatune

#include "pragmas/annotate/RecordedValues.h"

#include "pragmas/lower/Layout.h"
#include "runtime/support/Error.h"

#include <cmath>
#include <fmt/format.h>

using namespace clang;

namespace pragmatune {
namespace {

/// A struct with more numbers is left to the capture.
constexpr std::size_t MostSpelledLanes = 16;
/// So many elements of an array of structs may each have buffers.
constexpr std::int64_t MostElementsWithPointers = 8;

template <typename Real> std::string spellReal(std::string_view Bytes) {
  Real Number = 0;
  Bytes.copy(reinterpret_cast<char *>(&Number), sizeof Number);
  return fmt::format("{}", std::isfinite(Number) ? Number : 0);
}

bool hasPointers(const Member &Shape) {
  bool Any = false;
  Shape.forEach(
      [&](const Member &Part, std::size_t) { Any |= Part.isPointer(); });
  return Any;
}

} // namespace

std::int64_t RecordedValues::sizeOf(QualType Type) const {
  if (Type->isVoidType())
    return 1;
  if (Type->isIncompleteType() || Type->isDependentType() ||
      Type->containsErrors())
    fail("the type '{}' is unknown; give the build's flags after --",
         Type.getAsString());
  return std::max<std::int64_t>(Context.getTypeSizeInChars(Type).getQuantity(),
                                1);
}

std::int64_t RecordedValues::integer(QualType Type,
                                     std::string_view Bytes) const {
  const unsigned Size =
      std::min<std::int64_t>(sizeOf(Type), sizeof(std::int64_t));
  std::uint64_t Bits = 0;
  Bytes.copy(reinterpret_cast<char *>(&Bits), Size);
  return Type->isSignedIntegerOrEnumerationType()
             ? llvm::SignExtend64(Bits, 8 * Size)
             : static_cast<std::int64_t>(Bits);
}

std::int64_t RecordedValues::length(QualType Pointee,
                                    std::uint64_t Address) const {
  const RecordedBuffer *Holder = Seen.holderOf(Address);
  return Holder ? std::int64_t(Holder->Address + Holder->Size - Address) /
                      sizeOf(Pointee)
                : 0;
}

std::string RecordedValues::value(QualType Type, std::string_view Bytes) const {
  if (Type->isBooleanType())
    return integer(Type, Bytes) != 0 ? "true" : "false";
  if (Type->isIntegralOrEnumerationType())
    return Type->isSignedIntegerOrEnumerationType() || integer(Type, Bytes) >= 0
               ? std::to_string(integer(Type, Bytes))
               : fmt::format("{}u",
                             static_cast<std::uint64_t>(integer(Type, Bytes)));
  if (Type->isRealFloatingType() && sizeOf(Type) >= std::int64_t{sizeof(float)})
    return sizeOf(Type) == sizeof(float) ? spellReal<float>(Bytes)
                                         : spellReal<double>(Bytes);
  const Member Shape = layoutOf(Type, Context).Shape;
  if (Shape.Parts.empty())
    return "1";
  std::vector<std::string> Parts;
  for (const Member &Part : Shape.Parts)
    if (Shape.Lanes <= MostSpelledLanes && Part.Lanes > 0 &&
        !Part.Type.isNull() && Part.Offset < Bytes.size())
      Parts.push_back((Part.Name.empty() ? "" : "." + Part.Name + " = ") +
                      value(Part.Type, Bytes.substr(Part.Offset)));
  return fmt::format("{{{}}}", fmt::join(Parts, ", "));
}

void RecordedValues::addBuffer(const std::string &Name, QualType Pointee,
                               std::uint64_t Address, const std::string &Count,
                               const Sizes &Known) {
  const std::int64_t Length = length(Pointee, Address);
  // A pointer to no allocation is one that the kernel cannot have used.
  if (Length == 0)
    return Items.push_back(Name + " = nullptr");
  if (const auto [First, IsNew] = Names.emplace(Address, Name); !IsNew)
    return Items.push_back(fmt::format("{} = {}", Name, First->second));
  Items.push_back(fmt::format(
      "{}[{}]", Name,
      Count.empty() ? Known.spellNumber(Length - 1, Length) : Count));
  if (Pointee->isVoidType() || !hasPointers(layoutOf(Pointee, Context).Shape))
    return;
  if (Length > MostElementsWithPointers)
    fail("'{}' is an array of {} pointers, or of structs with pointers", Name,
         Length);
  const RecordedBuffer &Holder = *Seen.holderOf(Address);
  const std::int64_t Size = sizeOf(Pointee);
  for (std::int64_t I = 0; I < Length; ++I)
    addMembers(
        Length > 1 || Pointee->isPointerType() ? fmt::format("{}[{}]", Name, I)
                                               : Name,
        Pointee, Holder.read(Address - Holder.Address + I * Size, Size), Known);
}

void RecordedValues::addMembers(const std::string &Name, QualType Type,
                                std::string_view Bytes, const Sizes &Known) {
  layoutOf(Type, Context).Shape.forEach([&](const Member &Part, std::size_t) {
    if (const std::uint64_t Address = pointerAt(Bytes, Part.Offset);
        Part.isPointer() && Seen.holderOf(Address))
      addBuffer(Name + Part.Path, Part.Type->getPointeeType(), Address, "",
                Known);
  });
}

} // namespace pragmatune

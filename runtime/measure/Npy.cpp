#include "runtime/measure/Npy.h"

#include "runtime/support/Error.h"
#include "runtime/support/Files.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace pragmatune {

namespace {

/// The text from the value of Key on, in the Python dictionary of the header.
std::string_view valueOf(std::string_view Header, std::string_view Key) {
  // A field of a record may be named like a key, and `descr` comes first.
  const std::string Quoted = fmt::format("'{}'", Key);
  const std::size_t At =
      Key == "descr" ? Header.find(Quoted) : Header.rfind(Quoted);
  const std::size_t Start =
      At == Header.npos ? At
                        : Header.find_first_not_of(": ", At + Quoted.size());
  if (Start == Header.npos)
    fail("its header has no '{}'", Key);
  return Header.substr(Start);
}

std::vector<std::uint32_t> dimensionsOf(std::string_view Header) {
  std::string_view Text = valueOf(Header, "shape");
  Text = Text.substr(0, Text.find(')'));
  std::vector<std::uint32_t> Dimensions;
  for (std::size_t At = 0;
       (At = Text.find_first_of("0123456789", At)) != Text.npos;)
    At = std::from_chars(&Text[At], Text.data() + Text.size(),
                         Dimensions.emplace_back())
             .ptr -
         Text.data();
  return Dimensions;
}

/// Complex numbers are pairs of reals.
ElementType storedType(std::string_view Description) {
  static const std::map<std::string_view, Scalar> Kinds = {
      {"b1", Scalar::Bool},   {"i1", Scalar::Int8},   {"u1", Scalar::UInt8},
      {"i2", Scalar::Int16},  {"u2", Scalar::UInt16}, {"i4", Scalar::Int32},
      {"u4", Scalar::UInt32}, {"i8", Scalar::Int64},  {"u8", Scalar::UInt64},
      {"f2", Scalar::Half},   {"f4", Scalar::Float},  {"f8", Scalar::Double},
      {"c8", Scalar::Float},  {"c16", Scalar::Double}};
  const std::string_view Name =
      Description.substr(1, Description.find('\'', 1) - 1);
  const auto Found = Name.empty() ? Kinds.end() : Kinds.find(Name.substr(1));
  if (Found == Kinds.end() || Name[0] == '>')
    fail("its type is '{}', where little-endian numbers or records are needed",
         Name);
  const std::size_t Lanes = Name[1] == 'c' ? 2 : 1;
  return {.Size = Lanes * sizeOf(Found->second),
          .Fields = {{.Kind = Found->second, .Lanes = Lanes}}};
}

Bytes decode(std::string_view File, const ElementType &Type,
             std::size_t Count) {
  if (File.size() < 12 || !File.starts_with("\x93NUMPY"))
    fail("it is no .npy file");
  const std::span<const std::byte> All = std::as_bytes(std::span(File));
  const Scalar LengthKind = File[6] == 1 ? Scalar::UInt16 : Scalar::UInt32;
  const std::size_t Start = 8 + sizeOf(LengthKind),
                    Length = loadInteger(LengthKind, &All[8]);
  if (Start + Length > File.size())
    fail("it is cut off");
  const std::string_view Header = File.substr(Start, Length);
  const std::span<const std::byte> Data = All.subspan(Start + Length);

  const std::vector<std::uint32_t> Dimensions = dimensionsOf(Header);
  if (valueOf(Header, "fortran_order").starts_with("True") &&
      std::ranges::count_if(Dimensions, [](auto D) { return D > 1; }) > 1)
    fail("it is in Fortran order; save numpy.ascontiguousarray of it");
  const std::string_view Description = valueOf(Header, "descr");
  if (Description.starts_with('[')) {
    if (Data.size() != Count * Type.Size)
      fail("it has {} bytes of records, and the buffer has {}", Data.size(),
           Count * Type.Size);
    return {Data.begin(), Data.end()};
  }

  const ElementType Stored = storedType(Description);
  double Elements = 1;
  for (const std::uint32_t D : Dimensions)
    Elements *= D;
  if (Elements * Stored.Size != Data.size())
    fail("it is cut off, or its header is damaged");
  const std::size_t Numbers = Data.size() / Stored.Size * laneCount(Stored);
  if (Numbers != Count * laneCount(Type))
    fail("it has {} numbers, and the buffer has {}", Numbers,
         Count * laneCount(Type));
  return convertElements(Data, Stored, Type, Count);
}

} // namespace

Bytes readNpy(const std::string &Path, const ElementType &Type,
              std::size_t Count) {
  const std::string File = readFile(Path);
  try {
    return decode(File, Type, Count);
  } catch (const Error &Failure) {
    fail("cannot use '{}': {}", Path, Failure.what());
  }
}

} // namespace pragmatune

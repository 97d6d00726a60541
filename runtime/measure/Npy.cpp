#include "runtime/measure/Npy.h"

#include "runtime/support/Error.h"
#include "runtime/support/Files.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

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

constexpr std::pair<std::string_view, Scalar> Kinds[] = {
    {"b1", Scalar::Bool},   {"i1", Scalar::Int8},   {"u1", Scalar::UInt8},
    {"i2", Scalar::Int16},  {"u2", Scalar::UInt16}, {"i4", Scalar::Int32},
    {"u4", Scalar::UInt32}, {"i8", Scalar::Int64},  {"u8", Scalar::UInt64},
    {"f2", Scalar::Half},   {"f4", Scalar::Float},  {"f8", Scalar::Double},
    {"c8", Scalar::Float},  {"c16", Scalar::Double}};

/// NumPy has no bfloat16, so that is kept as its bits, in a record.
std::string codeOf(Scalar Kind) {
  if (Kind == Scalar::BFloat16)
    return "<u2";
  return fmt::format("{}{}", sizeOf(Kind) == 1 ? '|' : '<',
                     std::ranges::find(Kinds, Kind, [](auto Entry) {
                       return Entry.second;
                     })->first);
}

std::string descriptionOf(const ElementType &Type) {
  if (isDense(Type) && Type.Fields[0].Kind != Scalar::BFloat16)
    return "'" + codeOf(Type.Fields[0].Kind) + "'";
  std::vector<std::string> Parts;
  std::size_t End = 0;
  const auto PadTo = [&](std::size_t Offset) {
    if (Offset > End)
      Parts.push_back(fmt::format("('', '|V{}')", Offset - End));
  };
  for (const Field &F : Type.Fields) {
    if (F.Offset < End)
      continue;
    PadTo(F.Offset);
    Parts.push_back(fmt::format(
        "('{}', '{}'{})", F.Name.empty() ? "value" : F.Name, codeOf(F.Kind),
        F.Lanes > 1 ? fmt::format(", ({},)", F.Lanes) : ""));
    End = F.Offset + F.Lanes * sizeOf(F.Kind);
  }
  PadTo(Type.Size);
  return fmt::format("[{}]", fmt::join(Parts, ", "));
}

/// The types of a record's fields in order, with a run of one type as one.
std::vector<std::string_view> codesOf(std::string_view Description) {
  std::vector<std::string_view> Codes;
  Description = Description.substr(0, Description.find(']'));
  for (std::size_t At = 0;
       (At = Description.find_first_of("<>|", At)) != Description.npos; ++At)
    if (const auto Code =
            Description.substr(At, Description.find('\'', At) - At);
        !Code.starts_with("|V") && (Codes.empty() || Codes.back() != Code))
      Codes.push_back(Code);
  return Codes;
}

/// Complex numbers are pairs of reals.
ElementType storedType(std::string_view Description) {
  const std::string_view Name =
      Description.substr(1, Description.find('\'', 1) - 1);
  const auto *Found = std::ranges::find(Kinds, Name.substr(!Name.empty()),
                                        [](auto Entry) { return Entry.first; });
  if (Found == std::end(Kinds) || Name[0] == '>')
    fail("its type is '{}', where little-endian numbers or records are needed",
         Name);
  const std::size_t Lanes = Name[1] == 'c' ? 2 : 1;
  return {.Size = Lanes * sizeOf(Found->second),
          .Fields = {{.Kind = Found->second, .Lanes = Lanes}}};
}

Bytes decode(std::string_view File, const ElementType &Type, std::size_t Count,
             bool Exact) {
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
  const std::string Wanted = descriptionOf(Type);
  const auto RequireType = [&](bool Same) {
    if (!Same)
      fail("its type is {}, and the kernel's {} is {}",
           Description.substr(
               0, Description.find(Description[0] == '[' ? ']' : '\'', 1) + 1),
           Type.Name, Wanted);
  };
  // ml_dtypes saves bfloat16 as two bytes of no type.
  const bool IsBFloat16 =
      Description.size() > 2 && Description.substr(2).starts_with("V2'") &&
      isDense(Type) && Type.Fields[0].Kind == Scalar::BFloat16;
  if (Description.starts_with('[') || IsBFloat16) {
    // Records are not converted.
    RequireType(IsBFloat16 || codesOf(Description) == codesOf(Wanted));
    if (Data.size() != Count * Type.Size)
      fail("it has {} bytes of records, and the buffer has {}", Data.size(),
           Count * Type.Size);
    return {Data.begin(), Data.end()};
  }

  const ElementType Stored = storedType(Description);
  RequireType(!Exact || Wanted == descriptionOf(Stored));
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

Bytes takeRaw(std::string_view File, std::size_t Size) {
  if (File.size() != Size)
    fail("it is no .npy file, and as raw data it has {} bytes where the buffer "
         "has {}",
         File.size(), Size);
  const std::span Raw = std::as_bytes(std::span(File));
  return {Raw.begin(), Raw.end()};
}

Bytes read(const std::string &Path, const ElementType &Type, std::size_t Count,
           bool Exact) {
  const std::string File = readFile(Path);
  try {
    if (!Exact && !Path.ends_with(".npy") && !File.starts_with("\x93NUMPY"))
      return takeRaw(File, Count * Type.Size);
    return decode(File, Type, Count, Exact);
  } catch (const Error &Failure) {
    fail("cannot use '{}': {}", Path, Failure.what());
  }
}

} // namespace

Bytes readNpy(const std::string &Path, const ElementType &Type,
              std::size_t Count) {
  return read(Path, Type, Count, false);
}

void checkNpy(const std::string &Path, const ElementType &Type,
              std::size_t Count) {
  read(Path, Type, Count, true);
}

std::string npyFile(const ElementType &Type, std::span<const std::byte> Data) {
  const std::string Description = descriptionOf(Type);
  const std::size_t Lanes = Description[0] == '[' ? 1 : laneCount(Type);
  std::string Header =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({},{}), }}",
                  Description, Data.size() / Type.Size,
                  Lanes > 1 ? fmt::format(" {}", Lanes) : "");
  // Version 2.0, which has room for the header of any record.
  std::string File("\x93NUMPY\2\0....", 12);
  constexpr std::size_t Alignment = 64;
  Header.append(Alignment - 1 - (File.size() + Header.size()) % Alignment,
                ' ') += '\n';
  storeInteger(Scalar::UInt32, reinterpret_cast<std::byte *>(&File[8]),
               Header.size());
  File += Header;
  File.append(reinterpret_cast<const char *>(Data.data()), Data.size());
  return File;
}

} // namespace pragmatune

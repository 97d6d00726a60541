#include "runtime/backend/gpu/Binary.h"

#include "runtime/support/Json.h"

#include <cstring>
#include <elf.h>
#include <regex>

namespace pragmatune {
namespace {

/// Reads the ELF file of an AMD code object.
class CodeObject {
public:
  explicit CodeObject(std::string_view Image) : Image(Image) {
    if (!Image.starts_with(ELFMAG))
      fail("the compiler's output is not a code object");
    const auto Header = at<Elf64_Ehdr>(0);
    Sections =
        array<Elf64_Shdr>(Header.e_shoff, Header.e_shnum * sizeof(Elf64_Shdr));
  }

  std::string_view bytes(std::size_t Offset, std::size_t Size) const {
    if (Offset > Image.size() || Size > Image.size() - Offset)
      fail("the code object is cut short");
    return Image.substr(Offset, Size);
  }

  template <typename Record> Record at(std::size_t Offset) const {
    Record Result;
    bytes(Offset, sizeof Result)
        .copy(reinterpret_cast<char *>(&Result), sizeof Result);
    return Result;
  }

  template <typename Record>
  std::vector<Record> array(std::size_t Offset, std::size_t Size) const {
    std::vector<Record> Result;
    for (std::size_t Done = 0; Done < Size; Done += sizeof(Record))
      Result.push_back(at<Record>(Offset + Done));
    return Result;
  }

  /// An empty one where there is none.
  Elf64_Shdr section(Elf64_Word Type) const {
    auto Found = std::ranges::find(Sections, Type, &Elf64_Shdr::sh_type);
    return Found == Sections.end() ? Elf64_Shdr{} : *Found;
  }

  template <typename Record> std::vector<Record> table(Elf64_Word Type) const {
    return array<Record>(section(Type).sh_offset, section(Type).sh_size);
  }

  std::string_view name(const Elf64_Sym &Symbol) const {
    const Elf64_Shdr &Strings = Sections.at(section(SHT_DYNSYM).sh_link);
    std::string_view Rest =
        bytes(Strings.sh_offset, Strings.sh_size).substr(Symbol.st_name);
    return Rest.substr(0, Rest.find('\0'));
  }

private:
  std::string_view Image;
  std::vector<Elf64_Shdr> Sections;
};

Json metadata(const CodeObject &Object) {
  constexpr Elf64_Word MetadataNote = 32; // NT_AMDGPU_METADATA
  auto Padded = [](std::size_t Size) { return (Size + 3) / 4 * 4; };
  const Elf64_Shdr Notes = Object.section(SHT_NOTE);
  for (std::size_t At = Notes.sh_offset;
       At < Notes.sh_offset + Notes.sh_size;) {
    const auto Note = Object.at<Elf64_Nhdr>(At);
    At += sizeof Note + Padded(Note.n_namesz);
    if (Note.n_type == MetadataNote)
      return Json::from_msgpack(Object.bytes(At, Note.n_descsz));
    At += Padded(Note.n_descsz);
  }
  fail("the code object has no metadata");
}

} // namespace

std::string saveBinary(const Binary &Code) {
  auto Number = [](std::optional<std::int64_t> N) { return N.value_or(-1); };
  std::string Saved;
  Json::to_cbor(
      Json::array({Json::binary({Code.Image.begin(), Code.Image.end()}),
                   Code.Names, Code.Symbols, Number(Code.Usage.Registers),
                   Number(Code.Usage.SharedBytes),
                   Number(Code.Usage.SpillBytes), Code.Cooperative}),
      Saved);
  return Saved;
}

Binary loadBinary(const std::string &Saved) {
  auto Number = [](std::int64_t N) {
    return N < 0 ? std::nullopt : std::optional(N);
  };
  try {
    const Json Parts = Json::from_cbor(Saved);
    const Json::binary_t &Image = Parts.at(0).get_binary();
    return {{Image.begin(), Image.end()},
            Parts.at(1).get<std::vector<std::string>>(),
            Parts.at(2).get<std::vector<std::string>>(),
            {Number(Parts.at(3)), Number(Parts.at(4)), Number(Parts.at(5))},
            "",
            Parts.at(6).get<bool>()};
  } catch (const Json::exception &) {
    fail("a compiled variant is damaged");
  }
}

Resources ptxasResources(const std::string &Log, const std::string &Kernel) {
  const std::size_t Start =
      Log.find(fmt::format("Compiling entry function '{}'", Kernel));
  if (Start == std::string::npos)
    return {};
  const std::string Part =
      Log.substr(Start, Log.find('\n', Log.find(": Used ", Start)) - Start);
  auto Before = [&](const char *Unit) -> std::int64_t {
    std::smatch Match;
    return std::regex_search(Part, Match,
                             std::regex(fmt::format(" (\\d+) {}", Unit)))
               ? std::stoll(Match[1])
               : 0;
  };
  return {Before("registers"), Before("bytes smem"),
          Before("bytes spill stores")};
}

Resources codeObjectResources(std::string_view Image,
                              const std::string &Kernel) {
  const Json Metadata = metadata(CodeObject(Image));
  for (const Json &Entry : Metadata.at("amdhsa.kernels"))
    if (Entry.at(".name") == Kernel)
      return {Entry.value(".vgpr_count", 0),
              Entry.value(".group_segment_fixed_size", 0),
              4 * Entry.value(".vgpr_spill_count", 0)};
  fail("the code object has no kernel '{}'", Kernel);
}

std::string codeObjectPointee(std::string_view Image,
                              std::string_view Pointer) {
  const CodeObject Object(Image);
  const auto Symbols = Object.table<Elf64_Sym>(SHT_DYNSYM);
  const auto Holder = std::ranges::find_if(
      Symbols, [&](const Elf64_Sym &S) { return Object.name(S) == Pointer; });
  for (const Elf64_Rela &Fixup : Object.table<Elf64_Rela>(SHT_RELA)) {
    if (Holder == Symbols.end() || Fixup.r_offset != Holder->st_value)
      continue;
    // The linker keeps the symbol, or has worked its address out.
    auto Target = Symbols.begin() + ELF64_R_SYM(Fixup.r_info);
    if (Target == Symbols.begin())
      Target = std::ranges::find(Symbols, Elf64_Addr(Fixup.r_addend),
                                 &Elf64_Sym::st_value);
    if (Target < Symbols.end())
      return std::string(Object.name(*Target));
  }
  return "";
}

} // namespace pragmatune

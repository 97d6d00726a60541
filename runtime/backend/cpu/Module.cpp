#include "runtime/backend/cpu/Module.h"

#include "runtime/backend/Backend.h"
#include "runtime/backend/cpu/Compiler.h"
#include "runtime/support/Process.h"
#include "runtime/support/Symbols.h"

#include <cstring>
#include <dlfcn.h>
#include <elf.h>
#include <sstream>
#include <sys/mman.h>
#include <unistd.h>

namespace pragmatune {
namespace {

/// A file in memory: it needs no folder that allows execution, and a crash
/// leaves nothing behind.
Descriptor memoryFile(std::string_view Bytes) {
  Descriptor File(memfd_create("variant", MFD_CLOEXEC));
  if (File.get() < 0 ||
      write(File.get(), Bytes.data(), Bytes.size()) != std::ssize(Bytes))
    fail("cannot hold a variant in memory: {}", std::strerror(errno));
  return File;
}

template <typename Record>
Record recordAt(const std::string &Image, std::size_t Offset) {
  Record Result;
  std::memcpy(&Result,
              &Image.at(Offset + sizeof Result - 1) + 1 - sizeof Result,
              sizeof Result);
  return Result;
}

} // namespace

// A debugger and addr2line would take /proc/self to mean themselves.
CpuModule::CpuModule(std::string Bytes)
    : Image(std::move(Bytes)), File(memoryFile(Image)),
      Path(std::filesystem::canonical("/proc/self/fd") /
           std::to_string(File.get())),
      Handle(dlopen(Path.c_str(), RTLD_NOW | RTLD_LOCAL), dlclose) {
  Dl_info Info;
  if (Handle)
    Exports =
        static_cast<CpuExports *>(dlsym(Handle.get(), "pragmatune_module"));
  if (!Exports || !dladdr(Exports, &Info)) {
    std::string_view Reason = dlerror();
    if (Reason.starts_with(Path))
      Reason.remove_prefix(Path.size() + 2);
    if (constexpr std::string_view Undefined = "undefined symbol: ";
        Reason.starts_with(Undefined))
      throw VariantFailure(
          Status::CompileFailed,
          fmt::format("the kernel uses '{}', which its file and headers do not "
                      "define; device code from another translation unit is "
                      "not linked, so include its definition",
                      demangle(std::string(Reason.substr(Undefined.size())))));
    throw VariantFailure(Status::CompileFailed,
                         fmt::format("the variant does not load: {}", Reason));
  }
  Base = static_cast<std::byte *>(Info.dli_fbase);
  readSections();
}

void CpuModule::readSections() {
  auto Header = recordAt<Elf64_Ehdr>(Image, 0);
  auto SectionAt = [&](std::size_t Index) {
    return recordAt<Elf64_Shdr>(Image,
                                Header.e_shoff + Index * sizeof(Elf64_Shdr));
  };
  auto NameAt = [&](std::size_t Table, std::size_t Offset) {
    return std::string_view(&Image.at(SectionAt(Table).sh_offset + Offset));
  };
  for (std::size_t Index = 0; Index < Header.e_shnum; ++Index) {
    Elf64_Shdr Section = SectionAt(Index);
    // Literals and tables of the compiler's own have no symbols.
    std::string_view Name = NameAt(Header.e_shstrndx, Section.sh_name);
    if (Name == ".rodata" || Name == ".data.rel.ro")
      Globals.push_back({Base + Section.sh_addr, Section.sh_size});
    if (Section.sh_type != SHT_SYMTAB)
      continue;
    for (std::size_t At = 0; At < Section.sh_size; At += sizeof(Elf64_Sym)) {
      auto Symbol = recordAt<Elf64_Sym>(Image, Section.sh_offset + At);
      Name = NameAt(Section.sh_link, Symbol.st_name);
      if (Symbol.st_shndx == SHN_UNDEF)
        UsesHeap |= Name.starts_with("malloc") || Name.starts_with("calloc") ||
                    Name.starts_with("_Znw") || Name.starts_with("_Zna");
      else if (Symbol.st_size > 0)
        addSymbol(Name, ELF64_ST_TYPE(Symbol.st_info), Symbol.st_value,
                  Symbol.st_size);
    }
  }
}

void CpuModule::addSymbol(std::string_view Name, unsigned Type,
                          std::size_t Value, std::size_t Size) {
  bool Declared = !Name.starts_with("pragmatune_") &&
                  !Name.starts_with("_ZGV") && Name != "__tls_guard";
  if (Name == "pragmatune_dynamic")
    DynamicSharedOffset = Value;
  else if (Type == STT_TLS && !Name.starts_with("pragmatune_"))
    Shared.push_back(
        {Value, Size,
         Declared ? "shared variable '" + nameInSource(Name) + "'" : ""});
  else if (Type == STT_OBJECT)
    Globals.push_back(
        {Base + Value, Size,
         Declared ? "variable '" + nameInSource(Name) + "'" : ""});
}

std::size_t CpuModule::staticSharedBytes() const {
  std::size_t Total = 0;
  for (const SharedVariable &Variable : Shared)
    Total += Variable.Name.empty() ? 0 : Variable.Size;
  return Total;
}

std::vector<CpuRegion>
CpuModule::staticShared(const CpuVariables &Variables) const {
  std::byte *Storage = reinterpret_cast<std::byte *>(Variables.DynamicShared) -
                       DynamicSharedOffset;
  std::vector<CpuRegion> Regions;
  Regions.reserve(Shared.size());
  for (const SharedVariable &Variable : Shared)
    Regions.push_back(
        {Storage + Variable.Offset, Variable.Size, Variable.Name});
  return Regions;
}

std::string CpuModule::locate(std::span<void *const> ReturnAddresses) const {
  std::vector<std::string> Command = {"addr2line", "-i", "-e", Path};
  std::size_t Options = Command.size();
  for (void *Address : ReturnAddresses)
    if (Dl_info Info; dladdr(Address, &Info) && Info.dli_fbase == Base)
      Command.push_back(
          fmt::format("{:x}", static_cast<std::byte *>(Address) - Base - 1));
  if (Command.size() == Options)
    return "";
  ProgramResult Result;
  try {
    Result = runProgram(Command);
  } catch (const Error &) {
    // The finding matters more than its line.
    return "";
  }
  std::istringstream Lines(Result.Succeeded ? Result.Output : "");
  std::string Here = std::filesystem::current_path() / "";
  for (std::string Line; std::getline(Lines, Line);) {
    Line = Line.substr(0, Line.rfind(" (discriminator"));
    if (!isLibrarySource(Line) && !Line.starts_with("addr2line:") &&
        !Line.ends_with(":?") && !Line.ends_with(":0"))
      return Line.substr(Line.starts_with(Here) ? Here.size() : 0);
  }
  return "";
}

} // namespace pragmatune

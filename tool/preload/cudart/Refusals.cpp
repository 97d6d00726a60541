// Refuses by name the calls that this runtime lacks. They would reach NVIDIA's
// libraries, which only return an error that few programs look at. So the
// program's table of imported functions is changed as it starts.

#include "tool/preload/Channel.h"
#include "tool/preload/cudart/Runtime.h"

#include <array>
#include <bit>
#include <cstring>
#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <regex>
#include <sys/mman.h>

namespace pragmatune {
namespace {

/// The last one stands for any further calls.
std::array<const char *, 256> Missing;

template <std::size_t... Index>
constexpr auto makeRefusals(std::index_sequence<Index...>) {
  return std::array<void (*)(), sizeof...(Index)>{[] {
    refuse(fmt::format("the cpu device lacks '{}'", Missing[Index]));
  }...};
}

bool isMissing(const char *Name) {
  // NVIDIA's own answers to the rest need no device.
  static const std::regex Vendors(
      "(__)?cu(da|blas|fft|rand|sparse|solver|dnn|tensor|file)?[A-Z].*"),
      Harmless("cudaGetError.*|cudaRuntimeGetVersion|cudaCreateChannelDesc");
  if (!std::strstr(Name, "cu") || !std::regex_match(Name, Vendors) ||
      std::regex_match(Name, Harmless))
    return false;
  Dl_info Own{}, Found{};
  dladdr(static_cast<void *>(&Missing), &Own);
  void *Function = dlsym(dlopen(Own.dli_fname, RTLD_LAZY | RTLD_NOLOAD), Name);
  return !Function || !dladdr(Function, &Found) ||
         Found.dli_fbase != Own.dli_fbase;
}

int redirectImports(dl_phdr_info *Object, std::size_t, void *) {
  std::array<ElfW(Addr), DT_NUM> Table{};
  for (const ElfW(Phdr) &Header :
       std::span(Object->dlpi_phdr, Object->dlpi_phnum))
    if (Header.p_type == PT_DYNAMIC)
      for (const auto *Entry = std::bit_cast<const ElfW(Dyn) *>(
               Object->dlpi_addr + Header.p_vaddr);
           Entry->d_tag != DT_NULL; ++Entry)
        if (Entry->d_tag < DT_NUM)
          Table[Entry->d_tag] = Entry->d_un.d_ptr;
  static constexpr auto Refusals = makeRefusals(
      std::make_index_sequence<std::tuple_size_v<decltype(Missing)>>());
  static std::size_t Count = 0;
  for (const auto &[Start, Size] :
       {std::pair(DT_JMPREL, DT_PLTRELSZ), {DT_RELA, DT_RELASZ}})
    for (const ElfW(Rela) &Import :
         std::span(std::bit_cast<const ElfW(Rela) *>(Table[Start]),
                   Table[Size] / sizeof(ElfW(Rela)))) {
      const ElfW(Sym) &Symbol = std::bit_cast<const ElfW(Sym) *>(
          Table[DT_SYMTAB])[ELF64_R_SYM(Import.r_info)];
      const char *Name =
          std::bit_cast<const char *>(Table[DT_STRTAB]) + Symbol.st_name;
      if (Symbol.st_shndx != SHN_UNDEF || !isMissing(Name))
        continue;
      const ElfW(Addr) Slot = Object->dlpi_addr + Import.r_offset;
      mprotect(std::bit_cast<void *>(Slot - Slot % getpagesize()), 1,
               PROT_READ | PROT_WRITE);
      Missing[Count] = Missing[Count] ? "one of CUDA's functions" : Name;
      *std::bit_cast<void (**)()>(Slot) = Refusals[Count];
      Count = std::min(Count + 1, Missing.size() - 1);
    }
  return 0;
}

[[gnu::constructor]] void redirectAllImports() {
  dl_iterate_phdr(redirectImports, nullptr);
}

} // namespace

void refuse(const std::string &Message) {
  std::fflush(nullptr);
  if (askRecord({{"request", "refuse"}, {"message", Message}}).empty())
    fmt::print(stderr, "pragmatune: error: {}\n", Message);
  _exit(1);
}

} // namespace pragmatune

#include "runtime/backend/cpu/Refusals.h"

#include "runtime/backend/Backend.h"
#include "runtime/support/BuiltInHeaders.h"
#include "runtime/support/Lexer.h"

#include <algorithm>

namespace pragmatune {
namespace {

struct GpuOnly {
  /// A name. A final `*` stands for any ending. A final `(`, `<` or `:` stands
  /// for a call, a template or a scope.
  std::string_view Pattern;
  std::string_view Feature;
};

constexpr GpuOnly GpuOnlyNames[] = {
    {"rocwmma:", "AMD's matrix cores"},
    {"__builtin_amdgcn_mfma*", "AMD's matrix cores"},
    {"__builtin_amdgcn_wmma*", "AMD's matrix cores"},
    {"CUtensorMap", "tensor maps"},
    {"cudaTextureObject_t", "textures"},
    {"hipTextureObject_t", "textures"},
    {"texture<", "textures"},
    {"cudaSurfaceObject_t", "surfaces"},
    {"hipSurfaceObject_t", "surfaces"},
    {"rocprim:", "rocPRIM"},
    {"thrust:", "Thrust"},
    {"curandState*", "cuRAND"},
    {"hiprandState*", "hipRAND"},
    {"__mbarrier_*", "asynchronous barriers"},
    {"__cluster_dims__", "thread block clusters"},
    {"this_cluster(", "thread block clusters"},
    {"__builtin_amdgcn_*", "AMD built-in functions"},
    {"__nvvm_*", "NVVM built-in functions"},
};

constexpr std::string_view TextureFunctions[] = {
    "tex1D",        "tex1Dfetch", "tex2D",    "tex3D",      "tex1DLayered",
    "tex2DLayered", "texCubemap", "tex2DLod", "tex2Dgather"};

/// Of these libraries, the device has what its prelude defines.
constexpr GpuOnly PartlyPresent[] = {{"cub:", "this part of CUB"},
                                     {"hipcub:", "this part of hipCUB"},
                                     {"cuda:", "this part of libcu++"}};

bool isInPrelude(std::string_view Name) {
  return std::ranges::any_of(cpuPrelude(), [&](const EmbeddedFile &File) {
    return (File.Name.starts_with("Cub") || File.Name == "Pipeline.h") &&
           std::ranges::any_of(tokenLines(File.Text), [&](const auto &Line) {
             return std::ranges::count(Line, Name) > 0;
           });
  });
}

std::string_view text(std::span<const CpuToken> Tokens, std::size_t I) {
  return I < Tokens.size() ? Tokens[I].Text : "";
}

bool startsWith(std::span<const CpuToken> Tokens, std::string_view Pattern) {
  const std::string_view Word = Tokens[0].Text,
                         Stem = Pattern.substr(0, Pattern.size() - 1);
  if (Pattern.ends_with('*'))
    return Word.starts_with(Stem);
  if (Pattern.ends_with(':'))
    return Word == Stem && text(Tokens, 1) == ":" && text(Tokens, 2) == ":";
  if (Pattern.find_first_of("(<") == Pattern.npos)
    return Word == Pattern;
  return Word == Stem && text(Tokens, 1) == Pattern.substr(Stem.size());
}

void refuseLibraryName(std::span<const CpuToken> Tokens) {
  const std::string_view Word = Tokens[0].Text, Member = text(Tokens, 3);
  for (const GpuOnly &Library : PartlyPresent)
    if (startsWith(Tokens, Library.Pattern) && !isInPrelude(Member))
      refuseOnCpu(Tokens[0], Library.Feature, Member);
  if (std::ranges::count(TextureFunctions, Word) &&
      (text(Tokens, 1) == "(" || text(Tokens, 1) == "<"))
    refuseOnCpu(Tokens[0], "textures", Word);
  for (const GpuOnly &Name : GpuOnlyNames)
    if (Word[0] == Name.Pattern[0] && startsWith(Tokens, Name.Pattern))
      refuseOnCpu(Tokens[0], Name.Feature, Word);
}

} // namespace

void refuseOnCpu(const CpuToken &Token, std::string_view Feature,
                 std::string_view Name) {
  throw VariantFailure(
      Status::CompileFailed,
      fmt::format("{}: error: the cpu device cannot run {} ('{}')",
                  Token.location(), Feature, Name));
}

void refuseGpuOnly(std::span<const CpuToken> Tokens,
                   const std::vector<std::string> &LibraryNames) {
  for (; !Tokens.empty(); Tokens = Tokens.subspan(1)) {
    const std::string_view Word = Tokens[0].Text;
    if (text(Tokens, 1) == "<" && text(Tokens, 2) == "<" &&
        text(Tokens, 3) == "<" && Word != "operator")
      refuseOnCpu(Tokens[0], "a launch from a kernel", Word);
    if (LibraryNames.empty() || std::ranges::binary_search(LibraryNames, Word))
      refuseLibraryName(Tokens);
  }
}

} // namespace pragmatune

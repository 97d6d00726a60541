#include "runtime/backend/cpu/Translate.h"

#include "runtime/backend/Backend.h"
#include "runtime/backend/cpu/Tokens.h"

#include <algorithm>
#include <cctype>

namespace pragmatune {
namespace {

struct GpuOnly {
  /// A name. A final `*` stands for any ending; a final `(`, `<` or `:` must
  /// follow it, which spares the user's variables of that name.
  std::string_view Pattern;
  std::string_view Feature;
};

constexpr GpuOnly GpuOnlyNames[] = {
    {"wmma:", "tensor cores"},
    {"rocwmma:", "tensor cores"},
    {"__builtin_amdgcn_mfma*", "tensor cores"},
    {"__builtin_amdgcn_wmma*", "tensor cores"},
    {"cudaTextureObject_t", "textures"},
    {"hipTextureObject_t", "textures"},
    {"texture<", "textures"},
    {"cudaSurfaceObject_t", "surfaces"},
    {"hipSurfaceObject_t", "surfaces"},
    {"cub:", "CUB"},
    {"hipcub:", "hipCUB"},
    {"rocprim:", "rocPRIM"},
    {"thrust:", "Thrust"},
    {"curandState*", "cuRAND"},
    {"hiprandState*", "hipRAND"},
    {"__nv_fp8*", "8-bit floats"},
    {"__hip_fp8*", "8-bit floats"},
    {"__pipeline_*", "asynchronous copies"},
    {"__cluster_dims__", "thread block clusters"},
    {"this_cluster(", "thread block clusters"},
    {"__cvta_*", "address space conversions"},
    {"__builtin_amdgcn_*", "AMD built-in functions"},
    {"__nvvm_*", "NVVM built-in functions"},
};

constexpr std::string_view TextureFunctions[] = {
    "tex1D",        "tex1Dfetch", "tex2D",    "tex3D",      "tex1DLayered",
    "tex2DLayered", "texCubemap", "tex2DLod", "tex2Dgather"};

class Translator {
public:
  Translator(std::vector<CpuToken> &Tokens, std::size_t Alignment)
      : Tokens(Tokens), Alignment(Alignment) {}

  void run() {
    for (std::size_t I = 0; I < Tokens.size(); ++I) {
      refuseGpuOnly(I);
      translate(I);
      followScope(I);
    }
  }

private:
  std::string_view text(std::size_t I) const {
    return I < Tokens.size() ? Tokens[I].Text : "";
  }

  /// The index of the first token from I that is one of Ends, and is in no
  /// brackets that open on the way.
  std::size_t find(std::size_t I, std::string_view Ends) const {
    for (int Depth = 0; I < Tokens.size(); ++I) {
      char First = text(I)[0];
      if (Depth <= 0 && Ends.find(First) != Ends.npos)
        break;
      Depth += (First == '(' || First == '[' || First == '{') -
               (First == ')' || First == ']' || First == '}');
    }
    return I;
  }

  /// Removes the word at I with its parentheses, and gives what they hold.
  std::string takeCall(std::size_t I) {
    std::size_t Close = find(I + 2, ")");
    std::string Arguments;
    for (std::size_t J = I; J <= Close && J < Tokens.size(); ++J) {
      Tokens[J].Replacement = "";
      if (J < I + 2 || J == Close)
        continue;
      if (text(J - 1).end() != text(J).begin())
        Arguments += ' ';
      Arguments += text(J);
    }
    return Arguments;
  }

  [[noreturn]] void refuse(std::size_t I, std::string_view Feature) const {
    throw VariantFailure(
        Status::CompileFailed,
        fmt::format("{}: error: the cpu device cannot run {} ('{}')",
                    Tokens[I].location(), Feature, text(I)));
  }

  bool matches(std::size_t I, std::string_view Pattern) const {
    std::string_view Stem = Pattern.substr(0, Pattern.size() - 1);
    if (Pattern.ends_with('*'))
      return text(I).starts_with(Stem);
    if (Pattern.find_first_of("(<:") == Pattern.npos)
      return text(I) == Pattern;
    return text(I) == Stem && text(I + 1) == Pattern.substr(Stem.size());
  }

  /// An `asm("" ::: "memory")` only holds the compiler back.
  bool isCompilerFence(std::size_t Asm) const {
    std::size_t I = find(Asm, "(");
    return text(I + 1) == "\"\"" &&
           (text(I + 2) == ")" ||
            (text(I + 2) == ":" && text(I + 3) == ":" && text(I + 4) == ":"));
  }

  void refuseGpuOnly(std::size_t I) const {
    std::string_view Word = text(I);
    if ((Word == "asm" || Word == "__asm" || Word == "__asm__") &&
        !isCompilerFence(I))
      refuse(I, "inline PTX or other assembly");
    if (Word == "<" && text(I + 1) == "<" && text(I + 2) == "<" &&
        text(I - 1) != "operator")
      refuse(I - 1, "a launch from a kernel");
    if (Word == "cuda" && text(I + 1) == ":" && text(I + 3) != "std")
      refuse(std::min(I + 3, Tokens.size() - 1), "libcu++ beyond cuda::std");
    if (std::ranges::count(TextureFunctions, Word) &&
        (text(I + 1) == "(" || text(I + 1) == "<"))
      refuse(I, "textures");
    for (const GpuOnly &Name : GpuOnlyNames)
      if (Word[0] == Name.Pattern[0] && matches(I, Name.Pattern))
        refuse(I, Name.Feature);
  }

  void translate(std::size_t I) {
    std::string_view Word = text(I);
    if (Word == "__shared__")
      translateShared(I);
    else if (Word == "__constant__")
      Tokens[I].Replacement = placeVariable(I, "");
    else if (Word == "__launch_bounds__")
      translateLaunchBounds(I);
    else if (Word == "volatile")
      translateVolatile(I);
    else if (Word == "return" && text(I + 1) == ";")
      translateReturn(I);
    else if (Word.starts_with("#pragma") && Word.find("unroll") != Word.npos)
      // Host compilers reject counts that GPU compilers take, such as 0.
      Tokens[I].Replacement = "";
  }

  /// Lets the scheduler tell a thread that returns, which a barrier does not
  /// wait for, from one that goes around the barrier.
  void translateReturn(std::size_t I) {
    Tokens[I].Replacement = "{ ::pragmatune::noteReturn(); return";
    Tokens[I + 1].Replacement = "; }";
  }

  bool isWord(std::size_t I) const {
    return !text(I).empty() &&
           (std::isalpha(static_cast<unsigned char>(text(I)[0])) ||
            text(I)[0] == '_');
  }

  /// The end of the scope of a variable or parameter declared before I.
  std::size_t endOfScope(std::size_t I) const {
    std::size_t End = find(I, ")}");
    if (text(End) != ")")
      return End;
    End = find(End + 1, "{;");
    return text(End) == "{" ? find(End + 1, "}") : End;
  }

  /// Threads talk through a volatile variable with no barrier. So lanes keep
  /// step at its elements, and a loop that polls it lets other threads run.
  void translateVolatile(std::size_t Qualifier) {
    std::size_t After = find(Qualifier, "[=;,(){");
    if (!isWord(After - 1) || text(After) == "(" || After < Qualifier + 2)
      return;
    std::string_view Name = text(After - 1);
    std::size_t Loop = 0, LoopEnd = 0;
    for (std::size_t I = After, End = endOfScope(After); I < End; ++I) {
      if (text(I) == "while") {
        Loop = I + 1;
        LoopEnd = find(I + 2, ")");
      }
      bool Declares =
          isWord(I - 1) && text(I - 1) != "return" && text(I - 1) != "else";
      if (text(I) != Name || Declares)
        continue;
      if (I < LoopEnd)
        Tokens[Loop].Replacement = "(::pragmatune::yield(), ";
      if (text(I + 1) != "[" || text(I + 2) == "]")
        continue;
      if (std::size_t Close = find(I + 2, "]"); Close < End) {
        Tokens[I + 1].Replacement =
            fmt::format("[(::pragmatune::keepStep({}), ", I);
        Tokens[Close].Replacement = ")]";
      }
    }
  }

  void translateLaunchBounds(std::size_t I) {
    std::string Bounds = takeCall(I);
    std::size_t Body = find(I, "{;");
    if (text(Body) == "{")
      Tokens[Body].Replacement =
          fmt::format("{{ ::pragmatune::launchBounds({{}}, {});", Bounds);
  }

  /// What stands for the qualifier at I. C++ allows no `alignas` in the middle
  /// of a declaration, and Alignment is more than kernels ask for.
  std::string placeVariable(std::size_t I, std::string_view Storage) {
    if (text(I + 1) == "alignas")
      takeCall(I + 1);
    return fmt::format("{} __attribute__((aligned({})))", Storage, Alignment);
  }

  void translateShared(std::size_t I) {
    std::size_t End = find(I, ";");
    for (std::size_t J = Statement; J < End; ++J)
      if (text(J) == "extern")
        return translateDynamicShared(J, I, End);
    // Without `used`, a variable that is never written would read as zero.
    Tokens[I].Replacement =
        placeVariable(I, "thread_local __attribute__((used))");
  }

  /// Points each `NAME[]` at the block's dynamic shared memory. A function gets
  /// a pointer, since GCC drops a declaration's label inside a template.
  void translateDynamicShared(std::size_t Extern, std::size_t Shared,
                              std::size_t End) {
    bool Local = BodyDepth > 0;
    Tokens[Shared].Replacement = "";
    Tokens[Extern].Replacement = Local ? "" : "extern __thread";
    for (std::size_t I = Statement; I + 2 < End; ++I) {
      if (text(I) == "alignas")
        takeCall(I);
      if (text(I + 1) != "[" || text(I + 2) != "]")
        continue;
      if (Local) {
        Tokens[I].Replacement = fmt::format("(*const {})", text(I));
        Tokens[I + 1].Replacement = Tokens[I + 2].Replacement = "";
      }
      if (std::size_t Last = find(I, ",;"); Last < Tokens.size())
        Tokens[Last].Replacement =
            (Local ? " = ::pragmatune::DynamicSharedPointer()"
                   : " __asm__(\"pragmatune_dynamic\")") +
            std::string(text(Last));
    }
  }

  void followScope(std::size_t I) {
    std::string_view Word = text(I);
    if (Word == "{" && (BodyDepth > 0 || !opensNamespace(I)))
      ++BodyDepth;
    else if (Word == "}" && BodyDepth > 0)
      --BodyDepth;
    if (Word == "{" || Word == "}" || Word == ";" || Word[0] == '#')
      Statement = I + 1;
  }

  bool opensNamespace(std::size_t Brace) const {
    return text(Statement) == "namespace" ||
           text(Statement + 1) == "namespace" || text(Brace - 2) == "extern";
  }

  std::vector<CpuToken> &Tokens;
  std::size_t Alignment;
  /// The first token of the current statement or declaration.
  std::size_t Statement = 0;
  /// The number of open braces, other than those of namespaces.
  int BodyDepth = 0;
};

} // namespace

std::string translateForHost(std::string_view Preprocessed,
                             std::size_t Alignment) {
  std::vector<CpuToken> Tokens = mainFileTokens(Preprocessed);
  Translator(Tokens, Alignment).run();
  return applyReplacements(Preprocessed, Tokens);
}

} // namespace pragmatune

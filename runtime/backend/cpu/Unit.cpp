#include "runtime/backend/cpu/Unit.h"

#include "runtime/backend/cpu/Tokens.h"
#include "runtime/support/Lexer.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <set>

namespace pragmatune {
namespace {

struct VendorHeader {
  /// How the header's name starts.
  std::string_view Start;
  /// The file of the prelude that stands in, beyond those that always do.
  std::string_view Part;
};

/// The first match counts. A header that has no stand-in is still dropped:
/// including it is harmless, and using it is refused by name.
constexpr VendorHeader VendorHeaders[] = {
    {"cuda_fp16.h", "Half.h"},
    {"cuda_bf16.h", "Half.h"},
    {"cuda_fp8.h", "Fp8.h"},
    {"hip/hip_fp8.h", "Fp8.h"},
    {"mma.h", "Wmma.h"},
    {"cuda_pipeline", "Pipeline.h"},
    {"cuda/pipeline", "Pipeline.h"},
    {"cuda/functional", "Cub.h"},
    {"cublas", "Half.h"},
    {"hip/hip_fp16.h", "Half.h"},
    {"hip/hip_bf", "Half.h"},
    {"cooperative_groups", "Groups.h"},
    {"hip/hip_cooperative_groups.h", "Groups.h"},
    {"cuComplex.h", "Complex.h"},
    {"hip/hip_complex.h", "Complex.h"},
    {"builtin_types.h"},
    {"cub/", "Cub.h"},
    {"cuda.h"},
    {"cuda/"},
    {"cuda_"},
    {"curand"},
    {"device_atomic_functions.h"},
    {"device_functions.h"},
    {"device_launch_parameters.h"},
    {"driver_types.h"},
    {"hip/"},
    {"hipcub/", "Cub.h"},
    {"hiprand"},
    {"math_constants.h"},
    {"math_functions.h"},
    {"rocprim/"},
    {"rocwmma/"},
    {"sm_"},
    {"thrust/"},
    {"vector_functions.h"},
    {"vector_types.h"},
};

/// Removes Start, and blanks before it, if Text begins so.
bool consume(std::string_view &Text, std::string_view Start) {
  std::size_t At = Text.find_first_not_of(" \t");
  if (At == Text.npos || !Text.substr(At).starts_with(Start))
    return false;
  Text.remove_prefix(At + Start.size());
  return true;
}

/// Returns what takes the place of Line, and adds to Parts what that needs.
std::string withoutVendorHeader(const IncludeLine &Line,
                                std::set<std::string_view> &Parts) {
  std::string_view Name = Line.name();
  if (consume(Name, "cuda/std/"))
    return fmt::format("#include <{}>", Name);
  for (const VendorHeader &Header : VendorHeaders) {
    if (!Name.starts_with(Header.Start))
      continue;
    if (!Header.Part.empty())
      Parts.insert(Header.Part);
    return "";
  }
  return std::string(Line.Directive);
}

std::string withoutVendorHeaders(std::string_view Text,
                                 std::set<std::string_view> &Parts) {
  std::string Result;
  std::size_t Copied = textStart(Text);
  for (const IncludeLine &Line : findIncludes(Text)) {
    const std::size_t Start = Line.Directive.data() - Text.data();
    Result += Text.substr(Copied, Start - Copied);
    Result += withoutVendorHeader(Line, Parts);
    Copied = Start + Line.Directive.size();
  }
  return Result.append(Text.substr(Copied)) + '\n';
}

/// Keeps the flags that apply in Unit, and gives `-D` and `-U` as directives:
/// after the prelude, a macro with a short name cannot break a header.
std::string takeFlags(const std::vector<std::string> &Flags, CpuUnit &Unit) {
  std::string Directives;
  for (std::size_t I = 0; I < Flags.size(); ++I) {
    std::string_view Value = Flags[I];
    auto Is = [&](std::string_view Option) {
      if (!consume(Value, Option))
        return false;
      if (Value.empty() && I + 1 < Flags.size())
        Value = Flags[++I];
      return true;
    };
    if (Is("-D")) {
      std::size_t Equals = Value.find('=');
      Directives +=
          fmt::format("#define {} {}\n", Value.substr(0, Equals),
                      Equals == Value.npos ? "1" : Value.substr(Equals + 1));
    } else if (Is("-U")) {
      Directives += fmt::format("#undef {}\n", Value);
    } else if (Is("-I") || Is("-isystem") || Is("-iquote")) {
      Unit.SearchPath.push_back(fmt::format("-I{}", Value));
    } else if (Is("-std=") || Is("--std=")) {
      // The prelude needs C++17, which also serves for the standards before it.
      if (std::size_t Year = Value.find("++2"); Year != Value.npos)
        Unit.Standard = fmt::format("-std=gnu{}", Value.substr(Year));
    } else if (Value == "-G" || Value == "--device-debug") {
      Unit.Debug = true;
    }
  }
  return Directives;
}

std::string predefinedMacros(Language Dialect, const CpuTarget &Target,
                             std::size_t SharedAlignment) {
  const unsigned Lanes = Target.Lanes;
  std::string Text;
  auto Define = [&](std::string_view Name, std::size_t Value) {
    Text += fmt::format("#define {} {}\n", Name, Value);
  };
  Define("PRAGMATUNE_CPU", 1);
  Define("PRAGMATUNE_LANES", Lanes);
  Define("PRAGMATUNE_SHARED_ALIGNMENT", SharedAlignment);
  Define("PRAGMATUNE_STATIC_SHARED",
         (Dialect == Language::HIP ? 64 : 48) * 1024);
  if (Dialect == Language::HIP) {
    for (const char *Name :
         {"__HIPCC__", "__HIP_DEVICE_COMPILE__", "__HIP_PLATFORM_AMD__"})
      Define(Name, 1);
    Define("__AMDGCN_WAVEFRONT_SIZE", Lanes);
    Define("__AMDGCN_WAVEFRONT_SIZE__", Lanes);
  } else {
    Define("__CUDACC__", 1);
    Define("__CUDA_ARCH__", Target.CudaArchitecture);
  }
  return Text;
}

std::string exportTable(const CompileJob &Job) {
  std::string Symbols;
  for (const std::string &Name : Job.Symbols)
    Symbols +=
        fmt::format("{{{0}, &{1}, sizeof({1})}}, ", stringLiteral(Name), Name);
  return fmt::format(
      "static const pragmatune::CpuSymbol pragmatune_symbols[] = {{{}{{}}}};\n"
      "extern \"C\" __attribute__((__visibility__(\"default\"))) const "
      "pragmatune::CpuExports pragmatune_module = "
      "pragmatune::pragmatune_exports<({})>(pragmatune_symbols);\n",
      Symbols, Job.Entry);
}

} // namespace

CpuUnit composeCpuUnit(const CompileJob &Job, const CpuTarget &Target,
                       std::size_t SharedAlignment) {
  std::set<std::string_view> Parts;
  std::string Code = withoutVendorHeaders(Job.Code.Text, Parts);
  // Many vendor headers bring these in on the way.
  if (Job.mayUse("__half") || Job.mayUse("_bfloat16"))
    Parts.insert("Half.h");
  if (Job.mayUse("__nv_fp8"))
    Parts.insert("Fp8.h");
  if (Job.mayUse("__pipeline_"))
    Parts.insert("Pipeline.h");
  bool HasVolatile = false;
  for (const std::vector<std::string_view> &Line : tokenLines(Code))
    for (std::size_t I = 0; I < Line.size(); ++I)
      if (isAssemblyKeyword(Line[I]))
        Parts.insert("Ptx.h");
      else if (Line[I] == "volatile" || Line[I] == "__volatile__")
        HasVolatile |= I == 0 || !isAssemblyKeyword(Line[I - 1]);
  // Lanes keep step at volatile accesses, which only the hooks see.
  const bool HasHooks = Target.IsChecked || HasVolatile;
  if (HasHooks)
    Parts.insert("Hooks.h");

  // The whole prelude comes first, where the user's macros cannot reach it.
  CpuUnit Unit{predefinedMacros(Job.Dialect, Target, SharedAlignment)};
  Unit.HasHooks = HasHooks;
  Unit.HasVolatile = HasVolatile;
  auto Include = [&](std::string_view Part) {
    Unit.Header += fmt::format("#include \"{}\"\n", Part);
  };
  for (std::string_view Part : {"Core.h", "Math.h", "Integer.h", "Warp.h"})
    Include(Part);
  std::ranges::for_each(Parts, Include);
  std::string Macros = takeFlags(Job.Code.Flags, Unit);
  Unit.Text = fmt::format(
      "{}#include <assert.h>\n#line 1 {}\n{}\n#line 1 \"{}/exports\"\n{}",
      Macros, stringLiteral(Job.Code.Name), Code, CpuPreludeFolder,
      exportTable(Job));
  return Unit;
}

} // namespace pragmatune

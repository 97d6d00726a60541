#include "runtime/backend/gpu/HeaderShims.h"

#include "runtime/support/Embedded.h"
#include "runtime/support/Lexer.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <sstream>

namespace pragmatune {

std::span<const EmbeddedFile> gpuHeaders();

namespace {

/// Host headers, which a run-time compiler cannot read. A kernel's share of
/// them, and of C++'s own, is in headers/standard.h.
constexpr std::string_view HostHeaders =
    " assert.h ctype.h errno.h fcntl.h float.h getopt.h inttypes.h limits.h "
    "malloc.h math.h memory.h mpi.h omp.h pthread.h signal.h stdarg.h "
    "stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h strings.h time.h "
    "unistd.h cublas_v2.h cuda.h cuda_profiler_api.h ";

constexpr std::pair<std::string_view, std::string_view> Twins[] = {
    {"cuda_fp16.h", "hip/hip_fp16.h"},
    {"cooperative_groups.h", "hip/hip_cooperative_groups.h"}};

/// Those of CUB's headers that are for device code, less "cub/" and ".cuh".
constexpr std::pair<std::string_view, std::string_view> CubHeaders[] = {
    {"BlockAdjacentDifference", "block/block_adjacent_difference"},
    {"BlockDiscontinuity", "block/block_discontinuity"},
    {"BlockExchange", "block/block_exchange"},
    {"BlockHistogram", "block/block_histogram"},
    {"BlockLoad", "block/block_load"},
    {"BlockMergeSort", "block/block_merge_sort"},
    {"BlockRadixRank", "block/block_radix_rank"},
    {"BlockRadixSort", "block/block_radix_sort"},
    {"BlockReduce", "block/block_reduce"},
    {"BlockScan", "block/block_scan"},
    {"BlockShuffle", "block/block_shuffle"},
    {"BlockStore", "block/block_store"},
    {"LoadDirect", "block/block_load"},
    {"StoreDirect", "block/block_store"},
    {"WarpExchange", "warp/warp_exchange"},
    {"WarpLoad", "warp/warp_load"},
    {"WarpMergeSort", "warp/warp_merge_sort"},
    {"WarpReduce", "warp/warp_reduce"},
    {"WarpScan", "warp/warp_scan"},
    {"WarpStore", "warp/warp_store"}};

std::string include(std::string_view Name) {
  return fmt::format("#include <{}>\n", Name);
}

/// Includes one of HIP's headers, which may declare the functions that
/// cuda_on_hip.h has macros for.
std::string includeUnrenamed(std::string_view Name) {
  std::string Text = include(Name);
  for (const char *Macro : {"__shfl_sync", "__shfl_up_sync", "__shfl_down_sync",
                            "__shfl_xor_sync", "__all_sync", "__any_sync",
                            "__ballot_sync", "__activemask", "__syncwarp"})
    Text = fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n{1}"
                       "#pragma pop_macro(\"{0}\")\n",
                       Macro, Text);
  return Text;
}

bool includes(const CompileJob &Job, std::string_view Header) {
  return std::ranges::count(findIncludes(Job.Code.Text), Header,
                            &IncludeLine::name) > 0;
}

/// Returns whether Text includes a library that is built on libcu++.
bool includesLibcudacxx(const std::string &Text) {
  return std::ranges::any_of(findIncludes(Text), [](const IncludeLine &Line) {
    return std::ranges::any_of(
        std::array{"cub/", "hipcub/", "cooperative_groups", "cuda/", "cute/",
                   "cutlass/", "thrust/", "mma.h"},
        [&](const char *Library) { return Line.name().starts_with(Library); });
  });
}

std::string heavyStart(const std::string &Text) {
  std::string Start;
  std::istringstream Lines(Text);
  for (std::string Line; std::getline(Lines >> std::ws, Line);)
    if (const std::vector<IncludeLine> Found = findIncludes(Line);
        !Found.empty() && !Found[0].isQuoted())
      Start += include(Found[0].name());
    else if (!Line.starts_with("#line "))
      break;
  return includesLibcudacxx(Start) ? Start : "";
}

bool isHostHeader(const std::string &Name) {
  return Name.find_first_of("./") == std::string::npos ||
         Name.starts_with("sys/") ||
         HostHeaders.find(" " + Name + " ") != std::string_view::npos;
}

class Builder {
public:
  explicit Builder(const CompileJob &Job) : Job(Job) {}

  /// Adds a file of headers/, and gives the line that includes it.
  std::string embedded(std::string_view Name) {
    const std::string Path = fmt::format("pragmatune/{}", Name);
    Result.Headers[Path] =
        std::ranges::find(gpuHeaders(), Name, &EmbeddedFile::Name)->Text;
    return include(Path);
  }

  void forHost() {
    Result.Text += embedded("standard.h");
    for (const IncludeLine &Line : findIncludes(Job.Code.Text))
      if (const std::string Name(Line.name()); isHostHeader(Name))
        Result.Headers[Name] = "\n";
  }

  void forNvidia(bool AtRunTime) {
    embedded("hip_indices.h");
    const std::string Runtime = embedded("hip_on_cuda.h");
    if (Job.Dialect == Language::HIP)
      Result.Text += Runtime;
    for (const char *Name : {"runtime", "runtime_api", "vector_types"})
      Result.Headers[fmt::format("hip/hip_{}.h", Name)] = Runtime;
    for (auto [Cuda, Hip] : Twins)
      Result.Headers[std::string(Hip)] = include(Cuda);
    Result.Headers["hip/hip_bf16.h"] =
        include("cuda_bf16.h") + "using __hip_bfloat16 = __nv_bfloat16;\n"
                                 "using __hip_bfloat162 = __nv_bfloat162;\n";
    Result.Headers["hipcub/hipcub.hpp"] =
        include("cub/cub.cuh") + "namespace hipcub = cub;\n";
    if (!AtRunTime)
      return;
    if (includesLibcudacxx(Job.Code.Text))
      Result.Text += embedded("libcudacxx_integers.h");
    // NVRTC has a kernel's share of these built in, even with no toolkit.
    for (const char *Name : {"cuda_runtime.h", "device_launch_parameters.h"})
      Result.Headers[Name] = "\n";
    if (Job.mayUse("CUtensorMap"))
      Result.Headers["cuda.h"] = embedded("tensor_map.h");
    // The real one has host code too, and takes seconds.
    std::string &Cub = Result.Headers["cub/cub.cuh"] = "\n";
    for (auto [Word, Header] : CubHeaders)
      if (Job.mayUse(Word))
        Cub += include(fmt::format("cub/{}.cuh", Header));
  }

  void forAmd(bool AtRunTime) {
    // A source that names HIP's header has seen to the differences itself.
    if (Job.Dialect == Language::CUDA && !includes(Job, "hip/hip_runtime.h"))
      Result.Text += embedded("cuda_on_hip.h");
    for (const char *Name : {"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h",
                             "device_launch_parameters.h"})
      Result.Headers[Name] = include("hip/hip_runtime.h");
    for (auto [Cuda, Hip] : Twins)
      Result.Headers[std::string(Cuda)] = includeUnrenamed(Hip);
    Result.Headers["cuda_bf16.h"] = includeUnrenamed("hip/hip_bf16.h") +
                                    "using __nv_bfloat16 = __hip_bfloat16;\n"
                                    "using __nv_bfloat162 = __hip_bfloat162;\n";
    Result.Headers["cub/cub.cuh"] =
        includeUnrenamed("hipcub/hipcub.hpp") + "namespace cub = hipcub;\n";
    if (!AtRunTime)
      return;
    Result.Text += embedded("hip_indices.h");
    // hiprtc has these built in, and some versions choke on a second copy.
    for (const char *Name : {"runtime", "runtime_api", "vector_types", "fp16",
                             "bfloat16", "cooperative_groups"})
      Result.Headers[fmt::format("hip/hip_{}.h", Name)] = "\n";
  }

  Unit finish() {
    Result.Text += fmt::format("#line 1 {}\n", stringLiteral(Job.Code.Name));
    Result.Text += Job.Code.Text;
    Result.Text += "\n\n";
    Result.HeavyStart = heavyStart(Result.Text);
    return std::move(Result);
  }

private:
  const CompileJob &Job;
  Unit Result;
};

} // namespace

Unit withHeaderShims(const CompileJob &Job, Vendor Maker, bool AtRunTime) {
  Builder Build(Job);
  if (AtRunTime)
    Build.forHost();
  if (Maker == Vendor::Nvidia)
    Build.forNvidia(AtRunTime);
  else
    Build.forAmd(AtRunTime);
  return Build.finish();
}

std::string pointerName(std::size_t Index) {
  return fmt::format("pragmatune_pointer_{}", Index);
}

std::string withPointers(std::string Text, const CompileJob &Job,
                         Vendor Maker) {
  for (std::size_t Index = 0; Index <= Job.Symbols.size(); ++Index) {
    const std::string Address =
        Index == 0 ? Job.Entry : "&" + Job.Symbols[Index - 1];
    Text += fmt::format("__device__ const void *{} = (const void *)({});\n",
                        pointerName(Index), Address);
    // Clang exports a static variable only if host code uses it.
    if (Maker == Vendor::Amd && Index > 0)
      Text += fmt::format("__attribute__((host)) const void *{}_on_host() {{ "
                          "return {}; }}\n",
                          pointerName(Index), Address);
  }
  return Text;
}

} // namespace pragmatune

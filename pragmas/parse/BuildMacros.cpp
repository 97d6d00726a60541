#include "pragmas/parse/BuildMacros.h"

#include "pragmas/parse/Libraries.h"
#include "runtime/support/IncludeGraph.h"

#include <llvm/ADT/StringExtras.h>

namespace pragmatune {
namespace {

using llvm::StringRef;

constexpr StringRef DevicePassMacros =
    "__CUDA_ARCH* __gfx* __GFX* __AMDGCN* __AMDGPU__ __NVPTX__ "
    "__HIP_DEVICE_COMPILE__ __HIP_ARCH_HAS_*";
constexpr StringRef VersionMacros =
    "CUDA_VERSION CUDART_VERSION __CUDACC_VER_M* HIP_VERSION HIP_VERSION_M*";

bool isGpu(const ParseJob &Job) {
  return Job.Dialect && Job.Dialect != Language::OpenCL;
}

bool isByNvcc(const ParseJob &Job) {
  return isGpu(Job) && !isForAmd(Job) && !Job.Target.ByClang;
}

void addAmdMacros(const ParseJob &Job, std::map<std::string, int> &Macros) {
  Macros["__HIP_PLATFORM_AMD__"] = 1;
  Macros["__AMDGCN_WAVEFRONT_SIZE"] = warpSizeOf(Job);
  Macros["__AMDGCN_WAVEFRONT_SIZE__"] = warpSizeOf(Job);
  for (const char *Feature :
       {"GLOBAL_INT32_ATOMICS", "GLOBAL_INT64_ATOMICS", "SHARED_INT32_ATOMICS",
        "SHARED_INT64_ATOMICS", "GLOBAL_FLOAT_ATOMIC_EXCH",
        "SHARED_FLOAT_ATOMIC_EXCH", "FLOAT_ATOMIC_ADD", "DOUBLES", "WARP_VOTE",
        "WARP_BALLOT", "WARP_SHUFFLE", "THREAD_FENCE_SYSTEM", "3DGRID"})
    Macros[fmt::format("__HIP_ARCH_HAS_{}__", Feature)] = 1;
}

void addNvidiaMacros(const ParseJob &Job, std::map<std::string, int> &Macros) {
  const int Version = Job.Target.CudaVersion;
  const std::string Architecture = architectureOf(Job);
  const int Number = 10 * std::stoi(Architecture.substr(3));
  Macros["__CUDA_ARCH__"] = Number;
  Macros["CUDART_VERSION"] = Version;
  if (Job.Dialect == Language::HIP)
    Macros["__HIP_PLATFORM_NVIDIA__"] = Macros["__HIP_DEVICE_COMPILE__"] = 1;
  if (!isByNvcc(Job))
    return;
  Macros["__NVCC__"] = 1;
  Macros["__CUDACC_VER_MAJOR__"] = Version / 1000;
  Macros["__CUDACC_VER_MINOR__"] = Version % 1000 / 10;
  // That of its host compiler is not known. Clang claims to be GCC 4.
  Macros["__GNUC__"] = 11;
  if (llvm::isAlpha(Architecture.back()))
    Macros["__CUDA_ARCH_FAMILY_SPECIFIC__"] = Number;
  if (Architecture.ends_with('a'))
    Macros["__CUDA_ARCH_SPECIFIC__"] = Number;
}

} // namespace

bool isDeviceName(StringRef Name) {
  if (!Name.starts_with("__"))
    return Name == "warpSize" ||
           (Name.starts_with("cl_") &&
            isListed(Name.drop_front(3), "khr_* ext_* amd_* nv_* intel_* arm_* "
                                         "img_* qcom_* APPLE_* pocl_*"));
  return isAbsentOnHost(Name) ||
         isListed(Name,
                  "__HIP_PLATFORM_* __HIP__ __HIPCC__ __CUDACC__ __CUDA__ "
                  "__NVCC__ __clang* __llvm__ __SPIR*");
}

bool isToolkitName(StringRef Name) {
  return Name == "__has_include" ||
         (Name.contains("_VER") && isListed(Name, VersionMacros));
}

bool isAbsentOnHost(StringRef Name) { return isListed(Name, DevicePassMacros); }

bool differsInVariants(const ParseJob &Job, StringRef Name) {
  if (!isGpu(Job) || (!Name.starts_with("__") && !isToolkitName(Name)))
    return false;
  return isListed(Name, VersionMacros) ||
         isListed(Name, "__NVCC__ __clang__ __llvm__ __CUDA__ __NVPTX__ "
                        "__CUDACC_RTC__ __HIPCC_RTC__ __HIP_ARCH_HAS_* "
                        "__linux__ __unix__") ||
         (isByNvcc(Job) && isListed(Name, "__clang_* __GNUC__"));
}

std::string architectureOf(const ParseJob &Job) {
  const bool IsHip = Job.Dialect == Language::HIP;
  // The cpu device says that it is the first with asynchronous copies.
  if (Job.Target.EmulatedLanes)
    return IsHip ? "gfx90a" : "sm_80";
  const std::string &Given = Job.Target.Architecture;
  for (const std::string &Name : llvm::reverse(Job.Architectures))
    if (Given.empty() ? Name.starts_with(IsHip ? "gfx" : "sm_")
                      : Name == Given + "a" || Name == Given + "f")
      return Name;
  if (!Given.empty())
    return Given.substr(0, Given.find(':'));
  return IsHip ? "gfx90a" : "sm_90";
}

unsigned warpSizeOf(const ParseJob &Job) {
  if (Job.Target.EmulatedLanes)
    return Job.Target.EmulatedLanes;
  const std::string Name = architectureOf(Job);
  const bool IsRdna = Name.starts_with("gfx1");
  return Name.starts_with("sm_") ||
                 (IsRdna && !llvm::is_contained(Job.Flags, "-mwavefrontsize64"))
             ? 32
             : 64;
}

bool isAbsentInBuild(const ParseJob &Job, StringRef Name) {
  if (Job.Dialect == Language::OpenCL)
    return Job.Target.Extensions && isListed(Name, "cl_* __SPIR*");
  if (isByNvcc(Job))
    return isListed(Name, "__clang* __llvm__ __CUDA__ __NVPTX__");
  return isGpu(Job) && Job.Target.EmulatedLanes &&
         isListed(Name, "__gfx* __GFX* __AMDGCN__ __AMDGPU__ __HIP__");
}

std::map<std::string, int> buildMacros(const ParseJob &Job) {
  std::map<std::string, int> Macros;
  if (Job.Dialect == Language::OpenCL && Job.Target.Extensions)
    for (const std::string &Name : *Job.Target.Extensions)
      Macros[Name] = 1;
  if (!isGpu(Job))
    return Macros;
  (isForAmd(Job) ? addAmdMacros : addNvidiaMacros)(Job, Macros);
  if (isForAmd(Job) || Job.Dialect == Language::HIP) {
    Macros["HIP_VERSION"] = Job.Target.HipVersion;
    Macros["HIP_VERSION_MAJOR"] = Job.Target.HipVersion / 10'000'000;
    Macros["HIP_VERSION_MINOR"] = Job.Target.HipVersion / 100'000 % 100;
  }
  return Macros;
}

bool buildFinds(const ParseJob &Job, StringRef Header) {
  const std::vector<std::string> &Toolkit =
      isForAmd(Job) ? Job.Target.HipFolders : Job.Target.CudaFolders;
  const bool IsOwn =
      isForAmd(Job)
          ? Header.starts_with("hip/")
          : !isListed(Header, "hip* roc* torch/* ATen/* c10/* THC/* "
                              "cutlass/* cute/* pybind11/* nanobind/* "
                              "Python.h cudnn.h nccl.h");
  if (IsOwn && Toolkit.empty())
    return true;
  std::vector<std::filesystem::path> Folders = includeFolders(Job.Flags);
  llvm::append_range(Folders, Toolkit);
  llvm::append_values(Folders, "/usr/local/include", "/usr/include");
  return llvm::any_of(Folders, [&](const std::filesystem::path &Folder) {
    return llvm::sys::fs::exists((Folder / Header.str()).native());
  });
}

} // namespace pragmatune

#include "pragmas/parse/Libraries.h"

#include <llvm/ADT/StringExtras.h>

namespace pragmatune {
namespace {

using llvm::StringRef;

/// The first that lists a header has it.
constexpr Library Libraries[] = {
    {"cuda_fp16.h hip/hip_fp16.h",
     "half half2 *__half* __*2half* __h* __low* make_half2", "", true},
    {"cuda_bf16.h hip/hip_bf16.h hip/hip_bfloat16.h", "*bfloat16*", "", true},
    {"cuda_fp8.h cuda_fp6.h cuda_fp4.h hip/hip_fp8.h",
     "__nv_fp* __nv_cvt_* __NV_* __hip_fp* __hip_cvt_* __HIP_E* __HIP_*SAT*"},
    {"cuComplex.h hip/hip_complex.h", "*cu*Complex* *hip*Complex* cuC* hipC*",
     "", true},
    {"math_constants.h hip/hip_math_constants.h", "CUDART_* HIP_*_F HIP_PI*"},
    {"mma.h", "nvcuda wmma", "fragment", false, "Wmma.h"},
    {"cuda_pipeline*.h cuda_awbarrier*.h",
     "__pipeline_* __mbarrier_* pipeline awbarrier"},
    {"cooperative_groups.h cooperative_groups/*.h hip/hip_cooperative_groups.h",
     "cooperative_groups",
     "this_* thread_block* *_group *_partition coalesced_threads", false,
     "Groups.h"},
    {"cub/*.cuh hipcub/*.hpp", "cub hipcub CUB_*",
     "Block* Warp* Thread* BLOCK_LOAD_* BLOCK_STORE_* BLOCK_SCAN_* Load* "
     "Store* Shuffle* BLOCK_REDUCE_* WARP_* LOAD_* STORE_*",
     false, "Cub.h"},
    {"thrust/*.h", "thrust", "complex pair tuple seq"},
    {"rocprim/*.hpp", "rocprim", "block_* warp_*", false, "Rocprim.h"},
    {"rocwmma/*.hpp", "rocwmma", "fragment"},
    {"cutlass/*.h cutlass/*.hpp cute/*.hpp", "cutlass cute CUTLASS_* CUTE_*",
     "make_* Tensor Layout Shape"},
    {"curand_kernel.h hiprand_kernel.h hiprand/hiprand_kernel.h "
     "rocrand/rocrand_kernel.h",
     "curand* hiprand* rocrand*"},
    {"cuda/std/* cuda/atomic cuda/barrier cuda/pipeline cuda/semaphore "
     "cuda/latch cuda/ptx cuda/functional cuda/cmath cuda/bit cuda/memory "
     "cuda/annotated_ptr cuda/type_traits cuda/utility cuda/warp nv/target",
     "cuda NV_IF_* NV_DISPATCH_*", "atomic* barrier pipeline"},
    {"cuda.h cudaTypedefs.h", "CUtensorMap* CUdeviceptr"},
    {"torch/*.h ATen/*.h ATen/*.cuh c10/*.h c10/*.cuh THC/*.cuh THC/*.h",
     "torch c10 C10_* gpuAtomic* CUDA_KERNEL_* *PackedTensorAccessor* Half "
     "BFloat16 acc_type opmath_type"},
    // Every back end has the device half of the runtime, and the rest of these
    // are for host code.
    {"cuda_runtime.h cuda_runtime_api.h cuda_device_runtime_api.h "
     "cuda_profiler_api.h cuda_occupancy.h cuda_*_interop.h builtin_types.h "
     "device_launch_parameters.h device_functions.h device_atomic_functions.h "
     "device_types.h driver_types.h driver_functions.h host_defines.h "
     "vector_types.h vector_functions.h math_functions.h texture_types.h "
     "sm_*_intrinsics.h sm_*_atomic_functions.h crt/*.h hip/hip_*.h "
     "hip/hiprtc.h hip/device_functions.h hip/math_functions.h "
     "hip/amd_detail/*.h cublas.h cublas_v2.h cublasLt.h cublasXt.h cudnn.h "
     "cufft.h cufftXt.h curand.h cusolverDn.h cusolverSp.h cusparse.h nccl.h "
     "nvml.h nvrtc.h nvToolsExt.h nvtx3/*.h* hipblas.h hipblas/*.h "
     "rocblas.h rocblas/*.h pybind11/*.h nanobind/*.h Python.h",
     "", "", true},
};

bool matches(StringRef Name, StringRef Pattern) {
  const std::size_t Star = Pattern.find('*');
  if (Star == StringRef::npos)
    return Name == Pattern;
  if (!Name.consume_front(Pattern.take_front(Star)))
    return false;
  for (std::size_t Skip = 0; Skip <= Name.size(); ++Skip)
    if (matches(Name.drop_front(Skip), Pattern.drop_front(Star + 1)))
      return true;
  return false;
}

} // namespace

bool isListed(StringRef Name, StringRef List) {
  while (!List.empty()) {
    const auto [Pattern, Rest] = List.split(' ');
    if (matches(Name, Pattern))
      return true;
    List = Rest;
  }
  return false;
}

const Library *libraryOf(StringRef Header) {
  for (const Library &L : Libraries)
    if (isListed(Header, L.Headers))
      return &L;
  return nullptr;
}

} // namespace pragmatune

// What nvcc and hipcc declare before a file's first line, as far as the parse
// needs it. No variant is compiled against this, so most functions have no
// body, and an error about one of them is never held against the user.

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(n) __attribute__((aligned(n)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __grid_constant__
#define __cluster_dims__(...)                                                  \
  __attribute__((annotate("cluster_dims", __cluster_dims(__VA_ARGS__))))
constexpr int __cluster_dims(long = 1, long = 1, long = 1) { return 0; }
#define __maxnreg__(n)
#define PRAGMATUNE_EVERYWHERE __host__ __device__

#if PRAGMATUNE_HIP
#ifndef __HIPCC__
#define __HIPCC__ 1
#endif
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(name) name
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define hipLaunchKernelGGL(kernel, grid, block, bytes, stream, ...)            \
  kernel<<<(grid), (block), (bytes), (stream)>>>(__VA_ARGS__)
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
#endif
#ifndef __HIP__
#define __CUDACC__ 1
#endif
constexpr int warpSize = PRAGMATUNE_WARP_SIZE;

#include "Types.h"

// The toolkits include <cmath>, which takes longer than all the rest of a
// parse.
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#define HUGE_VAL (__builtin_huge_val())
#define HUGE_VALF (__builtin_huge_valf())
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define assert(...) ((void)(__VA_ARGS__))

extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;

using clock_t = long;

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
struct __nv_fp8_e4m3 {
  unsigned char __x;
};
struct __nv_fp8_e5m2 {
  unsigned char __x;
};
using cudaTextureObject_t = unsigned long long;
using cudaSurfaceObject_t = unsigned long long;
using hipTextureObject_t = struct __hip_texture *;
using hipSurfaceObject_t = struct __hip_surface *;

// With these, a `<<<...>>>` launch and the function around it parse.
using cudaStream_t = struct CUstream_st *;
using hipStream_t = cudaStream_t;
using cudaEvent_t = struct CUevent_st *;
using hipEvent_t = cudaEvent_t;
enum cudaError_t { cudaSuccess };
enum hipError_t { hipSuccess };
extern "C" {
int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
int __cudaPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = 0);
int hipConfigureCall(dim3, dim3, size_t = 0, hipStream_t = 0);
int __hipPushCallConfiguration(dim3, dim3, size_t = 0, hipStream_t = 0);
__device__ int printf(const char *, ...);
__device__ void *malloc(size_t);
__device__ void free(void *);
__device__ void *memcpy(void *, const void *, size_t);
__device__ void *memset(void *, int, size_t);
__device__ void __assert_fail(const char *, const char *, unsigned,
                              const char *);
}

// clang-format off
#define F1(name) __device__ float name##f(float);                              \
  __device__ float name(float); __device__ double name(double);
#define F2(name) __device__ float name##f(float, float);                       \
  __device__ float name(float, float); __device__ double name(double, double);
F1(acos) F1(acosh) F1(asin) F1(asinh) F1(atan) F1(atanh) F1(cbrt) F1(ceil)
F1(cos) F1(cosh) F1(cospi) F1(erf) F1(erfc) F1(erfinv) F1(exp) F1(exp10)
F1(exp2) F1(expm1) F1(fabs) F1(floor) F1(lgamma) F1(log) F1(log10) F1(log1p)
F1(log2) F1(nearbyint) F1(normcdf) F1(rcbrt) F1(rint) F1(round) F1(rsqrt)
F1(sin) F1(sinh) F1(sinpi) F1(sqrt) F1(tan) F1(tanh) F1(tgamma) F1(trunc)
F2(atan2) F2(copysign) F2(fdim) F2(fmax) F2(fmin) F2(fmod) F2(hypot) F2(pow)
F2(remainder)
#undef F1
#undef F2
__device__ float fmaf(float, float, float);
__device__ float fma(float, float, float);
__device__ double fma(double, double, double);
__device__ int abs(int);
__device__ long abs(long);
__device__ long long abs(long long);
__device__ float abs(float);
__device__ double abs(double);

#define ANY(type, name) template <typename... Ts> __device__ type name(Ts...);
ANY(float, __expf) ANY(float, __logf) ANY(float, __log2f) ANY(float, __powf)
ANY(float, __sinf) ANY(float, __cosf) ANY(float, __fdividef)
ANY(float, __saturatef) ANY(float, __fmaf_rn) ANY(float, __int_as_float)
ANY(float, __uint_as_float) ANY(int, __float_as_int)
ANY(unsigned, __float_as_uint) ANY(int, __popc) ANY(int, __popcll)
ANY(int, __clz) ANY(int, __ffs) ANY(unsigned, __brev) ANY(int, __mul24)
ANY(unsigned, __umul24) ANY(unsigned, __activemask) ANY(unsigned, __ballot_sync)
ANY(unsigned long long, __ballot) ANY(int, __any_sync) ANY(int, __all_sync)
ANY(int, __any) ANY(int, __all) ANY(int, __syncthreads_count)
ANY(int, __syncthreads_and) ANY(int, __syncthreads_or) ANY(void, __syncwarp)
ANY(void, __threadfence) ANY(void, __threadfence_block) ANY(void, __trap)
ANY(long long, clock64)
#undef ANY

#define ATOMIC(name)                                                           \
  template <typename T, typename... Ts> __device__ T name(T *, Ts...);
ATOMIC(atomicAdd) ATOMIC(atomicSub) ATOMIC(atomicExch) ATOMIC(atomicMin)
ATOMIC(atomicMax) ATOMIC(atomicInc) ATOMIC(atomicDec) ATOMIC(atomicCAS)
ATOMIC(atomicAnd) ATOMIC(atomicOr) ATOMIC(atomicXor)
#undef ATOMIC

#define SHUFFLE(name)                                                          \
  template <typename T> __device__ T name(T, int, int = warpSize);             \
  template <typename T>                                                        \
  __device__ T name##_sync(unsigned long long, T, int, int = warpSize);
SHUFFLE(__shfl) SHUFFLE(__shfl_up) SHUFFLE(__shfl_down) SHUFFLE(__shfl_xor)
#undef SHUFFLE
    // clang-format on

    template <typename T>
    __device__ T __ldg(const T *);
#ifdef __HIP__
__device__ void __syncthreads();
#endif

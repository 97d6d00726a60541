// What HIP's device code has and CUDA's lacks.

#ifndef PRAGMATUNE_HIP_ON_CUDA_H
#define PRAGMATUNE_HIP_ON_CUDA_H

#ifndef __HIPCC__
#define __HIPCC__
#endif
#undef __HIP_PLATFORM_AMD__
#undef __HIP_PLATFORM_HCC__
#ifndef __HIP_PLATFORM_NVIDIA__
#define __HIP_PLATFORM_NVIDIA__ 1
#endif
#ifdef __CUDA_ARCH__
#define __HIP_DEVICE_COMPILE__ 1
#endif

#include <pragmatune/hip_indices.h>

#define HIP_DYNAMIC_SHARED(Type, Name) extern __shared__ Type Name[];
#define HIP_KERNEL_NAME(...) __VA_ARGS__

// The forms with no mask are gone from sm_70 on.
#define __shfl(...) __shfl_sync(0xffffffffu, __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(0xffffffffu, __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(0xffffffffu, __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(0xffffffffu, __VA_ARGS__)
#define __all(...) __all_sync(__activemask(), __VA_ARGS__)
#define __any(...) __any_sync(__activemask(), __VA_ARGS__)
#define __ballot(...) __ballot_sync(__activemask(), __VA_ARGS__)
#define __lane_id()                                                            \
  ((threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32)
#define unsafeAtomicAdd atomicAdd

#endif

// What CUDA's device code has and HIP's lacks, or has only for masks of 64
// bits. A wavefront runs in step, so its active lanes stand for the mask.

#ifndef PRAGMATUNE_CUDA_ON_HIP_H
#define PRAGMATUNE_CUDA_ON_HIP_H

#include <hip/hip_runtime.h>

#define __shfl_sync(Mask, ...) ((void)(Mask), __shfl(__VA_ARGS__))
#define __shfl_up_sync(Mask, ...) ((void)(Mask), __shfl_up(__VA_ARGS__))
#define __shfl_down_sync(Mask, ...) ((void)(Mask), __shfl_down(__VA_ARGS__))
#define __shfl_xor_sync(Mask, ...) ((void)(Mask), __shfl_xor(__VA_ARGS__))
#define __all_sync(Mask, ...) ((void)(Mask), __all(__VA_ARGS__))
#define __any_sync(Mask, ...) ((void)(Mask), __any(__VA_ARGS__))
#define __ballot_sync(Mask, ...) ((void)(Mask), __ballot(__VA_ARGS__))
#define __activemask() __ballot(1)
#define __syncwarp(...)                                                        \
  (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront"),                      \
   __builtin_amdgcn_wave_barrier(),                                            \
   __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront"))
#define __trap() __builtin_trap()

#endif

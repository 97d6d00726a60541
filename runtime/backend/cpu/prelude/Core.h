// The language's own words: qualifiers, indices, barriers and loads.
//
// A core runs one block at a time, so what a block shares is thread-local. The
// runtime takes every such variable for shared memory, except those whose
// symbols start with `pragmatune_`.

#pragma once

// The special functions of C++17 would double the time to compile a variant.
#define _GLIBCXX_BITS_SPECFUN_H 1

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <type_traits>

#include "Abi.h"

// A template gives way to a function of the same name, be it the user's or a
// newer C library's, and costs little until it is called.
#define PRAGMATUNE_FN template <int = 0> inline

#include "Vectors.h"

#define __global__
#define __device__
#define __host__
#define __managed__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __inline_hint__
#define __maxnreg__(...)
#define __align__(Bytes) __attribute__((aligned(Bytes)))
#define __builtin_align__(Bytes) __align__(Bytes)
#ifndef __clang__
#define __builtin_assume(...) ((void)0)
#define __builtin_nontemporal_load(From) (*(From))
#define __builtin_nontemporal_store(Value, To) ((void)(*(To) = (Value)))
#endif

constexpr int warpSize = PRAGMATUNE_LANES;

// Aligned as shared variables are, so that none of ours lies just past one.
#define PRAGMATUNE_OWN(Name)                                                   \
  __asm__("pragmatune_" Name)                                                  \
      __attribute__((aligned(PRAGMATUNE_SHARED_ALIGNMENT)))
static __thread uint3 threadIdx PRAGMATUNE_OWN("thread");
static __thread uint3 blockIdx PRAGMATUNE_OWN("block");
static __thread dim3 blockDim PRAGMATUNE_OWN("block_size") = {0, 0, 0};
static __thread dim3 gridDim PRAGMATUNE_OWN("grid_size") = {0, 0, 0};

#ifdef __HIPCC__
#define HIP_DYNAMIC_SHARED(Type, Name) extern __shared__ Type Name[];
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

// So that a using-directive is harmless, and only a use is refused.
namespace nvcuda::wmma {}
namespace cub {}
namespace cuda {
namespace std = ::std;
} // namespace cuda

namespace pragmatune {

static __thread CpuState State PRAGMATUNE_OWN("state");
__thread unsigned char
    DynamicShared[CpuMaxShared + CpuSharedGuard] PRAGMATUNE_OWN("dynamic");

/// Initialises the pointer that an `extern __shared__` array becomes.
struct DynamicSharedPointer {
  template <class T> operator T *() const { return (T *)DynamicShared; }
};

/// Keeps a parameter out of template argument deduction.
template <class T> using Same = std::enable_if_t<true, T>;

template <class To, class From> inline To bitCast(const From &Value) {
  To Result{};
  __builtin_memcpy(&Result, &Value,
                   sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return Result;
}

[[noreturn]] inline void stop(const char *Message, CpuSite Site = {nullptr, 0},
                              bool AtLaunch = false) {
  State.Stop(State.Block, Site, Message, AtLaunch);
  __builtin_trap();
}

/// Stands before each `return;`.
constexpr void noteReturn() {
  if (!__builtin_is_constant_evaluated())
    State.Returned = true;
}

/// Stands before each access to a volatile array. Kernels that use one in
/// place of `__syncwarp` count on the lanes of a warp moving together.
inline void keepStep(unsigned Id, CpuSite Site = {}) {
  Site.Id = Id;
  State.Exchange(State.Block, Site, 0, 0);
}

inline void yield() { State.Yield(State.Block); }

/// Opens a kernel that has `__launch_bounds__`.
inline void launchBounds(CpuSite Site, long Threads, long = 0, long = 0) {
  if (Threads > 0 && blockDim.x * blockDim.y * blockDim.z > Threads)
    stop("the block has more threads than __launch_bounds__ allows", Site,
         true);
}

inline unsigned barrier(unsigned Id, bool Vote, CpuSite Site = {}) {
  Site.Id = Id;
  State.Barrier(State.Block, Site, Vote);
  return State.Votes;
}

inline int barrierAll(unsigned Id, bool Vote, CpuSite Site = {}) {
  return barrier(Id, !Vote, Site) == 0;
}

inline int barrierAny(unsigned Id, bool Vote, CpuSite Site = {}) {
  return barrier(Id, Vote, Site) != 0;
}

inline int barrierCount(unsigned Id, bool Vote, CpuSite Site = {}) {
  return barrier(Id, Vote, Site);
}

} // namespace pragmatune

#define __syncthreads() pragmatune::barrier(__COUNTER__, false)
#define __syncthreads_and(...) pragmatune::barrierAll(__COUNTER__, __VA_ARGS__)
#define __syncthreads_or(...) pragmatune::barrierAny(__COUNTER__, __VA_ARGS__)
#define __syncthreads_count(...)                                               \
  pragmatune::barrierCount(__COUNTER__, __VA_ARGS__)

inline void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_system() { __threadfence(); }
inline void __nanosleep(unsigned) { pragmatune::yield(); }

[[noreturn]] inline void __trap(pragmatune::CpuSite Site = {}) {
  pragmatune::stop("the kernel called __trap", Site);
}

PRAGMATUNE_FN long long clock64() {
  timespec Now;
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return Now.tv_sec * 1000000000LL + Now.tv_nsec;
}

#define PRAGMATUNE_LOAD(Name)                                                  \
  template <class T> inline T Name(const T *From) { return *From; }
#define PRAGMATUNE_STORE(Name)                                                 \
  template <class T> inline void Name(T *To, pragmatune::Same<T> Value) {      \
    *To = Value;                                                               \
  }
// clang-format off
PRAGMATUNE_LOAD(__ldg) PRAGMATUNE_LOAD(__ldca) PRAGMATUNE_LOAD(__ldcg)
PRAGMATUNE_LOAD(__ldcs) PRAGMATUNE_LOAD(__ldlu) PRAGMATUNE_LOAD(__ldcv)
PRAGMATUNE_STORE(__stwb) PRAGMATUNE_STORE(__stcg) PRAGMATUNE_STORE(__stcs)
PRAGMATUNE_STORE(__stwt)
    // clang-format on

    // The linker sends the C library's `assert` here.
    extern "C" void __wrap___assert_fail(const char *Condition,
                                         const char *File, unsigned Line,
                                         const char *) {
  char Message[512];
  snprintf(Message, sizeof Message, "assertion '%s' failed", Condition);
  pragmatune::stop(Message, {File, Line});
}

namespace pragmatune {

inline CpuVariables variables() {
  return {&State,
          (CpuIndex *)&threadIdx,
          (CpuIndex *)&blockIdx,
          (CpuIndex *)&blockDim,
          (CpuIndex *)&gridDim,
          DynamicShared};
}

/// Calls Kernel, with the parameters in Rest still to be numbered.
template <auto Kernel, class Rest, unsigned... Index> struct Caller;

template <auto Kernel, class First, class... Rest, unsigned... Index>
struct Caller<Kernel, void(First, Rest...), Index...>
    : Caller<Kernel, void(Rest...), Index..., sizeof...(Index)> {};

template <auto Kernel, unsigned... Index>
struct Caller<Kernel, void(), Index...> {
  template <class... Parameter> static void run(void *const *Arguments) {
    Kernel(*static_cast<Parameter *>(Arguments[Index])...);
  }
};

template <class... Parameter>
constexpr unsigned long ParameterSizes[] = {sizeof(Parameter)..., 0};

template <auto Kernel, class... Parameter>
constexpr CpuExports describe(void (*)(Parameter...),
                              const CpuSymbol *Symbols) {
  return {variables,
          Caller<Kernel, void(Parameter...)>::template run<Parameter...>,
          ParameterSizes<Parameter...>, Symbols, PRAGMATUNE_STATIC_SHARED};
}

template <auto Kernel>
constexpr CpuExports pragmatune_exports(const CpuSymbol *Symbols) {
  return describe<Kernel>(Kernel, Symbols);
}

} // namespace pragmatune

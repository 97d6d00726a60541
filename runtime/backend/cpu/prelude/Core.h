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

// A fault in such a function is then placed at the user's line.
#define PRAGMATUNE_INLINE __attribute__((always_inline)) inline
#ifdef __clang__
#define PRAGMATUNE_UNCHECKED                                                   \
  __attribute__((disable_sanitizer_instrumentation, no_sanitize("undefined")))
#else
#define PRAGMATUNE_UNCHECKED __attribute__((no_sanitize("thread", "undefined")))
#endif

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
// To a thread they are constants, which need neither loading again nor checks.
#define PRAGMATUNE_INDEX(Type, Name)                                           \
  __thread pragmatune::CpuIndex pragmatune_##Name PRAGMATUNE_OWN(#Name);       \
  extern __thread const Type Name __asm__("pragmatune_" #Name);
PRAGMATUNE_INDEX(uint3, threadIdx)
PRAGMATUNE_INDEX(uint3, blockIdx)
PRAGMATUNE_INDEX(dim3, blockDim)
PRAGMATUNE_INDEX(dim3, gridDim)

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

// So that a using-directive is harmless where no header was included.
namespace nvcuda::wmma {}
namespace cub {}
namespace cuda {
namespace std = ::std;
} // namespace cuda

namespace pragmatune {

static __thread CpuState State PRAGMATUNE_OWN("state");
static CpuHooks Hooks __asm__("pragmatune_hooks");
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

inline void yield() { State.Yield(State.Block); }

/// Follows an atomic that changed nothing. It may be on a lock or a flag, held
/// by a thread that is not running.
inline void poll() {
  if (++State.Polls % 64 == 0)
    yield();
}

inline unsigned threadRank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

/// The address that stands for 0 in the 32-bit space of shared memory.
inline uintptr_t sharedBase() { return uintptr_t(DynamicShared) - (1U << 30); }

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

inline void barrierOnly(unsigned Id, CpuSite Site = {}) {
  barrier(Id, false, Site);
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

#define __syncthreads() pragmatune::barrierOnly(__COUNTER__)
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

PRAGMATUNE_FN size_t __cvta_generic_to_shared(const volatile void *At) {
  return uintptr_t(At) - pragmatune::sharedBase();
}
PRAGMATUNE_FN void *__cvta_shared_to_generic(size_t At) {
  return (void *)(pragmatune::sharedBase() + At);
}
PRAGMATUNE_FN size_t __cvta_generic_to_global(const volatile void *At) {
  return size_t(At);
}
PRAGMATUNE_FN void *__cvta_global_to_generic(size_t At) { return (void *)At; }

PRAGMATUNE_FN long long clock64() {
  timespec Now;
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return Now.tv_sec * 1000000000LL + Now.tv_nsec;
}

#define PRAGMATUNE_LOAD(Name)                                                  \
  template <class T> PRAGMATUNE_INLINE T Name(const T *From) { return *From; }
#define PRAGMATUNE_STORE(Name)                                                 \
  template <class T>                                                           \
  PRAGMATUNE_INLINE void Name(T *To, pragmatune::Same<T> Value) {              \
    *To = Value;                                                               \
  }
PRAGMATUNE_LOAD(__ldg)
PRAGMATUNE_LOAD(__ldca)
PRAGMATUNE_LOAD(__ldcg)
PRAGMATUNE_LOAD(__ldcs)
PRAGMATUNE_LOAD(__ldlu)
PRAGMATUNE_LOAD(__ldcv)
PRAGMATUNE_STORE(__stwb)
PRAGMATUNE_STORE(__stcg)
PRAGMATUNE_STORE(__stcs)
PRAGMATUNE_STORE(__stwt)

// The linker sends the C library's `assert` here.
extern "C" void __wrap___assert_fail(const char *Condition, const char *File,
                                     unsigned Line, const char *) {
  char Message[512];
  snprintf(Message, sizeof Message, "assertion '%s' failed", Condition);
  pragmatune::stop(Message, {File, Line});
}

// The compiler calls this in place of a division that would end the process.
extern "C" PRAGMATUNE_UNCHECKED void
__ubsan_handle_divrem_overflow(void *Record, void *, void *) {
  struct Place {
    const char *File;
    uint32_t Line;
  } *At = (Place *)Record;
  pragmatune::stop("division by zero", {At->File, At->Line});
}

namespace pragmatune {

inline CpuVariables variables() {
  return {&State,
          &pragmatune_threadIdx,
          &pragmatune_blockIdx,
          &pragmatune_blockDim,
          &pragmatune_gridDim,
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
          ParameterSizes<Parameter...>,
          Symbols,
          PRAGMATUNE_STATIC_SHARED,
          &Hooks};
}

template <auto Kernel>
constexpr CpuExports pragmatune_exports(const CpuSymbol *Symbols) {
  return describe<Kernel>(Kernel, Symbols);
}

} // namespace pragmatune

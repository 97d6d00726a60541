// What the parts of the CUDA runtime for the cpu device share. All its work is
// done when it is asked for, which is one of the orders that streams allow.

#ifndef PRAGMATUNE_TOOL_PRELOAD_CUDART_RUNTIME_H
#define PRAGMATUNE_TOOL_PRELOAD_CUDART_RUNTIME_H

#include "tool/preload/GpuTypes.h"

#include <span>
#include <string>

namespace pragmatune {

/// The values of `cudaError_t` that this runtime gives.
enum CudaError : int {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  InvalidConfiguration = 9,
  InvalidSymbol = 13,
  InvalidDevice = 101
};

/// Keeps a failure for `cudaGetLastError`, and returns it.
int setError(CudaError Code);

/// Ends the program with a message, since it could only go on to a wrong
/// result.
[[noreturn]] void refuse(const std::string &Message);

/// Returns a clock that stands still while kernels are compiled.
double deviceMilliseconds();

/// Returns the storage of a `__device__` or `__constant__` variable, which is
/// empty if Stub is none. The host is about to write Written bytes at Offset.
std::span<std::byte> variableOf(const void *Stub, std::size_t Offset = 0,
                                std::size_t Written = 0);

} // namespace pragmatune

/// Defines Name, and the same for `--default-stream per-thread`.
#define PRAGMATUNE_EXPORT_BOTH(Name, Suffix, ...)                              \
  PRAGMATUNE_EXPORT int Name##Suffix(__VA_ARGS__)                              \
      __attribute__((alias(#Name)));                                           \
  PRAGMATUNE_EXPORT int Name(__VA_ARGS__)

#endif

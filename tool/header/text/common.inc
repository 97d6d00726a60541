#if !defined(TUNED_COMMON_1_) && !defined(__OPENCL_C_VERSION__) && \
    !defined(__CUDACC_RTC__) && !defined(__HIPCC_RTC__)
#define TUNED_COMMON_1_
#include <stddef.h>
#include <string.h>

/* Which kind of entry a look-up used, best first. */
enum tuned_match { TUNED_DEVICE, TUNED_ARCHITECTURE, TUNED_PORTABLE, TUNED_DEFAULT };

/* Names that end in _ are the header's own. */
typedef struct {
  enum tuned_match match;
  const char *target, *architecture;
  /* Entries of one build have the same values in compiled code. */
  int build, variant;
} tuned_entry_;

static inline long long tuned_divisor_(long long b) { return b ? b : 1; }
static inline long long tuned_min_(long long a, long long b) { return a < b ? a : b; }
static inline long long tuned_max_(long long a, long long b) { return a > b ? a : b; }
static inline double tuned_min_real_(double a, double b) { return a < b ? a : b; }
static inline double tuned_max_real_(double a, double b) { return a > b ? a : b; }
static inline long long tuned_ceil_div_(long long a, long long b) {
  return b ? a / b + (a % b != 0 && (a < 0) == (b < 0)) : 0;
}
static inline long long tuned_round_up_(long long a, long long b) {
  return tuned_ceil_div_(a, b) * b;
}
static inline double tuned_ratio_(long long a, long long b) {
  return (double)tuned_max_(tuned_max_(a, b), 1) / (double)tuned_max_(tuned_min_(a, b), 1);
}

/* A given architecture may have a suffix, as sm_90a and gfx90a:xnack- do. */
static inline int tuned_applies_(const tuned_entry_ *e, const char *device, const char *architecture) {
  const size_t length = strlen(e->target);
  if (e->match == TUNED_DEVICE)
    return device && strcmp(device, e->target) == 0;
  return e->match != TUNED_ARCHITECTURE ||
         (strncmp(architecture, e->target, length) == 0 &&
          strchr(e->target[0] == 's' ? "af" : ":", architecture[length]));
}

static inline int tuned_is_gpu_(const char *device, const char *architecture) {
  const char *name = device ? device : "";
  return strncmp(architecture, "sm_", 3) == 0 || strncmp(architecture, "gfx", 3) == 0 ||
         strstr(name, "gfx") || strstr(name, "NVIDIA") || strstr(name, "GeForce") ||
         strstr(name, "Tesla") || strstr(name, "Radeon") || strstr(name, "Instinct");
}

static inline const char *tuned_architecture_(const tuned_entry_ *e, const char *device, const char *given) {
  if (given && *given)
    return given;
  for (; e->match == TUNED_DEVICE; ++e)
    if (tuned_applies_(e, device, ""))
      return e->architecture;
  return "";
}

static inline const char *tuned_sm_(int number, char name[8]) {
  char *start = name + 7;
  for (*start = 0; number > 0 && start > name + 3; number /= 10)
    *--start = (char)('0' + number % 10);
  memcpy(start - 3, "sm_", 3);
  return start - 3;
}

/* An NVIDIA device runs the code of the newest architecture that is no newer than it. */
static inline const char *tuned_compiled_for_(const char *architecture, char name[8]) {
#ifdef __CUDA_ARCH_LIST__
  static const int compiled[] = {__CUDA_ARCH_LIST__};
  int number = 0, newest = 0;
  size_t i;
  if (*architecture && strncmp(architecture, "sm_", 3) != 0)
    return architecture;
  for (i = 3; *architecture && i < 7 && architecture[i] >= '0' && architecture[i] <= '9'; ++i)
    number = number * 10 + (architecture[i] - '0');
  for (i = 0; i < sizeof compiled / sizeof *compiled; ++i)
    if (i == 0 || compiled[i] / 10 <= number)
      newest = compiled[i] / 10;
  return tuned_sm_(newest, name);
#else
  (void)name;
  return architecture;
#endif
}

static inline int tuned_build_(const tuned_entry_ *e, const char *architecture) {
  for (; e->match <= TUNED_ARCHITECTURE; ++e)
    if (e->match == TUNED_ARCHITECTURE && tuned_applies_(e, NULL, architecture))
      return e->build;
  return 0;
}

#if (defined(__CUDACC__) && defined(CUDART_VERSION)) || \
    (defined(__HIPCC__) && defined(HIP_INCLUDE_HIP_HIP_RUNTIME_H))
#define TUNED_RUNTIME_
struct tuned_device_ {
  char architecture[256];
  long long warp_size, compute_units, max_threads_per_block, shared_memory_per_block, is_cpu;
#ifdef __CUDACC__
  cudaDeviceProp properties;
#else
  hipDeviceProp_t properties;
#endif
};

namespace {
/* It is compiled for the same architectures as the kernels beside it. */
template <int Unused> __global__ void tuned_probe_() {}

/* With no device, the names are empty. */
template <int Unused = 0> tuned_device_ tuned_current_() {
  tuned_device_ d = {};
  int index = 0;
#ifdef __CUDACC__
  cudaFuncAttributes probe;
  char name[8];
  if (cudaGetDevice(&index) != cudaSuccess ||
      cudaGetDeviceProperties(&d.properties, index) != cudaSuccess ||
      cudaFuncGetAttributes(&probe, (const void *)tuned_probe_<Unused>) != cudaSuccess)
    return tuned_device_();
  strcpy(d.architecture, tuned_sm_(probe.ptxVersion, name));
  d.shared_memory_per_block = (long long)d.properties.sharedMemPerBlockOptin;
#else
  if (hipGetDevice(&index) != hipSuccess || hipGetDeviceProperties(&d.properties, index) != hipSuccess)
    return tuned_device_();
  memcpy(d.architecture, d.properties.gcnArchName, sizeof d.architecture - 1);
  d.shared_memory_per_block = (long long)d.properties.sharedMemPerBlock;
#endif
  d.warp_size = d.properties.warpSize;
  d.compute_units = d.properties.multiProcessorCount;
  d.max_threads_per_block = d.properties.maxThreadsPerBlock;
  return d;
}

#ifdef __CUDACC__
typedef cudaStream_t tuned_stream_;
#else
typedef hipStream_t tuned_stream_;
#endif

template <class Config, class Kernel, class... Arguments>
void tuned_launch_(const Config &c, Kernel kernel, tuned_stream_ stream, Arguments... arguments) {
#ifdef __CUDACC__
  if (c.shared &&
      cudaFuncSetAttribute((const void *)kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                           (int)c.shared) != cudaSuccess)
    return;
#endif
  kernel<<<dim3((unsigned)c.grid[0], (unsigned)c.grid[1], (unsigned)c.grid[2]),
           dim3((unsigned)c.block[0], (unsigned)c.block[1], (unsigned)c.block[2]), c.shared, stream>>>(
      arguments...);
}
} // namespace
#endif
#endif

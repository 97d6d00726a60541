// Under NVRTC, libcu++ declares the 64-bit integers otherwise than under nvcc.
// This has it declare other names, and gives it those of standard.h.

#if !defined(__PRAGMATUNE_LONG_LONG) && __has_include(<cuda/std/cstdint>)
#define int64_t __pragmatune_int64_t
#define intptr_t __pragmatune_intptr_t
#define intmax_t __pragmatune_intmax_t
#define uint64_t __pragmatune_uint64_t
#define uintptr_t __pragmatune_uintptr_t
#define uintmax_t __pragmatune_uintmax_t
#include <cuda/std/cstdint>
#undef INT64_MIN
#undef INT64_MAX
#undef UINT64_MAX
#define INT64_MIN (-INT64_MAX - 1)
#define INT64_MAX 9223372036854775807L
#define UINT64_MAX 18446744073709551615UL
#undef INT64_C
#undef UINT64_C
#define INT64_C(__n) __n##L
#define UINT64_C(__n) __n##UL
#undef int64_t
#undef intptr_t
#undef intmax_t
#undef uint64_t
#undef uintptr_t
#undef uintmax_t

namespace cuda {
namespace std {
inline namespace _LIBCUDACXX_ABI_NAMESPACE {
using ::int64_t;
using ::intmax_t;
using ::intptr_t;
using ::uint64_t;
using ::uintmax_t;
using ::uintptr_t;
} // namespace _LIBCUDACXX_ABI_NAMESPACE
} // namespace std
} // namespace cuda
#endif

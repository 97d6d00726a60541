// The types of cuda.h that a kernel's parameters may have.

#ifndef PRAGMATUNE_PRELUDE_DRIVER_TYPES_H
#define PRAGMATUNE_PRELUDE_DRIVER_TYPES_H

using CUdeviceptr = unsigned long long;

struct alignas(64) CUtensorMap_st {
  unsigned long long opaque[16];
};
using CUtensorMap = CUtensorMap_st;

#endif

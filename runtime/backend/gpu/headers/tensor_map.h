// A kernel's share of cuda.h.

#ifndef PRAGMATUNE_TENSOR_MAP_H
#define PRAGMATUNE_TENSOR_MAP_H

typedef struct alignas(64) CUtensorMap_st {
  unsigned long long opaque[16];
} CUtensorMap;

#endif

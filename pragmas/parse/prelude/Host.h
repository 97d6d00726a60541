// Lets a plain C++ compiler read host code that was written for nvcc or hipcc.

#ifndef PRAGMATUNE_PRELUDE_HOST_H
#define PRAGMATUNE_PRELUDE_HOST_H

#define __host__
#define __device__
#define __constant__
#define __managed__
#define __forceinline__ inline
#define __align__(n) __attribute__((aligned(n)))
#define PRAGMATUNE_EVERYWHERE

#endif

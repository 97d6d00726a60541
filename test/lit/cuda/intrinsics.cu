// A template that calls what only the toolkit declares, and complex numbers in
// the kernel and in its reference.
// RUN: pragmatune check %s --device cpu | FileCheck %s
// RUN: %if nvrtc %{ pragmatune check %s --arch sm_90 | FileCheck %s %}
// CHECK: rotate<float> on {{.*}}: 2 ok

// A real mistake is still reported at once, on its line.
// RUN: not pragmatune space %s -- -DTYPO 2>&1 | FileCheck %s --check-prefix=TYPO
#include <cuComplex.h>

void rotate_host(const float *angle, cuFloatComplex *z) {
  for (int i = 0; i < 64; ++i)
    z[i] = cuCmulf(z[i], make_cuFloatComplex(cosf(angle[i]), sinf(angle[i])));
}

#pragma tune param(BLOCK: 32, 64)
constexpr int BLOCK = 32;

#pragma tune kernel(rotate<float>) block(BLOCK) threads(64) args(angle[64], z[64])
#pragma tune reference(rotate_host)
template <typename T> __global__ void rotate(const T *angle, cuFloatComplex *z) {
#ifdef TYPO
  // TYPO: intrinsics.cu:[[@LINE+1]]:3: error: use of undeclared identifier 'angel'
  angel = 0;
#endif
  const int i = blockIdx.x * BLOCK + threadIdx.x;
  T s, c;
  sincosf(angle[i], &s, &c);
  z[i] = cuCmulf(z[i], make_cuFloatComplex(c, s));
}

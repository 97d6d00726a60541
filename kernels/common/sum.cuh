#pragma once

/// All threads of a block call this, and the first gets the sum.
template <int Threads, class T> __device__ T block_sum(T value) {
  static_assert((Threads & (Threads - 1)) == 0, "each round halves the block");
  __shared__ T parts[Threads];
  const int t = threadIdx.y * blockDim.x + threadIdx.x;
#pragma unroll
  for (int half = Threads / 2; half > 0; half /= 2) {
    if (t >= half && t < 2 * half)
      parts[t] = value;
    __syncthreads();
    if (t < half)
      value += parts[t + half];
  }
  // The next call may not write before this one has read.
  __syncthreads();
  return value;
}

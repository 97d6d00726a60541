// Runs of adjacent floats, which move in as few instructions as they can.
#pragma once

template <int Width> struct alignas(Width < 4 ? 4 * Width : 16) Vector {
  float lanes[Width];

  __device__ float &operator[](int i) { return lanes[i]; }
  __device__ float operator[](int i) const { return lanes[i]; }

  __device__ float sum() const {
    float total = 0;
#pragma unroll
    for (int i = 0; i < Width; ++i)
      total += lanes[i];
    return total;
  }

  /// `left` floats remain at `from`. Lanes past them are zero.
  __device__ static Vector load(const float *from, int left) {
    if (fits(from, left))
      return *reinterpret_cast<const Vector *>(from);
    Vector result;
#pragma unroll
    for (int i = 0; i < Width; ++i)
      result[i] = i < left ? from[i] : 0.0f;
    return result;
  }

  __device__ void store(float *to, int left) const {
    if (fits(to, left)) {
      *reinterpret_cast<Vector *>(to) = *this;
      return;
    }
#pragma unroll
    for (int i = 0; i < Width; ++i)
      if (i < left)
        to[i] = lanes[i];
  }

  __device__ static bool fits(const float *at, int left) {
    return left >= Width && reinterpret_cast<size_t>(at) % alignof(Vector) == 0;
  }
};

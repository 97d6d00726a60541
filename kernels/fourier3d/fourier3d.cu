// Adds the Fourier transforms of projections to that of a volume, as cryo-EM
// reconstruction does. Each is a plane through the centre, turned by its
// quaternion, and each pixel spreads over the voxels within RADIUS of it.
// `weights` sums how much each voxel got, to divide by later.

// Either a thread takes voxels and gathers from every image, or it takes pixels
// of one image and scatters them with atomics.
#pragma tune param(GATHER: false, true)
constexpr bool GATHER = false;
#pragma tune param(THREADS: pow2(32, 512)) param(ITEMS: pow2(1, 8))
constexpr int THREADS = 128;
constexpr int ITEMS = 1;
// Whether a gathering block computes each image's axes once, in shared memory.
#pragma tune param(STAGE: false, true) restrict(GATHER || !STAGE)
constexpr bool STAGE = false;
// Intervals in a table of the weight. With none, it is computed each time.
#pragma tune param(TABLE: 0, 512, 2048)
constexpr int TABLE = 0;

constexpr float RADIUS = 1.8f;

/// Of the squared distance, as a share of RADIUS².
__device__ inline float blob(float u) {
  return (1 - u) * (1 - u) * expf(-2 * u);
}

__device__ inline float weight(float square, const float *table) {
  const float u = square * (1 / (RADIUS * RADIUS));
  if (u >= 1)
    return 0;
  if (TABLE == 0)
    return blob(u);
  const int i = u * TABLE;
  return table[i] + (u * TABLE - i) * (table[i + 1] - table[i]);
}

__device__ inline float along(float3 axis, float3 at) {
  return axis.x * at.x + axis.y * at.y + axis.z * at.z;
}

/// An image's rows, columns and normal, as directions in the volume.
struct Axes {
  float3 u, v, normal;
};

__device__ inline Axes axes_of(float4 q) {
  const float x = q.x, y = q.y, z = q.z, w = q.w;
  const float s = 2 / (x * x + y * y + z * z + w * w);
  return {{1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)},
          {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)},
          {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)}};
}

/// The indices within RADIUS of a coordinate, whose origin is the centre.
struct Near {
  int first, last;
  __device__ Near(float at, int side)
      : first(max(0, int(ceilf(at - RADIUS)) + side / 2)),
        last(min(side - 1, int(floorf(at + RADIUS)) + side / 2)) {}
};

__device__ inline void scatter(int side, int pixel, float2 value, Axes axes,
                               const float *table, float2 *volume,
                               float *weights) {
  const int centre = side / 2;
  const float u = pixel % side - centre, v = pixel / side - centre;
  const float3 at = {u * axes.u.x + v * axes.v.x, u * axes.u.y + v * axes.v.y,
                     u * axes.u.z + v * axes.v.z};
  const Near xs(at.x, side), ys(at.y, side), zs(at.z, side);
  for (int z = zs.first; z <= zs.last; ++z)
    for (int y = ys.first; y <= ys.last; ++y)
      for (int x = xs.first; x <= xs.last; ++x) {
        const float3 offset = {x - centre - at.x, y - centre - at.y,
                               z - centre - at.z};
        if (const float w = weight(along(offset, offset), table); w > 0) {
          const int voxel = (z * side + y) * side + x;
          atomicAdd(&volume[voxel].x, w * value.x);
          atomicAdd(&volume[voxel].y, w * value.y);
          atomicAdd(&weights[voxel], w);
        }
      }
}

/// Adds one image's part of a voxel to `sum`: real, imaginary and weight.
__device__ inline void gather(int side, float3 at, const float2 *image,
                              const Axes &axes, const float *table,
                              float3 &sum) {
  const float height = along(axes.normal, at);
  if (fabsf(height) >= RADIUS)
    return;
  const float u = along(axes.u, at), v = along(axes.v, at);
  const Near columns(u, side), rows(v, side);
  for (int row = rows.first; row <= rows.last; ++row)
    for (int column = columns.first; column <= columns.last; ++column) {
      const float3 offset = {column - side / 2 - u, row - side / 2 - v, height};
      const float w = weight(along(offset, offset), table);
      const float2 value = image[row * side + column];
      sum.x += w * value.x;
      sum.y += w * value.y;
      sum.z += w;
    }
}

#pragma tune kernel(fourier3d) \
    problem(side, count: (device.is_cpu ? 26 : 126, device.is_cpu ? 37 : 250))
#pragma tune let(pixels = side * side) let(voxels = side * side * side)
#pragma tune block(THREADS)
#pragma tune grid(ceil_div(GATHER ? voxels : pixels, THREADS * ITEMS), GATHER ? 1 : count)
#pragma tune args(images[count * pixels], turns[count])
#pragma tune args(volume[voxels] = 0, weights[voxels] = 0)
// A pixel reaches some 24 voxels, at about 20 operations each.
#pragma tune flops(480 * count * pixels)
#pragma tune reference(fourier3d_reference, "reference.cpp") tolerance(1e-3, 1e-3)
__global__ void __launch_bounds__(THREADS)
    fourier3d(int side, int count, const float2 *__restrict__ images,
              const float4 *__restrict__ turns, float2 *volume,
              float *weights) {
  __shared__ float table[TABLE + 1];
  if constexpr (TABLE > 0) {
    for (int i = threadIdx.x; i <= TABLE; i += THREADS)
      table[i] = blob(float(i) / TABLE);
    __syncthreads();
  }
  const int pixels = side * side;
  const int first = blockIdx.x * THREADS * ITEMS + threadIdx.x;

  if (!GATHER) {
    const Axes axes = axes_of(turns[blockIdx.y]);
    const int end = min(pixels, first + THREADS * ITEMS);
    for (int pixel = first; pixel < end; pixel += THREADS)
      scatter(side, pixel, images[(size_t)blockIdx.y * pixels + pixel], axes,
              table, volume, weights);
    return;
  }

  __shared__ Axes staged[THREADS];
  float3 at[ITEMS], sums[ITEMS] = {};
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
    const int voxel = first + i * THREADS, centre = side / 2;
    at[i] = make_float3(voxel % side - centre, voxel / side % side - centre,
                        voxel / pixels - centre);
  }
  for (int start = 0; start < count; start += THREADS) {
    const int batch = min(THREADS, count - start);
    if (STAGE) {
      __syncthreads();
      if (int t = threadIdx.x; t < batch)
        staged[t] = axes_of(turns[start + t]);
      __syncthreads();
    }
    for (int j = 0; j < batch; ++j) {
      const Axes axes = STAGE ? staged[j] : axes_of(turns[start + j]);
#pragma unroll
      for (int i = 0; i < ITEMS; ++i)
        gather(side, at[i], images + (size_t)(start + j) * pixels, axes, table,
               sums[i]);
    }
  }
#pragma unroll
  for (int i = 0; i < ITEMS; ++i)
    if (const int voxel = first + i * THREADS; voxel < pixels * side) {
      volume[voxel].x += sums[i].x;
      volume[voxel].y += sums[i].y;
      weights[voxel] += sums[i].z;
    }
}

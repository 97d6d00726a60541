// How the threads of a block run together on the cpu device.

#include "test/unit/backend/CpuFixture.h"

#include <cmath>

namespace pragmatune {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(CpuBlock, RunsEachThreadOfThreeDimensionsOnce) {
  CpuProgram Program(R"(#include <cuda_runtime.h>
__global__ void k(int *out) {
  int b = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  int i = b * blockDim.x * blockDim.y * blockDim.z + t;
  out[i] += i;
})");
  constexpr int Count = 2 * 3 * 4 * 5 * 7 * 3;
  EXPECT_EQ(Program.run({{2, 3, 4}, {5, 7, 3}, 3}, std::vector<int>(Count)),
            counting(Count));
}

TEST(CpuBlock, KeepsStaticAndDynamicSharedMemoryApart) {
  CpuProgram Program(R"(
extern __shared__ int outer[];
template <class T> __device__ T *dynamic() {
  extern __shared__ __align__(16) unsigned char bytes[];
  return reinterpret_cast<T *>(bytes);
}
__global__ void unused() { __shared__ int other[999]; other[threadIdx.x] = 1; }
__global__ void k(int *x) {
  static __shared__ int a[1024], first;
  int t = threadIdx.x, back = blockDim.x - 1 - t;
  x += blockIdx.x * blockDim.x;
  a[t] = x[t];
  if (t == 0) first = x[0];
  __syncthreads();
  dynamic<int>()[t] = a[back];
  __syncthreads();
  x[t] = outer[t] - first;
})");
  EXPECT_EQ(Program.Code->resources().SharedBytes, 4100);
  for (int Threads : {1, 33, 1024})
    EXPECT_EQ(
        Program.run(shape(5, Threads, Threads * 4), counting(5 * Threads)),
        tabulate(5 * Threads,
                 [&](int I) { return Threads - 1 - I % Threads; }));
  EXPECT_THAT(outcome([&] { Program.run(shape(1, 64, 252), counting(64)); }),
              StartsWith("crashed: out-of-bounds write in shared memory"));
}

TEST(CpuBlock, VotesAtBarriers) {
  CpuProgram Program(R"(__global__ void k(int *x) {
  int t = threadIdx.x;
  if (t >= 90) return;
  int r[] = {__syncthreads_count(t % 3 == 0), __syncthreads_and(t < 90),
             __syncthreads_and(t < 89), __syncthreads_or(t == 77),
             __syncthreads_or(t == 95)};
  if (t < 5) x[t] = r[t];
})");
  EXPECT_THAT(Program.run(shape(1, 100), counting(5)),
              ElementsAre(30, 1, 0, 1, 0));
}

TEST(CpuBlock, ReportsDivergenceAndRunsAgain) {
  CpuProgram Program(R"(__global__ void k(int *x, int how) {
  int t = threadIdx.x;
  if (how == 0 && t < 40) __syncthreads();
  if (how == 1) { if (t % 2) __syncthreads(); else __syncthreads(); }
  if (how == 2) for (int i = t; i < 100; i += 64) __syncthreads();
  if (how == 3) { if (t % 2) __syncwarp(); __syncthreads(); }
  if (how == 4) __syncwarp(0xffff);
  if (how == 5) assert(t != 7);
  x[t] = 1;
})");
  auto Run = [&](int How) {
    return outcome([&] { Program.run(shape(4, 64), counting(64), How); });
  };
  EXPECT_THAT(Run(0), StartsWith("crashed: k.cu:3: divergent barrier"));
  EXPECT_THAT(Run(0), HasSubstr("of block (0, 0, 0)"));
  EXPECT_THAT(Run(1), HasSubstr("at another barrier, at k.cu:4"));
  EXPECT_THAT(Run(2), StartsWith("crashed: k.cu:5: divergent barrier"));
  EXPECT_THAT(Run(3), StartsWith("crashed: k.cu:6: divergent warp operation"));
  EXPECT_THAT(Run(4), StartsWith("crashed: k.cu:7: a warp operation's mask"));
  EXPECT_EQ(Run(5), "crashed: k.cu:8: assertion 't != 7' failed, in thread "
                    "(7, 0, 0) of block (0, 0, 0)");
  EXPECT_EQ(Run(6), "ok");
}

TEST(CpuBlock, AMissingBarrierShowsWhicheverWayDataFlows) {
  CpuProgram Program(R"(__global__ void k(int *x, int writer, int reader) {
  __shared__ int cell;
  if (threadIdx.x == writer) cell = 7;
  if (threadIdx.x == reader) x[blockIdx.x] = cell;
})");
  for (int Writer : {0, 1, 16, 31, 32, 64, 127})
    for (int Reader : {0, 2, 15, 33, 63, 126})
      if (Reader != Writer) {
        EXPECT_THAT(Program.run(shape(2, 128), counting(2), Writer, Reader),
                    Not(Each(7)));
      }
  EXPECT_THAT(Program.run(shape(1, 128), counting(1), 0, 127), Not(Each(7)));
}

TEST(CpuBlock, UnsetSharedMemorySpoilsSumsAndMaxima) {
  CpuProgram Program(R"(__global__ void k(float *x) {
  __shared__ float sum;
  extern __shared__ float most[];
  x[2 * blockIdx.x] = sum += 1;
  x[2 * blockIdx.x + 1] = most[0] = fmaxf(most[0], 1);
})");
  std::vector<float> Out = Program.run(shape(2, 1, 4), std::vector<float>(4));
  EXPECT_TRUE(std::isnan(Out[0]));
  EXPECT_GT(Out[3], 1e38);
}

TEST(CpuBlock, AtomicsHoldAcrossCores) {
  CpuProgram Program(R"(__global__ void k(int *x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(x, 1);
  atomicMax(x + 1, i);
  atomicMin(x + 2, -i);
  atomicOr(x + 3, 1 << i % 8);
  atomicInc((unsigned *)x + 4, 6);
  for (int old = x[5], seen; (seen = atomicCAS(x + 5, old, old + 2)) != old;)
    old = seen;
})");
  EXPECT_THAT(Program.run(shape(500, 100), std::vector<int>(6)),
              ElementsAre(50000, 49999, -49999, 255, 50000 % 7, 100000));
}

TEST(CpuBlock, LanesKeepStepAtVolatileArrays) {
  CpuProgram Program(R"(
__device__ void fold(volatile int *s, int t) {
  s[t] += s[t + 32]; s[t] += s[t + 16]; s[t] += s[t + 8];
  s[t] += s[t + 4]; s[t] += s[t + 2]; s[t] += s[t + 1];
}
__global__ void k(int *x) {
  __shared__ int s[64];
  __shared__ volatile int scan[64];
  int t = threadIdx.x;
  x += blockIdx.x * 64;
  scan[t] = s[t] = x[t];
  for (int d = 1; d < 32; d *= 2)
    if (t % 32 >= d) scan[t] = scan[t] + scan[t - d];
  __syncthreads();
  if (t < 32) fold(s, t);
  x[t] = t ? scan[t] : s[0];
})");
  EXPECT_EQ(Program.run(shape(2, 64), std::vector<int>(128, 1)),
            tabulate(128, [](int I) { return I % 64 ? I % 32 + 1 : 64; }));
}

TEST(CpuBlock, AThreadThatPollsLetsOthersRun) {
  CpuProgram Program(R"(__global__ void k(int *x) {
  __shared__ volatile int turn, total[1];
  __shared__ int lock;
  int t = threadIdx.x;
  if (t == 0) turn = total[0] = lock = 0;
  __syncthreads();
  while (turn != t) {}
  turn = t + 1;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1)) {}
  total[0] = total[0] + t;
  atomicExch(&lock, 0);
  __syncthreads();
  x[blockIdx.x] = total[0];
})");
  EXPECT_THAT(Program.run(shape(2, 70), counting(2)), Each(70 * 69 / 2));
}

TEST(CpuWarp, ShufflesAndVotes) {
  CpuProgram Program(R"(__global__ void k(int *x, int how) {
  int t = threadIdx.x;
  const unsigned all = 0xffffffff;
  switch (how) {
  case 0: x[t] = __shfl_sync(all, t, 3, 8); break;
  case 1: x[t] = __shfl_up_sync(all, double(t), 2); break;
  case 2: x[t] = __shfl_down_sync(all, t, 5, 16); break;
  case 3: x[t] = __shfl_xor_sync(all, float(t), 9); break;
  case 4: x[t] = __ballot_sync(all, t % 4 == 0); break;
  case 5: x[t] = __any_sync(all, t == 40) + 2 * __all_sync(all, t < 40); break;
  case 6: x[t] = __match_any_sync(all, t / 8); break;
  case 7: x[t] = __reduce_add_sync(t & 1 ? 0xaaaaaaaa : 0x55555555, t % 32); break;
  case 8: if (t % 32 < 4) x[t] = __activemask(); break;
  }
})");
  const std::function<int(int)> Expected[] = {
      [](int T) { return T / 8 * 8 + 3; },
      [](int T) { return T % 32 < 2 ? T : T - 2; },
      [](int T) { return T % 16 > 10 ? T : T + 5; },
      [](int T) { return T ^ 9; },
      [](int) { return 0x11111111; },
      [](int T) { return T < 32 ? 2 : 1; },
      [](int T) { return 0xffU << T % 32 / 8 * 8; },
      [](int T) { return T % 2 ? 256 : 240; },
      [](int T) { return T % 32 < 4 ? 15 : T; }};
  for (int How = 0; How < std::ssize(Expected); ++How)
    EXPECT_EQ(Program.run(shape(1, 64), counting(64), How),
              tabulate(64, Expected[How]))
        << How;
}

TEST(CpuWarp, HipHasEitherWidth) {
  for (int Lanes : {32, 64}) {
    CpuProgram Program(R"(#include <hip/hip_runtime.h>
__global__ void k(int *x) {
  int2 v = int2(x[hipThreadIdx_x], 1) * 2;
  for (int d = warpSize / 2; d; d /= 2)
    v += make_int2(__shfl_xor(v.x, d), __shfl_xor(v.y, d));
  x[threadIdx.x] = v.x + v.y + __popcll(__ballot(1));
})",
                       {.Dialect = Language::HIP, .Wide = Lanes == 64});
    EXPECT_THAT(Program.run(shape(1, 128), std::vector<int>(128, 1)),
                Each(5 * Lanes));
  }
}

TEST(CpuWarp, CooperativeGroups) {
  CpuProgram Program(R"(#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
__global__ void k(int *x, int how) {
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
  int t = block.thread_rank();
  if (how == 0) x[t] = cg::reduce(tile, t, cg::greater<int>());
  if (how == 1) x[t] = cg::exclusive_scan(tile, 2) + tile.meta_group_rank();
  if (how == 2) x[t] = tile.shfl_down(t, 1) + tile.ballot(t % 2);
  if (how == 3 && t % 4 == 1) x[t] = cg::coalesced_threads().shfl(t, 2);
  if (how == 4) { int v = x[63 - t]; cg::sync(block); x[t] = v; }
})");
  const std::function<int(int)> Expected[] = {
      [](int T) { return T | 7; }, [](int T) { return T % 8 * 2 + T / 8; },
      [](int T) { return T + (T % 8 < 7) + 0xaa; },
      [](int T) { return T % 4 == 1 ? T / 32 * 32 + 9 : T; },
      [](int T) { return 63 - T; }};
  for (int How = 0; How < std::ssize(Expected); ++How)
    EXPECT_EQ(Program.run(shape(1, 64), counting(64), How),
              tabulate(64, Expected[How]))
        << How;
}

TEST(CpuGrid, BlocksWaitForEachOther) {
  CpuProgram Program(R"(#include <cooperative_groups.h>
__device__ unsigned arrived;
__global__ void k(int *x, int how) {
  const int n = gridDim.x * blockDim.x, i = blockIdx.x * blockDim.x + threadIdx.x;
  __shared__ int own;
  if (threadIdx.x == 0) own = blockIdx.x;
  const int mirrored = x[n - 1 - i];
  if (how == 2 && blockIdx.x == 3) return;
  if (how != 1) {
    cooperative_groups::this_grid().sync();
  } else {
    __syncthreads();
    if (threadIdx.x == 0) {
      __threadfence();
      atomicAdd(&arrived, 1);
      while (*(volatile unsigned *)&arrived < gridDim.x) {}
    }
    __syncthreads();
  }
  x[i] = mirrored + own - blockIdx.x;
})",
                     {.Level = Checks::All});
  const auto Mirrored = tabulate(40 * 64, [](int I) { return 2559 - I; });
  EXPECT_EQ(Program.run(shape(40, 64), counting(2560), 0), Mirrored);
  EXPECT_EQ(Program.run(shape(40, 64), counting(2560), 1), Mirrored);
  for (const Checks Level : {Checks::All, Checks::None}) {
    Program.Cpu->checkLaunches(Level);
    EXPECT_EQ(Program.run(shape(40, 64), counting(2560), 0), Mirrored);
    EXPECT_THAT(outcome([&] { Program.run(shape(8, 2), counting(16), 2); }),
                StartsWith("crashed: k.cu:10: divergent barrier"));
    EXPECT_THAT(
        outcome([&] { Program.run(shape(2000, 1), counting(2000), 0); }),
        StartsWith("launch_failed: k.cu:10: a barrier across the grid needs "
                   "all 2000 blocks"));
  }
}

} // namespace
} // namespace pragmatune

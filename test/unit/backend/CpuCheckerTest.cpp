// What the cpu device finds while it checks, and all that it must let pass.

#include "test/unit/backend/CpuFixture.h"

#include <random>

namespace pragmatune {
namespace {

using testing::HasSubstr;

struct Idiom {
  const char *Code;
  /// A part of the message, or "ok".
  const char *Verdict = "ok";
};

/// Each idiom is one line of a kernel, from line 11 on. It runs in 4 blocks of
/// 128 threads, on 1,024 numbers that count up from 1.
void expectVerdicts(const std::vector<Idiom> &Idioms) {
  std::string Text = R"(#include <cooperative_groups.h>
#include <cub/cub.cuh>
#include <cuda_pipeline.h>
namespace cg = cooperative_groups; typedef volatile int vint;
using Reduce = cub::BlockReduce<int, 128>; struct Three { int a, b, c; };
template <int How> __device__ void idiom(int *x, unsigned *count) {
  __shared__ int s[256], total; __shared__ char c[128];
  __shared__ Reduce::TempStorage room;
  const int t = threadIdx.x, b = blockIdx.x, i = b * 128 + t, lane = t % 32;
  const unsigned all = ~0U;
)",
              Calls;
  for (std::size_t I = 0; I < Idioms.size(); ++I) {
    std::string Line = Idioms[I].Code;
    std::ranges::replace(Line, '\n', ' ');
    Text += fmt::format("if constexpr (How == {}) {{ {} }}\n", I, Line);
    Calls +=
        fmt::format("if (how == {0}) idiom<{0}>(x, (unsigned *)x + 1024);", I);
  }
  CpuProgram Program(Text + "}\n__global__ void k(int *x, int how) {" + Calls +
                         "}",
                     {.Level = Checks::All});
  for (int I = 0; I < std::ssize(Idioms); ++I) {
    const std::string Found = outcome([&] {
      Program.run(shape(4, 128),
                  tabulate(1032, [](int At) { return At < 1024 ? At + 1 : 0; }),
                  I);
    });
    if (Idioms[I].Verdict == std::string_view("ok")) {
      EXPECT_EQ(Found, "ok") << Idioms[I].Code;
      continue;
    }
    EXPECT_THAT(Found, HasSubstr(Idioms[I].Verdict)) << Idioms[I].Code;
    EXPECT_THAT(Found, HasSubstr(fmt::format(": k.cu:{}: ", I + 11)));
  }
}

TEST(CpuChecker, LetsCorrectIdiomsPass) {
  expectVerdicts({
      {"s[t] = x[i]; __syncthreads(); x[i] = s[127 - t];"},
      {R"(s[t] = x[i]; for (int h = 64; h; h /= 2) { __syncthreads();
          if (t < h) s[t] += s[t + h]; } if (t == 0) x[i] = s[0];)"},
      {"s[t] = t; __syncwarp(); x[i] = s[t ^ 5];"},
      {"s[t] = t; b ? __syncthreads() : __syncwarp(); x[i] = s[t ^ 5];"},
      {R"(__nv_atomic_store_n(count, t, __NV_ATOMIC_RELAXED);
          x[i] = __nv_atomic_load_n(count, __NV_ATOMIC_RELAXED);)"},
      {R"(s[t] = t; if (lane < 8) { __syncwarp(0xff); x[i] = s[t ^ 1]; })"},
      {R"(auto g = cg::tiled_partition<4>(cg::this_thread_block());
          s[t] = t; g.sync(); x[i] = s[t ^ 3];)"},
      {"s[t] = t; if (t >= 64) return; __syncthreads(); x[i] = s[t + 64];"},
      // The same value from many threads.
      {"total = 7; x[i] = total;"},
      {"if (x[i] % 2) *count = 1;"},
      {R"(if (t == 0) total = 0; __syncthreads(); if (t % 3) total = 1;
          __syncthreads(); x[i] = total;)"},
      {"((Three *)count)[0] = {1, 2, 3};"},
      // Neighbours within a word.
      {"c[t] = t; __syncthreads(); x[i] = c[t ^ 1];"},
      {"((char *)x)[i] += 1;"},
      // Atomics.
      {R"(s[t] = 0; __syncthreads(); atomicAdd(&s[x[i] % 8], 1);
          __syncthreads(); atomicAdd(count + t % 8, s[t]);)"},
      {"if (x[i] > *count) atomicMax(count, x[i]);"},
      {R"(unsigned old = *count, seen;
          while ((seen = atomicCAS(count, old, old + 3)) != old) old = seen;)"},
      {"atomicExch(&total, t); __syncthreads(); x[i] = total;"},
      {"x[512 + atomicAdd(count, 1)] = x[i];"},
      // The last block, with the fence on either side of the barrier.
      {R"(x[i] += 1; __threadfence(); __syncthreads();
          if (t == 0) total = atomicInc(count, 9) == 3; __syncthreads();
          if (total) { x[t] += x[t + 128]; if (t == 5) *count = 0; })"},
      {R"(x[i] += 1; __syncthreads();
          if (t == 0) { __threadfence(); total = atomicAdd(count, 1) == 3; }
          __syncthreads(); if (total) x[t] += x[t + 256];)"},
      // Locks and flags.
      {R"(if (t == 0) { while (atomicCAS(count, 0, 1)) {} __threadfence();
          x[0] += b; __threadfence(); atomicExch(count, 0); })"},
      {R"(if (t == 0) total = s[0] = 0; __syncthreads();
          while (atomicCAS(&total, 0, 1)) {} s[0] += t; __threadfence_block();
          atomicExch(&total, 0);)"},
      {R"(if (t == 0) { vint *flag = (vint *)count; if (b) { while (!flag[b - 1]) {}
          x[b] += x[b - 1]; } __threadfence(); flag[b] = 1; })"},
      {"x[i] += 1; cg::this_grid().sync(); x[512 + i] = x[511 - i];"},
      // Warp-synchronous code, which reads beyond what it wrote.
      {R"(if (t < 32) { s[t] = t; vint *v = s;
          for (int d = 16; d; d /= 2) v[t] += v[t + d];
          if (t == 0) assert(s[0] == 496); })"},
      {R"(if (t < 32) { s[t] = t;
          for (int d = 16; d; d /= 2) *((volatile int *)s + t) += *(vint *)&s[t + d];
          if (t == 0) assert(s[0] == 496); })"},
      // Undefined values that are never stored.
      {R"(if (lane >= 16) return; int v = x[i];
          for (int d = 8; d; d /= 2) v += __shfl_down_sync(all, v, d);
          if (lane == 0) x[i] = v;)"},
      {R"(if (lane >= 16) return; int v = x[i];
          for (int d = 8; d; d /= 2) v += __shfl_down_sync(all, v, d);
          x[i] = __shfl_sync(all, v, 0);)"},
      {"if (t < 9) s[t] = t; __syncthreads(); x[i] = t < 9 ? s[t] : 0;"},
      {R"(if (t == 0) memset(s, 0, 64); __syncthreads(); x[i] = s[t % 16];)"},
      {R"(float *f = (float *)s; sincosf(t, f + t, f + t + 128); x[i] = f[t];)"},
      {R"(int *own = (int *)malloc(8); own[t % 2] = t; asm("" :: "l"(own) : "memory");
          x[i] = own[t % 2]; free(own);)"},
      // Copies.
      {R"(__pipeline_memcpy_async(s + t, x + i, 4); __pipeline_commit();
          __pipeline_memcpy_async(s + t + 128, x + i, 4); __pipeline_commit();
          __pipeline_wait_prior(1); assert(s[t] == i + 1); __syncthreads();
          x[i] = s[127 - t];)"},
      {R"(auto g = cg::this_thread_block(); cg::memcpy_async(g, s, x, 1024);
          cg::wait(g); assert(s[255 - t] == 256 - t);)"},
      {R"(int v = Reduce(room).Sum(t); __syncthreads(); v += Reduce(room).Sum(1);
          if (t == 0) assert(v == 8256);)"},
  });
}

TEST(CpuChecker, NamesFaultsAndTheirLines) {
  expectVerdicts({
      {"if (t == 0) total = 0; __syncthreads(); total += x[i];",
       "offset 0 of shared variable 'total', which thread"},
      {"s[t] = x[i]; x[i] = s[127 - t];", "race"},
      {"s[t] = t; __syncwarp(); x[i] = s[t ^ 32];", "race"},
      {"if (i == 0) *count = 0; __syncthreads(); atomicAdd(count, 1);", "race"},
      {R"(s[t] = t; if (lane < 8) { __syncwarp(0xff); x[i] = s[t + 8]; })",
       "race"},
      {"s[t] = t; __syncthreads(); x[i] = s[t ^ 64]; s[t] = -1;", "race"},
      {"total = t; __syncthreads(); x[i] = total;", "race"},
      {"x[i] += x[i ^ 1];", "with no barrier between them"},
      {"if (t == 0) *count += x[i];", "with no fence and atomic between them"},
      {"if (i == 0) *count = 0; atomicAdd(count, 1);", "race"},
      {R"(s[t] = 0; __syncthreads(); atomicAdd(&s[x[i] % 8], 1); x[i] = s[127 - t];)",
       "race"},
      {R"(x[i] += 1; __syncthreads(); if (t == 0) total = atomicAdd(count, 1) == 3;
          __syncthreads(); if (total) x[t] += x[t + 256];)",
       "with no fence and atomic"},
      {R"(if (t == 0) { x[b] += 1; __threadfence_block();
          if (atomicAdd(count, 1) == 3) x[9] = x[0]; })",
       "with no fence and atomic"},
      {R"(if (t == 0) { x[b] += 1; __threadfence(); if (b == 3) x[9] = x[0]; })",
       "with no fence and atomic"},
      {"x[i] = Reduce(room).Sum(t); x[i] += Reduce(room).Sum(1);", "race"},
      {"s[t] = t; __syncthreads(); x[i] = min(s[t + 1], 0);",
       "reads offset 512 of shared variable 's', which nothing wrote"},
      {"atomicAdd(&total, 1);", "uninitialized read"},
      {"x[i] = x[i + 521];", "out-of-bounds read of 4 bytes at offset 4128"},
      {R"(__pipeline_memcpy_async(s + t, x + i, 4); __pipeline_commit();
          __syncthreads(); x[i] = s[t];)",
       "missing wait"},
      {R"(__pipeline_memcpy_async(s + t, x + i, 4); __pipeline_wait_prior(0);
          x[i] = s[t];)",
       "missing wait"},
      {R"(__pipeline_memcpy_async(s + t, x + i, 4); __pipeline_commit();
          __syncthreads(); __pipeline_wait_prior(0); x[i] = s[127 - t];)",
       "asynchronous copy"},
      {R"(if (lane >= 20) return; int v = x[i];
          for (int d = 16; d; d /= 2) v += __shfl_down_sync(all, v, d);
          if (lane == 0) x[i] = v;)",
       "which has left the kernel"},
      {"x[i] %= x[1024];", "division by zero"},
  });
}

TEST(CpuChecker, FindsARaceInTheLastBlockOfALargeLaunch) {
  CpuProgram Program(R"(__global__ void k(int *x, int racy) {
  __shared__ int s[64];
  s[threadIdx.x] = threadIdx.x;
  if (blockIdx.x != racy) __syncthreads();
  int sum = 0;
  for (int i = 0; i < 64; ++i) sum += s[i];
  atomicAdd(x, sum == 2016);
})",
                     {.Level = Checks::All});
  EXPECT_EQ(Program.run(shape(5000, 64), counting(1), -1)[0], 5000 * 64);
  EXPECT_THAT(outcome([&] { Program.run(shape(5000, 64), counting(1), 4999); }),
              HasSubstr("of block (4999, 0, 0)"));
}

/// Two threads each use one of two cells, in one of three phases.
TEST(CpuChecker, AgreesWithTheRulesOnRandomPairsOfAccesses) {
  CpuProgram Program(R"(#include <initializer_list>
struct Use { int thread, phase, cell, writes; };
__global__ void k(int *x, Use a, Use b) {
  __shared__ int s[2];
  if (threadIdx.x < 2) s[threadIdx.x] = 0;
  __syncthreads();
  for (int phase = 0; phase < 3; ++phase) {
    for (Use u : {a, b})
      if (u.thread == threadIdx.x && u.phase == phase) {
        if (u.writes) s[u.cell] = u.thread + 1;
        else x[u.thread] = s[u.cell];
      }
    if (phase == 0) __syncwarp(); else __syncthreads();
  }
})",
                     {.Level = Checks::All});
  struct Use {
    int Thread, Phase, Cell, Writes;
  };
  std::mt19937 Random(19);
  const auto Draw = [&] {
    const auto Below = [&](int Limit) {
      return static_cast<int>(Random() % Limit);
    };
    return Use{Below(6) * 13, Below(3), Below(2), Below(2)};
  };
  for (int Trial = 0; Trial < 300; ++Trial) {
    const Use A = Draw(), B = Draw();
    const bool IsOrdered =
        A.Thread == B.Thread ||
        (A.Phase != B.Phase &&
         (A.Phase + B.Phase > 1 || A.Thread / 32 == B.Thread / 32));
    const bool Races = A.Cell == B.Cell && (A.Writes || B.Writes) && !IsOrdered;
    EXPECT_EQ(outcome([&] { Program.run(shape(1, 96), counting(96), A, B); }) !=
                  "ok",
              Races)
        << Trial;
  }
}

} // namespace
} // namespace pragmatune

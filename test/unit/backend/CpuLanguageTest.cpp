// What the cpu device compiles, what it refuses, and what it finds.

#include "test/unit/backend/CpuFixture.h"

namespace pragmatune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

TEST(CpuLanguage, PassesStructsAndSymbolsToALoadedKernel) {
  CpuProgram Program(R"(
namespace tables { __constant__ int scale[2] = {1, 1}; }
struct Step { char from; double by; };
__global__ void __launch_bounds__(2 * T, 2) k(int *x, Step step) {
#pragma unroll 0
  for (int i = 0; i < T; ++i)
    x[i] = tables::scale[i] * (step.from + step.by);
})",
                     {.Flags = {"-D", "T=2", "--use_fast_math"},
                      .Symbols = {"tables::scale"}});
  Program.Code = Program.Cpu->load(Program.Code->save());
  const int Scale[] = {10, 100};
  Program.Code->setSymbol("tables::scale", std::as_bytes(std::span(Scale)));
  struct {
    char From = 3;
    double By = 0.5;
  } Step;
  EXPECT_THAT(Program.run(shape(1, 4), counting(2), Step),
              ElementsAre(35, 350));

  auto Run = [&](const Geometry &Shape) {
    return outcome([&] { Program.run(Shape, counting(2), Step); });
  };
  EXPECT_THAT(Run(shape(1, 5)), StartsWith("launch_failed: k.cu:4: the block"));
  EXPECT_THAT(Run(shape(0, 1)), StartsWith("launch_failed: a grid's x"));
  EXPECT_THAT(Run({{1, 1, 1}, {64, 32, 1}}), HasSubstr("has 2048 threads"));
  EXPECT_THAT(Run(shape(1, 1, 1 << 20)), HasSubstr("bytes of shared memory"));
}

TEST(CpuLanguage, ComputesIntrinsics) {
  // Each line of the kernel counts itself if it holds, so a failure has a line.
  CpuProgram Program(R"(#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuComplex.h>
#include <cmath>
#include <cstdint>
#define HOLDS(...) assert((__VA_ARGS__)), ++*x
__global__ void k(int *x) {
  HOLDS(sizeof(float3) == 12 && alignof(float4) == 16 && alignof(half2) == 4);
  HOLDS(rsqrtf(4) == 0.5f && __expf(0) == 1 && __saturatef(3) == 1);
  HOLDS(sinpif(1) == 0 && min(1, 2.5) == 1 && max(NAN, 2.0f) == 2);
  HOLDS(__float2int_rn(2.5f) == 2 && __float2int_rd(-0.5f) == -1);
  HOLDS(__float2uint_rz(-3) == 0 && __float2int_ru(1e20f) == INT_MAX);
  HOLDS(__fadd_ru(1, 1e-20f) > 1 && __fadd_rd(1, 1e-20f) == 1);
  HOLDS(__float_as_uint(1) == 0x3f800000 && __brev(1) == 0x80000000);
  HOLDS(__clz(0) == 32 && __ffs(8) == 4 && __umulhi(1u << 31, 6) == 3);
  HOLDS(__byte_perm(0x33221100, 0x77665544, 0x0527) == 0x00552277);
  HOLDS(__dp4a(0x01ff0203, 0x01010101, 10) == 15);
  HOLDS(fabs(erf(erfinv(-0.3)) + 0.3) < 1e-15 && erfinvf(1) == INFINITY);
  HOLDS(fabs(normcdf(normcdfinv(1e-30)) / 1e-30 - 1) < 1e-12);
  cuComplex z = cuCmulf(make_cuComplex(1, 2), make_cuComplex(3, 4));
  HOLDS(z.x == -5 && fabsf(cuCimagf(cuCdivf(z, {3, 4})) - 2) < 1e-6f);
  half one = 1, big = __float2half(2048);
  HOLDS(big + one == big && float(big + one + one) == 2048);
  HOLDS(__half2float(__hfma(one, big, 2.0f)) == 2050 && __hisinf(big * big));
  HOLDS(__half_as_ushort(__float2half_rz(1e9f)) == 0x7bff);
  HOLDS(__half_as_ushort(__float2half_ru(1e-30f)) == 1 && __hgt(big, one));
  HOLDS(__half2int_rn(hsqrt(__int2half_rn(81))) == 9 && __hmax(one, big) == big);
  half2 pair = __hfma2(__floats2half2_rn(1, 2), __half2half2(3), half2(one, one));
  HOLDS(__half22float2(pair).y == 7 && __low2float(pair * pair) == 16);
  HOLDS(__high2float(__hlt2(pair, __float2half2_rn(5))) == 0);
  HOLDS(float(atomicAdd(&pair, pair).x) == 4 && float(pair.y) == 14);
  __nv_bfloat16 wide = __float2bfloat16(257);
  HOLDS(__bfloat162float(wide) == 256 && __bfloat16_as_ushort(-wide) == 0xc380);
  HOLDS(float(__shfl_sync(1, one, 0)) == 1 && float(__ldg(&wide)) == 256);
  volatile half cell[1];
  cell[0] = one;
  HOLDS(__half2float(cell[0]) == 1);
})");
  EXPECT_THAT(Program.run(shape(1, 1), counting(1)), ElementsAre(24));
}

TEST(CpuLanguage, RoundsEverySixteenBitFloatToNearestEven) {
  CpuProgram Program(R"(#include <cuda_fp16.h>
template <class T> __device__ bool rounds(unsigned short bits) {
  auto from = [](unsigned short b) { T t; memcpy(&t, &b, 2); return float(t); };
  float low = from(bits), high = from(bits + 1), tie = low + (high - low) / 2;
  return !isfinite(high) || !isfinite(low) ||
         (fabsf(low) < fabsf(high) && float(T(low)) == low &&
          float(T(nextafterf(tie, low))) == low &&
          float(T(nextafterf(tie, high))) == high &&
          float(T(tie)) == (bits & 1 ? high : low));
}
__global__ void k(int *x) {
  int bits = blockIdx.x * 256 + threadIdx.x;
  atomicAdd(x, rounds<half>(bits));
  atomicAdd(x + 1, rounds<__nv_bfloat16>(bits));
})");
  EXPECT_THAT(Program.run(shape(256, 256), std::vector<int>(2)),
              ElementsAre(65536, 65536));
}

TEST(CpuLanguage, RefusesWhatNeedsAGpuByNameAndLine) {
  const std::pair<std::string, std::string> Cases[] = {
      {"FENCE();", "this inline assembly ('wgmma.fence.sync.aligned')"},
      {"asm(\"add.sat.s32 %0, %0, 1;\" : \"+r\"(*x));",
       "this inline assembly ('add.sat.s32')"},
      {"cub::BlockRadixSort<int, 32, 1> sort;",
       "this part of CUB ('BlockRadixSort')"},
      {"CUtensorMap map;", "tensor maps ('CUtensorMap')"},
      {"*x = tex2D<float>(0, 1, 2);", "textures ('tex2D')"},
      {"k<<<1, 1>>>(x);", "a launch from a kernel ('k')"}};
  for (const auto &[Statement, Feature] : Cases)
    EXPECT_EQ(outcome([&] {
                CpuProgram(R"cu(#include <mma.h>
#define FENCE() asm volatile("wgmma.fence.sync.aligned;" ::: "memory")
using namespace nvcuda;
#line 40 "my dir/a.cuh"
__global__ void k(int *x) {
)cu" + Statement + "}");
              }),
              "compile_failed: my dir/a.cuh:41: error: the cpu device cannot "
              "run " +
                  Feature);
}

TEST(CpuLanguage, RefusesNothingThatIsNotCompiled) {
  CpuProgram Program("\xEF\xBB\xBF#include <cuda.h>\r\n"
                     R"(__global__ void k(int *x) {
#if __CUDA_ARCH__ >= 900
  asm("fence;");
#endif
  asm volatile("" ::: "memory"); // asm("exit;")
  int texture = sizeof "asm(wmma::a";
  *x = texture;
})");
  EXPECT_THAT(Program.run(shape(1, 1), counting(1)), ElementsAre(12));
}

TEST(CpuLanguage, GivesTheCompilersErrorAtTheUsersLine) {
  EXPECT_THAT(
      outcome([] { CpuProgram("__global__ void k(int *x) {\n*x = y;\n}"); }),
      AllOf(StartsWith("compile_failed: "), HasSubstr("k.cu:2:")));
}

TEST(CpuSanitizer, NamesTheLineOfEachBadAccess) {
  CpuProgram Program(R"(__constant__ int table[4] = {1, 2, 3, 4};
__device__ int at(const int *p, int i) { return p[i]; }
__global__ void k(int *x, int how, int i) {
  __shared__ int tile[4][4];
  extern __shared__ int dynamic[];
  int local[4] = {}; tile[0][3] = 0;
  __syncthreads();
  if (how == 0) x[i] = 1;
  if (how == 1) *x = at(tile[0], i);
  if (how == 2) dynamic[i] = 1;
  if (how == 3) tile[1][i] = 1;
  if (how == 4) *x = at(table, i);
  if (how == 5) *x = at(local, i);
  if (how == 6) atomicAdd(x + i, 1);
  if (how == 7) *x = ((int4 *)(x + i))->y;
})",
                     {.Sanitize = true});
  auto Run = [&](int How, int Index) {
    return outcome(
        [&] { Program.run(shape(3, 40, 32), counting(8), How, Index); });
  };
  for (int How = 0; How < 7; ++How)
    EXPECT_EQ(Run(How, 3), "ok") << How;
  EXPECT_EQ(Run(7, 4), "ok");
  EXPECT_THAT(Run(0, 8), StartsWith("crashed: k.cu:8: out-of-bounds write of 4 "
                                    "bytes at offset 32 of the global buffer "
                                    "in argument 1, which has 32 bytes"));
  EXPECT_THAT(Run(0, -1), HasSubstr("at offset -4 of the global buffer"));
  EXPECT_THAT(Run(0, 1 << 30), StartsWith("crashed: k.cu:8: out-of-bounds"));
  EXPECT_THAT(Run(1, 16),
              StartsWith("crashed: k.cu:2: out-of-bounds read of 4 bytes at "
                         "offset 64 of shared variable 'tile'"));
  EXPECT_THAT(Run(2, 8),
              AllOf(HasSubstr("k.cu:10"), HasSubstr("dynamic shared")));
  EXPECT_THAT(Run(3, 4), HasSubstr("k.cu:11: out-of-bounds index 4"));
  EXPECT_THAT(Run(4, 4), HasSubstr("of variable 'table'"));
  EXPECT_THAT(Run(5, 4), HasSubstr("beside a local variable"));
  EXPECT_THAT(Run(6, 8), HasSubstr("k.cu:14: out-of-bounds"));
  EXPECT_THAT(Run(7, 1), HasSubstr("k.cu:15: misaligned"));
}

} // namespace
} // namespace pragmatune

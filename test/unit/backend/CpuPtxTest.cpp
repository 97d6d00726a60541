// Inline PTX, tensor cores, 8-bit floats and CUB on the cpu device. Each line
// of a kernel asserts what it expects, so a failure has a line.

#include "test/unit/backend/CpuFixture.h"

namespace pragmatune {
namespace {

void expectHolds(const std::string &Text, int Threads,
                 Language Dialect = Language::CUDA) {
  EXPECT_EQ(outcome([&] {
              CpuProgram Program(Text, {.Dialect = Dialect,
                                        .Wide = Dialect == Language::HIP,
                                        .Level = Checks::All});
              // The kernel's last statement counts the threads that reach it.
              EXPECT_EQ(Program.run(shape(1, Threads), counting(2048))[0],
                        Threads);
            }),
            "ok");
}

TEST(CpuPtx, ComputesEachInstruction) {
  expectHolds(R"cu(#include <cuda_fp16.h>
#define GIVES(wanted, text, ...) { auto r = wanted; r = 0; \
  asm volatile(text : "+r"(r) : __VA_ARGS__); assert(r == wanted); }
#define R(value) "r"(value)
__global__ void k(int *x) {
  const int t = threadIdx.x;
  __shared__ __align__(16) int s[128];
  const unsigned own = __cvta_generic_to_shared(s + 4 * t);
  GIVES(9, "ld.global.nc.L2::128B.s32 %0, [%1 + 4];", "l"(x + 8))
  GIVES(8, "ldu.global.s32 %0, [%1];", "l"(x + 8))
  GIVES(7, "{ .reg .b32 a, b; ld.v4.b32 {a, b, _, %0}, [%1]; }", "l"(x + 4))
  GIVES(-2, "st.shared.v2.b32 [%1], {1, 254}; ld.shared.s8 %0, [%1+4];", R(own))
  GIVES(3, "st.volatile.shared.b32 [%1], 3; ld.volatile.shared.b32 %0, [%1];", R(own))
  GIVES(4, "st.release.gpu.b32 [%1], 4; ld.acquire.gpu.b32 %0, [%1];", "l"(s + 4 * t))
  GIVES(5, "st.relaxed.cta.b32 [%1], 5; ld.relaxed.cta.b32 %0, [%1];", R(own))
  GIVES(7, "red.shared.add.s32 [%1], 2; atom.shared.exch.b32 %0, [%1], 1;", R(own))
  GIVES(6, "red.max.s32 [%1], 8; red.min.s32 [%1], 6; atom.cas.b32 %0, [%1], 6, 2;", R(own))
  GIVES(4, "atom.inc.u32 %0, [%1], 9; atom.add.s32 %0, [%1], 1; atom.min.s32 %0, [%1], 0;", R(own))
  GIVES(own, "{ .reg .u64 a; cvta.to.shared.u64 a, %1; cvt.u32.u64 %0, a; }", "l"(s + 4 * t))
  GIVES(0, "cp.async.ca.shared.global [%1], [%2], 8, 4; cp.async.wait_all;"
           "ld.shared.b32 %0, [%1+4]; prefetch.global.L2 [%2];", R(own), "l"(x + 2))
  assert(s[4 * t] == 2);
  GIVES(t, "mov.u32 %0, %%laneid; membar.gl; bar.sync 0; bar.warp.sync -1;", R(0))
  GIVES((1U << t) - 1, "mov.u32 %0, %lanemask_lt; fence.acq_rel.gpu;", R(0))
  GIVES(0x20001, "{ .reg .b16 a, b; mov.b32 {a, b}, %1; mov.b32 %0, {b, a}; }", R(0x10002))
  GIVES((t ^ 3), "shfl.sync.bfly.b32 %0, %1, 3, 0x1f, -1;", R(t))
  GIVES(t / 8 * 8 + 2, "shfl.sync.idx.b32 %0, %1, 2, 0x181f, -1;", R(t))
  GIVES(min(t + 1, 31), "shfl.sync.down.b32 %0, %1, 1, 31, -1;", R(t))
  GIVES((t < 2 ? -1 : t - 2), "{ .reg .pred p; shfl.sync.up.b32 %0|p, %1, 2, 0, -1;"
                              "@!p mov.b32 %0, -1; }", R(t))
  GIVES(7U, "{ .reg .pred p; setp.lt.s32 p, %1, 3; vote.sync.ballot.b32 %0, p, -1; }", R(t))
  GIVES(1, "{ .reg .pred p, q; setp.eq.s32 p, %1, 3; vote.sync.any.pred q, p, -1;"
           "vote.sync.all.pred p, p, -1; not.pred p, p; and.pred p, p, q; selp.s32 %0, 1, 2, p; }", R(t))
  GIVES(496, "redux.sync.add.s32 %0, %1, -1;", R(t))
  GIVES(-3, "cvt.rmi.s32.f32 %0, %1;", "f"(-2.5f))
  GIVES(2.0f, "cvt.rni.f32.f32 %0, %1;", "f"(2.5f))
  GIVES(255, "cvt.sat.u8.s32 %0, %1;", R(300))
  GIVES(0x3c004000, "cvt.rn.f16x2.f32 %0, 1.0, 0f40000000;", R(0))
  GIVES(0x3f80, "cvt.rz.bf16.f32 %0, %1;", "f"(1.007f))
  GIVES(1.5f, "cvt.f32.f16 %0, %1;", "h"(__float2half(1.5f)))
  GIVES(0x3f802000, "cvt.rna.tf32.f32 %0, 0f3f801000;", R(0))
  GIVES(0x7e38, "cvt.rn.satfinite.e4m3x2.f32 %0, 1000.0, 1.0;", R(0))
  GIVES(0x5f003c00, "cvt.rn.f16x2.e4m3x2 %0, %1;", "h"(short(0x7e38)))
  GIVES(0xf8, "lop3.b32 %0, 0xf0, 0xcc, 0xaa, %1;", "n"(0xf8))
  GIVES(0xff008011, "prmt.b32 %0, 0x80332211, 0, 0xb430;", R(0))
  GIVES(-6, "bfe.s32 %0, %1, 4, 4;", R(0xa5))
  GIVES(0x1a3, "bfi.b32 %0, 0xfa, 0x123, 4, 4;", R(0))
  GIVES(9, "bfind.u32 %0, 0x300;", R(0))
  GIVES(29, "popc.b32 %0, 0x1f; clz.b32 %0, %0;", R(0))
  GIVES(-1, "brev.b32 %0, 1; shr.s32 %0, %0, 40;", R(0))
  GIVES(0x35, "shl.b32 %0, 3, 4; or.b32 %0, %0, 6; xor.b32 %0, %0, 3;", R(0))
  GIVES(0x21, "shf.l.wrap.b32 %0, 0x10000000, 2, 36;", R(0))
  GIVES(-2, "mul.hi.s32 %0, %1, 4;", R(INT_MIN))
  GIVES(3LL << 32, "mul.wide.u32 %0, %1, 6;", R(1U << 31))
  GIVES(5, "mad.lo.s32 %0, 3, 4, 5; rem.s32 %0, %0, 9; sub.s32 %0, %0, 3;", R(0))
  GIVES(3, "neg.s32 %0, 7; abs.s32 %0, %0; min.s32 %0, %0, 6; div.s32 %0, %0, 2;", R(0))
  GIVES(7, "dp4a.s32.u32 %0, 0x01ff, 0x0502, 4;", R(0))
  GIVES(0x46004600, "fma.rn.f16x2 %0, %1, %1, %1;", R(0x40004000))
  GIVES(0.5f, "ex2.approx.ftz.f32 %0, %1; rsqrt.approx.f32 %0, %0;", "f"(2.0f))
  GIVES(0.5f, "lg2.approx.f32 %0, %1; sqrt.rn.f32 %0, %0; rcp.rn.f32 %0, %0;", "f"(16.0f))
  GIVES(1.0f, "tanh.approx.f32 %0, %1; sin.approx.f32 %0, %0; cos.approx.f32 %0, %0;", "f"(0.0f))
  int tied;
  asm("add.s32 %0, %0, 1;" : "=r"(tied) : "0"(t));
  assert(tied == t + 1);
  atomicAdd(x, 1);
})cu",
              32);
}

TEST(CpuPtx, RoundsEveryEightBitFloatToNearestEven) {
  expectHolds(R"(#include <cuda_fp8.h>
template <class T> __device__ void rounds(int bits, float largest) {
  auto from = [](int b) { T t; t.__x = b; return float(t); };
  const float low = from(bits), high = from(bits + 1), tie = (low + high) / 2;
  assert(float(T(1e9f)) == largest && float(T(-INFINITY)) == -largest);
  if (!isfinite(low) || !isfinite(high)) return;
  assert(fabsf(low) < fabsf(high) && T(low).__x == bits);
  assert(float(T(nextafterf(tie, low))) == low && float(T(nextafterf(tie, high))) == high);
  assert(float(T(tie)) == (bits & 1 ? high : low));
}
__global__ void k(int *x) {
  rounds<__nv_fp8_e4m3>(threadIdx.x, 448);
  rounds<__nv_fp8_e5m2>(threadIdx.x, 57344);
  assert(float2(__nv_fp8x2_e4m3(make_float2(0x1p-9f, 3))).x == 0x1p-9f);
  assert(__nv_cvt_float_to_fp8(500, __NV_NOSAT, __NV_E4M3) == 0x7f);
  atomicAdd(x, 1);
})",
              256);
}

/// The operands go through memory, so only the layouts of `ldmatrix`, `mma` and
/// `stmatrix` together give the product.
TEST(CpuTensorCores, MultiplyMatricesFromMemory) {
  expectHolds(R"cu(#include <cuda_bf16.h>
#include <cuda_fp8.h>
#include <mma.h>
using namespace nvcuda::wmma;
__device__ int left(int r, int k) { return (r * 7 + k * 3) % 5 - 2; }
__device__ int right(int k, int c) { return (k * k + c * 5) % 7 - 3; }
__device__ int product(int r, int c, int depth) {
  return depth ? product(r, c, depth - 1) + left(r, depth - 1) * right(depth - 1, c) : 0;
}
template <class T, int M, int N, int K> struct Operands {
  alignas(32) T a[M][K], b[N][K];
  __device__ void fill() {
    for (int i = threadIdx.x; i < M * K; i += 32) a[i / K][i % K] = T(left(i / K, i % K));
    for (int i = threadIdx.x; i < N * K; i += 32) b[i / K][i % K] = T(right(i % K, i / K));
    __syncwarp();
  }
};
template <class T, class Stored, class Sum, int M, int N, int K> __device__ void wmma() {
  __shared__ Operands<Stored, M, N, K> in;
  __shared__ Sum out[N][M];
  in.fill();
  fragment<matrix_a, M, N, K, T, row_major> a;
  fragment<matrix_b, M, N, K, T, col_major> b;
  fragment<accumulator, M, N, K, Sum> c;
  load_matrix_sync(a, in.a[0], K);
  load_matrix_sync(b, in.b[0], K);
  fill_fragment(c, 1);
  mma_sync(c, a, b, c);
  store_matrix_sync(out[0], c, M, mem_col_major);
  for (int i = threadIdx.x; i < M * N; i += 32)
    assert(int(out[i / M][i % M]) == 1 + product(i % M, i / M, K));
}
#define SHARED(pointer) "r"(unsigned(__cvta_generic_to_shared(pointer)))
#define MMA(T, Sum, K, name) { \
  __shared__ Operands<T, 16, 8, K> in; __shared__ __align__(16) half out[16][8]; \
  in.fill(); unsigned a[4], b[2]; Sum c[4] = {}; \
  asm("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];" : "=r"(a[0]), \
      "=r"(a[1]), "=r"(a[2]), "=r"(a[3]) : SHARED(&in.a[t % 16][t / 16 * K / 2])); \
  asm("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];" : "=r"(b[0]), "=r"(b[1]) \
      : SHARED(&in.b[t % 8][t / 8 % 2 * K / 2])); \
  asm("mma.sync.aligned.m16n8k" #K ".row.col." name " {%0, %1, %2, %3}, {%4, %5, %6, %7}," \
      "{%8, %9}, {%0, %1, %2, %3};" : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3]) \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1])); \
  asm("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%0], {%1, %2};" :: SHARED(out[t % 16]), \
      "r"(half2(c[0], c[1])), "r"(half2(c[2], c[3]))); \
  for (int i = t; i < 128; i += 32) assert(out[i / 8][i % 8] == product(i / 8, i % 8, K)); }
__global__ void k(int *x) {
  const int t = threadIdx.x;
  wmma<half, half, half, 16, 16, 16>();
  wmma<half, half, float, 32, 8, 16>();
  wmma<__nv_bfloat16, __nv_bfloat16, float, 8, 32, 16>();
  wmma<precision::tf32, float, float, 16, 16, 8>();
  wmma<signed char, signed char, int, 16, 16, 16>();
  wmma<double, double, double, 8, 8, 4>();
  MMA(half, float, 16, "f32.f16.f16.f32")
  MMA(__nv_bfloat16, float, 16, "f32.bf16.bf16.f32")
  MMA(float, float, 8, "f32.tf32.tf32.f32")
  MMA(signed char, int, 32, "s32.s8.s8.s32")
  MMA(__nv_fp8_e4m3, float, 32, "f32.e4m3.e4m3.f32")
  ushort2 row = make_ushort2(2 * t, 2 * t + 1), column;
  asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(column) : "r"(row));
  assert(column.x == t % 4 * 16 + t / 4 && column.y == column.x + 8);
  atomicAdd(x, 1);
})cu",
              32);
}

TEST(CpuCub, ReducesScansAndMoves) {
  const std::string Text = R"(
struct Carry { int sum; __device__ int operator()(int more) { return (sum += more) - more; } };
template <cub::BlockLoadAlgorithm Load, cub::BlockStoreAlgorithm Store> __device__ void move(int *x) {
  __shared__ union {
    typename cub::BlockLoad<int, 128, 3, Load>::TempStorage load;
    typename cub::BlockStore<int, 128, 3, Store>::TempStorage store;
  } room;
  const int t = threadIdx.x;
  int items[3];
  cub::BlockLoad<int, 128, 3, Load>(room.load).Load(x + 1, items, 300, -1);
  for (int i = 0; i < 3; ++i) assert(items[i] == (3 * t + i < 300 ? 3 * t + i + 1 : -1));
  __syncthreads();
  cub::BlockStore<int, 128, 3, Store>(room.store).Store(x + 1000, items, 200);
  __syncthreads();
  assert(x[1100 + t] == (t < 100 ? 101 + t : 1100 + t));
}
__global__ void k(int *x) {
  const int t = threadIdx.x;
  using Pair = cub::KeyValuePair<int, float>;
  using Scan = cub::BlockScan<int, 128>;
  __shared__ Scan::TempStorage room;
  __shared__ cub::WarpReduce<int, 8>::TempStorage eight[16];
  __shared__ cub::WarpScan<int, 16>::TempStorage sixteen[8];
  const int sum = cub::BlockReduce<int, 128>().Sum(t, 100);
  const Pair most = cub::BlockReduce<Pair, 128>().Reduce(Pair(t, t % 50), cub::ArgMax());
  assert(t || (sum == 4950 && most.key == 49));
  assert(cub::WarpReduce<int, 8>(eight[t / 8]).Reduce(t, cub::Max()) == (t | 7));
  int one, all, two[2] = {1, 2};
  cub::WarpScan<int, 16>(sixteen[t / 16]).ExclusiveSum(2, one, all);
  assert(one == t % 16 * 2 && all == 32);
  Scan(room).InclusiveSum(t, one, all);
  assert(one == t * (t + 1) / 2 && all == 8128);
  __syncthreads();
  Scan(room).ExclusiveScan(t % 70, one, 5, cub::Max());
  assert(one == max(5, min(t - 1, 69)));
  __syncthreads();
  Carry carry{10};
  Scan(room).ExclusiveSum(two, two, carry);
  assert(two[0] == 10 + 3 * t && two[1] == 11 + 3 * t && (t || carry.sum == 394));
  cub::LoadDirectStriped<128>(t, x + 1, two);
  cub::BlockExchange<int, 128, 2>().StripedToBlocked(two, two);
  assert(two[0] == 2 * t + 1 && two[1] == 2 * t + 2);
  using Neighbours = cub::BlockAdjacentDifference<int, 128>;
  const auto minus = [](int a, int b) { return a - b; };
  int left[2] = {4 * t * t, (2 * t + 1) * (2 * t + 1)}, right[2];
  Neighbours().SubtractRightPartialTile(left, right, minus, 101);
  assert(right[0] == (t < 50 ? -4 * t - 1 : left[0]) && right[1] == (t < 50 ? -4 * t - 3 : left[1]));
  __syncthreads();
  Neighbours().SubtractLeft(left, left, minus, 7);
  assert(left[0] == (t ? 4 * t - 1 : -7) && left[1] == 4 * t + 1);
  move<cub::BLOCK_LOAD_DIRECT, cub::BLOCK_STORE_WARP_TRANSPOSE>(x);
  move<cub::BLOCK_LOAD_WARP_TRANSPOSE, cub::BLOCK_STORE_TRANSPOSE>(x);
  move<cub::BLOCK_LOAD_TRANSPOSE, cub::BLOCK_STORE_VECTORIZE>(x);
  atomicAdd(x, 1);
})";
  const std::string Assert = "#undef assert\n#define assert(...) if "
                             "(!(__VA_ARGS__)) __trap()\n#line 1";
  expectHolds("#include <cub/cub.cuh>\n" + Assert + Text, 128);
  expectHolds("#include <hipcub/hipcub.hpp>\n#define cub hipcub\n" + Assert +
                  Text,
              128, Language::HIP);
}

} // namespace
} // namespace pragmatune

// These run the vendors' real compilers, and no kernel.

#include "runtime/backend/gpu/Compiler.h"
#include "runtime/support/Files.h"
#include "test/unit/gpu/Failures.h"

#include <gmock/gmock.h>

// The vendors' compilers keep their memory to the end.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char *__lsan_default_suppressions() {
  return "leak:libnvrtc\nleak:libamd\nleak:libLLVM\nleak:libclang\n"
         "leak:libcuda.so\n";
}

namespace pragmatune {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

Vendor makerOf(const std::string &Target) {
  return Target.starts_with("sm_") ? Vendor::Nvidia : Vendor::Amd;
}

bool installed(const std::string &Target, const std::string &Choice) {
  if (Choice == "clang")
    return installed(Target, makerOf(Target) == Vendor::Amd ? "hipcc" : "nvcc");
  return failureOf([&] { Compiler(makerOf(Target), Target, Choice, 0); }) ==
         "none";
}

#define NEEDS(Target, Choice)                                                  \
  if (!installed(Target, Choice))                                              \
  GTEST_SKIP() << (Choice) << " is not installed"

CompileJob job(std::string Text, std::vector<std::string> Flags = {},
               Language Dialect = Language::CUDA) {
  return {Dialect, {"my kernel.cu", std::move(Text), std::move(Flags)}, "&k"};
}

Binary compile(const std::string &Target, const std::string &Choice,
               const CompileJob &Job) {
  return Compiler(makerOf(Target), Target, Choice, 0).compile(Job);
}

using Toolchain = std::pair<std::string, std::string>;

class EachCompiler : public testing::TestWithParam<Toolchain> {
protected:
  void SetUp() override { NEEDS(GetParam().first, GetParam().second); }
  Binary build(const CompileJob &Job) {
    return compile(GetParam().first, GetParam().second, Job);
  }
};

TEST(Toolkit, ALibraryThatDoesNotLoadIsNotCalledMissing) {
  const TemporaryDirectory Folder;
  const std::string File = Folder.path() / "libhiprtc.so.6";
  EXPECT_THAT(whyNoLibrary(Vendor::Amd, {File}), StartsWith("was not found"));
  replaceFile(File, "cut short");
  EXPECT_THAT(whyNoLibrary(Vendor::Amd, {File}),
              StartsWith("cannot be loaded: " + File));
}

TEST_P(EachCompiler, GivesEqualBytesForEqualCode) {
  const CompileJob Job = job("__global__ void k(float *X) { *X = 1; }");
  Binary Code = build(Job);
  const std::string Saved = saveBinary(Code);
  Code.Log += "Compile time = 1.5 ms";
  EXPECT_EQ(saveBinary(Code), Saved);
}

TEST_P(EachCompiler, FindsAnOverloadedTemplateAndItsSymbols) {
  CompileJob Job = job(R"(
    #include <hip/hip_runtime.h>
    __constant__ float Weights[4];
    static __constant__ int Local[2];
    namespace n {
    __constant__ int Plain;
    template <int N> static __global__ void k(int *) {}
    template <int N> static __global__ void k(float *X) {
      __shared__ float Tile[N * SCALE];
      Tile[hipThreadIdx_x] = __shfl_down(X[1], 1);
      __syncthreads();
      X[0] = Tile[Plain] * Weights[1] + Local[1];
    }
    })",
                       {"-DSCALE=10"}, Language::HIP);
  Job.Entry = "static_cast<void (*)(float *)>(&n::k<25>)";
  Job.Symbols = {"Weights", "Local", "n::Plain"};
  const Binary Code = loadBinary(saveBinary(build(Job)));
  EXPECT_THAT(Code.Image, StartsWith("\177ELF"));
  EXPECT_THAT(Code.Names,
              ElementsAre(HasSubstr("1kILi25EEEvPf"), HasSubstr("Weights"),
                          HasSubstr("Local"), "_ZN1n5PlainE"));
  for (const std::string &Name : Code.Names)
    EXPECT_NE(Code.Image.find(Name + '\0'), std::string::npos) << Name;
  EXPECT_GT(Code.Usage.Registers, 0);
  EXPECT_EQ(Code.Usage.SharedBytes, 1000);
  EXPECT_EQ(Code.Usage.SpillBytes, 0);
}

const auto NameOfTest = [](const auto &Info) {
  return Info.param.second + "_" + Info.param.first;
};
INSTANTIATE_TEST_SUITE_P(Gpu, EachCompiler,
                         testing::Values(Toolchain{"sm_90", "nvrtc"},
                                         Toolchain{"sm_90", "nvcc"},
                                         Toolchain{"sm_90", "clang"},
                                         Toolchain{"gfx90a", "hiprtc"},
                                         Toolchain{"gfx90a", "hipcc"}),
                         NameOfTest);

class AtRunTime : public EachCompiler {};

TEST_P(AtRunTime, TakesWhatOrdinaryFilesInclude) {
  EXPECT_FALSE(build(job(R"(
    #include <algorithm>
    #include <cassert>
    #include <cfloat>
    #include <cmath>
    #include <cstdint>
    #  include "stdio.h"
    #include <cuda.h>
    #include <cuda_fp16.h>
    #include <cuda_runtime.h>
    #include <limits>
    #include <sys/time.h>
    #include <type_traits>
    #include <vector>
    using namespace std;
    constexpr int twice(int X) { return 2 * X; }
    __global__ void k(const __half *X, float4 *Y, std::int64_t N, uint8_t B) {
      static_assert(std::is_same_v<std::conditional_t<true, uint, int>, uint32_t>);
      assert(N < INT64_MAX);
      float V = std::max(std::sqrt(__half2float(X[twice(B)])), -INFINITY);
      V = min(V, std::numeric_limits<float>::infinity()) + FLT_MAX * float(M_PI);
      __syncwarp();
      Y->x = __shfl_xor_sync(0xffffffff, V, 1) + sqrt(V) + max(N, N);
    })"))
                   .Cooperative);
}

TEST_P(AtRunTime, NamesTheUsersLineOfAnError) {
  EXPECT_THAT(
      failureOf([&] { build(job("\n\n__global__ void k() { missing(); }")); }),
      AllOf(StartsWith("compile_failed: "), HasSubstr("missing"),
            testing::ContainsRegex("my kernel.cu[:(]3")));
}

TEST_P(AtRunTime, SaysThatSharedMemoryIsTooLarge) {
  EXPECT_THAT(
      failureOf([&] {
        build(job("__global__ void k(int *X) {"
                  "  __shared__ int S[100000];"
                  "  S[*X] = 1; __syncthreads(); *X = S[3]; }"));
      }),
      AllOf(StartsWith("compile_failed: "),
            testing::ContainsRegex("too much shared|local memory .400000")));
}

TEST_P(AtRunTime, CountsSpills) {
  const Binary Code = build(job(R"(
    __global__ void __launch_bounds__(1024) k(volatile float *X) {
      float Held[160];
      #pragma unroll
      for (int I = 0; I < 160; ++I) Held[I] = X[threadIdx.x];
      #pragma unroll
      for (int I = 0; I < 160; ++I) X[threadIdx.x] = Held[I];
    })"));
  EXPECT_GT(Code.Usage.SpillBytes, 0);
}

TEST_P(AtRunTime, BlamesNoVariantForFlagsThatNothingBuildsWith) {
  EXPECT_THAT(
      failureOf([&] { build(job("__global__ void k() {}", {"-std=c++4"})); }),
      AllOf(StartsWith("fatal: "), HasSubstr("even an empty kernel")));
}

INSTANTIATE_TEST_SUITE_P(Gpu, AtRunTime,
                         testing::Values(Toolchain{"sm_90", "nvrtc"},
                                         Toolchain{"gfx90a", "hiprtc"}),
                         NameOfTest);

TEST(Nvrtc, PrecompiledHeadersChangeNeitherCodeNorLines) {
  NEEDS("sm_90", "nvrtc");
  const auto Build = [](const std::string &First, const std::string &Body) {
    return compile("sm_90", "nvrtc",
                   job(First +
                       "\n#include <cub/cub.cuh>\n"
                       "__global__ void k(int *A) {" +
                       Body + "}"));
  };
  const auto Reduce = [](int Threads) {
    return fmt::format("*A = cub::BlockReduce<int, {}>().Sum(*A);", Threads);
  };
  const Binary Small = Build("", Reduce(64)), Large = Build("", Reduce(256));
  EXPECT_NE(Small.Image, Large.Image);
  // A macro may change what a header means, so this one is read afresh.
  EXPECT_EQ(Build("#define UNUSED", Reduce(256)).Image, Large.Image);
  EXPECT_THAT(failureOf([&] { Build("", Reduce(64) + "oops;"); }),
              testing::ContainsRegex("my kernel.cu[(:]3"));
  // Here the stand-in for cub.cuh has other contents.
  Build("", "cub::BlockScan<int, 64>().InclusiveSum(*A, *A);");
}

TEST(Nvrtc, TakesTensorCoresCubAndCooperativeGroups) {
  NEEDS("sm_90", "nvrtc");
  const Binary Code = compile("sm_90", "nvrtc", job(R"(
    #include <cooperative_groups.h>
    #include <cub/cub.cuh>
    #include <cuda_bf16.h>
    #include <mma.h>
    using namespace nvcuda::wmma;
    __global__ void k(const __nv_bfloat16 *A, float *C) {
      fragment<matrix_a, 16, 16, 16, __nv_bfloat16, row_major> Left;
      fragment<matrix_b, 16, 16, 16, __nv_bfloat16, row_major> Right;
      fragment<accumulator, 16, 16, 16, float> Sum;
      fill_fragment(Sum, 0);
      load_matrix_sync(Left, A, 16);
      load_matrix_sync(Right, A, 16);
      mma_sync(Sum, Left, Right, Sum);
      auto Grid = cooperative_groups::this_grid();
      Grid.sync();
      using Reduce = cub::BlockReduce<float, 128>;
      __shared__ Reduce::TempStorage Storage;
      *C = Reduce(Storage).Sum(Sum.x[0]);
    })"));
  EXPECT_GT(Code.Usage.SharedBytes, 0);
  EXPECT_TRUE(Code.Cooperative);
  EXPECT_THAT(Code.Log, Not(HasSubstr("warning")));
}

TEST(Nvrtc, UsesTheTargetForOneGpuOnlyWhereItIsNeeded) {
  NEEDS("sm_90", "nvrtc");
  const char *Plain = "__global__ void k() {}";
  const char *Hopper =
      R"(__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); })";
  EXPECT_THAT(compile("sm_90", "nvrtc", job(Plain)).Log, HasSubstr("'sm_90'"));
  EXPECT_THAT(compile("sm_90", "nvrtc", job(Plain, {"-arch=sm_90a"})).Log,
              HasSubstr("'sm_90a'"));
  EXPECT_THAT(compile("sm_90", "nvrtc", job(Hopper)).Log,
              HasSubstr("'sm_90a'"));
  EXPECT_THAT(failureOf([&] { compile("sm_80", "nvrtc", job(Hopper)); }),
              AllOf(StartsWith("compile_failed: "), HasSubstr("wgmma")));
}

TEST(Nvrtc, LeavesToNvccWhatItCannotCompile) {
  NEEDS("sm_90", "nvrtc");
  NEEDS("sm_90", "nvcc");
  const CompileJob Job = job(R"(
    #include <array>
    __global__ void k(std::array<int, 2> In, int *Out) { *Out = In[1]; })");
  EXPECT_THAT(failureOf([&] { compile("sm_90", "nvrtc", Job); }),
              StartsWith("compile_failed: "));
  EXPECT_GT(compile("sm_90", "", Job).Usage.Registers, 0);
}

TEST(Nvrtc, TellsIndexingByTheGridFromWaitingOnIt) {
  NEEDS("sm_90", "nvrtc");
  const auto IsCooperative = [](const std::string &Statement) {
    return compile("sm_90", "nvrtc",
                   job(R"(
      #include <cooperative_groups.h>
      namespace cg = cooperative_groups;
      __device__ void wait(const cg::thread_group &Group) { Group.sync(); }
      __global__ void k(int *X) {
        auto All = cg::this_grid();
        X[All.thread_rank()] = 1;)" +
                       Statement + "}"))
        .Cooperative;
  };
  EXPECT_FALSE(IsCooperative("cg::this_thread_block().sync();"));
  EXPECT_FALSE(IsCooperative("if (sizeof(int) == 3) All.sync();"));
  EXPECT_TRUE(IsCooperative("wait(All);"));
}

TEST(GpuCompiler, RefusesAnotherVendorsOrAMissingOne) {
  EXPECT_EQ(failureOf([] { Compiler(Vendor::Amd, "gfx90a", "nvcc", 0); }),
            "fatal: 'nvcc' is no compiler for an AMD GPU; use hiprtc, hipcc or "
            "clang");
  EXPECT_THAT(failureOf([] { Compiler(Vendor::Nvidia, "sm_90", "nvcc-0", 0); }),
              StartsWith("fatal: the compiler 'nvcc-0' was not found"));
}

TEST(GpuBinary, RefusesDamagedBytes) {
  const std::string Saved = saveBinary({.Image = "image\xff"});
  EXPECT_EQ(loadBinary(Saved).Image, "image\xff");
  for (std::size_t Size = 0; Size < Saved.size(); ++Size)
    EXPECT_THROW(loadBinary(Saved.substr(0, Size)), Error);
  EXPECT_THROW(codeObjectResources("\177ELF", "k"), Error);
}

} // namespace
} // namespace pragmatune

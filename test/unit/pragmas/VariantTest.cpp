// Extracted text through the vendors' real run-time compilers.

#include "Extraction.h"

#include "runtime/backend/gpu/Compiler.h"

namespace pragmatune {
namespace {

class Variants : public Extraction,
                 public testing::WithParamInterface<std::string> {
protected:
  void SetUp() override {
    const bool Nvidia = GetParam() == "nvrtc";
    try {
      Vendors.emplace(Nvidia ? Vendor::Nvidia : Vendor::Amd,
                      Nvidia ? "sm_90" : "gfx90a", GetParam(), 0);
    } catch (const Error &Missing) {
      GTEST_SKIP() << Missing.what();
    }
  }

  Binary compile(const Extract &Code, const std::string &Entry,
                 const Config &Values) {
    CompileJob Job{Language::CUDA, Code.Code, fill(Entry, Values)};
    Job.Code.Text = fill(Job.Code.Text, Values);
    return Vendors->compile(Job);
  }

  std::optional<Compiler> Vendors;
};

TEST_P(Variants, CompileWithoutTheHostHalf) {
  load("a.cu", R"(
    #include <torch/extension.h>
    #include <iostream>
    #include <vector>
    using namespace std;
    constexpr int Tile = /*Tile=*/32/**/;
    struct View {
      half *data;
      explicit View(torch::Tensor t) : data(t.data_ptr<half>()) {}
      __device__ float at(uint32_t i) const { return __half2float(data[i]); }
    };
    namespace ops { template <int Pad> __global__ void k(View in, float *out) {
      __shared__ float tile[Tile * T + Pad];
      tile[threadIdx.x] = in.at(threadIdx.x);
      __syncthreads();
      *out = min(tile[blockIdx.x], FLT_MAX);
    } }
    int main() { vector<float> v; cout << v.size(); })",
       {}, {macroPlaceholder("T", "1"), {"Pad", "Pad", false, {}, "0"}});
  const std::string Entry = "&ops::k<@{Pad}>";
  const Extract Code = kernel("ops::k", Entry);
  EXPECT_FALSE(Source->reportErrors(Code)) << diagnostics();
  EXPECT_EQ(compile(Code, Entry, {{"Tile", 64}, {"T", 2}, {"Pad", 4}})
                .Usage.SharedBytes,
            (64 * 2 + 4) * 4);
}

TEST_P(Variants, FailAtTheUsersLine) {
  write("h.cuh",
        "#pragma once\n\n#if N > 1\n__device__ int f() { return nothing; }\n"
        "#else\n__device__ int f() { return 1; }\n#endif\n");
  load("a.cu", "#include \"h.cuh\"\n__global__ void k(int *x) { *x = f(); }",
       {}, {macroPlaceholder("N", "1")});
  EXPECT_THAT([&] { compile(kernel(), "&k", {{"N", 2}}); },
              failsWith(GetParam() == "nvrtc" ? "h.cuh(4)" : "h.cuh:4:"));
}

INSTANTIATE_TEST_SUITE_P(, Variants, testing::Values("nvrtc", "hiprtc"),
                         [](const auto &Info) { return Info.param; });

} // namespace
} // namespace pragmatune

#include "Extraction.h"

#include "pragmas/extract/Reference.h"
#include "runtime/support/Process.h"
#include "runtime/support/SharedLibrary.h"

namespace pragmatune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class References : public Extraction {
protected:
  std::optional<ExtractedReference>
  find(const std::string &Function, const std::string &File = "",
       const std::vector<const clang::VarDecl *> &Symbols = {}) {
    const clang::NamedDecl &Kernel = named("k");
    return extractReference(*Source, {Function, File, Kernel.getLocation(),
                                      Kernel.getLocation(),
                                      Kernel.getAsFunction(), "k", Symbols});
  }

  /// Builds the reference with the host's compiler, and calls it.
  void call(const std::optional<ExtractedReference> &Found,
            std::vector<void *> Arguments, const Config &Values = {}) {
    ASSERT_TRUE(Found) << diagnostics();
    ASSERT_TRUE(Found->Answer.OnHost);
    const std::string Text = fill(Found->Answer.Code.Text, Values);
    const std::string Library = path(fmt::format("{}.so", ++Built));
    const ProgramResult Result =
        runProgram({"c++", "-std=c++20", "-shared", "-fPIC",
                    write("built.cpp", Text), "-o", Library});
    ASSERT_TRUE(Result.Succeeded) << Result.Output;
    SharedLibrary({Library}).get<void(void **)>(Found->Answer.Entry.c_str())(
        Arguments.data());
  }

  int Built = 0;
};

TEST_F(References, CallAHostFunctionOfACudaFile) {
  load("a.cu", R"(
    #include <cuda_runtime.h>
    #include <cuda_fp16.h>
    #include <torch/extension.h>
    #include <array>
    using namespace std;
    constexpr int Step = /*Step=*/1/**/;
    typedef struct { float gain; int bias; } Settings;
    __constant__ float weights[2];
    __device__ float deviceOnly(float x) { return __expf(x); }
    __host__ __device__ float2 fmaxf(float2 a, float b) {
      return make_float2(fmaxf(a.x, b), fmaxf(a.y, b));
    }
    __global__ void k(int n, Settings s, float2 *x, half *h) { deviceOnly(1); }
    namespace cpu {
    void ref(size_t n, const Settings &s, float2 *x, half *h, const float *w) {
      array<float, 1> a{s.gain * w[1] + s.bias + n + Step + A};
      *x = fmaxf(*x, a[0]);
      *h = 1.f;
    }
    template <class T, class H> void any(int n, Settings, T *x, H *) { x->y = n; }
    })",
       {"-DA=100"});
  const auto Found =
      find("cpu::ref", "", {cast<clang::VarDecl>(&named("weights"))});
  ASSERT_TRUE(Found) << diagnostics();
  EXPECT_THAT(Found->Tunables, ElementsAre("Step"));
  EXPECT_THAT(Found->Answer.Code.Text, Not(HasSubstr("deviceOnly")));
  int N[] = {3, -1};
  std::pair<float, int> Settings{2, 10};
  alignas(8) float X[] = {0, 500}, Weights[] = {0, 4};
  std::uint16_t Half = 0;
  call(Found, {N, &Settings, X, &Half, Weights}, {{"Step", 2}});
  EXPECT_THAT(X, ElementsAre(123, 500));
  EXPECT_EQ(Half, 0x3c00);
  call(find("cpu::any"), {N, &Settings, X, &Half});
  EXPECT_EQ(X[1], 3);
}

TEST_F(References, CallAFunctionInAnotherFile) {
  write("ref.c", R"(
    #include <math.h>
    static float helper(float x) { return sqrtf(x) * SCALE; }
    void ref(unsigned long n, float *restrict x) { x[n] = helper(x[0]); }
    int main(void) { return missing(); })");
  load("a.cl", "kernel void k(uchar n, local int *t, global float4 *x) {}", {},
       {macroPlaceholder("SCALE", "2"), macroPlaceholder("UNUSED", "1")});
  const auto Found = find("ref", "ref.c");
  ASSERT_TRUE(Found) << diagnostics();
  EXPECT_THAT(Found->Tunables, ElementsAre("SCALE"));
  unsigned char N[] = {1, 7};
  float X[] = {16, 0};
  call(Found, {N, nullptr, X}, {{"SCALE", 3}});
  EXPECT_EQ(X[1], 12);
}

TEST_F(References, MayBeKernels) {
  load("a.cu", R"(
    namespace naive {
    __global__ void one(float *x) {}
    __global__ void two(float *x) {}
    __global__ void two(double *x) {}
    template <int N> __global__ void many(float *x) {}
    }
    __global__ void k(float *x) { fast(); })");
  EXPECT_EQ(find("naive::one")->Answer.Entry, "&naive::one");
  EXPECT_EQ(find("naive::two")->Answer.Entry,
            "static_cast<void (*)(float *)>(&naive::two)");
  EXPECT_FALSE(find("naive::one")->Answer.OnHost);
  EXPECT_THAT(find("naive::one")->Tunables, IsEmpty());
  EXPECT_THAT(find("naive::one")->Answer.Code.Text, Not(HasSubstr("fast")));
  EXPECT_EQ(find("naive::many<4>")->Answer.Entry, "&naive::many<4>");
}

TEST_F(References, SayWhyTheyDoNotFit) {
  write("broken.cpp", "void ref(int n, float *x) { nothing; }");
  const std::string Text = R"(
    void few(int n) {}
    void wide(int n, double *x) {}
    void whole(int n, int *x) {}
    void elsewhere(int n, float *x);
    __device__ void device(int n, float *x) {}
    __global__ void k(int n, float *x) {})";
  for (const auto &[Function, File, Message] :
       std::vector<std::array<std::string, 3>>{
           {"few", "", "it has 1 parameter, and the kernel has 2"},
           {"wide", "", "parameter 2 is 'double *', and the kernel's 'x' is"},
           {"whole", "", "parameter 2 is 'int *'"},
           {"elsewhere", "", "it has no body here"},
           {"device", "", "neither a kernel nor a host function"},
           {"wider", "", "did you mean 'wide'?"},
           {"ref", "absent.cpp", "absent.cpp"},
           {"ref", "broken.cpp", "undeclared identifier 'nothing'"}}) {
    load("a.cu", Text);
    EXPECT_FALSE(find(Function, File)) << Function;
    EXPECT_THAT(diagnostics(), HasSubstr(Message));
    EXPECT_TRUE(Unit->failed());
  }
}

} // namespace
} // namespace pragmatune

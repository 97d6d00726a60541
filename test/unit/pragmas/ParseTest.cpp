#include "SourceFolder.h"

#include "pragmas/parse/TranslationUnit.h"

namespace pragmatune {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Parse : public SourceFolder {
protected:
  std::vector<std::string> errors(const ParseJob &Job) {
    clang::DiagnosticConsumer Consumer;
    const TranslationUnit Unit(Job, TranslationUnit::Stage::Parse, Consumer);
    EXPECT_FALSE(Unit.failed());
    std::vector<std::string> Messages;
    for (const HeldError &Held : Unit.heldErrors())
      Messages.push_back(Held.front().getMessage().str());
    return Messages;
  }

  std::vector<std::string> errors(const std::string &Name,
                                  const std::string &Text) {
    return errors(prepareJob({write(Name, Text)}));
  }
};

TEST_F(Parse, ReadsCudaAndHipWithNoToolkit) {
  const std::string Text = R"(
    #include <cuda_fp16.h>
    #include <hip/hip_runtime.h>
    #include <algorithm>
    #include <cassert>
    #include <cmath>
    #include <cstdio>
    #include <iostream>
    #include <vector>
    static_assert(sizeof(half2) == 4 && alignof(float4) == 16, "");
    __global__ void __launch_bounds__(64) k(half *x, float *y) {
      __shared__ float s[64];
      s[threadIdx.x] = std::sqrt(__half2float(x[0])) + fmaxf(y[0], exp(1.f));
      __syncthreads();
      assert(y);
      atomicAdd(y, __shfl_down_sync(~0u, s[min(1u, 2)], 1));
    }
    int main() { std::vector<float> v(4); k<<<1, dim3(64)>>>(0, v.data()); })";
  EXPECT_THAT(errors("a.cu", Text), IsEmpty());
  EXPECT_THAT(errors("a.hip", Text), IsEmpty());
}

TEST_F(Parse, HoldsErrorsBack) {
  EXPECT_THAT(errors("a.cl", "kernel void k(global half *x) {"
                             "  x[get_global_id(0)] = nothing; }"),
              testing::Contains("use of undeclared identifier 'nothing'"));
}

TEST_F(Parse, TakesMacrosEditsAndAnEpilogue) {
  const std::string Header = write("my dir/h.h", "#define C 1\n");
  const std::string Text = "#include <h.h>\n#include <torch/all.h>\n"
                           "#include \"absent.h\"\n// no line end";
  ParseJob Job = prepareJob({.Path = write("a.cu", Text),
                             .Flags = {"-DA=1", "-DT", "-I", path("my dir")}});
  Job.Defines["A"] = "2";
  Job.Edited[Header] = "#define C 30\n";
  Job.Epilogue = "static_assert(A + T + C != 33, \"seen\");";

  clang::DiagnosticConsumer Consumer;
  TranslationUnit Unit(Job, TranslationUnit::Stage::Parse, Consumer);
  ASSERT_EQ(Unit.heldErrors().size(), 1U);
  EXPECT_TRUE(Unit.inEpilogue(Unit.heldErrors()[0][0].getLocation()));
  EXPECT_THAT(Unit.contents(),
              ElementsAre(testing::Pair(path("a.cu"), Text),
                          testing::Pair(Header, "#define C 30\n")));
  ASSERT_EQ(Unit.skippedIncludes().size(), 2U);
  EXPECT_FALSE(Unit.skippedIncludes()[0].IsMissing);
  EXPECT_TRUE(Unit.skippedIncludes()[1].IsMissing);

  EXPECT_TRUE(Unit.reportHeldErrors());
  EXPECT_TRUE(Unit.reportHeldErrors());
  EXPECT_EQ(Consumer.getNumErrors(), 1U);
  EXPECT_TRUE(Unit.failed());
}

TEST_F(Parse, ReadsAnNvccCommandWithResponseFiles) {
  write("build/inc.rsp", "-I\"../my inc\" -isystem=/opt/lib @more.rsp");
  write("build/more.rsp", "--define-macro N=4");
  write("build/compile_commands.json",
        R"([{"directory": ")" + path("build") +
            R"(", "file": "../a.cu",
  "command": "nvcc -forward-unknown-to-host-compiler --options-file inc.rsp )"
            R"(-O3 -std=gnu++20 --generate-code=arch=compute_80,code=[sm_80] )"
            R"(-Xcompiler=-fPIC,-ffast-math,-DHOST -use_fast_math )"
            R"(--maxrregcount 40 -MD -MT a.o -x cu -c ../a.cu -o a.o"}])");
  for (const char *Name : {"a.cu", "a.cuh"}) {
    const ParseJob Job = prepareJob(
        {.Path = write(Name, "static_assert(__CUDA_ARCH__ == 800 && N == 4);"),
         .Flags = {"-UHOST"},
         .BuildDirectory = path("build")});
    EXPECT_THAT(Job.Flags,
                ElementsAre("-I" + path("my inc"), "-DN=4", "-std=c++20",
                            "-DHOST", "--use_fast_math", "-maxrregcount=40",
                            "-UHOST", "-I/opt/lib"));
    EXPECT_THAT(errors(Job), IsEmpty());
  }
  EXPECT_THAT(
      [&] {
        prepareJob(
            {.Path = write("b.cu", ""), .BuildDirectory = path("build")});
      },
      failsWith("has no command for"));
}

TEST_F(Parse, TakesTheLanguageFromAHipccCommand) {
  write("compile_commands.json",
        R"([{"directory": ")" + path("") + R"(", "file": "a.cpp", "arguments":
        ["/opt/rocm/bin/hipcc", "--offload-arch=gfx942:xnack-", "a.cpp"]}])");
  const ParseJob Job =
      prepareJob({.Path = write("a.cpp", "static_assert(__gfx942__);"),
                  .BuildDirectory = path("")});
  EXPECT_EQ(Job.Dialect, Language::HIP);
  EXPECT_THAT(errors(Job), IsEmpty());
}

TEST_F(Parse, RefusesWhatIsNoSource) {
  const auto Parsing = [&](const std::string &Name, const std::string &Text) {
    return [=, this] { errors(Name, Text); };
  };
  EXPECT_THAT([&] { prepareJob({path("no.cu")}); }, failsWith("no.cu"));
  EXPECT_THAT(Parsing("a.cu", {"\177ELF\0", 5}), failsWith("binary file"));
  EXPECT_THAT(Parsing("a.cu", {"\xff\xfe#\0", 4}), failsWith("UTF-16"));
  EXPECT_THAT(Parsing("a.cu", std::string(17 << 20, ' ')), failsWith("16 MiB"));
  EXPECT_THAT(Parsing("a.txt", ""), failsWith("--language"));
  EXPECT_THAT(Parsing("a.c", "char *s = \"__kernel void k() {}\";"),
              failsWith("move them to a .cl file"));
  EXPECT_THAT(Parsing("a.cu", "\nint a = " + std::string(100'000, '(')),
              failsWith("a.cu:2: brackets are nested"));
  EXPECT_THAT(Parsing("a.cu", "int a = " + std::string(100'000, '!') + "1;"),
              failsWith("more than 50000 tokens"));

  write("deep.h", "#if " + std::string(100'000, '('));
  EXPECT_THAT(Parsing("a.cl", "#include \"deep.h\""), failsWith("deep.h:1"));
  std::string Doubling = "#define M0 !\n";
  for (int I = 1; I <= 40; ++I)
    Doubling += fmt::format("#define M{0} M{1} M{1}\n", I, I - 1);
  EXPECT_THAT(Parsing("a.cu", Doubling + "int a = M40 1;"),
              failsWith("a.cu:42: an expression"));

  write("loop.rsp", "@" + path("loop.rsp"));
  EXPECT_THAT(
      [&] {
        prepareJob({.Path = path("a.cl"), .Flags = {"@" + path("loop.rsp")}});
      },
      failsWith("response files nest"));
  EXPECT_THAT(
      [&] {
        errors(prepareJob({.Path = path("a.cu"), .Flags = {"-std=c++99"}}));
      },
      failsWith("c++99"));
}

} // namespace
} // namespace pragmatune

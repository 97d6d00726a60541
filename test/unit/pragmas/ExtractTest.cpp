#include "Extraction.h"

#include "pragmas/extract/Fingerprint.h"
#include "pragmas/extract/GridSync.h"
#include "runtime/support/Text.h"

namespace pragmatune {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Cutting : public Extraction {
protected:
  /// The errors of the variant, as Clang reads it with no other file at hand.
  std::vector<std::string> errorsOf(const Extract &Code,
                                    const Config &Values = {}) {
    ParseJob Job{.Path = write("alone/variant", fill(Code.Code.Text, Values)),
                 .Dialect = Unit->job().Dialect,
                 .Flags = Code.Code.Flags};
    clang::DiagnosticConsumer Ignored;
    const TranslationUnit Variant(Job, TranslationUnit::Stage::Parse, Ignored);
    std::vector<std::string> Errors;
    for (const HeldError &Held : Variant.heldErrors()) {
      const clang::PresumedLoc At = Held[0].getLocation().getPresumedLoc();
      Errors.push_back(fmt::format(
          "{}:{}:{}: {}", llvm::sys::path::filename(At.getFilename()).str(),
          At.getLine(), At.getColumn(), Held[0].getMessage().str()));
    }
    return Errors;
  }
};

TEST_F(Cutting, KeepsOnlyWhatAKernelNeeds) {
  load("a.cu", R"(
    #include <vector>
    #include <torch/extension.h>
    #include "absent.h"
    using namespace std;
    #define BLOCK /*BLOCK=*/64/**/
    #define OTHER /*OTHER=*/2/**/
    const int n = 1000;
    vector<float> scale;
    struct Pair {
      float a, b;
      __device__ float sum() const;
      void print() const { hostOnly(a); }
    private:
      int unused : 3;
    };
    __device__ float Pair::sum() const { return a + b; }
    void twice(vector<float> &hostOnly) {}
    __device__ float twice(Pair p) { return 2 * p.sum(); }
    __global__ void other() { twice({OTHER, 0}); }
    __global__ void k(int n, Pair *p, float *scale) {
      float other = twice(p[n]);
      scale[BLOCK] = other;
    }
    void k(torch::Tensor hostOnly) { k<<<1, BLOCK>>>(0, 0, 0); }
    PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("hostOnly", &k); }
    int main() { hostOnly(); })");
  const Extract Code = Source->kernel(*named("twice").getAsFunction());
  EXPECT_THAT(Code.Tunables, IsEmpty());
  const auto Kernels =
      named("k").getDeclContext()->lookup(named("k").getDeclName());
  const Extract K = Source->kernel(**std::ranges::find_if(Kernels, [](auto *D) {
    return D->getAsFunction()->getNumParams() == 3;
  }));
  EXPECT_THAT(K.Tunables, ElementsAre("BLOCK"));
  EXPECT_THAT(K.Code.Text,
              AllOf(HasSubstr("#define BLOCK @{BLOCK}\n"), HasSubstr("a + b"),
                    Not(HasSubstr("hostOnly")), Not(HasSubstr("#include")),
                    Not(HasSubstr("OTHER")), Not(HasSubstr("1000")),
                    Not(HasSubstr("vector"))));
  EXPECT_THAT(errorsOf(K), IsEmpty());
  EXPECT_FALSE(Source->reportErrors(K));
}

TEST_F(Cutting, FollowsEveryBranch) {
  write("inc/fast.h", "#pragma once\n#include \"both.h\"\n"
                      "float fast(float x) { return both(x); }");
  write("inc/both.h", "#pragma once\nfloat both(float x) { return x; }\n");
  load("a.cl", R"(
    #if MODE == 1
    #include <fast.h>
    #endif
    #include <both.h>
    #if MODE == 2
    static
    #endif
    #if MODE
    float pick(float x, int y) {
    #else
    float pick(float x) {
    #endif
      return both(x);
    }
    float unwanted(void) { return 0; }
    #if 0
    this isn't code {
    #endif
    kernel void k(global float *x) {
    #if MODE == 1
      if (x[0] > 0) {
        x[0] = fast(pick(1, 2));
    #elif MODE == 0
      x[0] = pick(1);
    #endif
      x[1] = 0;
    #if MODE == 1
      } x[2] = 0;
    #endif
    }
    kernel void later(void) { unwanted(); })",
       {"-I" + path("inc"), "-DMODE=2"}, {macroPlaceholder("MODE", "0")});
  Extract Code = kernel();
  EXPECT_THAT(Code.Code.Flags, ElementsAre("-I" + path("inc")));
  EXPECT_THAT(Code.Code.Text, Not(HasSubstr("unwanted")));
  Code.Code.Flags.clear();
  for (const std::int64_t Mode : {0, 1, 2})
    EXPECT_THAT(errorsOf(Code, {{"MODE", Mode}}), IsEmpty()) << Mode;
}

TEST_F(Cutting, SeesThroughMacros) {
  load("a.cu", R"(
    #define WIDTH /*WIDTH=*/1/**/
    #define JOIN2(a, b) a##b
    #define JOIN(a, b) JOIN2(a, b)
    #define HD __host__ __device__
    #define BEGIN namespace lib {
    #define END }
    #define GETTER(name, v) HD int name() { return v; }
    #define LOOP(i) for (int i = 0; i < 2; ++i) {
    BEGIN
    HD int load1() { return 1; }
    HD int load4() { return 4; }
    GETTER(unwanted, 0)
    #if WIDTH == 1
    GETTER(get, 1)
    #else
    GETTER(get, 2)
    GETTER(extra, 2)
    #endif
    END
    __global__ void k(int *x) {
      LOOP(i) x[i] = lib::JOIN(load, WIDTH)() + lib::get(); }
    #if WIDTH > 1
      x[2] = lib::extra();
    #endif
    }
    void host() { lib::unwanted(); })");
  const Extract Code = kernel();
  EXPECT_THAT(Code.Code.Text, Not(HasSubstr("unwanted")));
  EXPECT_THAT(errorsOf(Code), IsEmpty());
  EXPECT_THAT(errorsOf(Code, {{"WIDTH", 4}}), IsEmpty());
}

TEST_F(Cutting, ReadsEachKindOfDeclaration) {
  load("a.cu", R"(
    typedef struct { float v; } Box, *BoxPointer;
    typedef float (*Function)(float);
    typedef float Row[4] __attribute__((aligned(16)));
    struct __align__(8) Base { int b; };
    template <typename T, int N = (3 > 2)> struct Vec final : Base, Box {
      T v[N];
      __device__ Vec() : Base{1}, v{} {}
      __device__ T operator()(int i) const { return v[i]; }
      friend __device__ Vec operator-(Vec a) { return a; }
    };
    template <> struct Vec<char> { static const int Size; };
    const int Vec<char>::Size = 5;
    enum Colour : int { Red = 1, Green };
    enum class Mode { A } constexpr Chosen = Mode::A;
    __constant__ float table[2] = {1, 2}, second{3};
    constexpr int Paren(7);
    template <class T> constexpr T Pi = T(3);
    __device__ float4 operator+(float4 a, float4 b) { return a; }
    struct Unwanted {};
    __device__ Unwanted operator+(Unwanted a, Unwanted) { return a; }
    namespace outer::inner { inline namespace v1 { __device__ int deep(); } }
    __device__ int outer::inner::deep() { return 1; }
    namespace alias = outer::inner;
    namespace more { __device__ auto trailing() -> int { return 1; } }
    using more::trailing;
    namespace { [[maybe_unused]] constexpr auto Lambda = [](int i) { return i; }; }
    extern "C" { __device__ struct Base make(void) { return {}; } }
    template <int N> __global__ void k(BoxPointer p, Function f, Row *r, float4 *q) {
      static_assert(Vec<char>::Size == 5 && Chosen == Mode::A && Lambda(N), "");
      p->v = (-Vec<int>())(Green) + second + Paren + Pi<float> + alias::deep() +
             trailing() + make().b;
      *q = *q + *q;
    }
    template __global__ void k<99>(Box *, Function, Row *, float4 *);)");
  Extract Code = kernel();
  EXPECT_THAT(Code.Code.Text,
              AllOf(Not(HasSubstr("Unwanted")), Not(HasSubstr("99")),
                    HasSubstr("inner::deep() {")));
  Code.Code.Text += "auto *entry = &k<1>;";
  EXPECT_THAT(errorsOf(Code), IsEmpty());
}

/// Declarations that tokens alone misread, with a use of each.
constexpr std::pair<const char *, const char *> HardDeclarations[] = {
    {"template <int N, bool Small = N < 64> struct Tile {\n"
     "  static constexpr int v = Small; void show() { hostOnly(); } };",
     "Tile<4>::v"},
    {"template <class T> requires requires(T a) { a + a; }\n"
     "__device__ T twice(T a) { return a + a; }",
     "twice(1)"},
    {"template <class T> concept Addable = requires(T a) { a + a; };\n"
     "template <Addable T> __device__ T sum(T a) requires(sizeof(T) < 9) {\n"
     "  return a; }",
     "sum(1)"},
    {"template <class T> struct Box { __device__ Box(int) {} T v; };\n"
     "Box(int) -> Box<float>;",
     "Box(1).v"},
    {"#define OPEN(name) static const __device__ int name[] = {\n"
     "#define CLOSE() }\nOPEN(table) 1, 2, CLOSE();",
     "table[1]"},
    {"#define FUNCTION(name) __device__ int name() {\n#define END }\n"
     "FUNCTION(one) return 1; END",
     "one()"},
    {"constexpr int A = 1, B = A < 2, C = B > 0;", "B"}};

TEST_F(Cutting, ReadsHardDeclarationsWhetherOrNotTheirBranchIsParsed) {
  for (const auto &[Declaration, Use] : HardDeclarations) {
    SCOPED_TRACE(Declaration);
    const std::string Text = fmt::format(
        "void hostOnly();\n#if MODE\n{}\n#endif\nvoid host() {{ hostOnly(); "
        "}}\n"
        "__global__ void k(int *x) {{\n#if MODE\n*x = {};\n#endif\n}}",
        Declaration, Use);
    std::set<std::string> Digests;
    for (const char *Default : {"0", "1"}) {
      load("a.cu", Text, {"-std=c++20"}, {macroPlaceholder("MODE", Default)});
      const Extract Code = kernel();
      EXPECT_THAT(Code.Code.Text, Not(HasSubstr("hostOnly")));
      EXPECT_THAT(errorsOf(Code, {{"MODE", 0}}), IsEmpty());
      EXPECT_THAT(errorsOf(Code, {{"MODE", 1}}), IsEmpty());
      Digests.insert(Code.Digest);
    }
    EXPECT_EQ(Digests.size(), 1U);
  }
}

TEST_F(Cutting, KnowsLocalsAndMembersOfAnyType) {
  load("a.cu", R"(
    const int input = 11111, count = 22222, next = 33333, Rows = 44444;
    constexpr int used = 55555;
    template <int Rows> struct Node { Node *next; int v[Rows]; };
    template <class T> __global__ void k(T *input, Node<2> **nodes) {
      const T count = input[0], thrust = [](T used) { return used; }(used);
      nodes[0]->next->v[0] = count + thrust + __popc(1);
    })");
  const Extract Code = kernel();
  for (const char *Unwanted : {"11111", "22222", "33333", "44444"})
    EXPECT_THAT(Code.Code.Text, Not(HasSubstr(Unwanted)));
  EXPECT_THAT(Code.Code.Text, HasSubstr("55555"));
  EXPECT_THAT(Code.Code.LibraryNames, AllOf(testing::Contains("__popc"),
                                            Not(testing::Contains("thrust"))));
}

TEST_F(Cutting, FindsAWaitForTheGridHoweverItIsWritten) {
  const auto Waits = [&](const std::string &Statement) {
    load("a.cu", R"(
      #include <cooperative_groups.h>
      namespace cg = cooperative_groups;
      using Grid = cg::grid_group;
      template <class G> __device__ void meet(G &group) { group.sync(); }
      __device__ void any(cg::thread_group group) { group.sync(); }
      __device__ int rank(const Grid &grid) { return grid.thread_rank(); }
      __global__ void k(int *x) {
        Grid all = cg::this_grid();
        auto block = cg::this_thread_block();
        x[rank(all)] = 1;)" +
                     Statement + "}");
    return synchronizesGrid(*named("k").getAsFunction());
  };
  for (const char *Yes :
       {"all.sync();", "cg::sync(all);", "meet(all);", "any(all);",
        "auto copy = all; [&] { copy.sync(); }();"})
    EXPECT_TRUE(Waits(Yes)) << Yes;
  for (const char *No : {"", "meet(block); any(block);", "/* all.sync(); */",
                         "if constexpr (false) all.sync();",
                         "{ auto all = block; all.sync(); }"})
    EXPECT_FALSE(Waits(No)) << No;
}

TEST_F(Cutting, TellsTunablesOfOneNameApart) {
  load("a.cu", R"(
    constexpr int Tile = /*Tile=*/8/**/;
    namespace a { constexpr int N = /*a::N=*/1/**/; }
    namespace b { constexpr int N = /*b::N=*/2/**/; }
    static_assert(a::N != 3, "mine");
    static_assert(a::N != b::N, "shared");
    #define TWICE (2 * N)
    namespace a { template <int Tile> __global__ void k(int *x) {
      #pragma unroll N
      for (int i = 0; i < Tile; ++i) x[i] = 0;
    } }
    __global__ void k(int *x) { { int Tile = 0; } *x = b::N + Tile; })");
  const Extract Inner = kernel("a::k", "&a::k<4>");
  EXPECT_THAT(Inner.Tunables, ElementsAre("a::N"));
  EXPECT_THAT(errorsOf(Inner, {{"a::N", 2}}), IsEmpty());
  EXPECT_THAT(errorsOf(Inner, {{"a::N", 3}}), ElementsAre(HasSubstr("mine")));
  EXPECT_THAT(kernel().Tunables, ElementsAre("Tile", "b::N"));
  EXPECT_THAT(kernel("a::k", "&a::k<@{b::N}>").Tunables,
              ElementsAre("a::N", "b::N"));
}

TEST_F(Cutting, KeepsLinesColumnsAndStrings) {
  write("my dir/h.h", "\n\n\n\n\n\n\nint helper(void) { return  one; }");
  load("a.cl",
       "\xEF\xBB\xBF#include \"my dir/h.h\" // caf\xE9\r\n"
       "#define LONG 1 + \\\r\n 2\r\n"
       "#if N > 1\r\n\r\n\r\n\r\n\r\n\r\n#define X\r\n#endif\r\n"
       "kernel void k(void) { /* a\r\n */ helper() + two + LONG;\r\n"
       "#ifdef X\r\n#endif\r\n printf(\"@{N}\"); three; }",
       {}, {macroPlaceholder("N", "1")});
  const Extract Code = kernel();
  EXPECT_THAT(errorsOf(Code),
              ElementsAre(HasSubstr("h.h:8:28:"), HasSubstr("a.cl:13:16:"),
                          HasSubstr("a.cl:16:")));
  EXPECT_THAT(fill(Code.Code.Text), HasSubstr("\"@\" \"{N}\""));
  EXPECT_EQ(Code.Code.Text.find_first_of("\r\xE9\xEF"), std::string::npos);
}

TEST_F(Cutting, ReportsOnlyRealErrorsInTheKernel) {
  load("a.cu", R"(
    #include "helpers.h"
    #include <cub/cub.cuh>
    __global__ void intrinsics(int *x, half *h) {
      *x = __dp4a(1, 2, 3) + tex2D<int>(0, 1, 2) + isnan(1.f); *h = hexp(*h); }
    __global__ void library(int *x) { cub::BlockReduce<int, 32>().Sum(*x); }
    __global__ void k(int *x) { *x = helper(1); }
    int main() { broken broken broken; })");
  EXPECT_FALSE(Source->reportErrors(kernel("intrinsics")));
  EXPECT_FALSE(Source->reportErrors(kernel("library")));
  EXPECT_TRUE(Source->reportErrors(kernel()));
  EXPECT_THAT(diagnostics(),
              testing::StartsWith("use of undeclared identifier 'helper'\n"
                                  "'helpers.h' was not found"));
}

TEST_F(Cutting, EndsOnHeadersThatIncludeEachOther) {
  write("x.h", "#ifndef X\n#define X\n#include \"y.h\"\nint x(void);\n#endif");
  write("y.h", "#include \"x.h\"\n#ifdef NEVER\n#include \"y.h\"\n#endif");
  load("a.cl", "#include \"y.h\"\nkernel void k(void) { x(); }");
  EXPECT_THAT(errorsOf(kernel()), IsEmpty());
}

class Digest : public Extraction {
protected:
  std::string of(const std::string &Text, const std::string &Name = "a.cu",
                 const std::vector<std::string> &Flags = {"-DSTEP=1"}) {
    load(Name, Text, Flags, {macroPlaceholder("DEPTH", "2")});
    return kernel().Digest;
  }

  std::string after(const std::string &From, const std::string &To) {
    EXPECT_THAT(Original, HasSubstr(From));
    return of(replaceAll(Original, From, To));
  }

  const std::string Original = R"cu(
    #include <cstdio>
    #define TUNE(x) _Pragma(#x)
    #pragma tune param(BLOCK: 32, 64)
    #define BLOCK /*BLOCK=*/32/**/
    TUNE(tune param(DEPTH: 1, 2))
    constexpr float Gain = 1.5f;
    const int n = 100;
    template <class T> struct Box { T v; };
    __device__ float slow(float x) { return x / 3; }
    __global__ void k(int n, Box<Box<float>> *x) {
      _Pragma("tune restrict(BLOCK > 8)")
    #if BLOCK > 32
      x->v.v = slow(DEPTH);
    #else
      x[n].v.v = Gain * STEP; // fast
    #endif
    }
    int main() { return n; })cu";
};

TEST_F(Digest, LeavesOutWhatDoesNotChangeResults) {
  const std::string Expected = of(Original);
  for (const auto &[From, To] : std::map<std::string, std::string>{
           {"// fast", "/* quick */"},
           {"float>>", "float> >"},
           {"\n", "\r\n\r\n"},
           {"*/32/*", "*/(32 + 32)/*"},
           {"32, 64", "32, 64, 128"},
           {"1, 2))", "1, 2, 3))"},
           {"BLOCK > 8", "BLOCK > 16"},
           {"n = 100", "n = 200"},
           {"return n;", "k<<<1, 1>>>(1, 0);"},
           {"<cstdio>", "<cstdlib>"},
           {"constexpr float", "#ifndef DEPTH\n#define DEPTH "
                               "/*DEPTH=*/1/**/\n#endif\nconstexpr float"}})
    EXPECT_EQ(after(From, To), Expected) << From;
  EXPECT_EQ(of(Original, "else where/b.cu",
               {"-DNDEBUG", "-DSTEP", "-DDEPTH=1", "-I/opt", "-O3"}),
            Expected);
  write("moved.h",
        "#ifndef MOVED\n#define MOVED\nconstexpr float Gain = 1.5f;\n#endif");
  EXPECT_EQ(after("constexpr float Gain = 1.5f;", "#include \"moved.h\""),
            Expected);
}

TEST_F(Digest, CoversAllThatReachesTheKernel) {
  std::set<std::string> Seen{of(Original), of(Original, "a.cu", {"-DSTEP=2"})};
  EXPECT_EQ(Seen.size(), 2U);
  for (const auto &[From, To] : std::map<std::string, std::string>{
           {"x / 3", "x / 4"},
           {"slow(DEPTH)", "slow(-DEPTH)"},
           {"1.5f", "2.5f"},
           {"T v;", "T v, w;"},
           {"BLOCK > 32", "BLOCK >= 32"},
           {"template <", "#pragma pack(1)\ntemplate <"}})
    EXPECT_TRUE(Seen.insert(after(From, To)).second) << From;
}

TEST_F(Digest, MakesAFingerprintWithTheLaunchAndItsFiles) {
  const LaunchIdentity A{"a", "", {"block", "64"}, {write("x.npy", "1")}};
  const LaunchIdentity B{"b"};
  const std::string Expected = fingerprint({A, B});
  EXPECT_EQ(fingerprint({B, {"a", "", A.Description, {write("y.npy", "1")}}}),
            Expected);
  EXPECT_NE(fingerprint({{"a", "r", A.Description, A.InputFiles}, B}),
            Expected);
  EXPECT_NE(fingerprint({{"a", "", {"block6", "4"}, A.InputFiles}, B}),
            Expected);
  write("x.npy", "2");
  EXPECT_NE(fingerprint({A, B}), Expected);
  EXPECT_THAT([&] { fingerprint({{.InputFiles = {path("no.npy")}}}); },
              failsWith("no.npy"));
}

} // namespace
} // namespace pragmatune

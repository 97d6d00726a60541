#include "pragmas/lower/Terms.h"
#include "pragmas/parse/TranslationUnit.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Variant.h"
#include "runtime/support/Text.h"
#include "test/unit/pragmas/SourceFolder.h"
#include "tool/rewrite/Rewrite.h"

#include <clang/AST/ASTContext.h>
#include <fmt/format.h>

#include <random>

namespace pragmatune {
namespace {

class Property : public SourceFolder {
protected:
  int between(int Low, int High) { return Low + int(Rng() % (High - Low + 1)); }
  template <typename T> const T &oneOf(const std::vector<T> &Choices) {
    return Choices[between(0, Choices.size() - 1)];
  }
  std::string word(const std::vector<std::string> &Choices) {
    return oneOf(Choices);
  }

  /// Few parentheses, so that precedence counts.
  std::string expression(int Depth) {
    if (Depth == 0)
      return word({"A", "B", "C", "SUM", "Derived", "0L", "1L", "3L", "0x10L",
                   "017L", "1'000L", "4611686018427387904L"});
    const std::string X = expression(Depth - 1),
                      Y = expression(between(0, Depth - 1));
    switch (between(0, 11)) {
    case 0:
      return word({"- ", "~", "+ "}) + X;
    case 1:
      return fmt::format("({} ? {} : {})", X, Y, expression(0));
    case 2:
      return fmt::format("{}({}, {})", word({"min", "max", "MIX", "mean"}), X,
                         Y);
    case 3:
      return fmt::format("(long)({} {} {})", X,
                         word({"<", "<=", ">", ">=", "==", "!=", "&& !", "||"}),
                         Y);
    case 4:
      return fmt::format("static_cast<long>({} % 1024 * 0.75)", expression(0));
    case 5:
      return fmt::format("(({}) % 64 {} {})", X, word({"<<", ">>"}),
                         between(0, 9));
    default:
      return X +
             word({" + ", " - ", " * ", " / ", " % ", " & ", " | ", " ^ "}) + Y;
    }
  }

  std::string integerType() {
    return word({"signed char", "unsigned char", "short", "unsigned short",
                 "int", "unsigned", "long", "unsigned long long", "size_t",
                 "uint8_t", "bool"});
  }

  /// Mixes every integer type. Only unsigned operands are shifted left, since a
  /// clause keeps all the bits of `1 << 31`.
  std::string mixed(int Depth) {
    if (Depth == 0)
      return word({"A", "U", "W", "Byte", "Short", "Macro", "Wrapped", "3",
                   "7u", "200", "0xfffffff0", "4294967295", "2654435761u",
                   "5ul", "0x9E3779B97F4A7C15ull", "UINT64_MAX",
                   "sizeof(int)"});
    const std::string X = mixed(Depth - 1), Y = mixed(between(0, Depth - 1));
    switch (between(0, 9)) {
    case 0:
      return fmt::format("({}{})", word({"- ", "~"}), X);
    case 1:
      return fmt::format("({} ? {} : {})", mixed(0), X, Y);
    case 2:
      return fmt::format("{}({}, {})", word({"min", "max", "scaled"}), X, Y);
    case 3:
      return fmt::format("({})({})", integerType(), X);
    case 4:
      return fmt::format("(({} + {}) {} {})", X, word({"0ul", "0ull"}),
                         word({"<<", ">>"}), between(0, 63));
    case 5:
      return fmt::format("((unsigned)({}) {} {})", X, word({"<<", ">>"}),
                         between(0, 31));
    default:
      return fmt::format(
          "({} {} {})", X,
          word({"+", "-", "*", "/", "%", "&", "|", "^", "<", ">=", "=="}), Y);
    }
  }

  /// Calls Compare with the constants v0, v1 and so on of Checks, as Clang has
  /// them in some configurations.
  void forEachConstant(const std::string &Path, const Analysis &Source,
                       const std::string &Checks,
                       llvm::function_ref<void(const ExprText &, const Config &,
                                               const clang::VarDecl &)>
                           Compare) {
    for (int Round = 0; Round < 8; ++Round) {
      Config Chosen;
      for (const Parameter &Param : Source.Unattached.Parameters)
        Chosen[Param.Name] = oneOf(Param.Values);
      // Before C++20, a negative number cannot be shifted left.
      ParseJob Job = prepareJob({.Path = Path, .Flags = {"-std=c++20"}});
      Job.Epilogue = Checks;
      for (const FileChange &Change :
           rewrite(Source, valuesFor(Source, {}, Chosen)).Files)
        Job.Edited[Change.Path] = Change.After;
      clang::IgnoringDiagConsumer Silent;
      const TranslationUnit Unit(Job, TranslationUnit::Stage::Parse, Silent);
      for (const auto &[I, R] :
           llvm::enumerate(Source.Unattached.Restrictions)) {
        SCOPED_TRACE(R.Text + " with " + toString(Chosen));
        Compare(R.Condition, Chosen,
                *Unit.context()
                     .getTranslationUnitDecl()
                     ->lookup(&Unit.context().Idents.get(fmt::format("v{}", I)))
                     .find_first<clang::VarDecl>());
      }
    }
  }

  Analysis analyzed(const std::string &Path) const {
    return analyze({{Path}}).value();
  }

  std::mt19937_64 Rng{2};
};

TEST_F(Property, ExpressionsAgreeWithClang) {
  constexpr std::size_t Count = 400;
  std::string Text = R"(
#pragma tune param(A: -7, 0, 5) param(B: -1, 2, 12) param(C: 1, 3000000000)
#define A 5L
constexpr long B = 2;
enum : long { C = 1 };
#define SUM A + B
#define MIX(x, y) ((x) * 2 - y)
constexpr long Derived = A * 3 - B;
constexpr long mean(long x, long y) { return (x + y) / 2; }
)",
              Checks;
  for (std::size_t I = 0; I < Count; ++I) {
    // With a tunable in it, a fault is no mistake.
    const std::string E =
        fmt::format("0 * A + ({})", expression(between(1, 4)));
    Text += fmt::format("#pragma tune restrict({} + {})\n", E, I);
    Checks += fmt::format("constexpr long v{1} = {0} + {1};\n", E, I);
  }
  const std::string Path = write("expressions.cu", Text);
  const Analysis Source = analyzed(Path);
  ASSERT_EQ(Source.Unattached.Restrictions.size(), Count);

  std::size_t Values = 0, Faults = 0;
  forEachConstant(Path, Source, Checks,
                  [&](const ExprText &Ours, const Config &Chosen,
                      const clang::VarDecl &Theirs) {
                    if (Theirs.hasConstantInitialization())
                      EXPECT_EQ(evaluate(Ours, Chosen), constantValue(Theirs));
                    else
                      EXPECT_THROW(evaluate(Ours, Chosen), Error);
                    ++(Theirs.hasConstantInitialization() ? Values : Faults);
                  });
  EXPECT_GT(Values, 4 * Count);
  EXPECT_GT(Faults, Count / 4);
}

TEST_F(Property, EveryIntegerTypeWrapsAsForClang) {
  constexpr std::size_t Count = 800;
  std::string Text = R"(
#pragma tune param(A: -7, 0, 5) param(U: 0, 8, 4000000000) param(W: 1, 1 << 62)
#pragma tune param(Byte: 0, 3, 255) param(Short: -32768, 9) param(Macro: 1, 33)
constexpr int A = 5;
constexpr unsigned U = 8;
constexpr uint64_t W = 1;
constexpr uint8_t Byte = 3;
constexpr short Short = 9;
#define Macro 1u
constexpr unsigned short Wrapped = -Macro * 1000 + A;
constexpr unsigned scaled(unsigned x, short y) { return x * 3 - y; }
)",
              Checks;
  for (std::size_t I = 0; I < Count; ++I) {
    const std::string E =
        fmt::format("({})(0 * A + {})", I % 2 ? "long" : integerType(),
                    mixed(between(1, 4)));
    Text += fmt::format("#pragma tune restrict((long){} ^ {})\n", E, I);
    Checks += fmt::format("constexpr long v{1} = (long){0} ^ {1};\n", E, I);
  }
  const std::string Path = write("integers.cu", Text);
  const Analysis Source = analyzed(Path);
  ASSERT_EQ(Source.Unattached.Restrictions.size(), Count);

  std::size_t Values = 0;
  forEachConstant(Path, Source, Checks,
                  [&](const ExprText &Ours, const Config &Chosen,
                      const clang::VarDecl &Theirs) {
                    // An `int` that overflows has no value for Clang, and 64
                    // bits for us.
                    if (!Theirs.hasConstantInitialization())
                      return;
                    EXPECT_EQ(evaluate(Ours, Chosen), constantValue(Theirs))
                        << Ours;
                    ++Values;
                  });
  EXPECT_GT(Values, 6 * Count);
}

TEST_F(Property, RewritingSetsTheValuesOnceAndForAll) {
  // The values of a tunable, and a definition with {0} for its name.
  const std::vector<std::pair<std::string, std::string>> Forms = {
      {"-3 to 3", "#define {0} 1 // one"},
      {"-3 to 3", "#define {0}\t( -1 )"},
      {"pow2(1, 4096)", "#ifndef {0}\n#define {0} 16u\n#endif"},
      {"pow2(1, 4096)", "#define {0} \\\n  (1 << 4)"},
      {"true, false", "#define {0} 0"},
      {"true, false", "constexpr bool {0}{{true}};"},
      {"-3 to 3", "static const int a{0} = 0, {0} = 1 + 1, z{0} = {0};"},
      {"-3 to 3", "void f{0}() {{ const long {0}(2L); }}"},
      {"0.5 to 3 by 0.5, 1e-7", "constexpr float {0} = 1.f;"},
      {"-3 to 3", "enum {{ {0} = 0x2, z{0} }};"},
      {"float, float4, unsigned char", "typedef float {0};"},
      {"float, float4, unsigned char", "using {0} = /* c */ unsigned char;"},
      {"1 to 9", "template <int {0} = 3> struct S{0};"},
      {"int, double2", "template <class {0} = int> struct S{0};"},
      {"1 to 9) default(2", "int a{0}[{0}];"}};
  for (int Round = 0; Round < 12; ++Round) {
    std::string Text;
    for (int I = 0; I < 10; ++I) {
      const auto &[Values, Definition] = oneOf(Forms);
      Text += fmt::format(
          fmt::runtime("#pragma tune param({0}: {1})\n" + Definition + "\n"),
          fmt::format("T{}", I), Values);
    }
    const std::string Path = write(
        "rewritten.cu", Round % 2 ? replaceAll(Text, "\n", "\r\n") : Text);
    const Analysis Before = analyzed(Path);
    Config Wanted, Expected = defaultConfig(Before.Unattached);
    for (const Parameter &Param : Before.Unattached.Parameters)
      if (between(0, 3) > 0)
        Expected[Param.Name] = Wanted[Param.Name] = oneOf(Param.Values);
    for (const FileChange &Change :
         rewrite(Before, valuesFor(Before, {}, Wanted)).Files)
      replaceFile(Change.Path, Change.After);

    SCOPED_TRACE(readFile(Path));
    const Analysis After = analyzed(Path);
    EXPECT_EQ(defaultConfig(After.Unattached), Expected);
    EXPECT_TRUE(rewrite(After, valuesFor(After, {}, Wanted)).Files.empty());
    ParseJob Job = prepareJob({Path});
    for (const auto &[Name, V] : Expected)
      if (!Wanted.contains(Name) && Text.find("[" + Name + "]") != Text.npos)
        Job.Defines[Name] = toString(V);
    clang::IgnoringDiagConsumer Silent;
    EXPECT_TRUE(TranslationUnit(Job, TranslationUnit::Stage::Parse, Silent)
                    .heldErrors()
                    .empty());
  }
}

} // namespace
} // namespace pragmatune

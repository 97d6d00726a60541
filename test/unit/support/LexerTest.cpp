#include "runtime/support/Lexer.h"

#include <gmock/gmock.h>

#include <random>

namespace pragmatune {
namespace {

using testing::ElementsAre;

TEST(Lexer, KeepsLiteralsWholeAndDropsComments) {
  EXPECT_THAT(tokenLines("\xEF\xBB\xBFx = \"a//\\\"\" /* \n */ 1'000 \\\r\n+ "
                         "R\"(\")\" // y\rz"),
              ElementsAre(ElementsAre("x", "=", "\"a//\\\"\"", "1'000", "+",
                                      "R\"(\")\""),
                          ElementsAre("z")));
}

TEST(Lexer, FindsIncludesInEveryBranchAndNoneInComments) {
  std::vector<std::string_view> Names;
  for (const IncludeLine &Line : findIncludes(
           "#if 0\n # include<a b/c.h> // d\r\n#endif\n/*\n#include \"e\"\n*/"
           "#include \"f.h\"\n#include NAME\n#include <g\n"))
    Names.push_back(Line.name());
  EXPECT_THAT(Names, ElementsAre("a b/c.h", "f.h"));
}

TEST(Lexer, AnyTextIsCutIntoPiecesOfItself) {
  std::mt19937 Rng(1);
  constexpr std::string_view Alphabet = "/*\"'\\R()1a\n\r ";
  for (int Case = 0; Case < 2000; ++Case) {
    std::string Text(1 + Rng() % 12, ' ');
    for (char &C : Text)
      C = Alphabet[Rng() % Alphabet.size()];
    const std::size_t Length = tokenLength(Text);
    ASSERT_TRUE(Length > 0 && Length <= Text.size()) << Text;
  }
}

} // namespace
} // namespace pragmatune

#include "runtime/plan/Formula.h"
#include "runtime/plan/Variant.h"
#include "test/unit/Errors.h"

using namespace pragmatune;

namespace {

std::string valueOf(const std::string &Text) {
  const Bindings Names{{"n", 10}, {"T", "float4"}, {"min", 3}};
  EXPECT_EQ(evaluate(Expr::parse(Text).str(), Names), evaluate(Text, Names));
  return toString(evaluate(Text, Names));
}

TEST(Expr, FollowsThePrecedenceAndConversionsOfCpp) {
  EXPECT_EQ(valueOf("1 + 2 * 3 << 1"), "14");
  EXPECT_EQ(valueOf("10 - (4 - 1)"), "7");
  EXPECT_EQ(valueOf("-7 / 2"), "-3");
  EXPECT_EQ(valueOf("-7 % 2"), "-1");
  EXPECT_EQ(valueOf("n / 4.0"), "2.5");
  EXPECT_EQ(valueOf("n > 5 ? 1 : 2.0"), "1.0");
  EXPECT_EQ(valueOf("1 << 40"), "1099511627776");
  EXPECT_EQ(valueOf("n == 10 || 1 / 0"), "true");
}

TEST(Expr, HasItsFunctions) {
  EXPECT_EQ(valueOf("ceil_div(n, 4)"), "3");
  EXPECT_EQ(valueOf("round_up(n, 4)"), "12");
  EXPECT_EQ(valueOf("min(min, n)"), "3");
  EXPECT_EQ(valueOf(R"(match(T, "float", 4, "float4", 16))"), "16");
}

TEST(Expr, RefusesWhatHasNoValue) {
  for (const char *Text : {"9223372036854775807 + 1", "1 << 63",
                           "(-9223372036854775807 - 1) / -1"})
    EXPECT_THAT([&] { valueOf(Text); }, failsWith("overflow")) << Text;
  EXPECT_THAT([] { valueOf("n % 0"); }, failsWith("zero"));
  EXPECT_THAT([] { valueOf("m + 1"); }, failsWith("'m'"));
  EXPECT_THROW(valueOf("T + 1"), Error);
  EXPECT_THROW(valueOf("(1 +"), SyntaxError);
  EXPECT_THROW(valueOf(std::string(100'000, '(') + "1"), Error);
}

TEST(Value, ReadsWhatItWrites) {
  for (const Value &V : {Value(-3), Value(0.1), Value(2.0), Value(1e300),
                         Value(true), Value("unsigned int")})
    EXPECT_EQ(parseValue(toString(V)), V);
}

TEST(Variant, SettingsGoByBareOrQualifiedNames) {
  const std::vector<Plan> Plans{
      {.Parameters = {{.Name = "Items",
                       .QualifiedName = "launch::Items",
                       .Values = {1, 2},
                       .Default = 1}}}};
  const std::vector<ValueLists> Two{{{"Items", {2}}}};
  EXPECT_EQ(parseSettings(Plans, {"Items=2"}), Two);
  EXPECT_EQ(parseSettings(Plans, {"launch::Items=2"}), Two);
  EXPECT_THAT([&] { parseSettings(Plans, {"Itens=2"}); },
              failsWith("did you mean 'Items'"));
  EXPECT_THROW(parseSettings(Plans, {"Items=float"}), UsageError);
}

} // namespace

#include "runtime/check/Blame.h"
#include "runtime/check/Cover.h"
#include "runtime/plan/Formula.h"

#include <gmock/gmock.h>
#include <set>

using namespace pragmatune;

namespace {

std::vector<Parameter> tunables() {
  return {
      {.Name = "BLOCK", .Values = {32, 64, 96, 128, 192, 256}, .Default = 32},
      {.Name = "ITEMS", .Values = {1, 2, 4, 8}, .Default = 1},
      {.Name = "FAST", .Values = {false, true}, .Default = false},
      {.Name = "T", .Values = {"float", "float4"}, .Default = "float"}};
}

/// Also checks that the remedies exclude the failures and nothing else.
std::string blame(const std::string &Fault) {
  const Space Domain(tunables(), {});
  std::array<std::vector<Bindings>, 2> ByFault;
  for (const Point &P : Domain.list(100).value_or(std::vector<Point>()))
    ByFault.at(toInteger(evaluate(Fault, Domain.config(P))))
        .push_back(Domain.config(P));
  std::string Text, Remedy = "true";
  for (const Blame &Cause : findBlame(tunables(), {}, ByFault[1], ByFault[0])) {
    Text += (Text.empty() ? "" : "; ") + Cause.Description;
    Remedy += " && (" + Cause.Remedy + ")";
  }
  for (const bool Faulty : {false, true})
    for (Bindings Values : ByFault.at(Faulty)) {
      Values.insert({{"float", "float"}, {"float4", "float4"}});
      EXPECT_EQ(evaluate(Remedy, Values), Value(!Faulty)) << Remedy;
    }
  return Text;
}

TEST(Blame, FindsTheSimplestCause) {
  EXPECT_EQ(blame("BLOCK % 3 == 0"), "BLOCK not a power of two");
  EXPECT_EQ(blame("ITEMS == 4"), "ITEMS = 4");
  EXPECT_EQ(blame("BLOCK > 100"), "BLOCK >= 128");
  EXPECT_EQ(blame("BLOCK * ITEMS > 512"), "BLOCK * ITEMS >= 768");
  EXPECT_EQ(blame("FAST && T == \"float4\""), "FAST = true and T = float4");
  EXPECT_EQ(blame("BLOCK % 3 == 0 || ITEMS == 8"),
            "BLOCK not a power of two; ITEMS = 8");
}

std::set<std::array<std::size_t, 4>> pairsOf(const std::vector<Point> &Points) {
  std::set<std::array<std::size_t, 4>> Pairs;
  for (const Point &P : Points)
    for (std::size_t I = 0; I < P.size(); ++I)
      for (std::size_t J = 0; J < I; ++J)
        Pairs.insert({I, P[I], J, P[J]});
  return Pairs;
}

TEST(Cover, TakesEveryValueAndThenEveryPair) {
  const Space Domain(tunables(),
                     {{{.Condition = "BLOCK * ITEMS <= 1024"}, {}}});
  for (unsigned Seed = 0; Seed < 10; ++Seed) {
    EXPECT_EQ(coverPairs(Domain, {}, 7, Seed).ValuesLeft, 0U);
    EXPECT_GT(coverPairs(Domain, {}, 7, Seed).PairsLeft, 0U);
    const Cover All = coverPairs(Domain, {}, 100, Seed);
    EXPECT_EQ(pairsOf(All.Points),
              pairsOf(Domain.list(100).value_or(std::vector<Point>())));
    EXPECT_LT(All.Points.size(), 30U);
  }
}

TEST(Cover, FindsAValueThatSamplingWouldMiss) {
  std::vector<Parameter> Params{
      {.Name = "RARE", .Values = {0, 1}, .Default = 0}};
  for (const char *Name : {"a", "b", "c", "d", "e", "f"})
    Params.push_back(
        {.Name = Name, .Values = {0, 1, 2, 3, 4, 5, 6, 7}, .Default = 0});
  const Space Domain(
      Params, {{{.Condition = "!RARE || a + b + c + d + e + f == 0"}, {}}});
  EXPECT_THAT(coverPairs(Domain, {}, 20, 0).Points,
              testing::Contains(Point{1, 0, 0, 0, 0, 0, 0}));
}

} // namespace

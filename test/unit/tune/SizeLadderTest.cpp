#include "runtime/tune/SizeLadder.h"

#include <gtest/gtest.h>

#include <random>

namespace pragmatune {
namespace {

TEST(SizeLadder, SizesAreSmallerOddMultiplesOfTheirRung) {
  std::mt19937 Rng(1);
  const Plan P{.Parameters = {{"A", "", {3, 20}, 3}}, .Sizes = {"n"}};
  for (int Case = 0; Case < 50; ++Case) {
    const std::int64_t Tuned = (4 + Rng() % 100) << Rng() % 20;
    const SizeLadder Ladder = sizeLadders(P, {{"n", Tuned}}, {}).at(0);
    ASSERT_EQ(Ladder.Rungs.at(0).Multiple, 1);
    for (const SizeRung &Rung : Ladder.Rungs)
      for (const Problem &Size : Rung.Problems) {
        const std::int64_t N = toInteger(Size.at("n"));
        EXPECT_TRUE(N > 0 && N < Tuned) << N << " of " << Tuned;
        EXPECT_EQ(N % (2 * Rung.Multiple), Rung.Multiple)
            << N << " of " << Tuned;
      }
  }
}

TEST(SizeLadder, TheSideOfASquareOrACubeStaysSmall) {
  const auto FirstSize = [](const std::string &Count) {
    const Argument X{.Name = "x",
                     .How = Passing::Buffer,
                     .Types = {{"float", 4, {{.Kind = Scalar::Float}}}},
                     .Count = Count};
    const Plan P{
        .Sizes = {"n"},
        .Launches = {{.Block = {"1"}, .Grid = {"1"}, .Arguments = {X}}}};
    return sizeLadders(P, {{"n", 4096}}, {})
        .at(0)
        .Rungs.at(0)
        .Problems.at(0)
        .at("n");
  };
  EXPECT_EQ(FirstSize("1000 * n"), Value(2049));
  EXPECT_EQ(FirstSize("n * n"), Value(257));
  EXPECT_EQ(FirstSize("n * n * n"), Value(129));
}

TEST(SizeLadder, ADerivedSizeFollowsTheOthers) {
  const Plan P{.Sizes = {"w", "h", "cells"},
               .Problems = {std::vector<ExprText>{"512", "512", "w * h"}}};
  const std::vector<SizeLadder> Ladders =
      sizeLadders(P, {{"w", 512}, {"h", 512}, {"cells", 512 * 512}}, {});
  ASSERT_EQ(Ladders.size(), 3U);
  EXPECT_EQ(Ladders[0].Rungs[0].Problems[0],
            (Problem{{"w", 257}, {"h", 193}, {"cells", 257 * 193}}));
  EXPECT_EQ(Ladders[2].Rungs[0].Problems[0].at("w"), Value(512));
}

} // namespace
} // namespace pragmatune

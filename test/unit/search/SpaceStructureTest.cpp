#include "runtime/search/AdaptiveStrategy.h"
#include "runtime/search/model/Encoding.h"
#include "runtime/search/model/RulesOfThumb.h"
#include "runtime/support/Error.h"

#include <gmock/gmock.h>

#include <cmath>

using namespace pragmatune;
using testing::UnorderedElementsAre;

namespace {

/// A value's position is its logarithm.
Parameter powersOfTwo(std::string Name, int LastLog) {
  Parameter Made{.Name = std::move(Name), .Default = 1};
  for (int Log = 0; Log <= LastLog; ++Log)
    Made.Values.emplace_back(std::int64_t(1) << Log);
  return Made;
}

Space restricted(std::vector<Parameter> Parameters,
                 const std::vector<std::string> &Conditions) {
  std::vector<Constraint> Constraints;
  Constraints.reserve(Conditions.size());
  for (const std::string &Condition : Conditions)
    Constraints.push_back({{.Condition = Condition}, {}});
  return {std::move(Parameters), std::move(Constraints)};
}

std::vector<std::string> quotients(const Space &Domain) {
  const SpaceStructure Structure({.Domain = Domain});
  std::vector<std::string> Names;
  for (const NestedSizes &Pair : Structure.nestings())
    Names.push_back(Domain.parameters()[Pair.Outer.Index].Name + "/" +
                    Domain.parameters()[Pair.Inner.Index].Name);
  return Names;
}

/// Work sizes in two dimensions and a tile, as a code generator lists them.
SearchContext generated() {
  return {.Domain =
              restricted({powersOfTwo("LX", 10), powersOfTwo("LY", 10),
                          powersOfTwo("GX", 12), powersOfTwo("GY", 12),
                          powersOfTwo("TILE", 10)},
                         {"GX % LX == 0", "GY % LY == 0", "LX * LY <= 1024"}),
          .Block = [](const Point &P) {
            return std::array<std::int64_t, 3>{1 << P[0], 1 << P[1], 1};
          }};
}

TEST(SpaceStructureTest, FindsDirectNestingsHoweverTheyAreWritten) {
  const Space Domain = restricted({powersOfTwo("A", 6), powersOfTwo("B", 6),
                                   powersOfTwo("C", 6), powersOfTwo("FREE", 6)},
                                  {"A % B == 0", "C <= B"});
  EXPECT_THAT(quotients(Domain), UnorderedElementsAre("A/B", "B/C"));
  // A recording has no restrictions to read.
  EXPECT_THAT(
      quotients(Space::ofPoints(Domain.parameters(), *Domain.list(10'000))),
      UnorderedElementsAre("A/B", "B/C"));
}

TEST(SpaceStructureTest, FindsNoNestingWhereThereIsNone) {
  const Parameter Large{.Name = "A", .Values = {16, 32, 64}, .Default = 16},
      WithZero{.Name = "Z", .Values = {0, 2, 4}, .Default = 0},
      Real{.Name = "R", .Values = {0.5, 2.0, 4.0}, .Default = 0.5},
      Thirds{.Name = "T", .Values = {1, 3, 5, 7}, .Default = 1},
      Triples{.Name = "U", .Values = {3, 9, 15, 21}, .Default = 3};
  EXPECT_THAT(
      quotients(restricted({Large, powersOfTwo("B", 3), WithZero, Real}, {})),
      testing::IsEmpty());
  EXPECT_THAT(quotients(restricted({Thirds, Triples}, {"U == 3 * T"})),
              testing::IsEmpty());
  EXPECT_THAT(quotients(restricted({Large, Thirds}, {"A < T"})),
              testing::IsEmpty());
}

TEST(SpaceStructureTest, FindsTheSizesWhoseProductIsLimited) {
  const Space Domain = restricted(
      {powersOfTwo("A", 6), powersOfTwo("FREE", 6), powersOfTwo("B", 6)},
      {"A * B <= 256"});
  const SpaceStructure Structure({.Domain = Domain});
  ASSERT_EQ(Structure.products().size(), 1U);
  EXPECT_EQ(Structure.products()[0].log({1, 6, 4}), 5);
  // A block's threads are a feature already.
  const auto Block = [](const Point &P) {
    return std::array<std::int64_t, 3>{1 << P[0], 1 << P[2], 1};
  };
  EXPECT_TRUE(
      SpaceStructure({.Domain = Domain, .Block = Block}).products().empty());
}

TEST(SpaceStructureTest, TellsWhichSizesShapeTheBlock) {
  const SpaceStructure Structure(generated());
  std::vector<bool> Shapes;
  for (const SizeParameter &Size : Structure.sizes())
    Shapes.push_back(Size.ShapesBlock);
  EXPECT_THAT(Shapes, testing::ElementsAre(true, true, false, false, false));
}

TEST(SpaceStructureTest, EncodesAPointWhoseLaunchCannotBeComputed) {
  SearchContext Context = generated();
  Context.Block = [Known = Context.Block](const Point &P) {
    return P[4] == 0 ? throw Error("division by zero") : Known(P);
  };
  const SpaceStructure Structure(Context);
  const Point Broken{5, 2, 9, 9, 0};
  EXPECT_EQ(Structure.block(Broken).Threads, 1);
  EXPECT_THAT(Encoding(Context, Structure).encode(Broken),
              testing::Each(testing::Ge(0)));
}

TEST(RulesOfThumbTest, PrefersTheUsualLaunch) {
  const SpaceStructure Structure(generated());
  const RulesOfThumb Advice(Structure);
  const RulesOfThumb::Scores Usual = Advice.scores({5, 2, 10, 10, 5});
  const std::vector<std::pair<Point, RulesOfThumb::Rule>> Departures = {
      {{5, 2, 10, 10, 10}, RulesOfThumb::PlainValues},
      {{5, 2, 10, 10, 0}, RulesOfThumb::PlainValues},
      {{5, 2, 5, 2, 5}, RulesOfThumb::LargeQuotients},
      {{4, 0, 10, 10, 5}, RulesOfThumb::WholeWarps},
      {{5, 0, 10, 10, 5}, RulesOfThumb::EnoughThreads},
      {{5, 5, 10, 10, 5}, RulesOfThumb::NotTooManyThreads},
      {{2, 5, 10, 10, 5}, RulesOfThumb::WideBlock}};
  for (const auto &[P, Rule] : Departures) {
    EXPECT_LT(Usual[Rule], 0) << Rule;
    EXPECT_GT(Advice.scores(P)[Rule], Usual[Rule]) << Rule;
  }
}

TEST(RulesOfThumbTest, HoldsNothingAgainstALargeGlobalSize) {
  SearchContext Context = generated();
  for (const auto &Block : {generated().Block, {}}) {
    Context.Block = Block;
    const SpaceStructure Structure(Context);
    const RulesOfThumb Advice(Structure);
    EXPECT_LE(Advice.totalScore({5, 2, 12, 12, 5}),
              Advice.totalScore({5, 2, 9, 9, 5}));
  }
}

TEST(DiagonalsTest, MovesSizesThatCannotMoveAlone) {
  const Space Domain =
      restricted({powersOfTwo("A", 6), powersOfTwo("B", 6)}, {"A == 2 * B"});
  Random Rng(1);
  EXPECT_THAT(neighbours(Domain, {3, 2}, Rng), testing::IsEmpty());
  EXPECT_THAT(diagonals(Domain, {3, 2}, Rng),
              UnorderedElementsAre(Point{2, 1}, Point{4, 3}));
  EXPECT_THAT(diagonals(Domain, {6, 5}, Rng),
              UnorderedElementsAre(Point{5, 4}));
}

TEST(GeneratedSpaceTest, AutoOverrulesAdviceThatIsWrong) {
  // The best has a narrow block of 16 threads and the least tile.
  const auto Cost = [](const Point &P) {
    return std::abs(P[0] - 1.0) + std::abs(P[1] - 3.0) +
           std::abs(P[2] - P[0] - 4.0) + std::abs(P[3] - P[1] - 2.0) + P[4];
  };
  SearchContext Context = generated();
  for (; Context.Seed < 3; ++Context.Seed) {
    const auto Chooser = makeStrategy("auto", Context);
    double Least = Failed;
    for (int Tried = 0; Tried < 80; ++Tried) {
      const Point P = Chooser->ask().value();
      Chooser->tell(P, Cost(P));
      Least = std::min(Least, Cost(P));
    }
    // Fewer than one configuration in a thousand is that good.
    EXPECT_LE(Least, 1) << Context.Seed;
  }
}

} // namespace

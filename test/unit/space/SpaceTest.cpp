#include "runtime/space/Space.h"
#include "runtime/plan/Formula.h"
#include "test/unit/Errors.h"

#include <algorithm>

using namespace pragmatune;

namespace {

Parameter range(std::string Name, std::int64_t First, std::int64_t Last) {
  Parameter P{.Name = std::move(Name), .Default = First};
  for (std::int64_t V = First; V <= Last; ++V)
    P.Values.emplace_back(V);
  return P;
}

Constraint rule(const std::string &Text) {
  return {{.Condition = Text, .Text = Text}, {}};
}

std::vector<Point> bruteForce(const Space &Domain) {
  std::vector<Point> Valid;
  const std::vector<Parameter> &Params = Domain.parameters();
  for (auto Number = 0U; Number < Domain.cartesian(); ++Number) {
    Point P(Params.size());
    for (std::size_t I = P.size(), Rest = Number; I-- > 0;) {
      P[I] = Rest % Params[I].Values.size();
      Rest /= Params[I].Values.size();
    }
    if (std::ranges::all_of(Domain.constraints(), [&](const Constraint &C) {
          try {
            return toInteger(evaluate(C.Rule.Condition, Domain.config(P))) != 0;
          } catch (const Error &) {
            return false;
          }
        }))
      Valid.push_back(P);
  }
  return Valid;
}

Space randomSpace(Random &Rng) {
  std::vector<Parameter> Params;
  for (std::size_t I = 0, Count = 1 + Rng() % 4; I < Count; ++I)
    Params.push_back(range("p" + std::to_string(I),
                           -static_cast<std::int64_t>(Rng() % 2),
                           static_cast<std::int64_t>(Rng() % 5)));
  const std::array Forms{"{0} * {1} <= {3}", "{0} % {1} == 0",
                         "{0} + {1} != {2}", "{3} / {0} >= {1} || {2} == 1",
                         "{0} < {3}",        "min({0}, {1}) * 2 >= {2}"};
  const auto Name = [&] { return Params[Rng() % Params.size()].Name; };
  std::vector<Constraint> Rules;
  for (std::size_t I = Rng() % 4; I > 0; --I) {
    const std::array Names{Name(), Name(), Name()};
    const std::string Form = Forms.at(Rng() % Forms.size());
    Rules.push_back(rule(fmt::format(fmt::runtime(Form), Names[0], Names[1],
                                     Names[2], Rng() % 8)));
  }
  return {Params, Rules};
}

TEST(Space, EqualsABruteForceFilter) {
  for (unsigned Seed = 0; Seed < 200; ++Seed) {
    SCOPED_TRACE(Seed);
    Random Rng(Seed);
    const Space Domain = randomSpace(Rng);
    const std::vector<Point> Expected = bruteForce(Domain);
    ASSERT_EQ(Domain.list(10'000), Expected);
    EXPECT_EQ(Domain.size().Count, Expected.size());

    std::vector<Point> Walked;
    const auto Cursor = Domain.cursor();
    while (std::optional<Point> P = Cursor->next())
      Walked.push_back(*P);
    std::ranges::sort(Walked);
    EXPECT_EQ(Walked, Expected);

    const std::optional<Point> Drawn = Domain.sample(Rng);
    EXPECT_EQ(std::ranges::count(Expected, Drawn), !Expected.empty());
  }
}

TEST(Space, NamesOnlyTheRestrictionsThatEmptyIt) {
  const Space Domain({range("a", 1, 8), range("b", 1, 8)},
                     {rule("a > 4"), rule("b != 3"), rule("a * b < 4")});
  std::vector<std::string> Texts;
  for (const Constraint &C : Domain.conflict())
    Texts.push_back(C.Rule.Text);
  EXPECT_THAT(Texts, testing::UnorderedElementsAre("a > 4", "a * b < 4"));
}

TEST(Space, CountsAndSamplesWhatIsTooLargeToList) {
  std::vector<Parameter> Params;
  for (char Name = 'a'; Name < 'a' + 15; ++Name)
    Params.push_back(range({Name}, 1, 10));
  const Space Domain(Params, {rule("a < b"), rule("c == d")});
  EXPECT_EQ(Domain.size().Count, 45 * 10 * 1e11L);
  EXPECT_EQ(Domain.list(1000), std::nullopt);
  for (unsigned Seed = 0; Seed < 20; ++Seed) {
    Random Rng(Seed);
    const Point P = Domain.sample(Rng).value_or(Point(15));
    EXPECT_LT(P[0], P[1]);
    EXPECT_EQ(P[2], P[3]);
  }
}

TEST(Space, EstimatesWhatItCannotCountAndCountsWithMoreEffort) {
  std::vector<Parameter> Params;
  for (char Name = 'a'; Name <= 'e'; ++Name)
    Params.push_back(range({Name}, 1, 10));
  // The sum is odd for exactly half of the combinations.
  const Space Domain(Params, {rule("(a + b + c + d + e) % 2 == 1")});
  for (const std::uint64_t Effort : {100, 20'000, 100}) {
    EXPECT_FALSE(Domain.size(Effort).Exact);
    EXPECT_NEAR(Domain.size(Effort).Count, 50'000, 2'500);
  }
  EXPECT_TRUE(Domain.size().Exact);
  EXPECT_EQ(Domain.size().Count, 50'000);
}

TEST(Space, OverflowIsAnError) {
  EXPECT_THAT(
      [] { Space({range("a", 1, 4)}, {rule("(a << 61) * 4 > 0")}).size(); },
      failsWith("overflow"));
}

} // namespace

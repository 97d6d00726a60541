#include "runtime/plan/FormulaBatch.h"

#include "runtime/support/Error.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <bit>
#include <random>

using namespace pragmatune;

namespace {

std::string anyFormula(std::mt19937 &Random, int Depth) {
  const auto Pick = [&](const auto &Choices) {
    return Choices[Random() % std::size(Choices)];
  };
  constexpr const char *Leaves[] = {"i", "i", "i",   "n",          "0", "1",
                                    "2", "7", "0.5", "4294967295", "-3"};
  constexpr const char *Forms[] = {"({} + {})",        "({} - {})",
                                   "({} * {})",        "({} / {})",
                                   "({} % {})",        "({} / n)",
                                   "({} % 7)",         "({} >> 2)",
                                   "({} << {})",       "({} & {})",
                                   "({} ^ {})",        "({} | {})",
                                   "({} < {})",        "({} >= {})",
                                   "({} == {})",       "({} && {})",
                                   "({} || {})",       "(!{})",
                                   "(-({}))",          "(~{})",
                                   "({} ? {} : {})",   "min({}, {}, {})",
                                   "ceil_div({}, {})", "int({})",
                                   "double({})",       "unsigned({}, 64)",
                                   "signed({}, 8)"};
  if (Depth == 0)
    return Pick(Leaves);
  std::string Parts[3];
  for (std::string &Part : Parts)
    Part = anyFormula(Random, static_cast<int>(Random() % Depth));
  return fmt::format(fmt::runtime(Pick(Forms)), Parts[0], Parts[1], Parts[2]);
}

TEST(FormulaBatch, GivesWhatSingleRunsGive) {
  std::mt19937 Random(1);
  constexpr std::int64_t Starts[] = {0,          1000,      0xffffff80,
                                     0xffffff00, 1LL << 40, INT64_MAX - 256};
  std::size_t Compared = 0;
  for (int Round = 0; Round < 3000; ++Round) {
    const Expr Parsed = Expr::parse(anyFormula(Random, 4));
    std::optional<Formula> Compiled;
    try {
      Compiled.emplace(Parsed, Bindings{{"n", std::int64_t(1000)}},
                       std::vector<Formula::Variable>{{"i", std::int64_t()}});
    } catch (const Error &) {
      continue;
    }
    FormulaBatch Batch(*Compiled);
    Cell I{Starts[Round % std::size(Starts)]};
    const FormulaBatch::Column *Values = Batch.run(I.Int);
    if (!Values)
      continue;
    ++Compared;
    for (const Cell &Each : *Values) {
      Fault Outcome = Fault::None;
      ASSERT_EQ(std::bit_cast<std::int64_t>(Each),
                std::bit_cast<std::int64_t>(Compiled->run(&I, Outcome)))
          << Parsed.str() << " at " << I.Int;
      ASSERT_EQ(Outcome, Fault::None) << Parsed.str();
      ++I.Int;
    }
  }
  EXPECT_GT(Compared, 1500U);
}

} // namespace

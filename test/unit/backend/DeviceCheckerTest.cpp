#include "runtime/runner/DeviceChecker.h"

#include <gtest/gtest.h>

#include <cstring>
#include <random>

using namespace pragmatune;

namespace {

constexpr std::size_t Guard = 4096;

class DeviceCheckerTest : public testing::TestWithParam<const char *> {
protected:
  DeviceCheckerTest()
      : Info(backendOf(GetParam()).Enumerate().at(0)),
        Target(backendOf(GetParam()).Open(Info, {})),
        Checker(*Target, Info.Languages.at(0)) {}

  bool clears(const ElementType &Type, const Bytes &Expected,
              const Bytes &Actual, const Tolerance &Allowed) {
    const std::unique_ptr<Memory> Data = Target->allocate(Actual.size(), Guard);
    Data->write(Guard, Actual);
    Checker.forgetAnswers();
    return Checker.matches(*Data, Type, Expected, Allowed);
  }

  std::size_t below(std::size_t Bound) { return Random() % Bound; }

  /// Ordinary numbers of several scales, and all that is not ordinary.
  void storeAny(Scalar Kind, std::byte *To) {
    const std::uint64_t Bits = Random();
    constexpr double Specials[] = {0.0,   -0.0,    HUGE_VAL, -HUGE_VAL, NAN,
                                   -NAN,  1e-7,    1e-40,    1e-310,    3e38,
                                   -3e38, 1.7e308, -1};
    if (const std::size_t Choice = below(8); Choice == 0)
      storePoison(Kind, To);
    else if (Choice == 1)
      std::memcpy(To, &Bits, sizeOf(Kind));
    else if (Choice < 5)
      storeReal(Kind, To, Specials[below(std::size(Specials))]);
    else
      storeReal(Kind, To, std::normal_distribution<>(0, 30)(Random));
  }

  DeviceInfo Info;
  std::unique_ptr<Device> Target;
  DeviceChecker Checker;
  std::mt19937_64 Random{1};
};

std::vector<ElementType> allTypes() {
  std::vector<ElementType> Types;
  for (int I = 0; I <= static_cast<int>(Scalar::Double); ++I) {
    const auto Kind = static_cast<Scalar>(I);
    const std::size_t Size = sizeOf(Kind);
    Types.push_back({"scalar", Size, {{.Kind = Kind}}});
    Types.push_back({"vector", 4 * Size, {{.Kind = Kind, .Lanes = 3}}});
    Types.push_back(
        {"struct", 8 + 24 * Size, {{"a", Scalar::Int16}, {"b", Kind, 8, 20}}});
  }
  return Types;
}

TEST_P(DeviceCheckerTest, GivesTheVerdictsOfTheHost) {
  const Tolerance Tolerances[] = {
      {}, {0.0, 0.0}, {0.125}, {0.0, 3.0}, {1e-3, 1e-44}};
  std::size_t Right = 0, Wrong = 0;
  for (const ElementType &Type : allTypes())
    for (int Round = 0; Round < 80; ++Round) {
      const Tolerance &Allowed = Tolerances[Round % std::size(Tolerances)];
      Bytes Expected((1 + below(90)) * Type.Size);
      const std::vector<Series> All = seriesOf(Type, Expected.size());
      for (const Series &S : All)
        for (std::size_t I = 0; I < S.Count; ++I)
          storeAny(S.Kind, &Expected[S.at(I)]);

      // One scalar becomes anything, or moves by about what is allowed.
      Bytes Actual = Expected;
      const Series &S = All[below(All.size())];
      const std::size_t At = S.at(below(S.Count));
      const ErrorBounds Within = boundsOf(S, Expected.data(), Allowed);
      const double Wanted = loadReal(S.Kind, &Expected[At]);
      constexpr double Shares[] = {0.5, -0.9, 1 - 1e-7, 1, -1 - 1e-7, 1.1, -2};
      if (below(3) == 0)
        storeAny(S.Kind, &Actual[At]);
      else
        storeReal(S.Kind, &Actual[At],
                  Wanted + Shares[below(std::size(Shares))] *
                               (Within.Absolute +
                                Within.Relative * std::abs(Wanted)));

      const Differences Found =
          findDifferences("y", Type, Expected, Actual, Allowed);
      const bool Cleared = clears(Type, Expected, Actual, Allowed);
      ASSERT_FALSE(Cleared && Found.Count > 0) << Found.Message;
      ++(Found.Count > 0 ? Wrong : Right);
      // The host gets only what is extreme, or at the edge of its tolerance.
      const bool IsOrdinary = std::abs(Wanted) > 1e-20 &&
                              std::abs(Wanted) < 1e20 &&
                              (isReal(S.Kind) || sizeOf(S.Kind) < 8);
      const ErrorBounds Inside{0.999 * Within.Relative,
                               0.999 * Within.Absolute};
      if (IsOrdinary && Inside.holds(Wanted, loadReal(S.Kind, &Actual[At])) &&
          Within.Absolute < 1e20)
        EXPECT_TRUE(Cleared)
            << Wanted << " and " << showScalar(S.Kind, &Actual[At]);
    }
  EXPECT_GT(Wrong, 500U);
  EXPECT_GT(Right, 500U);
}

TEST_P(DeviceCheckerTest, ClearsRoundingAndIgnoresPadding) {
  for (const ElementType &Type : allTypes()) {
    Bytes Expected(3000 * Type.Size), Actual(Expected.size(), std::byte{7});
    for (const Series &S : seriesOf(Type, Expected.size()))
      for (std::size_t I = 0; I < S.Count; ++I) {
        storeReal(S.Kind, &Expected[S.at(I)],
                  std::normal_distribution<>(0, 30)(Random));
        std::memcpy(&Actual[S.at(I)], &Expected[S.at(I)], sizeOf(S.Kind));
        if (isReal(S.Kind))
          Actual[S.at(I)] ^= std::byte{1};
      }
    EXPECT_TRUE(clears(Type, Expected, Actual, {}))
        << Type.Name << " of " << static_cast<int>(Type.Fields.back().Kind);
  }
}

TEST_P(DeviceCheckerTest, ASealShowsAnyChangedByteOutsideItsGap) {
  for (int Round = 0; Round < 300; ++Round) {
    const std::size_t Size = 1 + below(Round % 2 ? 20 : 100'000),
                      Whole = Size + 2 * Guard;
    const std::size_t GapEnd = Guard + (Round % 3 ? Size : 0);
    const std::unique_ptr<Memory> Data = Target->allocate(Size, Guard);
    Data->write(0, Bytes(Whole));
    const DeviceChecker::Seal Sealed =
        Checker.seal(*Data, {Whole, Guard, GapEnd});
    EXPECT_TRUE(Checker.isUnchanged(*Data, Sealed));

    const std::size_t Places[] = {below(Whole), below(9), Whole - 1 - below(9),
                                  Guard - 4 + below(9), GapEnd - 4 + below(9)};
    const std::size_t At = Places[below(std::size(Places))];
    Data->write(At, Bytes{std::byte(1 << below(8))});
    EXPECT_EQ(Checker.isUnchanged(*Data, Sealed), At >= Guard && At < GapEnd)
        << At << " of " << Whole;
  }
}

TEST_P(DeviceCheckerTest, LeavesToTheHostAnAnswerThatHasNoRoom) {
  const ElementType Type{"int", 4, {{.Kind = Scalar::Int32}}};
  Checker.limitAnswers(64);
  EXPECT_TRUE(clears(Type, Bytes(64), Bytes(64), {}));
  EXPECT_FALSE(clears(Type, Bytes(68), Bytes(68), {}));
}

INSTANTIATE_TEST_SUITE_P(Devices, DeviceCheckerTest,
                         testing::Values("cpu", "opencl"));

} // namespace

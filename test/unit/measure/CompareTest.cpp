#include "runtime/measure/Compare.h"

#include <cfloat>
#include <cmath>
#include <gtest/gtest.h>
#include <random>

using namespace pragmatune;

namespace {

template <typename T>
std::string compare(Scalar Kind, const std::vector<T> &Expected,
                    const std::vector<T> &Actual, Tolerance Allowed = {}) {
  return findMismatch("y", {.Size = sizeof(T), .Fields = {{.Kind = Kind}}},
                      std::as_bytes(std::span(Expected)),
                      std::as_bytes(std::span(Actual)), Allowed);
}

TEST(Compare, NamesTheFirstIndexBothValuesAndTheCount) {
  EXPECT_EQ(compare<float>(Scalar::Float, {1, 2, 3, 4}, {1, 2.5, 3, 5}),
            "y[1] is 2.5, expected 2; 2 of 4 values differ");
}

TEST(Compare, ANaNOrInfinityIsNeverANumber) {
  const Tolerance Loose{1e30, 1e30};
  for (const float Odd : {NAN, INFINITY}) {
    EXPECT_NE(compare<float>(Scalar::Float, {1}, {Odd}, Loose), "");
    EXPECT_NE(compare<float>(Scalar::Float, {Odd}, {1}, Loose), "");
    EXPECT_EQ(compare<float>(Scalar::Float, {Odd}, {Odd}), "");
  }
}

TEST(Compare, ToleranceFollowsTheTypeAndTheScale) {
  EXPECT_EQ(compare<float>(Scalar::Float, {1, 1, 0}, {1, 1.00001F, 1e-6F}), "");
  EXPECT_NE(compare<float>(Scalar::Float, {1e-9F}, {2e-9F}), "");
  EXPECT_NE(compare<double>(Scalar::Double, {1}, {1.00001}), "");
  EXPECT_NE(compare<std::int64_t>(Scalar::Int64, {1L << 60}, {(1L << 60) + 1}),
            "");
}

TEST(Compare, IgnoresPaddingAndNamesAField) {
  const ElementType Cell{
      .Size = 8,
      .Fields = {{"tag", Scalar::UInt8, 0}, {"mass", Scalar::Int32, 4}}};
  const auto Against = [&](std::array<std::int32_t, 2> Actual) {
    const std::array<std::int32_t, 2> Expected{1, 7};
    return findMismatch("c", Cell, std::as_bytes(std::span(Expected)),
                        std::as_bytes(std::span(Actual)), {});
  };
  EXPECT_EQ(Against({0x5501, 7}), "");
  EXPECT_EQ(Against({1, 8}),
            "c[0].mass is 8, expected 7; 1 of 2 values differ");
}

/// Returns Count seeded values from 0.5 to 1.5.
std::vector<float> ordinaryValues(std::size_t Count, unsigned Seed) {
  std::mt19937 Random(Seed);
  std::vector<float> Values(Count);
  for (float &Each : Values)
    Each = std::uniform_real_distribution(0.5F, 1.5F)(Random);
  return Values;
}

TEST(Compare, AMaskDoesNotLoosenTheTolerance) {
  for (const float Mask : {-1e4F, -1e9F, 1e30F, -FLT_MAX})
    for (const unsigned Tenths : {1, 5, 9}) {
      std::vector<float> Expected = ordinaryValues(5000, Tenths);
      std::fill_n(Expected.begin(), 500 * Tenths, Mask);
      std::vector<float> Actual = Expected;
      Actual.back() *= 1.00001F;
      EXPECT_EQ(compare(Scalar::Float, Expected, Actual), "") << Mask;
      Actual.back() *= 1.001F;
      EXPECT_NE(compare(Scalar::Float, Expected, Actual), "") << Mask;
    }
}

TEST(Compare, EachLaneHasItsOwnScale) {
  const ElementType Float4{.Size = 16, .Fields = {{.Lanes = 4}}};
  std::vector<float> Expected = ordinaryValues(4000, 1);
  for (std::size_t I = 0; I < Expected.size(); ++I)
    Expected[I] *= I % 4 == 3 ? 1 : 1e4F;
  std::vector<float> Actual = Expected;
  Actual[7] *= 1.01F;
  EXPECT_TRUE(findMismatch("p", Float4, std::as_bytes(std::span(Expected)),
                           std::as_bytes(std::span(Actual)), {})
                  .starts_with("p[1][3] is"));
}

TEST(Compare, AHalfMayBeRoundedButNotLoseATerm) {
  const auto Half = [](double Number) {
    std::vector<std::uint16_t> Bits(1);
    storeReal(Scalar::Half, std::as_writable_bytes(std::span(Bits)).data(),
              Number);
    return Bits;
  };
  EXPECT_EQ(compare(Scalar::Half, Half(256), Half(256.25)), "");
  EXPECT_NE(compare(Scalar::Half, Half(256), Half(255)), "");
}

TEST(Compare, KnowsAVacuousAnswer) {
  const ElementType Type{.Size = 4, .Fields = {{}}};
  const std::array<float, 2> Start{1, 2};
  const auto Why = [&](std::array<float, 2> Answer, Tolerance Allowed = {}) {
    return findVacuity(Type, std::as_bytes(std::span(Start)),
                       std::as_bytes(std::span(Answer)), Allowed);
  };
  EXPECT_EQ(Why(Start), Vacuity::Unchanged);
  EXPECT_EQ(Why({0, 0}), Vacuity::AllZeros);
  EXPECT_EQ(Why({NAN, INFINITY}), Vacuity::NoNumbers);
  EXPECT_EQ(Why({1.00001F, 2}), Vacuity::UnchangedPasses);
  EXPECT_EQ(Why({0, 3}, {.Absolute = 5}), Vacuity::ZerosPass);
  EXPECT_EQ(Why({0, 3}), Vacuity::None);
}

} // namespace

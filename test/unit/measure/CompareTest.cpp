#include "runtime/measure/Compare.h"

#include <cmath>
#include <gtest/gtest.h>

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

TEST(Compare, KnowsAVacuousAnswer) {
  const ElementType Type{.Size = 4, .Fields = {{}}};
  const std::array<float, 2> Start{1, 2}, Zeros{}, Other{0, 3};
  const auto Why = [&](const std::array<float, 2> &Answer) {
    return whyVacuous(Type, std::as_bytes(std::span(Start)),
                      std::as_bytes(std::span(Answer)));
  };
  EXPECT_EQ(Why(Start), "is left as it was");
  EXPECT_EQ(Why(Zeros), "is all zeros");
  EXPECT_EQ(Why(Other), "");
}

} // namespace

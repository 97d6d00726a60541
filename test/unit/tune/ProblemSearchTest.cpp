#include "test/unit/tune/MadeUpProblem.h"

namespace pragmatune {
namespace {

using ProblemSearchTest = MadeUpProblem;

TEST_F(ProblemSearchTest, MeasuresEachConfigurationOnceAndRanksThem) {
  EXPECT_EQ(search().leaders(2), (std::vector{config(8), config(4)}));
  EXPECT_EQ(Runs, 4U);
}

TEST_F(ProblemSearchTest, GoesOnFromTheStore) {
  Options.Run.Budget = 2;
  search();
  Options.Run.Budget = 4;
  EXPECT_EQ(search().history().trials().size(), 4U);
  EXPECT_EQ(Runs, 2U);
}

TEST_F(ProblemSearchTest, AFailureIsAResultAndNoLeader) {
  Measure = [](auto Items, auto, auto) {
    return Items == 8 ? wrong() : taking(8.0 / Items);
  };
  const ProblemSearch &Done = search();
  EXPECT_EQ(Done.leaders(1), std::vector{config(4)});
  EXPECT_EQ(Done.history().find(config(8))->Result.Outcome, Status::Wrong);
}

TEST_F(ProblemSearchTest, AFailingDefaultEndsTheRun) {
  Measure = [](auto, auto, auto) { return wrong(); };
  EXPECT_THROW(search(), Error);
  EXPECT_EQ(Runs, 1U);
}

TEST_F(ProblemSearchTest, ForgetsTheFailuresBeforeTheDeviceStopped) {
  const auto Healthy = Measure;
  Measure = [&](auto Items, auto, auto) {
    if (Items == 8)
      throw Error("the device has stopped working");
    return Items == 4 ? wrong() : taking(8.0 / Items);
  };
  EXPECT_THROW(search(), Error);
  Measure = Healthy;
  EXPECT_EQ(search().leaders(4).size(), 4U);
}

} // namespace
} // namespace pragmatune

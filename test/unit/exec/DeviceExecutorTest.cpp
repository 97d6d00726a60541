#include "runtime/exec/DeviceExecutor.h"
#include "test/unit/Errors.h"
#include "test/unit/exec/FakeWorker.h"

#include <algorithm>
#include <map>
#include <random>
#include <set>

namespace pragmatune {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Timer = Request::Timer;

constexpr std::int64_t DefaultN = 100;

Config config(std::int64_t N) { return {{"N", N}}; }
std::int64_t numberOf(const Request &Job) {
  return toInteger(Job.Values.at("N"));
}

const DeviceInfo Gpu{.Id = "cuda:0"};
const DeviceInfo Cpu{
    .Id = "opencl:0", .Languages = {Language::OpenCL}, .IsCpu = true};

/// Drives an executor whose workers reply through Respond.
class DeviceExecutorTest : public testing::Test {
protected:
  void open(const DeviceInfo &Target, std::size_t Jobs,
            Depth Goal = Depth::Time) {
    Exec.emplace(DeviceSlot{Target, Jobs}, Goal, WorkerPool([this] {
                   ++Started;
                   return std::make_unique<FakeWorker>(
                       [this](const Assignment &Work, const Request &Job) {
                         Size = toInteger(Work.Size.at("n"));
                         std::optional<Reply> Made = Respond(Job);
                         if (Made)
                           Log.push_back(Job);
                         return Made;
                       });
                 }));
  }

  Measurement select(Purpose Use = Purpose::Search, std::int64_t N = 1) {
    return Exec->select(
        {.Work = {.Kernels = {.Parameters = {{.Name = "N",
                                              .Default = DefaultN}}},
                  .Size = {{"n", N}}},
         .Use = Use,
         .Times = {.DefaultMs = DefaultN}});
  }

  /// Takes the configurations 1 to Count through the executor, into Results.
  void search(std::int64_t Count) {
    Results.clear();
    for (std::int64_t Given = 0; std::ssize(Results) < Count;) {
      while (Given < Count && Given - Results.size() < Exec->capacity())
        Exec->submit(config(++Given));
      if (const std::optional<Completion> Done = Exec->poll())
        ASSERT_TRUE(
            Results.emplace(toInteger(Done->Values.at("N")), Done->Result)
                .second);
    }
  }

  /// Returns the configurations of the logged requests that Matches accepts.
  std::vector<std::int64_t>
  logged(const std::function<bool(const Request &)> &Matches) const {
    std::vector<std::int64_t> Numbers;
    for (const Request &Job : Log)
      if (Matches(Job))
        Numbers.push_back(numberOf(Job));
    return Numbers;
  }
  std::vector<std::int64_t> timed() const {
    return logged([](const Request &Job) { return Job.Time != Timer::None; });
  }

  /// The configuration N takes N milliseconds.
  static Reply working(const Request &Job) {
    return {.Result = taking(numberOf(Job))};
  }
  static Reply crash() {
    return {.Result = {Status::Crashed}, .Tainted = true};
  }

  std::function<std::optional<Reply>(const Request &)> Respond = working;
  /// The size that the worker which is responding has been assigned.
  std::int64_t Size = 0;
  std::vector<Request> Log;
  std::size_t Started = 0;
  std::map<std::int64_t, Measurement> Results;
  std::optional<DeviceExecutor> Exec;
};

TEST_F(DeviceExecutorTest, InAnyOrderOfRepliesEachResultComesOnceAndIsItsOwn) {
  std::mt19937 Random(1);
  const auto StatusOf = [](std::int64_t N) {
    return N % 7 == 0                    ? Status::CompileFailed
           : N % 11 < 3 && N != DefaultN ? Status::Crashed
                                         : Status::Ok;
  };
  Respond = [&](const Request &Job) -> std::optional<Reply> {
    if (Random() % 3 != 0)
      return std::nullopt;
    const Status Outcome = StatusOf(numberOf(Job));
    if (Outcome == Status::CompileFailed)
      return Reply{.Result = {Outcome}};
    return Outcome == Status::Crashed && launches(Job) ? crash() : working(Job);
  };
  for (int Run = 0; Run < 40; ++Run) {
    open(Run % 2 ? Gpu : Cpu, 1 + Random() % 5);
    ASSERT_TRUE(select().ok());
    search(60);
    for (const auto &[N, Result] : Results) {
      EXPECT_EQ(Result.Outcome, StatusOf(N)) << N;
      EXPECT_EQ(Result.TimeMs.Median, Result.ok() ? N : 0);
    }
  }
}

TEST_F(DeviceExecutorTest, OnTheCpuNothingRunsBesideATiming) {
  std::mt19937 Random(2);
  // A busy worker is asked at each poll, so one that is beside a timing is
  // seen.
  std::set<const Request *> Pending;
  Respond = [&](const Request &Job) -> std::optional<Reply> {
    if (Pending.insert(&Job).second)
      return std::nullopt;
    if (Job.Time != Timer::None)
      EXPECT_EQ(Pending.size(), 1U);
    if (Random() % 3 != 0)
      return std::nullopt;
    Pending.erase(&Job);
    return working(Job);
  };
  open(Cpu, 3);
  select();
  search(70);
  EXPECT_EQ(timed().size(), 70U);
}

TEST_F(DeviceExecutorTest, AGpuRunsTheBinaryThatAnotherWorkerCompiled) {
  Respond = [](const Request &Job) {
    if (!launches(Job))
      return Reply{.Binaries = {toString(Job.Values)}};
    if (Job.Time != Timer::None)
      EXPECT_THAT(Job.Binaries, ElementsAre(toString(Job.Values)));
    return working(Job);
  };
  open(Gpu, 2);
  select();
  search(6);
  EXPECT_EQ(timed().size(), 6U);
  EXPECT_EQ(Started, 3U);
}

TEST_F(DeviceExecutorTest, TheSameCodeIsTimedOnceAndHopelessCodeNever) {
  Respond = [](const Request &Job) {
    Reply Made = working(Job);
    Made.Identity = numberOf(Job) < 3 ? "same" : "other";
    Made.BusyMs = numberOf(Job) < 3 ? 1 : 1e5;
    return Made;
  };
  open(Cpu, 1);
  select();
  Exec->setTimes({.DefaultMs = DefaultN, .BestMs = 1});
  search(3);
  EXPECT_THAT(timed(), ElementsAre(1));
  EXPECT_EQ(Results[2].TimeMs.Median, 1);
  EXPECT_TRUE(Results[3].Rough);
}

TEST_F(DeviceExecutorTest, OnlyTheGuiltyVariantOfABatchFailsToCompile) {
  Respond = [](const Request &Job) {
    return numberOf(Job) == 3 || std::ranges::count(Job.Ahead, config(3))
               ? Reply{.Result = {Status::CompileFailed}}
               : working(Job);
  };
  open(Cpu, 2);
  select();
  search(10);
  EXPECT_FALSE(
      logged([](const Request &Job) { return !Job.Ahead.empty(); }).empty());
  for (const auto &[N, Result] : Results)
    EXPECT_EQ(Result.ok(), N != 3) << N;
}

TEST_F(DeviceExecutorTest, WhatTimesOutBesideOthersIsVerifiedAgainAlone) {
  Respond = [](const Request &Job) {
    return numberOf(Job) == 2 && Job.TimeoutSeconds < 5
               ? Reply{.Result = {Status::Timeout}, .Tainted = true}
               : working(Job);
  };
  open(Cpu, 2);
  select();
  search(3);
  EXPECT_TRUE(Results[2].ok());
  EXPECT_THAT(logged([](const Request &Job) {
                return Job.Verify && Job.Time != Timer::None;
              }),
              ElementsAre(2));
}

TEST_F(DeviceExecutorTest, ABrokenGpuPutsNoFailureOnAVariantsRecord) {
  for (const std::int64_t Count : {6, 40}) {
    int Left = 6;
    Respond = [&](const Request &Job) {
      return !launches(Job) || Left-- > 0 ? working(Job) : crash();
    };
    open(Gpu, 8);
    select();
    EXPECT_THAT([&] { search(Count); },
                failsWith("the device has stopped working"));
    EXPECT_EQ(Results.size(), 5U);
    for (const auto &[N, Result] : Results)
      EXPECT_TRUE(Result.ok());
  }
}

TEST_F(DeviceExecutorTest, CheckingTimesNothingAndCompilingRunsNothing) {
  open(Gpu, 2, Depth::Verify);
  select();
  search(4);
  EXPECT_EQ(logged(&Request::Verify).size(), 4U);
  EXPECT_TRUE(timed().empty());
  Log.clear();
  open(Gpu, 2, Depth::Compile);
  select();
  search(4);
  EXPECT_EQ(Log.size(), 4U);
  EXPECT_TRUE(logged(launches).empty());
}

TEST_F(DeviceExecutorTest, CancelledWorkNeverComesBack) {
  open(Cpu, 2);
  select();
  for (const std::int64_t N : {11, 12, 13})
    Exec->submit(config(N));
  EXPECT_FALSE(Exec->poll());
  Exec->cancel();
  search(2);
  EXPECT_THAT(timed(), Each(testing::Le(2)));
}

TEST_F(DeviceExecutorTest, ATentativeSizeMayFailInAnyWay) {
  Respond = [&](const Request &Job) {
    if (Size == 2 || (Size == 4 && numberOf(Job) == 5))
      return Reply{.Fatal = "the reference crashed", .Tainted = Size == 2};
    return Size == 3 || (Size == 4 && numberOf(Job) == 6) ? crash()
                                                          : working(Job);
  };
  open(Gpu, 2);
  ASSERT_TRUE(select(Purpose::RunAlone).ok());
  EXPECT_THAT(select(Purpose::Tentative, 2).Message,
              HasSubstr("the reference crashed"));
  EXPECT_EQ(select(Purpose::Tentative, 3).Outcome, Status::Crashed);
  ASSERT_TRUE(select(Purpose::Tentative, 4).ok());
  EXPECT_TRUE(Exec->runAlone(config(5), Timer::None).Inconclusive);
  const Completion Crashed = Exec->runAlone(config(6), Timer::None);
  EXPECT_EQ(Crashed.Result.Outcome, Status::Crashed);
  EXPECT_FALSE(Crashed.Inconclusive);

  Log.clear();
  ASSERT_TRUE(select(Purpose::RunAlone).ok());
  EXPECT_EQ(Exec->runAlone(config(6), Timer::Burst).Result.TimeMs.Median, 6);
  // The reference outputs of the first size were kept.
  EXPECT_EQ(Log.size(), 1U);
  EXPECT_THAT([&] { select(Purpose::RunAlone, 2); },
              failsWith("the reference crashed"));
}

TEST_F(DeviceExecutorTest, CompilingAloneNeverProbesTheDevice) {
  Respond = [](const Request &) {
    return Reply{.Result = {.Outcome = Status::LaunchFailed}};
  };
  open(Gpu, 2, Depth::Compile);
  select();
  Exec->setTimes({.DefaultMs = 0});
  search(20);
  EXPECT_THAT(logged([](const Request &Job) { return Job.Verify; }),
              ElementsAre());
}

} // namespace
} // namespace pragmatune

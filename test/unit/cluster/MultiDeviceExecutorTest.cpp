#include "runtime/cluster/MultiDeviceExecutor.h"
#include "runtime/cluster/DeviceAssignment.h"
#include "test/unit/Errors.h"
#include "test/unit/exec/FakeWorker.h"

#include <random>
#include <set>

namespace pragmatune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// What a card makes of the configuration N. The default is 100.
using Card = std::function<Measurement(std::int64_t N)>;

Card slowerBy(double Factor) {
  return [=](std::int64_t N) { return taking(Factor * N); };
}

Config config(std::int64_t N) { return {{"N", N}}; }

std::vector<DeviceAssignment> assignments(std::size_t Count) {
  std::vector<DeviceAssignment> All(Count);
  for (std::size_t I = 0; I < Count; ++I)
    All[I] = {I,
              fmt::format("card {}", I),
              {.Target = {.Id = std::to_string(I)}, .Jobs = 1}};
  return All;
}

struct Rig {
  explicit Rig(const std::vector<Card> &Cards)
      : Router(
            Cards.size(),
            {.MakeWorker = FakeWorker::factory(
                 [Cards](const Assignment &Work, const Request &Job) {
                   // At a negative size the reference fails, and at size 0 the
                   // default does.
                   if (const std::int64_t Size = toInteger(Work.Size.at("n"));
                       Size <= 0)
                     return Size < 0 ? Reply{.Fatal = "the reference crashed"}
                                     : Reply{.Result = {Status::Crashed},
                                             .Tainted = true};
                   if (!launches(Job))
                     return Reply();
                   return Reply{.Result = Cards[std::stoul(Work.Target.Id)](
                                    toInteger(Job.Values.at("N")))};
                 })}),
        Exec(Router, assignments(Cards.size())) {}

  Measurement select(Purpose Use = Purpose::Search, std::int64_t Size = 1) {
    return Exec.select(
        {.Work = {.Kernels = {.Parameters = {{.Name = "N", .Default = 100}}},
                  .Size = {{"n", Size}}},
         .Use = Use,
         .Times = {.DefaultMs = 100}});
  }

  /// Goes on until the device Wanted has been heard too. Each result must be
  /// true to the default's 100 ms, and come once.
  std::vector<Completion>
  search(std::int64_t Least, std::optional<std::size_t> Wanted = std::nullopt) {
    std::vector<Completion> All;
    std::set<Config> Seen;
    for (std::int64_t Given = 0;
         std::ssize(All) < Given || Given < Least || Wanted;) {
      while ((Given < Least || Wanted) && Given - All.size() < Exec.capacity())
        Exec.submit(config(1000 + Given++));
      if (const std::optional<Completion> Next = Exec.poll()) {
        EXPECT_TRUE(Seen.insert(Next->Values).second);
        EXPECT_NEAR(Next->Result.TimeMs.Median,
                    Next->Result.ok() ? toReal(Next->Values.at("N")) : 0, 1e-6);
        All.push_back(*Next);
        if (Wanted == Next->Device)
          Wanted.reset();
      }
    }
    return All;
  }

  MessageRouter Router;
  MultiDeviceExecutor Exec;
};

TEST(MultiDeviceExecutor, ASlowCardIsNamedAndItsTimesAreScaled) {
  Rig R({slowerBy(1), slowerBy(1.5), slowerBy(1.02)});
  testing::internal::CaptureStderr();
  ASSERT_TRUE(R.select().ok());
  R.search(30, 1);
  R.Exec.cancel();
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              AllOf(HasSubstr("card 1 is an outlier"), Not(HasSubstr("card 0")),
                    Not(HasSubstr("card 2"))));
}

TEST(MultiDeviceExecutor,
     WhicheverCardsStopWorkingEachResultComesOnceAndIsTrue) {
  std::mt19937 Random(1);
  testing::internal::CaptureStderr();
  for (int Run = 0; Run < 30; ++Run) {
    std::vector<Card> Cards(2 + Random() % 4);
    for (Card &Each : Cards)
      Each = [Left = std::make_shared<int>(Random() % 12),
              Throws = Random() % 2](std::int64_t N) {
        if ((*Left)-- > 0)
          return taking(N);
        if (Throws)
          fail("it fell off the bus");
        return Measurement{Status::Crashed};
      };
    Cards[Random() % Cards.size()] = [](std::int64_t N) {
      return N % 7 ? taking(2 * N) : Measurement{Status::Wrong};
    };
    Rig R(Cards);
    ASSERT_TRUE(R.select().ok());
    const std::vector<Completion> All = R.search(80);
    EXPECT_EQ(All.size(), 80U);
    for (const Completion &Each : All)
      EXPECT_NE(Each.Result.Outcome, Status::Crashed);
  }
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("the others go on without card"));
}

TEST(MultiDeviceExecutor, ADefaultThatFailsEverywhereIsOneFailure) {
  Rig R(std::vector<Card>(
      3, [](std::int64_t) { return Measurement{Status::Crashed}; }));
  testing::internal::CaptureStderr();
  EXPECT_EQ(R.select().Outcome, Status::Crashed);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(MultiDeviceExecutor, FinalsStayOnOneCardOrStartOver) {
  Rig R({slowerBy(1), slowerBy(2)});
  ASSERT_TRUE(R.select(Purpose::RunAlone).ok());
  EXPECT_EQ(
      R.Exec.runAlone(config(5), Request::Timer::Burst).Result.TimeMs.Median,
      5);
  R.Router.lose(0);
  EXPECT_THROW(R.Exec.runAlone(config(5), Request::Timer::Burst), LeadLost);
  ASSERT_TRUE(R.select(Purpose::RunAlone).ok());
  EXPECT_EQ(
      R.Exec.runAlone(config(5), Request::Timer::Burst).Result.TimeMs.Median,
      10);
  R.Router.lose(1);
  EXPECT_THAT([&] { R.Exec.runAlone(config(5), Request::Timer::Burst); },
              failsWith("card 1: it has stopped answering"));
}

TEST(MultiDeviceExecutor, ATentativeSizeThatFailsCostsNoCard) {
  Rig R({slowerBy(1), slowerBy(2)});
  testing::internal::CaptureStderr();
  EXPECT_THAT(R.select(Purpose::Tentative, -1).Message,
              HasSubstr("the reference crashed"));
  EXPECT_EQ(R.select(Purpose::Tentative, 0).Outcome, Status::Crashed);
  ASSERT_TRUE(R.select(Purpose::Tentative, 7).ok());
  EXPECT_TRUE(R.Exec.runAlone(config(5), Request::Timer::None).Result.ok());
  ASSERT_TRUE(R.select(Purpose::RunAlone).ok());
  EXPECT_EQ(R.Exec.runAlone(config(5), Request::Timer::Burst).Device, 0U);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(DeviceAssignment, ARankTakesTheDeviceOfItsPlaceOnItsMachine) {
  const std::vector<DeviceInfo> Two{{.Id = "cuda:0", .Location = "a"},
                                    {.Id = "cuda:1", .Location = "b"}};
  // The last two each see one card, and have cores of their own.
  const std::vector<DeviceReply> Surveys{
      {.Devices = Two, .Host = "x"},
      {.Devices = Two, .Host = "y", .Sender = 1},
      {.Devices = Two, .Host = "x", .Sender = 2},
      {.Devices = {Two[0]}, .Host = "z", .Cores = "1", .Sender = 3},
      {.Devices = {{.Id = "cuda:0", .Location = "b"}},
       .Host = "z",
       .Cores = "2",
       .Sender = 4}};
  testing::internal::CaptureStderr();
  std::string Taken;
  for (const DeviceAssignment &S : assignRankDevices(Surveys))
    Taken += fmt::format("{}{} ", S.Slot.Target.Location, S.Slot.Sharers);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(Taken, "a2 a1 b2 a1 b1 ");
}

} // namespace
} // namespace pragmatune

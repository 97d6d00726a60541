#include "runtime/cluster/Fleet.h"
#include "runtime/cluster/Seats.h"
#include "test/unit/Errors.h"
#include "test/unit/cluster/MadeUpTeam.h"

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
  return [=](std::int64_t N) { return MadeUpTeam::taking(Factor * N); };
}

Config config(std::int64_t N) { return {{"N", N}}; }

std::vector<Seat> seats(std::size_t Count) {
  std::vector<Seat> All(Count);
  for (std::size_t I = 0; I < Count; ++I)
    All[I] = {
        I, fmt::format("card {}", I), {.Target = {.Id = std::to_string(I)}}};
  return All;
}

struct Rig {
  explicit Rig(const std::vector<Card> &Cards)
      : Stations(Cards.size(),
                 {.MakeTeam =
                      [Cards](const Posting &Post, int) {
                        return std::make_unique<MadeUpTeam>(
                            [Own = Cards[std::stoul(Post.Target.Id)]](
                                const Config &Values) {
                              return Own(toInteger(Values.at("N")));
                            });
                      }}),
        Workers(Stations, seats(Cards.size())) {}

  Measurement enter(bool ToSearch = true) {
    Measurement Made = Workers.enter(
        {.Work = {.Kernels = {.Parameters = {{.Name = "N", .Default = 100}}}},
         .ToSearch = ToSearch});
    Workers.expect(100);
    return Made;
  }

  /// Goes on until the station Wanted has been heard too. Each result must be
  /// true to the default's 100 ms, and come once.
  std::vector<Pipeline::Done>
  search(std::int64_t Least, std::optional<std::size_t> Wanted = std::nullopt) {
    std::vector<Pipeline::Done> All;
    std::set<Config> Seen;
    for (std::int64_t Given = 0;
         std::ssize(All) < Given || Given < Least || Wanted;) {
      while ((Given < Least || Wanted) &&
             Given - All.size() < Workers.capacity(false, SIZE_MAX))
        Workers.submit(config(1000 + Given++));
      if (const std::optional<Pipeline::Done> Next = Workers.poll()) {
        EXPECT_TRUE(Seen.insert(Next->Values).second);
        EXPECT_NEAR(Next->Result.TimeMs.Median,
                    Next->Result.ok() ? toReal(Next->Values.at("N")) : 0, 1e-6);
        All.push_back(*Next);
        if (Wanted == Next->Station)
          Wanted.reset();
      }
    }
    return All;
  }

  Network Stations;
  Fleet Workers;
};

TEST(Fleet, ASlowCardIsNamedAndItsTimesAreScaled) {
  Rig R({slowerBy(1), slowerBy(1.5), slowerBy(1.02)});
  testing::internal::CaptureStderr();
  ASSERT_TRUE(R.enter().ok());
  R.search(30, 1);
  R.Workers.abandon();
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              AllOf(HasSubstr("card 1 is an outlier"), Not(HasSubstr("card 0")),
                    Not(HasSubstr("card 2"))));
}

TEST(Fleet, WhicheverCardsStopWorkingEachResultComesOnceAndIsTrue) {
  std::mt19937 Random(1);
  testing::internal::CaptureStderr();
  for (int Run = 0; Run < 30; ++Run) {
    std::vector<Card> Cards(2 + Random() % 4);
    for (Card &Each : Cards)
      Each = [Left = std::make_shared<int>(Random() % 12),
              Throws = Random() % 2](std::int64_t N) {
        if ((*Left)-- > 0)
          return MadeUpTeam::taking(N);
        if (Throws)
          fail("it fell off the bus");
        return Measurement{Status::Crashed};
      };
    Cards[Random() % Cards.size()] = [](std::int64_t N) {
      return N % 7 ? MadeUpTeam::taking(2 * N) : Measurement{Status::Wrong};
    };
    Rig R(Cards);
    ASSERT_TRUE(R.enter().ok());
    const std::vector<Pipeline::Done> All = R.search(80);
    EXPECT_EQ(All.size(), 80U);
    for (const Pipeline::Done &Each : All)
      EXPECT_NE(Each.Result.Outcome, Status::Crashed);
  }
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("the others go on without card"));
}

TEST(Fleet, ADefaultThatFailsEverywhereIsOneFailure) {
  Rig R(std::vector<Card>(
      3, [](std::int64_t) { return Measurement{Status::Crashed}; }));
  testing::internal::CaptureStderr();
  EXPECT_EQ(R.enter().Outcome, Status::Crashed);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(Fleet, FinalsStayOnOneCardOrStartOver) {
  Rig R({slowerBy(1), slowerBy(2)});
  ASSERT_TRUE(R.enter(false).ok());
  EXPECT_EQ(R.Workers.runAlone(config(5), Request::Timer::Burst).TimeMs.Median,
            5);
  R.Stations.lose(0);
  EXPECT_THROW(R.Workers.runAlone(config(5), Request::Timer::Burst), LeadLost);
  ASSERT_TRUE(R.enter(false).ok());
  EXPECT_EQ(R.Workers.runAlone(config(5), Request::Timer::Burst).TimeMs.Median,
            10);
  R.Stations.lose(1);
  EXPECT_THAT([&] { R.Workers.runAlone(config(5), Request::Timer::Burst); },
              failsWith("card 1: it has stopped answering"));
}

TEST(Seats, ARankTakesTheDeviceOfItsPlaceOnItsMachine) {
  const std::vector<DeviceInfo> Two{{.Id = "cuda:0", .Location = "a"},
                                    {.Id = "cuda:1", .Location = "b"}};
  // The last two each see one card, and have cores of their own.
  const std::vector<Notice> Surveys{
      {.Devices = Two, .Host = "x"},
      {.Devices = Two, .Host = "y", .Station = 1},
      {.Devices = Two, .Host = "x", .Station = 2},
      {.Devices = {Two[0]}, .Host = "z", .Cores = "1", .Station = 3},
      {.Devices = {{.Id = "cuda:0", .Location = "b"}},
       .Host = "z",
       .Cores = "2",
       .Station = 4}};
  testing::internal::CaptureStderr();
  std::string Taken;
  for (const Seat &S : rankSeats(Surveys))
    Taken += fmt::format("{}{} ", S.Post.Target.Location, S.Post.Sharers);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(Taken, "a2 a1 b2 a1 b1 ");
}

} // namespace
} // namespace pragmatune

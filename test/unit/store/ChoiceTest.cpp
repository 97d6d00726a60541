#include "runtime/store/Choice.h"
#include "runtime/store/Merge.h"
#include "runtime/store/Portability.h"
#include "runtime/support/Files.h"
#include "test/unit/Errors.h"

#include <random>

using namespace pragmatune;

namespace {

/// Times are by the value of A, whose default is 1.
TunedResult result(std::string Device, std::string Architecture, int Size,
                   const std::map<int, double> &Times) {
  TunedResult R{.Kernel = "k",
                .Device = std::move(Device),
                .Architecture = std::move(Architecture),
                .Size = {{"n", Size}},
                .Fingerprint = "f",
                .Best = {.TimeMs = 1e9}};
  for (const auto &[A, Ms] : Times) {
    const TimedConfig Timed{{{"A", A}}, Ms};
    R.Best = Ms < R.Best.TimeMs ? Timed : R.Best;
    (A == 1 ? R.Default : R.Finalists.emplace_back()) = Timed;
  }
  return R;
}

Choice pick(const std::vector<TunedResult> &Results, const std::string &Target,
            const std::string &Fingerprint = "f") {
  return choose(
      {.Name = "k",
       .Fingerprint = Fingerprint,
       .Parameters = {{.Name = "A", .Values = {1, 2, 3, 4}, .Default = 1}}},
      Results, Target);
}

Config a(int V) { return {{"A", V}}; }

TEST(Choice, FallsBackFromDeviceToArchitectureToPortable) {
  const std::vector Results{
      result("One", "sm_90", 8, {{1, 9}, {2, 1}, {3, 1.1}, {4, 5}}),
      result("Two", "gfx90a", 8, {{1, 9}, {2, 5}, {3, 1.1}, {4, 1}})};
  EXPECT_EQ(pick(Results, "One").Values, a(2));
  EXPECT_EQ(pick(Results, "gfx90a").Values, a(4));
  EXPECT_EQ(pick(Results, "sm_80").Values, a(3));
  EXPECT_EQ(pick(Results, "sm_80").From, Choice::Basis::Portable);
  EXPECT_THAT([&] { pick(Results, ""); }, failsWith("--target"));
  EXPECT_TRUE(pick(Results, "One", "edited").Stale);
}

TEST(Choice, TakesOnlyWhatIsVerifiedAtEverySize) {
  EXPECT_EQ(pick({result("One", "", 8, {{1, 9}, {2, 1}, {3, 4}}),
                  result("One", "", 9, {{1, 9}, {3, 4}})},
                 "")
                .Values,
            a(3));
}

TEST(Choice, AGpuNeverGetsTheResultsOfTheCpuDevice) {
  const std::vector Results{result("cpu", "", 8, {{1, 9}, {2, 1}})};
  EXPECT_EQ(pick(Results, "cpu").Values, a(2));
  EXPECT_EQ(pick(Results, "sm_90").From, Choice::Basis::Defaults);
}

/// The finals of a device that has these Times, where 0 is a failure.
TunedResult finalsOn(const std::string &Device,
                     const std::vector<double> &Times,
                     const std::vector<TunedResult> &Results) {
  std::multimap<double, int> Ranked;
  for (int A = 0; A < std::ssize(Times); ++A)
    Ranked.emplace(Times[A] > 0 ? Times[A] : 1e9, A);
  std::map<int, double> Timed{{1, Times[1]}};
  for (auto Next = Ranked.begin(); Timed.size() < 6; ++Next)
    Timed[Next->second] = Next->first;
  std::vector<Config> Rejected;
  for (const Config &Guest : contenders(Results, Device))
    if (const auto A = toInteger(Guest.at("A")); Times[A] > 0)
      Timed[A] = Times[A];
    else
      Rejected.push_back(Guest);
  TunedResult R = result(Device, "", 8, Timed);
  R.Rejected = Rejected;
  return R;
}

TEST(Portability, SettlesWhenEachNamedDeviceIsTunedAgain) {
  for (unsigned Seed = 0; Seed < 40; ++Seed) {
    std::mt19937 Rng(Seed);
    std::map<std::string, std::vector<double>> Times;
    std::vector<TunedResult> Results;
    for (unsigned I = 0; I < 2 + Seed % 4; ++I) {
      std::vector<double> &Own = Times[std::to_string(I)];
      for (int A = 0; A < 60; ++A)
        Own.push_back(A != 1 && Rng() % 10 == 0 ? 0 : 1 + Rng() % 1000 / 200.0);
      Results.push_back(finalsOn(std::to_string(I), Own, {}));
    }
    ASSERT_FALSE(unsettledDevices(Results).empty());
    for (std::size_t Runs = 0; !unsettledDevices(Results).empty(); ++Runs) {
      ASSERT_LT(Runs, 4 * Results.size()) << "seed " << Seed;
      const std::string Device = *unsettledDevices(Results).begin();
      Results[std::stoi(Device)] = finalsOn(Device, Times[Device], Results);
    }
  }
}

TEST(Merge, KeepsTheFinalistsOfBothInEitherOrderAndOnlyOnce) {
  const std::vector Old{result("One", "", 8, {{1, 9}, {2, 3}})},
      New{result("One", "", 8, {{1, 9}, {3, 2}}),
          result("Two", "", 8, {{1, 4}})};
  std::vector First = Old, Second = New;
  EXPECT_EQ(mergeTuned(First, New).Added, 2U);
  EXPECT_EQ(mergeTuned(Second, Old).Added, 1U);
  EXPECT_TRUE(First == Second);
  EXPECT_EQ(First[0].Best.Values, a(3));
  EXPECT_TRUE(First[0].find(a(2)));
  EXPECT_EQ(mergeTuned(First, Old).Added + mergeTuned(First, New).Added, 0U);
}

TEST(TunedFile, IsTheSameInAnyOrderAndKeepsOddNames) {
  const TemporaryDirectory Folder;
  const std::filesystem::path First = Folder.path() / "a",
                              Second = Folder.path() / "b";
  const TunedResult Odd = result("\"A\"\n\\ é]]", "", 8, {{1, 2}, {2, 1}}),
                    Plain = result("B", "", 8, {{1, 2}});
  updateTunedFile(First, {Odd, Plain});
  updateTunedFile(Second, {Plain});
  updateTunedFile(Second, {Odd});
  EXPECT_EQ(readFile(First), readFile(Second));
  EXPECT_EQ(readTunedFile(First).at(0).Device, Odd.Device);
  EXPECT_EQ(readTunedFile(First).at(0).Best.Values, a(2));
}

} // namespace

#include "runtime/store/Choice.h"
#include "runtime/support/Files.h"
#include "test/unit/Errors.h"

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

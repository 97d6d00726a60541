#include "runtime/program/ExpectedOutput.h"
#include "runtime/program/ProjectFiles.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <random>

namespace pragmatune {
namespace {

using testing::HasSubstr;

std::string difference(std::vector<std::string_view> Runs,
                       std::string_view Actual) {
  const WholeProgram Program{.RelativeTolerance = 1e-5};
  return ExpectedOutput(std::move(Runs), Program, {{"TILE", 4}})
      .findDifference(Actual, {{"TILE", 8}});
}

TEST(ExpectedOutput, AllowsRoundingButNoOtherNumber) {
  for (const auto &[Wanted, Actual] : {std::pair("1.0000001", "1.0000002"),
                                       {"x=0.1234", "x=0.1235"},
                                       {"-0.000", "0.000"},
                                       {"a  1.5", "a 1.50\r"},
                                       {"100000", "100000.1"},
                                       {"50000000.000", "50000004.000"},
                                       {"TILE: 4", "TILE: 8"}})
    EXPECT_EQ(difference({Wanted, Wanted}, Actual), "") << Actual;
  for (const auto &[Wanted, Actual] : {std::pair("1000001", "1000002"),
                                       {"0.5", "0.6"},
                                       {"499500.000", "499499.000"},
                                       {"274877644800.000", "274877644000.000"},
                                       {"1.5", "nan"},
                                       {"1.5", "-1.5"},
                                       {"PASS", "FAIL"},
                                       {"id 12ab", "id 12ac"},
                                       {"count: 4", "count: 8"},
                                       {"TILE: 4", "TILE: 9"},
                                       {"1 s = 2", "3 s = 2"},
                                       {"1 2", "1"},
                                       {"a\nb", "a"},
                                       {"a", "a\nb"}})
    EXPECT_NE(difference({Wanted, Wanted}, Actual), "") << Actual;
}

TEST(ExpectedOutput, LeavesOutOnlyWhatVariesAndTimes) {
  EXPECT_EQ(difference({"pid 10 sum 7", "pid 11 sum 7"}, "pid 99 sum 7"), "");
  EXPECT_THAT(
      difference({"a\npid 10 sum 7", "a\npid 11 sum 7"}, "a\npid 99 sum 8"),
      HasSubstr("in line 2"));
  EXPECT_EQ(difference({"7 in 0.01 s, 3GB/s", "7 in 0.01 s, 3GB/s"},
                       "7 in 0.00 s, 9GB/s"),
            "");
  EXPECT_NE(difference({"7 in 0.01 s", "7 in 0.01 s"}, "8 in 0.01 s"), "");
}

TEST(ExpectedOutput, FollowsLinesThatChangeInOrderOrInNumber) {
  EXPECT_EQ(difference({"t0 5\nt1 6\n", "t1 6\nt0 5\n"}, "t1 6\nt0 5\n"), "");
  EXPECT_NE(difference({"t0 5\nt1 6\n", "t1 6\nt0 5\n"}, "t1 5\nt0 6\n"), "");
  const std::vector<std::string_view> Runs{"start\nwait\nsum 7\n",
                                           "start\nwait\nwait\nsum 7\n"};
  EXPECT_EQ(difference(Runs, "start\nwait\nwait\nwait\nsum 7\n"), "");
  EXPECT_NE(difference(Runs, "start\nwait\nsum 8\n"), "");
}

TEST(ExpectedOutput, FindsAnyChangedResultAmongNoise) {
  std::mt19937 Random(18);
  for (int Trial = 0; Trial < 200; ++Trial) {
    const std::size_t Lines = 1 + Random() % 20, Changed = Random() % Lines;
    const auto Print = [&](std::size_t Wrong) {
      std::string Text;
      for (std::size_t I = 0; I < Lines; ++I)
        Text += fmt::format("row {:02} at {} is {}\n", I, Random(),
                            I * I + (I == Wrong));
      return Text;
    };
    const std::string First = Print(Lines), Second = Print(Lines);
    EXPECT_EQ(difference({First, Second}, Print(Lines)), "");
    EXPECT_THAT(difference({First, Second}, Print(Changed)),
                HasSubstr(fmt::format("in line {},", Changed + 1)));
  }
}

TEST(ExpectedOutput, ComparesBinaryFilesByBytes) {
  using namespace std::literals;
  const std::vector Runs{"\0stamp01result"sv, "\0stamp02result"sv};
  EXPECT_EQ(difference(Runs, "\0stamp13result"sv), "");
  EXPECT_EQ(difference(Runs, "\0stamp01resalt"sv), "differs at byte 11");
}

TEST(OutputFilter, DropsALineThatIsOnlyNamed) {
  const OutputFilter Filter(
      {.Measure = R"(took (\S+))", .Ignore = {"^block", R"(id=\d+)"}});
  EXPECT_EQ(Filter.apply("block 64\nid=3 sum 7\n"), "\n sum 7\n");
  EXPECT_EQ(Filter.measure("took 5\ntook 2.5e-3\n"), 2.5e-3);
  EXPECT_EQ(Filter.measure("took nan\n"), std::nullopt);
}

TEST(ProjectFiles, RelocatesWholePathsOnly) {
  EXPECT_EQ(relocate("/my app/a -I/my\\ app '/my app' /my apple /usr/my app",
                     {.Root = "/my app"}, "/copy"),
            "/copy/a -I/copy '/copy' /my apple /usr/my app");
}

} // namespace
} // namespace pragmatune

// Races on the launch times that were recorded on real GPUs.

#include "runtime/measure/Sampling.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <zlib.h>

#include <filesystem>
#include <random>

using namespace pragmatune;

namespace {

using Launches = std::vector<double>;
using Space = std::multimap<double, Launches>;

/// Each configuration that ran, by its mean time.
Space readSpace(const std::filesystem::path &Path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> File(
      gzopen(Path.c_str(), "rb"), gzclose);
  std::string Text, Chunk(1 << 16, '\0');
  for (int Count = 0; (Count = gzread(File.get(), Chunk.data(), 1 << 16)) > 0;)
    Text.append(Chunk, 0, Count);
  const auto Recording = nlohmann::json::parse(Text);
  Space Result;
  for (const auto &Entry : Recording.at("cache"))
    if (Entry.at("time").is_number() && Entry.contains("times"))
      Result.emplace(Entry["time"].get<double>(),
                     Entry["times"].get<Launches>());
  return Result;
}

/// Half of the races start on a cold device, as the recording did.
Timing race(const Launches &Times, std::optional<double> RivalMs,
            std::mt19937 &Rng) {
  std::size_t Next = Rng() % 2 ? 0 : Rng() % Times.size();
  return sampleTime([&] { return Times[Next++ % Times.size()]; }, {RivalMs});
}

/// In the worst order: the luckiest time of the leaders is known already.
bool dropsANearOptimum(const Space &All, std::mt19937 &Rng) {
  const double Optimum = All.begin()->first;
  const auto Within = [&](double Share) {
    return std::ranges::subrange(All.begin(),
                                 All.upper_bound(Optimum * (1 + Share)));
  };
  double Rival = Optimum;
  for (const auto &[Mean, Times] : Within(0.05))
    Rival = std::min(Rival, race(Times, std::nullopt, Rng).TimeMs.Median);
  return std::ranges::any_of(Within(0.01), [&](const auto &Entry) {
    return race(Entry.second, Rival, Rng).Rough;
  });
}

TEST(Racing, SavesLaunchesAndKeepsTheBestOfRecordedSpaces) {
  const char *Folder = std::getenv("PRAGMATUNE_RECORDED");
  if (!Folder || !std::filesystem::is_directory(Folder))
    GTEST_SKIP() << "PRAGMATUNE_RECORDED names no folder";
  constexpr int Runs = 500;
  int Spaces = 0;
  for (const auto &File : std::filesystem::directory_iterator(Folder)) {
    if (File.path().extension() != ".gz")
      continue;
    const Space All = readSpace(File);
    std::mt19937 Rng(All.size());
    int Dropped = 0;
    for (int Run = 0; Run < Runs; ++Run)
      Dropped += dropsANearOptimum(All, Rng);
    std::size_t Samples = 0;
    for (const auto &[Mean, Times] : All)
      Samples += race(Times, All.begin()->first, Rng).Samples;
    const double Each = double(Samples) / double(All.size());
    std::cout << File.path().filename().string() << ": " << Dropped << " of "
              << Runs << " runs drop one; " << Each << " samples each\n";
    EXPECT_LT(Dropped, Runs / 100) << File;
    EXPECT_LT(Each, 7) << File;
    ++Spaces;
  }
  EXPECT_GT(Spaces, 0);
}

} // namespace

#include "tool/Inputs.h"

#include "runtime/support/Files.h"
#include "runtime/support/Parallel.h"
#include "runtime/support/Text.h"
#include "runtime/tune/Format.h"
#include "tool/program/ProgramAnalysis.h"

#include <fmt/format.h>

namespace pragmatune {

namespace fs = std::filesystem;

static bool isSource(const fs::path &File, const SourceOptions &Given) {
  return !Given.LanguageName.empty() || isSourceName(File);
}

static void dropFailed(std::vector<Recording> &All) {
  std::erase_if(All, [](const Recording &R) {
    if (R.optimumMs())
      return false;
    StatusCounts Counts{};
    for (const Measurement &M : R.Results)
      ++Counts.at(static_cast<std::size_t>(M.Outcome));
    fmt::print(stderr,
               "warning: leaving out {}, where everything failed ({}), first "
               "with {}\n",
               R.title(), formatCounts(Counts),
               stringLiteral(gist(R.Results[0].Message)));
    return true;
  });
  if (All.empty())
    fail("there is no valid time to report on");
}

void Inputs::addTo(Command &C) {
  Given.addTo(C);
  Option &Files = *std::ranges::find(C.Options, "FILE", &Option::Names);
  Files.Required = false;
  Files.Help = "A store, a Kernel Tuner cache, a T4 file, a .tuned.toml, or an "
               "annotated source; by default, the store";
  C.Options.push_back(
      {"--store", "FILE", "The database of measurements", &Store});
  Filter.addTo(C);
}

std::vector<Recording> Inputs::read(bool KeepFailed) const {
  std::vector<std::string> Paths;
  SourceOptions Sources = Given;
  Sources.Files.clear();
  std::size_t OfSources = std::string::npos;
  for (const std::string &File : Given.Files) {
    if (!isSource(File, Given)) {
      Paths.push_back(File);
    } else if (Sources.Files.push_back(File); Sources.Files.size() == 1) {
      OfSources = Paths.size();
      Paths.push_back(Store);
    }
  }
  if (Paths.empty())
    Paths.push_back(Store);
  if (std::ranges::count(Paths, Store) && !fs::exists(Store))
    fail("there is no store '{}'; run `pragmatune tune` or `pragmatune import` "
         "first, or name a .tuned.toml or other results",
         Store);

  std::vector<std::vector<Recording>> ByFile(Paths.size());
  inParallel(Paths.size(),
             [&](std::size_t I) { ByFile[I] = readAllRecordings(Paths[I]); });
  if (!Sources.Files.empty()) {
    const Analysis Found = asTuned(Sources.analyze());
    Sources.requireTunedKernels(Found);
    const std::vector<Plan> &Plans = Found.Plans;
    std::erase_if(ByFile[OfSources], [&](const Recording &R) {
      return std::ranges::none_of(Plans, [&](const Plan &P) {
        return P.Name == R.Kernel && P.Fingerprint == R.Fingerprint;
      });
    });
    if (ByFile[OfSources].empty())
      fail("'{}' has no current results for '{}'; run `pragmatune tune` first",
           Store, fmt::join(Sources.Files, "', '"));
  }

  std::vector<Recording> All;
  std::string Titles;
  for (std::size_t I = 0; I < Paths.size(); ++I) {
    Titles += listTitles(ByFile[I]);
    for (const Recording &R : ByFile[I])
      warnIfCutOff(R, Paths[I]);
    std::ranges::move(Filter.among(std::move(ByFile[I])),
                      std::back_inserter(All));
  }
  if (All.empty())
    fail("nothing in '{}' matches; there is:{}", fmt::join(Paths, "', '"),
         Titles.empty() ? " no result" : Titles);
  if (!KeepFailed)
    dropFailed(All);
  return All;
}

void warnIfCutOff(const Recording &Data, const std::string &Path) {
  if (Data.CutOff)
    fmt::print(stderr, "warning: '{}' is cut off; using its {}\n", Path,
               plural(Data.Points.size(), "complete result"));
}

void writeOutput(const std::string &Path, const std::string &Bytes,
                 const OutputKind &Kind, const std::vector<std::string> &Read) {
  if (Path.empty()) {
    std::fwrite(Bytes.data(), 1, Bytes.size(), stdout);
    return;
  }
  OutputGuard Guard;
  for (const std::string &File : Read)
    Guard.protect(File);
  Guard.claim(Path, Kind);
  replaceFile(Path, Bytes);
}

} // namespace pragmatune

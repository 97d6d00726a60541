#include "tool/program/ProgramAnalysis.h"

#include "runtime/plan/Uses.h"
#include "runtime/plan/Variant.h"
#include "runtime/program/ProgramCopy.h"
#include "runtime/store/TunedFile.h"
#include "runtime/support/Error.h"
#include "runtime/support/Lexer.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <fmt/ranges.h>

namespace pragmatune {
namespace {

/// Returns a digest of a file's tokens, less our pragmas.
std::string digestOfTokens(const std::string &Text) {
  std::string Tokens;
  for (const std::vector<std::string_view> &Line : tokenLines(Text)) {
    const bool IsDirective = !Line.empty() && Line[0] == "#";
    if (Line.empty() || (IsDirective && Line.size() > 2 &&
                         Line[1] == "pragma" && Line[2] == "tune"))
      continue;
    Tokens +=
        fmt::format("{}{}", fmt::join(Line, " "), IsDirective ? '\n' : ' ');
  }
  return digest(Tokens);
}

/// It is the same after a rewrite, even one that inserts a definition.
std::string fingerprintOf(const Analysis &Source) {
  std::map<std::string, std::string> Texts = Source.Contents, Holes;
  for (const Tunable &T : Source.Tunables)
    Holes[T.Param.Name] = placeholder(T.Param.Name);
  for (EditedFile &File : editedFiles(Source)) {
    for (ValueEdit &Edit : File.Edits)
      if (Edit.Length > 0)
        Edit.Before = Edit.After = "";
    Texts[File.Path] = editedText(File, Holes);
  }
  std::multiset<std::string> Digests;
  for (const auto &[Path, Text] : Texts)
    Digests.insert(digestOfTokens(Text));
  return digest(fmt::format("{}", fmt::join(Digests, " ")));
}

bool hasSize(const Plan &P, const Restriction &R) {
  return std::ranges::any_of(P.Sizes, [&](const std::string &Size) {
    return namesIn(R.Condition).contains(Size);
  });
}

} // namespace

std::vector<EditedFile> editedFiles(const Analysis &Source) {
  std::map<std::string, std::vector<ValueEdit>> ByFile;
  for (const Tunable &T : Source.Tunables)
    for (const EditSite &Site : T.Sites)
      ByFile[Site.File].push_back(
          {T.Param.Name, Site.Offset, Site.Length, Site.Before, Site.After});
  std::vector<EditedFile> Files;
  for (auto &[Path, Edits] : ByFile) {
    std::ranges::stable_sort(Edits, {}, &ValueEdit::Offset);
    Files.push_back({Path, Source.Contents.at(Path), std::move(Edits)});
  }
  return Files;
}

Analysis asProgram(Analysis Source, Review *Seen) {
  Plan Whole{.Name = std::string(ProgramName),
             .Fingerprint = fingerprintOf(Source),
             .Files = Source.Files};
  for (Tunable &T : Source.Tunables) {
    if (T.Sites.empty())
      fail("{}: '{}' cannot be tuned in a whole program, since {}", T.Location,
           T.Param.Name, T.WhyNoSite);
    if (std::ranges::count(Whole.Parameters, T.Param.Name, &Parameter::Name))
      fail("{}: the program has two tunables called '{}'; rename one",
           T.Location, T.Param.Name);
    Whole.Parameters.push_back(T.Param);
    T.PlanIndex = 0;
    T.UnmeasuredKernels.clear();
  }
  Source.Plans.push_back(std::exchange(Source.Unattached, {}));
  // The program chooses its sizes itself.
  for (const Plan &Part : Source.Plans)
    std::ranges::copy_if(
        Part.Restrictions, std::back_inserter(Whole.Restrictions),
        [&](const Restriction &R) { return !hasSize(Part, R); });
  Source.Plans = {std::move(Whole)};
  // Its edits are the same for every device.
  Source.DependsOnDevice = false;
  if (Seen)
    Seen->Assumptions.clear();
  return Source;
}

Analysis asTuned(Analysis Source, Review *Seen,
                 const std::vector<std::string> &ResultFiles) {
  std::set<std::string> Fingerprints;
  for (const std::string &File :
       ResultFiles.empty() ? Source.Files : ResultFiles)
    for (const TunedResult &R :
         readTunedFile(ResultFiles.empty() ? tunedPath(File)
                                           : std::filesystem::path(File)))
      if (R.Kernel == ProgramName)
        Fingerprints.insert(R.Fingerprint);
  if (Fingerprints.empty() ||
      (!Source.Plans.empty() && !Fingerprints.contains(fingerprintOf(Source))))
    return Source;
  return asProgram(std::move(Source), Seen);
}

} // namespace pragmatune

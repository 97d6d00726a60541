#include "tool/lint/Findings.h"

#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"
#include "tool/lint/Checks.h"
#include "tool/rewrite/Rewrite.h"

#include <algorithm>
#include <fnmatch.h>

namespace pragmatune {
namespace {

bool matches(const std::string &Pattern, const std::string &Name) {
  return fnmatch(Pattern.c_str(), Name.c_str(), 0) == 0;
}

std::vector<std::string> items(std::string_view List) {
  std::vector<std::string> Items = split(replaceAll(List, " ", ""), ',');
  std::erase(Items, "");
  return Items;
}

bool silences(std::string_view Line, std::string_view Marker,
              const std::string &Check) {
  const std::size_t At = Line.find(Marker);
  if (At == Line.npos)
    return false;
  Line.remove_prefix(At + Marker.size());
  if (!Line.starts_with('('))
    return !Line.starts_with("NEXTLINE");
  return std::ranges::any_of(
      items(Line.substr(1, Line.find(')') - 1)),
      [&](const std::string &Pattern) { return matches(Pattern, Check); });
}

std::size_t countCharacters(std::string_view Text) {
  return std::ranges::count_if(Text,
                               [](char Byte) { return (Byte & 0xC0) != 0x80; });
}

} // namespace

std::set<std::string> chooseChecks(const std::vector<std::string> &Lists) {
  std::vector<std::string> Names;
  for (const LintCheck &Check : lintChecks())
    Names.emplace_back(Check.Name);
  std::set<std::string> Chosen(Names.begin(), Names.end());
  for (const std::string &List : Lists) {
    const std::vector<std::string> Items = items(List);
    if (!Items.empty() && !Items[0].starts_with('-'))
      Chosen.clear();
    for (const std::string &Item : Items) {
      const bool Removes = Item.starts_with('-');
      const std::string Pattern = Item.substr(Removes);
      const auto IsNamed = [&](const std::string &Name) {
        return matches(Pattern, Name);
      };
      if (std::ranges::none_of(Names, IsNamed))
        fail<UsageError>("there is no check '{}'{}", Pattern,
                         didYouMean(Pattern, Names));
      if (Removes)
        std::erase_if(Chosen, IsNamed);
      else
        std::ranges::copy_if(Names, std::inserter(Chosen, Chosen.end()),
                             IsNamed);
    }
  }
  return Chosen;
}

bool PlacedFinding::isSilenced() const {
  return silences(Text, "NOLINT", Check) ||
         silences(TextAbove, "NOLINTNEXTLINE", Check);
}

std::size_t PlacedFinding::charactersBefore() const {
  return countCharacters(std::string_view(Text).substr(0, Column - 1));
}

std::size_t PlacedFinding::characters() const {
  return std::max<std::size_t>(
      countCharacters(std::string_view(Text).substr(
          std::min(Column - 1, Text.size()), Where.Length)),
      1);
}

std::vector<PlacedFinding> place(std::vector<Finding> Found) {
  const auto Key = [](const Finding &F) {
    return std::tie(F.Where, F.Check, F.Message);
  };
  std::ranges::sort(Found, {}, Key);
  Found.erase(std::ranges::unique(Found, {}, Key).begin(), Found.end());

  std::vector<PlacedFinding> Placed;
  std::vector<std::string> Lines;
  std::size_t Line = 0, Start = 0;
  for (const Finding &F : Found) {
    if (Placed.empty() || Placed.back().Where.File != F.Where.File) {
      Lines = split(withLineFeeds(readFile(F.Where.File)), '\n');
      Line = 0;
      Start = textStart(Lines[0]);
      Lines[0].erase(0, Start);
    }
    for (;
         Line + 1 < Lines.size() && Start + Lines[Line].size() < F.Where.Offset;
         ++Line)
      Start += Lines[Line].size() + 1;
    Placed.push_back({F, displayPath(F.Where.File), Line + 1,
                      std::max(F.Where.Offset, Start) - Start + 1,
                      replaceAll(Lines[Line], "\r", ""),
                      Line ? Lines[Line - 1] : ""});
  }
  return Placed;
}

void applyFixes(std::vector<PlacedFinding> &Found) {
  std::map<FileRange, const PlacedFinding *> Fixes;
  for (const PlacedFinding &F : Found)
    if (F.Fix)
      Fixes.emplace(F.Fix->Where, &F);
  std::map<std::string, std::vector<std::pair<EditSite, std::string>>> Edits;
  std::set<FileRange> Fixed;
  for (const auto &[Where, F] : Fixes) {
    auto &InFile = Edits[Where.File];
    if (!InFile.empty() &&
        InFile.back().first.Offset + InFile.back().first.Length > Where.Offset)
      continue;
    InFile.emplace_back(EditSite{Where.File, Where.Offset, Where.Length},
                        F->Fix->Text);
    Fixed.insert(Where);
  }
  std::vector<FileContents> Files;
  Files.reserve(Edits.size());
  for (auto &[Path, InFile] : Edits)
    Files.push_back({Path, applyEdits(readFile(Path), std::move(InFile))});
  replaceFiles(Files);
  std::erase_if(Found, [&](const PlacedFinding &F) {
    const bool Done = F.Fix && Fixed.contains(F.Fix->Where);
    if (Done)
      fmt::print(stderr, "{}:{}: fixed [{}]\n", F.Path, F.Line, F.Check);
    return Done;
  });
}

} // namespace pragmatune

#include "tool/Selection.h"

#include "runtime/support/Text.h"

#include <algorithm>
#include <set>

namespace pragmatune {

static std::string marked(const std::string &Text, const Recording &R) {
  return R.Origin.empty() ? Text : fmt::format("{} ({})", Text, R.Origin);
}

void Selection::addTo(Command &C) {
  C.Options.insert(
      C.Options.end(),
      {{"--kernel", "NAME", "Only this kernel", &Kernel},
       {"--device", "TEXT",
        "Only devices with this in their name, or in that of an imported file",
        &Device},
       {"--problem", "n=SIZE", "Only this problem size", &Size}});
}

std::vector<Recording> Selection::among(std::vector<Recording> All) const {
  const std::vector<std::string> Sizes = split(replaceAll(Size, ",", " "), ' ');
  const bool Exact = std::ranges::count(All, Device, &Recording::Device) > 0;
  std::vector<Recording> Kept;
  std::set<std::string> Titles;
  for (Recording &R : All)
    if (!R.Points.empty() && (Kernel.empty() || R.Kernel == Kernel) &&
        (Size.empty() ||
         std::ranges::is_permutation(Sizes, split(toString(R.Size), ' '))) &&
        (Exact ? R.Device == Device
               : marked(R.Device, R).find(Device) != std::string::npos) &&
        (!R.Origin.empty() || Titles.insert(R.title()).second))
      Kept.push_back(std::move(R));
  std::ranges::reverse(Kept);
  return Kept;
}

Recording Selection::one(std::vector<Recording> All,
                         const std::string &Path) const {
  const std::string Titles = listTitles(All);
  std::vector<Recording> Matches = among(std::move(All));
  if (Matches.empty())
    fail("nothing in '{}' matches; it has:{}", Path,
         Titles.empty() ? " no results" : Titles);
  const auto Own = std::ranges::find(Matches, "", &Recording::Origin);
  if (Own != Matches.end() &&
      std::ranges::count(Matches, Own->title(), &Recording::title) ==
          std::ssize(Matches))
    return std::move(*Own);
  if (Matches.size() > 1)
    fail<UsageError>("'{}' has several recordings; choose one with --kernel, "
                     "--device or --problem:{}",
                     Path, listTitles(Matches));
  return std::move(Matches[0]);
}

std::string listTitles(const std::vector<Recording> &All) {
  std::set<std::string> Titles;
  std::string List;
  for (const Recording &R : All)
    if (!R.Points.empty() && Titles.insert(marked(R.title(), R)).second)
      List += "\n  " + marked(R.title(), R);
  return List;
}

} // namespace pragmatune

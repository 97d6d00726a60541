#include "tool/build/Includes.h"

#include "runtime/support/Files.h"

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

/// The name that Line includes, with its quotes or brackets, or else "".
std::string_view includedName(std::string_view Line) {
  const auto Take = [&](std::string_view Word) {
    const bool Found = Line.starts_with(Word);
    Line.remove_prefix(Found ? Word.size() : 0);
    Line.remove_prefix(std::min(Line.find_first_not_of(" \t"), Line.size()));
    return Found;
  };
  Take("\xEF\xBB\xBF");
  if (!Take("#") || !Take("include") ||
      !(Line.starts_with('"') || Line.starts_with('<')))
    return "";
  return Line.substr(0, Line.find(Line[0] == '"' ? '"' : '>', 1) + 1);
}

} // namespace

std::string IncludeGraph::add(const fs::path &Path) {
  std::string Real = fs::weakly_canonical(Path);
  const auto [Entry, IsNew] = Files.try_emplace(Real);
  if (!IsNew)
    return Real;
  const std::string_view Bytes = Entry->second.Bytes = readFile(Path);
  for (std::size_t Start = 0, End = 0; Start < Bytes.size(); Start = End + 1) {
    End = std::min(Bytes.find('\n', Start), Bytes.size());
    const std::string_view Name =
        includedName(Bytes.substr(Start, End - Start));
    for (std::size_t I = Name.starts_with('<');
         !Name.empty() && I <= Folders.size(); ++I) {
      const fs::path Candidate = (I ? Folders[I - 1] : Path.parent_path()) /
                                 Name.substr(1, Name.size() - 2);
      if (std::error_code Unreadable;
          fs::is_regular_file(Candidate, Unreadable)) {
        Entry->second.Includes.push_back(
            {std::size_t(Name.data() - Bytes.data()), Name.size(),
             add(Candidate), I == 0});
        break;
      }
    }
  }
  return Real;
}

std::set<std::string> IncludeGraph::reachedFrom(const std::string &Root) const {
  std::set<std::string> Reached = {Root};
  for (std::vector<std::string> Pending = {Root}; !Pending.empty();) {
    const File &Next = Files.at(Pending.back());
    Pending.pop_back();
    for (const Include &Line : Next.Includes)
      if (Reached.insert(Line.Target).second)
        Pending.push_back(Line.Target);
  }
  return Reached;
}

} // namespace pragmatune

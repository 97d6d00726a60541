#include "runtime/support/IncludeGraph.h"

#include "runtime/support/Files.h"
#include "runtime/support/Lexer.h"

namespace pragmatune {

namespace fs = std::filesystem;

std::vector<fs::path> includeFolders(const std::vector<std::string> &Flags) {
  std::vector<fs::path> Folders;
  for (std::size_t I = 0; I < Flags.size(); ++I)
    for (const std::string_view Option : {"-I", "-isystem", "-iquote"})
      if (Flags[I] == Option && I + 1 < Flags.size())
        Folders.emplace_back(Flags[I + 1]);
      else if (Flags[I].starts_with(Option))
        Folders.emplace_back(Flags[I].substr(Option.size()));
  return Folders;
}

std::string IncludeGraph::add(const fs::path &Path) {
  std::string Real = fs::weakly_canonical(Path);
  const auto [Entry, IsNew] = Files.try_emplace(Real);
  if (IsNew) {
    Entry->second.Bytes = readFile(Path);
    Entry->second.Includes = addIncludesOf(Entry->second.Bytes, Path);
  }
  return Real;
}

std::vector<IncludeGraph::Include>
IncludeGraph::addIncludesOf(std::string_view Text, const fs::path &Includer) {
  std::vector<Include> Found;
  for (const IncludeLine &Line : findIncludes(Text))
    for (std::size_t I = !Line.isQuoted() || Includer.empty();
         I <= Folders.size(); ++I) {
      const fs::path Candidate =
          (I ? Folders[I - 1] : Includer.parent_path()) / Line.name();
      if (std::error_code Unreadable;
          fs::is_regular_file(Candidate, Unreadable)) {
        Found.push_back({std::size_t(Line.Written.data() - Text.data()),
                         Line.Written.size(), add(Candidate), I == 0});
        break;
      }
    }
  return Found;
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

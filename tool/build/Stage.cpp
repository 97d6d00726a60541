#include "tool/build/Stage.h"

#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include <algorithm>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

fs::path headersFolder(const fs::path &Folder) {
  return fs::absolute(Folder).lexically_normal() / ".headers";
}

class Stager {
public:
  Stager(const Rewrite &Changes, const IncludeGraph &Graph, fs::path Headers)
      : Graph(Graph), Headers(std::move(Headers)) {
    for (const FileChange &Change : Changes.Files)
      Changed[Change.Path] = &Change;
  }

  /// A changed file that Path is or includes, or null.
  const std::string *changeIn(const std::string &Path) const {
    const std::set<std::string> Reached = Graph.reachedFrom(Path);
    for (const auto &[File, Change] : Changed)
      if (Reached.contains(File))
        return &File;
    return nullptr;
  }

  std::string copyOf(const std::string &Path) {
    const IncludeGraph::File &File = Graph.files().at(Path);
    const std::string Break =
        File.Bytes.find("\r\n") == std::string::npos ? "\n" : "\r\n";
    std::vector<std::pair<EditSite, std::string>> Edits = {
        {{.Offset = textStart(File.Bytes)},
         std::string(StagedMark) + stringLiteral(Path) + Break}};
    if (const auto Own = Changed.find(Path); Own != Changed.end())
      for (auto [Site, Text] : Own->second->Edits) {
        // An inserted definition must not shift the lines below it.
        const auto Line =
            1 + std::count(File.Bytes.begin(), File.Bytes.begin() + Site.Offset,
                           '\n');
        if (Site.Length == 0)
          Site.After += Site.After.ends_with('\n')
                            ? fmt::format("#line {}{}", Line, Break)
                            : fmt::format("{}#line {}", Break, Line + 1);
        Edits.emplace_back(Site, Text);
      }
    for (const IncludeGraph::Include &Line : File.Includes)
      if (const std::string Target = standIn(Line.Target);
          Line.IsRelative || Target != Line.Target)
        Edits.push_back({{.Offset = Line.Offset, .Length = Line.Length},
                         '"' + Target + '"'});
    return applyEdits(File.Bytes, std::move(Edits));
  }

  std::vector<FileContents> Written;

private:
  /// The name follows from all that the copy depends on. So a new value changes
  /// the source's copy too, which is the only output that a build knows of.
  std::string standIn(const std::string &Header) {
    if (const auto Known = StandIns.find(Header); Known != StandIns.end())
      return Known->second;
    if (!changeIn(Header))
      return StandIns[Header] = Header;
    std::string Key = Header;
    for (const std::string &File : Graph.reachedFrom(Header))
      Key +=
          File + digest(Changed.contains(File) ? Changed.at(File)->After
                                               : Graph.files().at(File).Bytes);
    const fs::path Copy = StandIns[Header] =
        Headers / (digest(Key).substr(0, 12) + "-" +
                   fs::path(Header).filename().string());
    std::string Bytes = copyOf(Header);
    Written.push_back({Copy, std::move(Bytes)});
    return Copy;
  }

  const IncludeGraph &Graph;
  const fs::path Headers;
  std::map<std::string, const FileChange *> Changed;
  std::map<std::string, std::string> StandIns;
};

} // namespace

fs::path stagedPath(const fs::path &Folder, const fs::path &Source) {
  fs::path Result = Folder;
  for (const fs::path &Part : Source.lexically_normal().relative_path())
    Result /= Part == ".." ? "__" : Part;
  return Result;
}

std::vector<FileContents> stagedCopies(const std::vector<std::string> &Sources,
                                       const std::vector<std::string> &Unstaged,
                                       const Rewrite &Changes,
                                       IncludeGraph &Graph,
                                       const fs::path &Folder) {
  Stager Copies(Changes, Graph, headersFolder(Folder));
  std::set<std::string> Reached, Staged;
  for (const std::string &Source : Sources) {
    const std::string Real = Graph.add(Source);
    if (fs::weakly_canonical(stagedPath(Folder, Source)) == Real)
      fail("the copy of '{}' would replace it; use 'rewrite -i' for that",
           Source);
    // A file may be named both as a host source and as an annotated one.
    if (std::ranges::count(Copies.Written, stagedPath(Folder, Source),
                           &FileContents::Path) &&
        Staged.contains(Real))
      continue;
    Staged.insert(Real);
    Reached.merge(Graph.reachedFrom(Real));
    std::string Bytes = Copies.copyOf(Real);
    Copies.Written.push_back({stagedPath(Folder, Source), std::move(Bytes)});
  }
  for (const FileChange &Change : Changes.Files)
    if (!Reached.contains(Change.Path))
      fail("a value changes in '{}', which only a macro or a flag includes; "
           "name it in an #include",
           displayPath(Change.Path));
  for (const std::string &Other : Unstaged)
    if (const std::string *Header = Copies.changeIn(Graph.add(Other)))
      fail("'{}' would see the old values of '{}'; have it rewritten too, by "
           "listing it in SOURCES, or after --host",
           Other, displayPath(*Header));
  return std::move(Copies.Written);
}

void removeOldHeaderCopies(const std::vector<FileContents> &Current,
                           const fs::path &Folder) {
  std::error_code NoHeaders;
  for (const fs::path &Old :
       fs::directory_iterator(headersFolder(Folder), NoHeaders))
    if (!std::ranges::count(Current, Old, &FileContents::Path) &&
        is_regular_file(Old)) {
      const std::string Bytes = readFile(Old);
      if (Bytes.substr(textStart(Bytes)).starts_with(StagedMark))
        fs::remove(Old);
    }
}

} // namespace pragmatune

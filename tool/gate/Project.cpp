#include "tool/gate/Project.h"

#include "pragmas/host/Dependencies.h"
#include "pragmas/parse/ParseJob.h"
#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/IncludeGraph.h"

#include <algorithm>
#include <climits>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;
using Extensions = std::initializer_list<std::string_view>;

const Extensions KernelSources = {".cu", ".hip", ".cl", ".opencl"},
                 AllSources = {".cu", ".hip", ".cl", ".opencl",
                               ".cc", ".cpp", ".cxx"},
                 Headers = {".h", ".hh", ".hpp", ".cuh"},
                 HostSources = {".c",  ".cc",  ".cpp", ".cxx",
                                ".cu", ".hip", ".py"};
/// A larger file is data, and a larger tree holds more than one project.
constexpr std::uintmax_t MostBytes = 4 << 20;
constexpr std::size_t MostEntries = 200'000;

bool hasExtension(const fs::path &File, Extensions Wanted) {
  return std::ranges::count(Wanted, File.extension().native()) > 0;
}

bool has(const fs::path &Folder, const char *Name) {
  std::error_code Unreadable;
  return fs::exists(Folder / Name, Unreadable);
}

fs::path rootOf(const std::set<std::string> &Files) {
  fs::path Common = fs::path(*Files.begin()).parent_path();
  for (const std::string &File : Files)
    while (!isWithin(File, Common))
      Common = Common.parent_path();
  fs::path Root = Common;
  if (const fs::path Here = fs::current_path();
      Here.has_relative_path() && (Here == Common.parent_path() ||
                                   Here == Common.parent_path().parent_path()))
    Root = Here;
  // What lies in a build folder is no part of the sources around that.
  for (fs::path Folder = Common;
       Folder.has_relative_path() && !has(Folder, "CMakeCache.txt");
       Folder = Folder.parent_path()) {
    if (has(Folder, ".git"))
      return Folder;
    if (has(Folder, "pragmatune.toml") && isWithin(Root, Folder))
      Root = Folder;
  }
  return Root;
}

/// Lists Folder down to Depth levels, without hidden and build folders.
std::vector<fs::path> filesIn(const fs::path &Folder, int Depth,
                              Extensions Wanted) {
  std::vector<fs::path> Found;
  std::error_code Unreadable;
  std::size_t Entries = 0;
  for (fs::recursive_directory_iterator At(
           Folder, fs::directory_options::skip_permission_denied, Unreadable),
       End;
       At != End && ++Entries <= MostEntries; At.increment(Unreadable)) {
    const fs::path &Path = At->path();
    if (At->is_directory(Unreadable)) {
      if (At.depth() >= Depth || Path.filename().native().starts_with('.') ||
          has(Path, "CMakeCache.txt"))
        At.disable_recursion_pending();
    } else if (hasExtension(Path, Wanted) &&
               At->file_size(Unreadable) <= MostBytes) {
      Found.push_back(fs::weakly_canonical(Path));
    }
  }
  std::ranges::sort(Found);
  return Found;
}

} // namespace

bool isKernelSource(const fs::path &File) {
  return hasExtension(File, KernelSources);
}

Project::Project(const SourceOptions &Options, const Analysis &Source,
                 const TunableValues &Changes)
    : Source(Source), IncludeFolders(Options.includeFolders()) {
  for (const std::string &File : Options.Files)
    Named.insert(fs::canonical(File));
  for (const auto &[Index, V] : Changes)
    for (const EditSite &Site : Source.Tunables[Index].Sites)
      if (Changed.insert(Site.File).second)
        IncludeFolders.push_back(fs::path(Site.File).parent_path());
  std::set<std::string> All = Named;
  All.insert(Changed.begin(), Changed.end());
  Root = rootOf(All);
}

std::vector<std::string> Project::sharers() const {
  std::set<fs::path> Candidates;
  for (const std::string &File : Changed) {
    if (Source.Hosts.contains(File))
      continue;
    // A source may be included too, but hardly from afar.
    const bool IsHeader = !Named.contains(File) || hasExtension(File, Headers);
    for (fs::path &Path :
         IsHeader ? filesIn(Root, INT_MAX, AllSources)
                  : filesIn(fs::path(File).parent_path(), 0, AllSources))
      Candidates.insert(std::move(Path));
  }
  IncludeGraph Graph(IncludeFolders);
  std::vector<std::string> Found;
  for (const fs::path &Path : Candidates)
    try {
      if (!Source.Contents.contains(Path) &&
          (isKernelSource(Path) ||
           readFile(Path).find("static_assert") != std::string::npos) &&
          std::ranges::any_of(
              Graph.reachedFrom(Graph.add(Path)),
              [&](const std::string &File) { return Changed.contains(File); }))
        Found.push_back(Path);
    } catch (const Error &) {
      // Nobody builds a file that cannot be read.
      continue;
    }
  return Found;
}

bool Project::isUsedBy(const std::string &Sharer, std::string_view Name) const {
  const std::map<std::string, std::string> Files = withHeaders(Sharer);
  std::vector<std::string_view> Own, All;
  for (const auto &[Path, Bytes] : Files) {
    appendStatements(All, Bytes);
    if (!Source.Contents.contains(Path))
      appendStatements(Own, Bytes);
  }
  return wordsBehind(Own, All).contains(Name);
}

std::vector<fs::path> Project::hostsAround(const std::string &Path,
                                           bool Nearby) const {
  const fs::path Own = fs::canonical(Path).parent_path();
  const fs::path Top = Nearby && Own != Root ? Own.parent_path() : Own;
  std::vector<fs::path> Found = filesIn(Top, Nearby ? 1 : 0, HostSources);
  std::erase_if(Found, [&](const fs::path &File) {
    return Source.Contents.contains(File);
  });
  Found.insert(Found.end(), Source.Hosts.begin(), Source.Hosts.end());
  return Found;
}

std::map<std::string, std::string>
Project::withHeaders(const fs::path &File) const try {
  IncludeGraph Graph(IncludeFolders);
  Graph.add(File);
  std::map<std::string, std::string> Contents;
  for (const auto &[Path, Read] : Graph.files())
    if ((isWithin(Path, Root) || Source.Hosts.contains(Path)) &&
        !isTunedHeader(Path))
      Contents[Path] = Source.Contents.contains(Path) ? Source.Contents.at(Path)
                                                      : Read.Bytes;
  return Contents;
} catch (const Error &) {
  return {};
}

} // namespace pragmatune

// Follows `#include` lines in every `#if` branch, since a build compiles a file
// for the host and for several architectures.

#ifndef PRAGMATUNE_RUNTIME_SUPPORT_INCLUDEGRAPH_H
#define PRAGMATUNE_RUNTIME_SUPPORT_INCLUDEGRAPH_H

#include <filesystem>
#include <map>
#include <set>
#include <vector>

namespace pragmatune {

/// Returns the folders that compiler flags add to the search for headers.
std::vector<std::filesystem::path>
includeFolders(const std::vector<std::string> &Flags);

class IncludeGraph {
public:
  struct Include {
    /// Of the name, with its quotes or brackets.
    std::size_t Offset, Length;
    std::string Target;
    /// It was found beside the including file.
    bool IsRelative;
  };
  struct File {
    std::string Bytes;
    std::vector<Include> Includes;
  };

  explicit IncludeGraph(std::vector<std::filesystem::path> Folders)
      : Folders(std::move(Folders)) {}

  /// Reads a file and all that it includes, and gives its real path.
  std::string add(const std::filesystem::path &Path);

  /// Reads all that Text includes. Includer is its file, if it has one.
  std::vector<Include>
  addIncludesOf(std::string_view Text,
                const std::filesystem::path &Includer = {});

  /// By real path.
  const std::map<std::string, File> &files() const { return Files; }

  /// Root, and all that it includes directly or not.
  std::set<std::string> reachedFrom(const std::string &Root) const;

private:
  std::vector<std::filesystem::path> Folders;
  std::map<std::string, File> Files;
};

} // namespace pragmatune

#endif

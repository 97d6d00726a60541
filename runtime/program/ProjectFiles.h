// Copies a project, so that a build in the copy takes up where the original's
// left off and refers to nothing in the original.

#ifndef PRAGMATUNE_RUNTIME_PROGRAM_PROJECTFILES_H
#define PRAGMATUNE_RUNTIME_PROGRAM_PROJECTFILES_H

#include <filesystem>
#include <map>
#include <optional>
#include <pragmatune/Plan.h>
#include <set>

namespace pragmatune {

/// A project may have so many files.
constexpr std::size_t MostProjectFiles = 500'000;

struct FileState {
  std::int64_t Size = -1, ModifiedNs = 0;

  bool exists() const { return Size >= 0; }
  bool operator==(const FileState &) const = default;
};

/// By path, relative to a project's root.
using FileStates = std::map<std::string, FileState>;
using PathSet = std::set<std::string>;

FileState stateOf(const std::filesystem::path &File);
/// Returns the regular files below Root, less our own. Throws Error where there
/// are too many.
FileStates listFiles(const std::filesystem::path &Root);
/// Returns the files that are new, changed or gone.
PathSet changedFiles(const FileStates &Before, const FileStates &After);

/// Returns the sources below Root that may include one of Files, directly or
/// not.
PathSet findIncluders(const std::filesystem::path &Root, const FileStates &All,
                      const PathSet &Files);

/// Returns Text with the folder To wherever it names the user's folder.
std::string relocate(std::string Text, const WholeProgram &Program,
                     const std::string &To);

/// Returns Additions, and each variable of the environment that names the
/// user's folder, as a search path may, with To in its place.
std::vector<std::string> relocateEnvironment(std::vector<std::string> Additions,
                                             const WholeProgram &Program,
                                             const std::string &To);

/// Copies the user's folder, and relocates its text files. Returns those that
/// changed.
PathSet copyProject(const WholeProgram &Program,
                    const std::filesystem::path &To);

/// Copies one file from a copy of the project to another, whose path is as
/// long. That lets binary files be relocated too.
void cloneFile(const std::filesystem::path &From,
               const std::filesystem::path &To, const std::string &Path);
/// The same for all files, but those in Shared become hard links.
void cloneProject(const std::filesystem::path &From,
                  const std::filesystem::path &To, const PathSet &Shared);

/// Replaces File, and never writes through a link. With no Modified, its time
/// is now.
void writeAfresh(
    const std::filesystem::path &File, std::string_view Bytes,
    std::filesystem::perms Mode,
    std::optional<std::filesystem::file_time_type> Modified = std::nullopt);

} // namespace pragmatune

#endif

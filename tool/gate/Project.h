// The files around the sources of a command, which a new value may concern
// although the command does not name them.
//
// The project is the enclosing git work tree, or else the folder of the
// outermost pragmatune.toml, or else that of the sources and their headers.
// The working directory belongs to it if that is just above them.

#ifndef PRAGMATUNE_TOOL_GATE_PROJECT_H
#define PRAGMATUNE_TOOL_GATE_PROJECT_H

#include "tool/SourceOptions.h"
#include "tool/rewrite/Rewrite.h"

#include <filesystem>

namespace pragmatune {

/// Returns whether File's extension is that of CUDA, HIP or OpenCL.
bool isKernelSource(const std::filesystem::path &File);

class Project {
public:
  /// Changes are the values to be written. All three must outlive this.
  Project(const SourceOptions &Options, const Analysis &Source,
          const TunableValues &Changes);

  const Analysis &source() const { return Source; }

  /// Returns the other sources that include a file that changes, and have
  /// kernels or a `static_assert`.
  std::vector<std::string> sharers() const;

  /// Returns whether a sharer, or a header that only it includes, has Name or
  /// something that is defined with it.
  bool isUsedBy(const std::string &Sharer, std::string_view Name) const;

  /// Returns the files that may hold host code for the kernels in Path, other
  /// than those that were parsed: the declared hosts, and the ones beside it,
  /// or with Nearby, those in the folder above and in its subfolders.
  std::vector<std::filesystem::path> hostsAround(const std::string &Path,
                                                 bool Nearby) const;

  /// Returns File and all of the project's that it includes, with their bytes.
  /// A tuned header is no part of the host, and is left out.
  std::map<std::string, std::string>
  withHeaders(const std::filesystem::path &File) const;

private:
  const Analysis &Source;
  std::filesystem::path Root;
  std::set<std::string> Named, Changed;
  std::vector<std::filesystem::path> IncludeFolders;
};

} // namespace pragmatune

#endif

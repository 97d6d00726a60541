// The copy of the user's project in which `optimize` works. It stays in the
// cache folder after a kill, so that the same command goes on from there.

#ifndef PRAGMATUNE_TOOL_OPTIMIZE_WORKCOPY_H
#define PRAGMATUNE_TOOL_OPTIMIZE_WORKCOPY_H

#include "runtime/program/ShellCommand.h"
#include "runtime/support/Files.h"
#include "tool/rewrite/Rewrite.h"

#include <nlohmann/json.hpp>

namespace pragmatune {

class WorkCopy {
public:
  /// Program has the folders. An earlier copy is kept only if neither Request
  /// nor the project has changed. The process moves into the copy, until this
  /// is destroyed.
  WorkCopy(const WholeProgram &Program, const std::string &Request);
  WorkCopy(const WorkCopy &) = delete;
  WorkCopy &operator=(const WorkCopy &) = delete;
  ~WorkCopy();

  /// Returns a place beside the project for our own files.
  std::filesystem::path beside(const std::string &Name) const {
    return Folder / Name;
  }
  /// These return Text with the one folder in place of the other.
  std::string inCopy(const std::string &Text) const;
  std::string inOriginal(const std::string &Text) const;

  CommandResult run(const std::string &Command,
                    std::vector<std::string> Environment, double Seconds) const;
  /// Has the next build compile everything again, with CUDA's shared runtime.
  void touchSources() const;

  /// Gives these files of the copy new bytes, and those of earlier calls their
  /// original ones.
  void write(const std::map<std::string, std::string> &Files);
  /// Returns how the files that were written differ from the user's, under the
  /// user's paths.
  Rewrite changes() const;

  /// What the steps have done. It is empty in a new copy.
  nlohmann::json State = nlohmann::json::object();
  void save() const;
  /// Has the copy removed in the end.
  void discard() { IsDone = true; }

private:
  const WholeProgram Program;
  std::filesystem::path Start, Folder, Project;
  Descriptor Claim;
  bool IsDone = false;
};

} // namespace pragmatune

#endif

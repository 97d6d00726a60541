// One copy of the user's project, which is edited, built and run again and
// again.

#ifndef PRAGMATUNE_RUNTIME_PROGRAM_PROGRAMCOPY_H
#define PRAGMATUNE_RUNTIME_PROGRAM_PROGRAMCOPY_H

#include "runtime/plan/Value.h"
#include "runtime/program/ProjectFiles.h"
#include "runtime/program/ShellCommand.h"
#include "runtime/support/Files.h"

namespace pragmatune {

/// What the workers have learnt from the default configuration about a
/// project's files.
struct ProjectFacts {
  /// A copy that is built and never run. All others are cloned from it.
  std::string Original;
  /// Large files that neither its build nor a run has changed. All copies share
  /// them.
  PathSet Shared;
  /// Files that a run writes. They are put back before each.
  PathSet Written;
  /// Sources that include an edited file. They are touched with it, since a
  /// Makefile may not know.
  PathSet Includers;
};

/// Returns the text of File with each tunable's spelling from Texts.
std::string editedText(const EditedFile &File,
                       const std::map<std::string, std::string> &Texts);

class ProgramCopy {
public:
  /// Makes an empty folder in Parent, and removes those there that ended
  /// workers have left.
  ProgramCopy(const WholeProgram &Program, const std::filesystem::path &Parent);
  ProgramCopy(const ProgramCopy &) = delete;
  ProgramCopy &operator=(const ProgramCopy &) = delete;

  const std::filesystem::path &path() const { return Path; }
  /// Has the folder stay when this process ends, as long as its parent does.
  void keep() const;

  /// Texts has one for each of the program's files. Only those that differ from
  /// the last are written.
  CommandResult build(const std::vector<std::string> &Texts,
                      const ProjectFacts &Facts, double Seconds);
  /// Puts back what an earlier run wrote.
  void restore(const ProjectFacts &Facts) const;
  CommandResult run(std::vector<std::string> Environment, double Seconds) const;

  /// Returns Text with the user's folder in place of this one.
  std::string asInOriginal(const std::string &Text) const;

private:
  CommandResult execute(const std::string &Text,
                        std::vector<std::string> Environment,
                        double Seconds) const;

  const WholeProgram &Program;
  std::filesystem::path Path;
  /// It holds a lock on the folder.
  Descriptor Claim;
  std::vector<std::string> Current;
};

} // namespace pragmatune

#endif

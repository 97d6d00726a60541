// What to run Clang on. This header needs no Clang.

#ifndef PRAGMATUNE_PRAGMAS_PARSE_PARSEJOB_H
#define PRAGMATUNE_PRAGMAS_PARSE_PARSEJOB_H

#include "pragmas/Analysis.h"

namespace pragmatune {

/// Plain data: copy one and change it to parse the file in another way.
struct ParseJob {
  /// As the user named it, and as diagnostics name it.
  std::string Path;
  /// Absent for host C or C++: a reference, or a file of a whole program.
  std::optional<Language> Dialect;
  /// The flags of the user's build that matter to a variant, in one spelling:
  /// `-DNAME=V`, `-UNAME`, `-I/absolute`, `-std=c++17`, `--use_fast_math`,
  /// `-maxrregcount=N`, `-cl-*` and so on.
  std::vector<std::string> Flags;
  /// The folders of `-isystem`, and then those of `-idirafter`. Flags ends with
  /// an `-I` for each.
  std::vector<std::string> SystemFolders, LastFolders;
  /// Those that the flags name, as in "sm_90a".
  std::vector<std::string> Architectures;
  ParseTarget Target;
  /// It is the file of a reference or of a driver.
  bool IsCompanion = false;
  /// The files of `-include`, by absolute path where they were found.
  std::vector<std::string> ForcedIncludes;

  /// Macros and their values, which override Flags: the defaults of tunables
  /// that nothing defines.
  std::map<std::string, std::string> Defines;
  /// Code to parse after the last line of the file, as if it stood there.
  /// It is no part of the file's contents, and is never extracted.
  std::string Epilogue;
  /// Bytes to read in place of files on disk, by real path.
  std::map<std::string, std::string> Edited;

  /// Returns whether the file at Header is in a system folder of the flags.
  bool isLibrary(std::string_view Header) const;
  /// Returns whether the parse stands for one device, and not for any.
  bool hasOneTarget() const;
};

/// The first line of a tuned header. The parse passes over such a file, so that
/// the values that count are the source's own.
constexpr std::string_view TunedHeaderMark =
    "/* Written by 'pragmatune header'. Do not edit. */";
bool isTunedHeader(const std::string &Path);

/// Works out the language and the flags. Throws Error where the file is
/// missing, is no source that we can read, or has no usable compile command.
ParseJob prepareJob(const SourceInput &Input);

/// The job for a file that a clause of Main names, relative to Main's folder.
/// It has Main's flags. A file with none of the kernel extensions is host C++.
/// Throws as prepareJob does.
ParseJob prepareCompanionJob(const ParseJob &Main, const std::string &File);

} // namespace pragmatune

#endif

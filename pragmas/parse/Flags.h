// Reads the command lines of nvcc, hipcc, Clang, GCC and OpenCL drivers.

#ifndef PRAGMATUNE_PRAGMAS_PARSE_FLAGS_H
#define PRAGMATUNE_PRAGMAS_PARSE_FLAGS_H

#include "pragmas/parse/ParseJob.h"

#include <filesystem>

namespace pragmatune {

/// What a comma means in the value of `-D`, `-I` and their kin.
enum class Commas {
  AreText,
  /// As for nvcc, where a backslash or double quotes protect one.
  Separate,
  /// The compiler is not known. A comma separates where it hardly could be
  /// text, as in `-DA=1,B=2`.
  MaySeparate
};

/// Adds the flags among Words that matter to Job, and passes over the rest.
/// Paths are relative to Folder. `-x` sets the dialect where Job has none.
void addFlags(ParseJob &Job, const std::vector<std::string> &Words,
              const std::filesystem::path &Folder, Commas Rule);

/// Adds the flags with which a build compiles Job.Path. A header takes those of
/// the nearest source. Throws Error where there are none.
void addBuildFlags(ParseJob &Job, const std::filesystem::path &BuildDirectory);

} // namespace pragmatune

#endif

// Reads the command lines of nvcc, hipcc, Clang, GCC and OpenCL drivers.

#ifndef PRAGMATUNE_PRAGMAS_PARSE_FLAGS_H
#define PRAGMATUNE_PRAGMAS_PARSE_FLAGS_H

#include "pragmas/parse/ParseJob.h"

#include <filesystem>

namespace pragmatune {

/// Adds the flags among Words that matter to Job, and passes over the rest.
/// Paths are relative to Folder. `-x` sets the dialect where Job has none.
void addFlags(ParseJob &Job, const std::vector<std::string> &Words,
              const std::filesystem::path &Folder);

/// Adds the flags with which a build compiles Job.Path. A header takes those of
/// the nearest source. Throws Error where there are none.
void addBuildFlags(ParseJob &Job, const std::filesystem::path &BuildDirectory);

} // namespace pragmatune

#endif

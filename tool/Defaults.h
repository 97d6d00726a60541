#ifndef PRAGMATUNE_TOOL_DEFAULTS_H
#define PRAGMATUNE_TOOL_DEFAULTS_H

#include "runtime/tune/Options.h"
#include "tool/SourceOptions.h"

namespace pragmatune {

/// Fills in the options that were not given from the pragmatune.toml of the
/// first file.
void applyDefaults(const SourceOptions &Source, TuneOptions &Options);
void applyDefaults(const SourceOptions &Source, CheckOptions &Options);

/// A command for the user to run next on the same source, quoted for a shell.
std::string commandLine(std::string_view Name, const SourceOptions &Source,
                        const std::vector<std::string> &Options);

} // namespace pragmatune

#endif // PRAGMATUNE_TOOL_DEFAULTS_H

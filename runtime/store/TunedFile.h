// FILE.tuned.toml, whose format is in docs/files.md.

#ifndef PRAGMATUNE_RUNTIME_STORE_TUNEDFILE_H
#define PRAGMATUNE_RUNTIME_STORE_TUNEDFILE_H

#include "runtime/store/TunedResult.h"

#include <filesystem>
#include <functional>

namespace pragmatune {

std::filesystem::path tunedPath(const std::filesystem::path &Source);

/// Nothing where the file does not exist. Throws Error where it is damaged,
/// has merge conflicts or is from a newer release.
std::vector<TunedResult> readTunedFile(const std::filesystem::path &Path);

/// The same for a file's Text.
std::vector<TunedResult> parseTunedFile(const std::string &Text,
                                        const std::string &Name);

/// Returns the results of the plan's kernels beside each of its files, stale
/// ones too.
std::vector<TunedResult> readTunedResults(const Plan &P);

/// Lets Edit change the results in the file. Safe beside other runs.
void editTunedFile(const std::filesystem::path &Path,
                   const std::function<void(std::vector<TunedResult> &)> &Edit);

/// Adds Results to the file. Each replaces the result with its key, and those
/// for older code of its kernel and device. Returns the latter. A provisional
/// result only ever replaces another provisional one.
std::vector<TunedResult>
updateTunedFile(const std::filesystem::path &Path,
                const std::vector<TunedResult> &Results);

} // namespace pragmatune

#endif

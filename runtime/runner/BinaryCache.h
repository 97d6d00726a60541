// Compiled code in the user's cache folder. It may be deleted, damaged, shared
// or read-only at any time: all that is lost is speed.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_BINARYCACHE_H
#define PRAGMATUNE_RUNTIME_RUNNER_BINARYCACHE_H

#include <optional>
#include <string>

namespace pragmatune {

/// Key is a digest of all that the binary depends on.
std::optional<std::string> findBinary(const std::string &Key);
void keepBinary(const std::string &Key, const std::string &Binary);

} // namespace pragmatune

#endif

// Compiled code and right answers in the user's cache folder. It may be
// deleted, damaged, shared or read-only at any time: all that is lost is speed.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_BINARYCACHE_H
#define PRAGMATUNE_RUNTIME_RUNNER_BINARYCACHE_H

#include <optional>
#include <string>

namespace pragmatune {

/// Each is trimmed by itself, so that one large answer displaces no code.
enum class CacheShelf { Binaries, Answers };
/// What a shelf holds.
constexpr std::size_t MostCachedBytes = 1 << 30;

/// Key is a digest of all that the binary depends on.
std::optional<std::string> findBinary(const std::string &Key,
                                      CacheShelf Shelf = CacheShelf::Binaries);
void keepBinary(const std::string &Key, std::string_view Binary,
                CacheShelf Shelf = CacheShelf::Binaries);

} // namespace pragmatune

#endif

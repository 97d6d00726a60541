#include "runtime/runner/BinaryCache.h"

#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <algorithm>

namespace pragmatune {

namespace {

namespace fs = std::filesystem;

/// Binaries are in so many folders, each of which is trimmed by itself, so that
/// no write has to list them all.
constexpr std::size_t BinaryFolders = 256;

fs::path pathOf(const std::string &Key, CacheShelf Shelf) {
  return Shelf == CacheShelf::Answers
             ? cacheDirectory() / "answers" / Key
             : cacheDirectory() / "binaries" / Key.substr(0, 2) / Key;
}

/// Removes those that were used longest ago, but never the newest.
void trim(const fs::path &Folder, std::uintmax_t MostBytes) {
  std::vector<std::pair<fs::file_time_type, fs::path>> Entries;
  for (const fs::directory_entry &Entry : fs::directory_iterator(Folder))
    Entries.emplace_back(Entry.last_write_time(), Entry.path());
  std::ranges::sort(Entries, std::greater());
  std::uintmax_t Total = 0;
  for (const auto &[Time, Path] : Entries)
    if (Total += file_size(Path);
        Total > MostBytes && Path != Entries[0].second)
      remove(Path);
}

} // namespace

std::optional<std::string> findBinary(const std::string &Key,
                                      CacheShelf Shelf) {
  try {
    const fs::path Path = pathOf(Key, Shelf);
    std::string Binary = readFile(Path);
    const std::string Checksum = Binary.substr(0, Key.size());
    if (Checksum != digest(Binary.erase(0, Key.size())))
      return std::nullopt;
    std::error_code ReadOnly;
    last_write_time(Path, fs::file_time_type::clock::now(), ReadOnly);
    return Binary;
  } catch (const Error &) {
    return std::nullopt;
  }
}

void keepBinary(const std::string &Key, std::string_view Binary,
                CacheShelf Shelf) {
  try {
    const fs::path Path = pathOf(Key, Shelf);
    createDirectories(Path.parent_path());
    replaceFile(Path, digest(Binary).append(Binary));
    trim(Path.parent_path(),
         MostCachedBytes / (Shelf == CacheShelf::Answers ? 1 : BinaryFolders));
  } catch (const std::runtime_error &) {
    return;
  }
}

} // namespace pragmatune

#include "runtime/runner/BinaryCache.h"

#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <algorithm>

namespace pragmatune {

namespace {

namespace fs = std::filesystem;

/// 256 folders, each of which is trimmed by itself, so that no write has to
/// list the whole gibibyte.
constexpr std::uintmax_t BytesPerFolder = 4 << 20;

fs::path pathOf(const std::string &Key) {
  return cacheDirectory() / "binaries" / Key.substr(0, 2) / Key;
}

/// Removes those that were used longest ago, but never the newest.
void trim(const fs::path &Folder) {
  std::vector<std::pair<fs::file_time_type, fs::path>> Entries;
  for (const fs::directory_entry &Entry : fs::directory_iterator(Folder))
    Entries.emplace_back(Entry.last_write_time(), Entry.path());
  std::ranges::sort(Entries, std::greater());
  std::uintmax_t Total = 0;
  for (const auto &[Time, Path] : Entries)
    if (Total += file_size(Path);
        Total > BytesPerFolder && Path != Entries[0].second)
      remove(Path);
}

} // namespace

std::optional<std::string> findBinary(const std::string &Key) {
  try {
    const fs::path Path = pathOf(Key);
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

void keepBinary(const std::string &Key, const std::string &Binary) {
  try {
    const fs::path Path = pathOf(Key);
    createDirectories(Path.parent_path());
    replaceFile(Path, digest(Binary) + Binary);
    trim(Path.parent_path());
  } catch (const std::runtime_error &) {
    return;
  }
}

} // namespace pragmatune

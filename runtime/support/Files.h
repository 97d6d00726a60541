#ifndef PRAGMATUNE_RUNTIME_SUPPORT_FILES_H
#define PRAGMATUNE_RUNTIME_SUPPORT_FILES_H

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace pragmatune {

/// The bytes of a regular file.
std::string readFile(const std::filesystem::path &Path);

struct FileContents {
  std::filesystem::path Path;
  std::string Bytes;
};

/// Replaces each file atomically, through symbolic links and keeping its mode.
/// All are written out before the first is replaced, so a full disk or a
/// read-only file changes none. A file that has these bytes is left untouched.
void replaceFiles(const std::vector<FileContents> &Files);
void replaceFile(const std::filesystem::path &Path, std::string Bytes);

/// Returns the absolute path, free of links and of "..", of the file that
/// writing to Path would replace once any missing folders have been created.
std::filesystem::path resolvePath(const std::filesystem::path &Path);

/// Returns whether a name is that of a C, C++, CUDA, HIP or OpenCL source or
/// header.
bool isSourceName(const std::filesystem::path &Path);

/// Returns whether Path is Folder or lies below it. Both are normal.
bool isWithin(const std::filesystem::path &Path,
              const std::filesystem::path &Folder);

/// Creates a folder and those above it, unless they exist.
void createDirectories(const std::filesystem::path &Path);

/// `pragmatune` in the user's cache folder, created if need be.
std::filesystem::path cacheDirectory();

/// Removes this user's temporary folders in Base whose process has ended.
void removeAbandonedTemporaries(const std::filesystem::path &Base);

/// Returns whether Folder is that of some process's TemporaryDirectory.
bool isTemporaryDirectory(const std::filesystem::path &Folder);

/// A new folder that is removed with its contents. The first one in a process
/// also clears away those that killed runs have left.
class TemporaryDirectory {
public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory &) = delete;
  TemporaryDirectory &operator=(const TemporaryDirectory &) = delete;
  ~TemporaryDirectory();

  const std::filesystem::path &path() const { return Path; }

private:
  std::filesystem::path Path;
};

/// Owns a file descriptor.
class Descriptor {
public:
  explicit Descriptor(int Number = -1) : Number(Number) {}
  Descriptor(Descriptor &&Other) noexcept { std::swap(Number, Other.Number); }
  Descriptor &operator=(Descriptor &&Other) noexcept {
    std::swap(Number, Other.Number);
    return *this;
  }
  ~Descriptor();

  int get() const { return Number; }
  /// Reads from the current position to the end.
  std::string readAll() const;

private:
  int Number = -1;
};

} // namespace pragmatune

#endif

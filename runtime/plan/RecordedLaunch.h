// A launch as `record` saw it: bytes and addresses, with no types. It is format
// 3 of a capture, which docs/record.md describes.

#ifndef PRAGMATUNE_RUNTIME_PLAN_RECORDEDLAUNCH_H
#define PRAGMATUNE_RUNTIME_PLAN_RECORDEDLAUNCH_H

#include "runtime/plan/Geometry.h"

#include <filesystem>
#include <string>
#include <vector>

namespace pragmatune {

constexpr int RecordedFormat = 3;
/// The file that each folder of a capture has.
constexpr const char *CaptureManifest = "launch.json";

struct RecordedArgument {
  std::string Bytes;
  /// For OpenCL, the size that came with a null value.
  std::size_t LocalBytes = 0;
};

/// An allocation or a variable, as it was before the launch.
struct RecordedBuffer {
  /// The qualified name of a variable. It is empty for an allocation.
  std::string Variable;
  std::uint64_t Address = 0, Size = 0;
  /// How many bytes the launch changed.
  std::uint64_t Changed = 0;
  /// Its name is the digest of its contents.
  std::filesystem::path File;

  std::string read(std::uint64_t Offset, std::uint64_t Count) const;
};

struct RecordedLaunch {
  /// With its scopes and template arguments, as in "blas::scale<float, 4>".
  std::string Kernel;
  /// The types of the parameters in parentheses, where the binary tells them.
  std::string Signature;
  /// Block is 0 where an OpenCL driver chose it, and Grid then counts threads.
  Geometry Shape;
  std::vector<RecordedArgument> Arguments;
  std::vector<RecordedBuffer> Buffers;
  /// The options with which the host built an OpenCL program.
  std::vector<std::string> Flags;
  std::filesystem::path Folder;

  /// Returns the allocation that Address points into, or null.
  const RecordedBuffer *holderOf(std::uint64_t Address) const;
  const RecordedBuffer *variable(std::string_view Name) const;
  std::uint64_t changedBytes() const;
  std::int64_t threads() const;
};

/// Returns the pointer at Offset in Bytes, or 0 if they end before it.
std::uint64_t pointerAt(std::string_view Bytes, std::size_t Offset = 0);

/// Returns the text of the manifest for Launch.Folder.
std::string manifestOf(const RecordedLaunch &Launch);

/// Returns the folders in Root that have a manifest, and Root if it has one.
std::vector<std::filesystem::path>
captureFolders(const std::filesystem::path &Root);

/// Returns the launches of format 3 in Root, those that changed most first.
/// Throws Error for a damaged one.
std::vector<RecordedLaunch>
readRecordedLaunches(const std::filesystem::path &Root);

} // namespace pragmatune

#endif

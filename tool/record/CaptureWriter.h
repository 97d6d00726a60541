// Writes the launches that `record` captures.

#ifndef PRAGMATUNE_TOOL_RECORD_CAPTUREWRITER_H
#define PRAGMATUNE_TOOL_RECORD_CAPTUREWRITER_H

#include "runtime/plan/RecordedLaunch.h"

#include <set>

namespace pragmatune {

class CaptureWriter {
public:
  /// Replaces an earlier recording in Root. Throws Error if Root holds anything
  /// else.
  CaptureWriter(std::filesystem::path Root, std::uint64_t MostBytes);

  /// Contents has one entry for each of the launch's buffers. Throws Error, and
  /// leaves nothing of the launch, where it does not fit the limit or the disk.
  void write(RecordedLaunch Launch, std::vector<std::string> Contents);

private:
  std::filesystem::path Root;
  std::uint64_t Room;
  /// The digests of what has been written.
  std::set<std::string> Buffers, Launches;
};

} // namespace pragmatune

#endif

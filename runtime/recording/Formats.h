// The readers behind readRecordings.

#ifndef PRAGMATUNE_RUNTIME_RECORDING_FORMATS_H
#define PRAGMATUNE_RUNTIME_RECORDING_FORMATS_H

#include "runtime/recording/Recording.h"

namespace pragmatune {

/// A Kernel Tuner cache, a T4 file or KTT's own. Errors do not name the file.
Recording readJsonRecording(const std::filesystem::path &Path);

/// The newest first.
std::vector<Recording> readStoreRecordings(const std::filesystem::path &Path);
std::vector<Recording> readTunedRecordings(const std::filesystem::path &Path);

} // namespace pragmatune

#endif

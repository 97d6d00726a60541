// The readers behind readRecordings. Their errors do not name the file.

#ifndef PRAGMATUNE_RUNTIME_RECORDING_FORMATS_H
#define PRAGMATUNE_RUNTIME_RECORDING_FORMATS_H

#include "runtime/recording/Recording.h"

namespace pragmatune {

/// A Kernel Tuner cache or a T4 file.
Recording parseJsonRecording(std::string Text);

} // namespace pragmatune

#endif

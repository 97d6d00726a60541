// Recordings in other tools' formats.

#ifndef PRAGMATUNE_RUNTIME_RECORDING_EXPORT_H
#define PRAGMATUNE_RUNTIME_RECORDING_EXPORT_H

#include "runtime/recording/Recording.h"

namespace pragmatune {

std::string toT4(const Recording &Data);
std::string toKernelTunerCache(const Recording &Data);
/// One row for each result, and a column for each parameter of any of them.
std::string toCsv(const std::vector<Recording> &All);

/// Bytes as a gzip file.
std::string gzipped(std::string_view Bytes);

/// Returns Bytes or, if they are gzipped, up to a megabyte of what they hold.
std::string uncompressedStart(std::string_view Bytes);

/// Returns whether a text starts as the exports above do. A file from another
/// tuner does not.
bool isExportedResults(std::string_view Text);

} // namespace pragmatune

#endif

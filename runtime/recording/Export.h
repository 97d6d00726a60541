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

} // namespace pragmatune

#endif

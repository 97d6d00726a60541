// The JSON that Python programs write, gzipped or not, as a stream. A file is
// never all in memory.

#ifndef PRAGMATUNE_RUNTIME_RECORDING_JSONINPUT_H
#define PRAGMATUNE_RUNTIME_RECORDING_JSONINPUT_H

#include "runtime/plan/ValueJson.h"

#include <filesystem>
#include <streambuf>
#include <zlib.h>

namespace pragmatune {

/// Its errors do not name the file.
class JsonInput : private std::streambuf {
public:
  /// Throws Error where the file cannot be read, or unpacks to too much.
  explicit JsonInput(const std::filesystem::path &Path);

  /// What is left after Filter, which is the library's callback. Nothing means
  /// that the text is cut off. Throws Error where it is damaged.
  std::optional<Json> parse(const Json::parser_callback_t &Filter = nullptr);

  /// Says that what has been parsed is no longer in memory. Only so much may
  /// come between two calls.
  void release() { Released = Total; }

private:
  int_type underflow() override;
  void replaceNonFinite(char &C);

  std::unique_ptr<gzFile_s, int (*)(gzFile_s *)> File;
  std::vector<char> Chunk;
  std::size_t Total = 0, Released = 0;
  bool Quoted = false, Escaped = false;
  /// The rest of the NaN or Infinity that has begun.
  std::string_view Word;
};

/// Null where it is absent.
const Json &member(const Json &Object, std::string_view Key);
/// Empty unless it is a string.
std::string textOf(const Json &J);

} // namespace pragmatune

#endif

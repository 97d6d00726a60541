#ifndef PRAGMATUNE_RUNTIME_SUPPORT_EMBEDDED_H
#define PRAGMATUNE_RUNTIME_SUPPORT_EMBEDDED_H

#include <span>
#include <string_view>

namespace pragmatune {

/// A file that `embed_folder` in runtime/Embed.cmake compiled in.
struct EmbeddedFile {
  /// The path below the folder, as in "hip/hip_runtime.h".
  std::string_view Name;
  /// Followed by a null character.
  std::string_view Text;
};

} // namespace pragmatune

#endif

// What a parse assumes of the device and of the toolkit. This header needs no
// Clang.

#ifndef PRAGMATUNE_PRAGMAS_PARSETARGET_H
#define PRAGMATUNE_PRAGMAS_PARSETARGET_H

#include <optional>
#include <string>
#include <vector>

namespace pragmatune {

/// Fingerprints come from a parse with these defaults, so that they are the
/// same on every machine.
struct ParseTarget {
  /// As in "sm_80" or "gfx90a". Where it is empty, the flags decide.
  std::string Architecture;
  /// The lanes of the `cpu` device, if that is the target.
  unsigned EmulatedLanes = 0;
  /// Those of an OpenCL device. Where absent, all that Clang knows.
  std::optional<std::vector<std::string>> Extensions;
  /// CUDA is built by Clang, and not by nvcc.
  bool ByClang = false;
  /// The values of `CUDA_VERSION` and `HIP_VERSION`.
  int CudaVersion = 13000, HipVersion = 60300000;
  /// The include folders of the installed toolkits, for `__has_include`.
  std::vector<std::string> CudaFolders, HipFolders;

  bool operator==(const ParseTarget &) const = default;
};

} // namespace pragmatune

#endif

// Finds the vendors' libraries, programs and headers on this machine.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_TOOLKIT_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_TOOLKIT_H

#include "runtime/support/SharedLibrary.h"

#include <filesystem>
#include <optional>
#include <string_view>

namespace pragmatune {

enum class Vendor { Nvidia, Amd };

/// Loads the first of Names from the toolkit that the environment names, or
/// else by the loader's own search, or else from the usual places.
std::optional<SharedLibrary> findLibrary(Vendor Maker,
                                         const std::vector<std::string> &Names);

/// Returns the loader's message if one of Names is there and does not load.
std::string loadFailure(Vendor Maker, const std::vector<std::string> &Names);
/// Returns why findLibrary gave nothing, as a clause that follows the name.
std::string whyNoLibrary(Vendor Maker, const std::vector<std::string> &Names);

/// The file that Symbol of Library comes from, with links resolved.
std::filesystem::path libraryFile(const SharedLibrary &Library,
                                  const char *Symbol);

/// As findLibrary, with PATH in the loader's place. Empty where there is none.
std::filesystem::path findProgram(Vendor Maker, std::string_view Name);

struct InstalledHeaders {
  std::vector<std::filesystem::path> Folders;
  /// The value of `CUDA_VERSION` or of `HIP_VERSION`.
  int Version = 0;
};

/// Returns the headers that nvcc or hipcc would use here, if there are any.
std::optional<InstalledHeaders> findHeaders(Vendor Maker);

/// The folders with CUDA's and CCCL's headers that go with the file Nvrtc.
std::vector<std::filesystem::path>
cudaIncludeFolders(const std::filesystem::path &Nvrtc);

} // namespace pragmatune

#endif

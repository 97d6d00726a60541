// Says the flags of the user's build in the words of the compiler at hand.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_FLAGS_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_FLAGS_H

#include <string>
#include <vector>

namespace pragmatune {

enum class FlagStyle { Nvrtc, Nvcc, Ptxas, ClangCuda, ClangHip };

/// Flags are spelt as in Source::Flags. Those that Style has no words for are
/// left out. All but ptxas get C++17 unless Flags name a standard.
std::vector<std::string> translateFlags(const std::vector<std::string> &Flags,
                                        FlagStyle Style);

/// "a" or "f" where `-arch=` names that form of Architecture, or else "".
std::string architectureSuffix(const std::vector<std::string> &Flags,
                               const std::string &Architecture);

} // namespace pragmatune

#endif

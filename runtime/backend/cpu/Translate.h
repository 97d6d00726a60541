// Turns CUDA and HIP into host C++, where the prelude's macros cannot. It works
// on preprocessed text, so it sees through macros and skips inactive branches.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_TRANSLATE_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_TRANSLATE_H

#include <cstddef>
#include <string>
#include <string_view>

namespace pragmatune {

struct CompileJob;

/// Shared and constant variables start at multiples of Alignment. Throws
/// VariantFailure, with the line, at the first thing that needs a GPU.
std::string translateForHost(std::string_view Preprocessed,
                             const CompileJob &Job, std::size_t Alignment);

} // namespace pragmatune

#endif

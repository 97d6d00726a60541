#ifndef PRAGMATUNE_HARNESS_ONLINEFILES_H
#define PRAGMATUNE_HARNESS_ONLINEFILES_H

// The C++ that gives an application its kernels' plans. See docs/online.md.

#include "pragmas/Analysis.h"
#include "runtime/support/Files.h"

namespace pragmatune {

/// The first line of both files.
constexpr std::string_view OnlineMark =
    "// Written by `pragmatune plans`. Do not edit.";

/// Header, and a source file beside it. A CUDA or HIP kernel's default
/// configuration is compiled for Architectures, or with none for the common
/// ones.
std::vector<FileContents>
onlineFiles(const Analysis &Source, const std::filesystem::path &Header,
            const std::vector<std::string> &Architectures);

} // namespace pragmatune

#endif

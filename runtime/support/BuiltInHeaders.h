// The headers that users' code is compiled with are built in, so that they
// always match the program that calls that code.

#ifndef PRAGMATUNE_RUNTIME_SUPPORT_BUILTINHEADERS_H
#define PRAGMATUNE_RUNTIME_SUPPORT_BUILTINHEADERS_H

#include "runtime/support/Embedded.h"

#include <algorithm>

namespace pragmatune {

constexpr std::string_view DriverHeaderName = "pragmatune/Driver.h";

std::span<const EmbeddedFile> publicHeaders();

inline std::string_view driverHeader() {
  return std::ranges::find(publicHeaders(), DriverHeaderName,
                           &EmbeddedFile::Name)
      ->Text;
}

/// The files of runtime/backend/cpu/prelude.
std::span<const EmbeddedFile> cpuPrelude();

inline std::string_view cpuPreludeText(std::string_view Name) {
  return std::ranges::find(cpuPrelude(), Name, &EmbeddedFile::Name)->Text;
}

} // namespace pragmatune

#endif

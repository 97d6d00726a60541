// The public header that drivers include is built in, so that it always matches
// the program that calls them.

#ifndef PRAGMATUNE_RUNTIME_SUPPORT_DRIVERHEADER_H
#define PRAGMATUNE_RUNTIME_SUPPORT_DRIVERHEADER_H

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

} // namespace pragmatune

#endif

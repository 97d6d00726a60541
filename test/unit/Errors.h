#ifndef PRAGMATUNE_TEST_UNIT_ERRORS_H
#define PRAGMATUNE_TEST_UNIT_ERRORS_H

#include "runtime/support/Error.h"

#include <gmock/gmock.h>

namespace pragmatune {

/// Matches a function that throws Error with Part in its message.
inline auto failsWith(const std::string &Part) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(Part));
}

} // namespace pragmatune

#endif // PRAGMATUNE_TEST_UNIT_ERRORS_H

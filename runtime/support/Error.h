// The runtime and the tool report a failure by throwing. Only a program's entry
// point prints it.

#ifndef PRAGMATUNE_RUNTIME_SUPPORT_ERROR_H
#define PRAGMATUNE_RUNTIME_SUPPORT_ERROR_H

#include <fmt/core.h>

#include <stdexcept>

namespace pragmatune {

/// A message for the user, in lower case with no full stop. Exit status 1.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// The command line is wrong. Exit status 2.
class UsageError : public Error {
public:
  using Error::Error;
};

/// Ends the program with status 1; diagnostics have already said why.
class Diagnosed : public std::exception {};

template <typename Kind = Error, typename... Ts>
[[noreturn]] void fail(fmt::format_string<Ts...> Format, Ts &&...Args) {
  throw Kind(fmt::format(Format, std::forward<Ts>(Args)...));
}

} // namespace pragmatune

#endif

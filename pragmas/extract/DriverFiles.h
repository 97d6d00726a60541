// Finds the input files that a driver asks for.

#ifndef PRAGMATUNE_PRAGMAS_EXTRACT_DRIVERFILES_H
#define PRAGMATUNE_PRAGMAS_EXTRACT_DRIVERFILES_H

#include <string>
#include <vector>

namespace pragmatune {

struct Slice;

struct DriverFile {
  std::string Name;
  /// The parse has seen that the call is `Driver::path`. One in another branch,
  /// or in a template, may be of another class.
  bool IsCertain = false;
};

/// Returns the constant arguments of `path` in Code, in order.
std::vector<DriverFile> findDriverFiles(const Slice &Code);

} // namespace pragmatune

#endif

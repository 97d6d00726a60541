// What the front end sees of how tunables are used, as plain data for `lint`.
// This header needs no Clang.

#ifndef PRAGMATUNE_PRAGMAS_REVIEW_H
#define PRAGMATUNE_PRAGMAS_REVIEW_H

#include <pragmatune/Plan.h>

#include <compare>
#include <map>
#include <optional>
#include <set>

namespace pragmatune {

/// Bytes of a file, which goes by its real path.
struct FileRange {
  std::string File;
  std::size_t Offset = 0, Length = 0;

  auto operator<=>(const FileRange &) const = default;
};

struct Replacement {
  FileRange Where;
  std::string Text;
};

struct Finding {
  /// The name of a lint check.
  std::string Check;
  FileRange Where;
  std::string Message;
  std::optional<Replacement> Fix;
  bool IsError = false;
};

/// What the source takes for granted. It is a finding if a valid configuration
/// breaks it at a declared size.
struct Assumption {
  /// Launch::Kernel.
  std::string Kernel;
  ExprText Condition;
  /// Its message is a format, with a `{}` for each of Figures.
  Finding IfBroken;
  std::vector<ExprText> Figures;
  /// The sizes for which the host has a constant at this place.
  std::map<std::string, Value, std::less<>> FixedSizes;
};

struct Review {
  std::vector<Finding> Findings;
  std::vector<Assumption> Assumptions;
  /// The name in each `kernel` clause, by Launch::Kernel.
  std::map<std::string, FileRange> Kernels;
  /// Those of them for which no launch in host code was found to compare.
  std::vector<std::string> Uncompared;
  /// The first token of the grid of each launch that the parse has seen.
  std::set<FileRange> ParsedGrids;
};

} // namespace pragmatune

#endif

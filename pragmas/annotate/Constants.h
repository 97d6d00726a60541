// The constants of a file that look worth tuning.

#ifndef PRAGMATUNE_PRAGMAS_ANNOTATE_CONSTANTS_H
#define PRAGMATUNE_PRAGMAS_ANNOTATE_CONSTANTS_H

#include "pragmas/host/Patterns.h"

#include <deque>

namespace pragmatune {

struct CandidateConstant {
  /// In rising order of how much it says about the range.
  enum class Use {
    None,
    Loop,
    Unroll,
    SharedArray,
    Grid,
    BlockAxis,
    WholeBlock
  };

  std::string Name;
  std::int64_t Default = 0;
  clang::SourceLocation Defined;
  Use Reaches = Use::None;
  /// It is a size of the data, which tuning must leave alone.
  bool IsSize = false;

  bool isTunable() const { return Reaches != Use::None && !IsSize; }
  /// A `param` clause with a plausible range.
  std::string clause() const;
};

/// The macros and constants of the main file that are plain integers.
class CandidateConstants {
public:
  explicit CandidateConstants(const Snapshot &Parse);

  /// Those that Run reads, directly or through other constants and macros.
  std::vector<CandidateConstant *> in(TokenSpan Run);
  /// The one that T names, or null.
  CandidateConstant *named(const Token &T);
  void mark(TokenSpan Run, CandidateConstant::Use How);
  /// Marks those in shared arrays, loop bounds and unrolls.
  void markUsesIn(TokenSpan Function);

  const std::deque<CandidateConstant> &all() const { return All; }

private:
  void add(const std::string &Name, clang::SourceLocation Defined,
           TokenSpan Written);

  const Snapshot &Parse;
  std::deque<CandidateConstant> All;
  std::map<clang::SourceLocation, CandidateConstant *> ByDefinition;
};

} // namespace pragmatune

#endif

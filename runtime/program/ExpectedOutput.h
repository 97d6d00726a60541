// Compares what a program printed or wrote with what its default configuration
// did in several runs. Whatever those runs disagree on is left out.

#ifndef PRAGMATUNE_RUNTIME_PROGRAM_EXPECTEDOUTPUT_H
#define PRAGMATUNE_RUNTIME_PROGRAM_EXPECTEDOUTPUT_H

#include "runtime/plan/Value.h"

#include <pragmatune/Plan.h>
#include <regex>

namespace pragmatune {

/// The patterns of `--ignore` and `--measure`. They see the first 4,096 bytes
/// of each line.
class OutputFilter {
public:
  /// Throws UsageError for a pattern that is malformed.
  explicit OutputFilter(const WholeProgram &Program);

  /// Returns Text without what is ignored or measured. Its lines keep their
  /// numbers.
  std::string apply(std::string_view Text) const;
  /// Returns the number that the last match has.
  std::optional<double> measure(std::string_view Text) const;

private:
  std::optional<std::regex> Measure;
  std::vector<std::regex> Ignored;
};

class ExpectedOutput {
public:
  /// Runs has the default's output from each of its runs, and has to outlive
  /// this.
  ExpectedOutput(std::vector<std::string_view> Runs,
                 const WholeProgram &Program, Config Defaults);

  /// Returns where the output of Values first differs, or else "".
  std::string findDifference(std::string_view Actual,
                             const Config &Values) const;

  /// Returns whether anything is compared that could be a result.
  bool checksAnything() const;
  /// Returns the first line of which something is left out since the runs
  /// differ in it, or else "".
  std::string firstUnstable() const;

private:
  using Lines = std::vector<std::string_view>;
  /// The words and numbers of a line, and which of them are compared.
  struct Pattern {
    Lines Words;
    std::vector<bool> Compared;
    /// The runs differ in the number of words, or in any word.
    bool IsShapeless = false, IsUnstable = false;
  };

  Lines linesOf(std::string_view Text) const;
  /// Returns the line of a run that stands for the one at Index in the first
  /// run.
  std::string_view counterpart(const Lines &Run, std::size_t Index) const;
  bool isCompared(std::size_t Index) const;
  Pattern patternOf(std::size_t Index) const;
  bool agree(std::string_view Wanted, std::string_view Given) const;
  bool matches(std::size_t Index, std::string_view Line,
               const Config &Values) const;
  std::string findBinaryDifference(std::string_view Actual) const;

  std::vector<std::string_view> Texts;
  const WholeProgram &Program;
  Config Defaults;
  bool IsBinary;
  /// The runs print their lines in any order, so those are sorted.
  bool IsUnordered = false;
  std::vector<Lines> Runs;
  /// Where the runs differ in length, only so many lines at each end are
  /// compared.
  bool HasGap = false;
  std::size_t Head = 0, Tail = 0;
};

} // namespace pragmatune

#endif

// The numbers in a program that could become tunables.

#ifndef PRAGMATUNE_PRAGMAS_ANNOTATE_KNOBS_H
#define PRAGMATUNE_PRAGMAS_ANNOTATE_KNOBS_H

#include "pragmas/Annotate.h"

#include <deque>

namespace pragmatune {

/// A byte of a file, which goes by its real path.
using FileOffset = std::pair<std::string, std::size_t>;

/// A constant, a variable or a literal whose value is a plain integer.
struct Knob {
  /// In rising order of how much it says about the range.
  enum class Use {
    None,
    Loop,
    SharedArray,
    TemplateArgument,
    Unroll,
    Grid,
    BlockAxis,
    WholeBlock
  };
  enum class Form {
    /// A macro or a constant outside any function.
    Global,
    Local,
    /// It has no name that a directive could use, so its literals are marked.
    Marked,
    /// The source does not give its value, so the directive has a `default`.
    Undefined
  };

  struct Partner {
    Knob *Other;
    /// It counts the blocks, and so grows as they shrink.
    bool IsInverse;
  };

  /// The source's own, until Knobs::settle has made it unique.
  std::string Name;
  std::int64_t Default = 0;
  Form How = Form::Global;
  /// Where its declaration starts, and where its value stands.
  FileOffset Declared, Literal;
  Use Reaches = Use::None;
  /// It is a size of the data, or an assertion holds it to its value.
  bool IsFixed = false;
  /// At other sizes, larger values would lose work or overrun, or smaller ones
  /// would have too few threads.
  bool OnlyDivisors = false, NoSmaller = false;
  /// The values that an `#if` chain tests for.
  std::set<std::int64_t> Listed;
  /// The OpenCL hosts that have its value.
  std::set<std::string> Hosts;
  /// The host works it out, so no value of it is ever written.
  bool IsRunTime = false;
  /// Its name is ours, and so has to differ from every word of the source.
  bool IsNameless = false;
  /// As in Draft::Partners.
  std::vector<Partner> Partners;
  /// Knobs::settle sets these. Only a tunable has values.
  bool IsCandidate = false;
  std::vector<std::int64_t> Values;
  std::optional<TunableTie> Follows;

  bool isTunable() const { return Values.size() > 1; }
  void reach(Use How) { Reaches = std::max(Reaches, How); }
  /// Returns its `param` clause, and any `default`.
  std::string clause() const;
  /// Returns the `restrict` clause of one that follows another.
  std::string restriction() const;
};

/// A literal that follows a knob.
struct Mark {
  Knob *Owner;
  std::size_t Length;
  /// It is the 255 of `(n + 255) / 256`.
  bool IsOneLess = false;
};

class Knobs {
public:
  /// Returns the knob with this Key, which is New if there was none.
  Knob &obtain(const std::string &Key, Knob New);
  void alias(const std::string &Key, Knob &Known) { ByKey[Key] = &Known; }
  Knob *find(const std::string &Key);

  /// Decides which are tunables, and with which names and values. Taken has the
  /// words of the source.
  void settle(const DraftOptions &Options, std::set<std::string> Taken);

  std::deque<Knob> All;
  std::map<FileOffset, Mark> Marks;

private:
  std::map<std::string, Knob *> ByKey;
};

/// Returns whether the name is one that people give to a tuning constant.
bool soundsTunable(std::string_view Name);

} // namespace pragmatune

#endif

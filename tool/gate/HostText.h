// A host source and the project's headers that it includes, as tokens.

#ifndef PRAGMATUNE_TOOL_GATE_HOSTTEXT_H
#define PRAGMATUNE_TOOL_GATE_HOSTTEXT_H

#include "pragmas/Analysis.h"

#include <set>
#include <span>

namespace pragmatune {

class HostText {
public:
  using Words = std::span<const std::string_view>;

  /// Files has the bytes of each file, by its real path. With Edited, a value
  /// that a rewrite of that will replace reads as the name of its tunable.
  explicit HostText(std::map<std::string, std::string> Files,
                    const Analysis *Edited = nullptr);
  HostText(const HostText &) = delete;

  /// `#define A 1` reads as `A = 1 ;`, and other directives are left out.
  Words words() const { return All; }
  bool mentions(std::string_view Text) const;
  /// Word is one of words.
  FileRange rangeOf(std::string_view Word) const;

  /// Returns the positions at which the words of Pattern follow each other.
  std::vector<std::size_t>
  find(std::initializer_list<std::string_view> Pattern) const;
  /// Returns the parts between commas from Start up to an unmatched bracket, or
  /// up to `>>>`.
  std::vector<Words> listAt(std::size_t Start) const;
  /// Returns the words that Value may be made of.
  std::set<std::string_view> behind(Words Value) const;
  /// Returns whether Written has T's old value as a literal, and has neither
  /// its name nor New.
  bool repeats(Words Written, const Tunable &T, const Value &New) const;
  /// Returns whether a rewrite will give Word, or a part of it, T's value.
  bool isEdited(std::string_view Word, const Tunable &T) const;
  bool isInMacro(std::size_t Position) const { return InMacro.at(Position); }

private:
  const std::map<std::string, std::string> Files;
  bool HasEdits;
  std::vector<std::string_view> All;
  /// For each word: it is part of a `#define`.
  std::vector<bool> InMacro;
};

} // namespace pragmatune

#endif

// A formula as a list of terms, and the ways to take one apart and build one.

#ifndef PRAGMATUNE_PRAGMAS_ANNOTATE_TERMS_H
#define PRAGMATUNE_PRAGMAS_ANNOTATE_TERMS_H

#include "pragmas/annotate/Knobs.h"

#include <llvm/ADT/StringRef.h>

namespace pragmatune {

struct FormulaTerm {
  enum class Kind {
    Syntax,
    Literal,
    Constant,
    /// Text is the name of the kernel's parameter that receives it.
    Argument,
    Unknown,
    /// Text is the size, or is empty if the type is unknown.
    SizeOf
  };
  Kind Is = Kind::Syntax;
  std::string Text;
  /// Tells apart constants and unknowns, and is the key of their knob.
  std::string Key;
  /// Where a literal stands, and its length.
  FileOffset Place;
  std::size_t Length = 0;
  bool SpaceBefore = false;
};

using Terms = std::vector<FormulaTerm>;

/// Returns Formula without the parentheses that enclose all of it.
Terms withoutParentheses(Terms Formula);
/// Returns Formula in parentheses, unless it is one operand already.
Terms asOperand(Terms Formula);
Terms callOf(const std::string &Function, const std::vector<Terms> &Arguments);
/// Returns `ceil(A / B)` as a formula in integers.
Terms ceiling(Terms Inner);
/// Returns for each term whether it is part of a divisor.
std::vector<bool> divisorsOf(const Terms &Formula);
/// Puts Name wherever Formula has Part as an operand, or is Part.
void replacePart(Terms &Formula, const Terms &Part, FormulaTerm Name);

/// Returns the value of an integer literal, or nothing for any other text.
std::optional<std::int64_t> numberOf(llvm::StringRef Text);

} // namespace pragmatune

#endif

// The part of Python's expressions that T1 files use, as a tree.

#ifndef PRAGMATUNE_TOOL_T1_PYTHONSYNTAX_H
#define PRAGMATUNE_TOOL_T1_PYTHONSYNTAX_H

#include "runtime/plan/Expr.h"

namespace pragmatune {

struct PythonNode {
  enum class Form {
    Constant,
    Name,
    /// A tuple too.
    List,
    /// Text is the function.
    Call,
    Index,
    Unary,
    /// Text is the operator, a comparison, `in`, `and` and `or` included.
    Binary,
    /// The condition, and the two results.
    Choice,
    /// The element, and then a For or a condition for each clause.
    Comprehension,
    /// Text is the variable.
    For
  };
  Form Shape = Form::Constant;
  std::size_t Offset = 0;
  std::string Text;
  std::vector<PythonNode> Parts;
  Value Literal;
  std::size_t Depth = 1, Size = 1;
};

/// Throws SyntaxError.
PythonNode parsePython(std::string_view Text);

bool isPlainName(std::string_view Text);

} // namespace pragmatune

#endif

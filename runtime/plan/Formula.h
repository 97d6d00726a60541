// Evaluates the expressions of Expr.h.

#ifndef PRAGMATUNE_RUNTIME_PLAN_FORMULA_H
#define PRAGMATUNE_RUNTIME_PLAN_FORMULA_H

#include "runtime/plan/Expr.h"

namespace pragmatune {

/// A value whose kind is known from elsewhere. A bool is an integer, and so is
/// a type name, which is interned.
union Cell {
  std::int64_t Int;
  double Real;
};
Cell toCell(const Value &V);

enum class Fault { None, DivisionByZero, Overflow, NoMatch };
std::string_view describe(Fault F);

/// An expression that is typed and bound, for evaluating many times.
class Formula {
public:
  struct Variable {
    std::string Name;
    /// Any value of the variable's kind.
    Value Example;
  };

  /// Variables hide Constants. Throws Error for an unknown name, and for
  /// operands that C++ would reject.
  Formula(const Expr &E, const Bindings &Constants,
          const std::vector<Variable> &Variables);

  bool isReal() const { return Nodes.back().Type == Kind::Real; }

  bool isUnsigned() const { return Nodes.back().Type == Kind::Unsigned; }

  /// Variables has a cell for each variable. Sets Outcome on a fault, and
  /// otherwise leaves it alone.
  Cell run(const Cell *Variables, Fault &Outcome) const;
  bool test(const Cell *Variables, Fault &Outcome) const;
  /// Throws Error on a fault.
  Value value(const Cell *Variables) const;

private:
  enum class Kind { Bool, Int, Unsigned, Real, Type };
  struct Node {
    Op Operator;
    Kind Type;
    /// The value of a Literal, or the position of a variable.
    Cell Payload;
    std::vector<std::uint32_t> Operands;
  };
  class Binder;
  friend class FormulaBatch;

  Cell evaluate(const Node &N, const Cell *Variables, Fault &Outcome) const;

  Expr Original;
  /// The root is last.
  std::vector<Node> Nodes;
};

/// Throws Error on a fault or an unknown name.
Value evaluate(const Expr &E, const Bindings &Names);
Value evaluate(const ExprText &Text, const Bindings &Names);

} // namespace pragmatune

#endif

#include "tool/rewrite/WorkSizes.h"

#include "runtime/plan/Formula.h"

#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {
namespace {

/// Returns E with Values in place of their names, and constant parts worked
/// out.
Expr simplify(const Expr &E, const Config &Values) {
  if (std::ranges::all_of(E.names(), [&](const std::string &Name) {
        return Values.contains(Name);
      }))
    return Expr::literal(evaluate(E, Values));
  std::vector<Expr> Operands;
  for (const Expr &Operand : E.operands())
    Operands.push_back(simplify(Operand, Values));
  if ((E.op() == Op::Multiply || E.op() == Op::Divide ||
       E.op() == Op::CeilDiv || E.op() == Op::RoundUp) &&
      Operands[1].str() == "1")
    return Operands[0];
  return Operands.empty() ? E : Expr::apply(E.op(), std::move(Operands));
}

} // namespace

std::string describeWorkSizes(const Launch &L, const Config &Values) {
  const std::vector<ExprText> &Outer = L.Threads.empty() ? L.Grid : L.Threads;
  std::vector<std::string> Local, Global;
  for (std::size_t Axis = 0; Axis < std::max(L.Block.size(), Outer.size());
       ++Axis) {
    const Expr Block = Expr::parse(Axis < L.Block.size() ? L.Block[Axis] : "1");
    const Expr Extent = Expr::parse(Axis < Outer.size() ? Outer[Axis] : "1");
    Local.push_back(simplify(Block, Values).str());
    Global.push_back(
        simplify(Expr::apply(L.Threads.empty() ? Op::Multiply : Op::RoundUp,
                             {Extent, Block}),
                 Values)
            .str());
  }
  return fmt::format("the host must launch '{}' with local work size ({}) and "
                     "global work size ({})",
                     L.Kernel, fmt::join(Local, ", "), fmt::join(Global, ", "));
}

} // namespace pragmatune

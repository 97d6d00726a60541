// The check `grid-coverage`.

#include "pragmas/lint/Reviewers.h"
#include "pragmas/lower/Terms.h"

namespace pragmatune {
namespace {

/// Whether E is a product of sizes and numbers. A sum may be rounding up.
bool isPlainSize(const Expr &E, const Model &File) {
  if (E.op() == Op::Name)
    return !File.tunable(E.str());
  return isLiteral(E) || (E.op() == Op::Multiply &&
                          llvm::all_of(E.operands(), [&](const Expr &Factor) {
                            return isPlainSize(Factor, File);
                          }));
}

} // namespace

void assumeGridCovers(const ReviewedKernel &Kernel, Review &Into) {
  if (Kernel.readsGridSize())
    return;
  const Launch &L = Kernel.launch();
  const Model &File = Kernel.Use.Clauses.File;
  const Clause &Written =
      *llvm::find_if(File.File.Clauses, [&](const Clause &C) {
        return C.Kernel == Kernel.Use.Clauses.Kernel &&
               (C.Kind == ClauseKind::Grid || C.Kind == ClauseKind::Threads);
      });
  const bool InThreads = !L.Threads.empty();
  for (const auto [Axis, Text] :
       llvm::enumerate(InThreads ? L.Threads : L.Grid)) {
    Expr Size = Expr::parse(Text), Divisor = integer(1);
    for (; Size.op() == Op::Divide; Size = Expr(Size.operands()[0]))
      Divisor = fold(Op::Multiply, {Divisor, Size.operands()[1]});
    if (isLiteral(Divisor, std::int64_t{1}) || Size.names().empty() ||
        !isPlainSize(Size, File))
      continue;
    const std::string Covered =
        fmt::format("round_up({}, {}) * ({})", Text,
                    InThreads && Axis < L.Block.size() ? L.Block[Axis] : "1",
                    Divisor.str());
    Into.Assumptions.push_back(
        {Kernel.Use.Name,
         fmt::format("{} >= {}", Covered, Size.str()),
         {"grid-coverage", Kernel.rangeOf(Written.Operands[Axis]),
          "this division rounds down where 'ceil_div' would not, and covers {} "
          "of {}"},
         {Covered, Size.str()}});
  }
}

} // namespace pragmatune

#include "pragmas/annotate/UnseenKernels.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <regex>

namespace pragmatune {
namespace {

/// Returns whether Run starts with a thread's index in the whole grid.
bool startsWithGlobalIndex(TokenSpan Run) {
  for (const char Axis : {'x', 'y', 'z'})
    for (const char *Form :
         {"blockIdx . {0} * blockDim . {0} + threadIdx . {0}",
          "blockDim . {0} * blockIdx . {0} + threadIdx . {0}",
          "threadIdx . {0} + blockIdx . {0} * blockDim . {0}",
          "threadIdx . {0} + blockDim . {0} * blockIdx . {0}"})
      if (startsWith(Run, fmt::format(fmt::runtime(Form), Axis)))
        return true;
  return false;
}

/// Returns whether the name may tell a thread of its block or of its warp.
bool mayShowBlock(llvm::StringRef Name) {
  return llvm::any_of(
      llvm::split(
          "blockIdx blockDim threadIdx gridDim __shared__ __sync __shfl "
          "__ballot __any __all __match __reduce __activemask __fns "
          "__threadfence __launch_bounds__ __cluster volatile asm this_ "
          "cub hipcub cooperative_groups coalesced wmma hipBlock "
          "hipThread hipGrid",
          ' '),
      [&](llvm::StringRef Start) { return Name.starts_with(Start); });
}

bool hasIndependentThreads(TokenSpan Code, const Knob &K) {
  constexpr std::size_t IndexLength = 11;
  for (std::size_t I = 1; I < Code.size(); ++I)
    if (const TokenSpan Run = Code.drop_front(I);
        startsWithGlobalIndex(Run) && startsWith(Code[I - 1], "=|(|[") &&
        startsWith(Run.drop_front(IndexLength), ";|,|)|]"))
      I += IndexLength - 1;
    else if (Run[0] == K.Name ||
             (Run[0].isIdentifier() && mayShowBlock(Run[0].Text)))
      return false;
  return true;
}

/// Returns whether Grid is `size / K` or `(size + K - 1) / K`, or rounds up
/// with `ceil_div`.
bool dividesBy(const Terms &Grid, const Knob &K, Knobs &Found) {
  // Operands and whatever is in two pairs of parentheses become `n`.
  std::string Shape;
  int Depth = 0;
  for (const FormulaTerm &T : Grid) {
    Depth -= T.Text == ")";
    if (knobOf(T, Found) == &K)
      Shape += Depth > 1 ? "?"
               : T.Is == FormulaTerm::Kind::Literal &&
                       Found.Marks.at(T.Place).IsOneLess
                   ? "K-1"
                   : "K";
    else if (Depth > 1 || (Depth == 1 && (T.Text == "(" || T.Text == ")")))
      Shape += "n";
    else
      Shape +=
          T.Is == FormulaTerm::Kind::Syntax || T.Text == "1" ? T.Text : "n";
    Depth += T.Text == "(";
  }
  static const std::regex Forms(
      R"([n*]+/K|\([-+*n1]+\)/K|\([-+*n1]+\+K-1\)/K|ceil_div\([-+*n1]+,K\))");
  return std::regex_match(Shape, Forms);
}

} // namespace

bool onlyRegroups(const KernelFacts &Facts, const Knob &K, Knobs &Found) {
  const auto Has = [&](const Terms &Formula) {
    return llvm::any_of(
        Formula, [&](const FormulaTerm &T) { return knobOf(T, Found) == &K; });
  };
  const auto Follows = [&](const LaunchFormulas &Launch) {
    if (Launch.Grid.size() < Launch.Block.size() &&
        llvm::any_of(llvm::drop_begin(Launch.Block, Launch.Grid.size()), Has))
      return false;
    for (const auto [Axis, Grid] : llvm::enumerate(Launch.Grid))
      if (Axis < Launch.Block.size() && Has(Launch.Block[Axis])
              ? Launch.Block[Axis].size() > 1 || !dividesBy(Grid, K, Found)
              : Has(Grid))
        return false;
    return !Has(Launch.Shared) && llvm::none_of(Launch.Arguments, Has) &&
           llvm::none_of(Launch.TemplateArguments, Has);
  };
  return !Facts.Launches.empty() && llvm::all_of(Facts.Launches, Follows) &&
         hasIndependentThreads(Facts.Code, K);
}

} // namespace pragmatune

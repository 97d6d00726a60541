#include "pragmas/annotate/OtherSizes.h"

namespace pragmatune {
namespace {

/// Returns whether a test may compare with a size of the data: a name that is
/// no tunable and no built-in variable, or a large number.
bool hasBoundsTest(const KernelFacts &Facts) {
  const auto IsSize = [&](const Token &T) {
    if (T.Kind == Token::Class::Number)
      return T.Text.size() > 3;
    return T.isIdentifier() &&
           !startsWith(T, "blockDim|threadIdx|warpSize|get_local_size") &&
           llvm::none_of(Facts.Reached, [&](const Knob *K) {
             return T == K->Name && K->Reaches >= Knob::Use::BlockAxis;
           });
  };
  for (TokenSpan Run = Facts.Code; Run.size() > 2; Run = Run.drop_front())
    if (startsWith(Run, "<|<=|>|>=") &&
        !startsWith(Run.drop_front(), "__global__|void") &&
        IsSize(Run[Run[1] == "(" ? 2 : 1]))
      return true;
  return false;
}

/// Returns whether a thread may take several items, in steps that are not 1.
bool hasStridingLoop(TokenSpan Code) {
  return contains(Code, "while") ||
         llvm::any_of(forLoops(Code), [](const ForLoop &Loop) {
           return contains(Loop.Step, "+=|+") || contains(Loop.Test, "/");
         });
}

/// Returns whether the kernel divides one of its parameters by K, as in
/// `t < n / TILE`.
bool roundsParameterDown(const KernelFacts &Facts, const Knob &K) {
  return llvm::any_of(Facts.Kernel.Function->parameters(),
                      [&](const clang::ParmVarDecl *Formal) {
                        const std::string Division =
                            Formal->getNameAsString() + " / ";
                        return !Formal->getName().empty() &&
                               (contains(Facts.Code, Division + K.Name) ||
                                (K.Reaches >= Knob::Use::BlockAxis &&
                                 contains(Facts.Code, Division + "blockDim")));
                      });
}

/// Returns whether Grid has an upper limit of its own, apart from any in Side.
bool isCapped(Terms Grid, const Terms &Side) {
  while (const auto Match = std::ranges::search(
             Grid, Side, {}, &FormulaTerm::Text, &FormulaTerm::Text))
    Grid.erase(Match.begin(), Match.end());
  const auto Count = [&](std::string_view Text) {
    return std::ranges::count(Grid, Text, &FormulaTerm::Text);
  };
  // A choice by the remainder only rounds up.
  return Count("min") > 0 || Count("?") > Count("%");
}

/// Returns whether the grid along this axis stays as it is, or stops growing at
/// some size, when a tunable in Side shrinks.
bool limitsThreads(const KernelFacts &Facts, const Terms &Grid,
                   const Terms &Side, bool HasTunable) {
  if (HasTunable)
    return isCapped(Grid, Side);
  // Without a capture, the user will fill in what is unknown.
  return Facts.Seen || !std::ranges::count(Grid, FormulaTerm::Kind::Unknown,
                                           &FormulaTerm::Is);
}

} // namespace

void limitForOtherSizes(const KernelFacts &Facts, Knobs &Found) {
  for (Knob *K : Facts.Reached)
    K->OnlyDivisors |= roundsParameterDown(Facts, *K);
  const auto Has = [&](const Terms &Formula, const Knob *K) {
    return llvm::any_of(
        Formula, [&](const FormulaTerm &T) { return knobOf(T, Found) == K; });
  };
  const bool Scales = scalesByBlock(Facts), IsGuarded = hasBoundsTest(Facts),
             Strides = hasStridingLoop(Facts.Code),
             StridesByGrid =
                 Strides && contains(Facts.Code, "gridDim|this_grid");
  for (const LaunchFormulas &Launch : Facts.Launches)
    for (const auto [Index, Side] : llvm::enumerate(Launch.Block))
      for (const FormulaTerm &T : Side)
        if (Knob *K = knobOf(T, Found)) {
          const bool GridFollows =
              Scales || llvm::any_of(Launch.Grid, [&](const Terms &Axis) {
                return Has(Axis, K);
              });
          // With no test, a larger block runs past the end of other sizes.
          K->OnlyDivisors |= GridFollows && !IsGuarded;
          // Where each thread has one item, fewer threads reach fewer items.
          // With no test and a fixed grid, the recorded size shows that.
          if (Scales && !StridesByGrid && Index < Launch.Grid.size())
            if (const bool IsInGrid = Has(Launch.Grid[Index], K);
                IsGuarded || IsInGrid)
              K->NoSmaller |=
                  limitsThreads(Facts, Launch.Grid[Index], Side, IsInGrid);
          // Where each thread has one item of a row, the block is a capacity.
          K->NoSmaller |=
              !GridFollows && !Strides && !Launch.Grid.empty() &&
              llvm::none_of(Launch.TemplateArguments,
                            [&](const Terms &Given) { return Has(Given, K); });
        }
}

} // namespace pragmatune

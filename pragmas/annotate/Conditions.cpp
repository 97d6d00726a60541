#include "pragmas/annotate/Conditions.h"

#include "pragmas/annotate/Terms.h"
#include "pragmas/host/Patterns.h"

using namespace clang;

namespace pragmatune {

void readConditions(const Snapshot &Parse, Knobs &Found) {
  const auto ForEachTest = [&](TokenSpan Run, const auto &Action) {
    for (; Run.size() > 2; Run = Run.drop_front())
      if (const std::optional<std::int64_t> Number = numberOf(Run[2].Text);
          Number && Run[1] == "==")
        for (Knob &K : Found.All)
          if (Run[0] == K.Name)
            Action(K, *Number);
  };
  for (const SourceLocation Start : Parse.branches().staticAsserts()) {
    constexpr int MostBytes = 300;
    const auto [File, Offset] = Parse.sources().getDecomposedLoc(Start);
    const int Length = std::min<int>(
        MostBytes, Parse.sources().getFileIDSize(File) - Offset - 1);
    const Tokens Written = Parse.lex({Start, Start.getLocWithOffset(Length)});
    if (Written.size() > 2 && Written[1] == "(" &&
        !contains(inside(Written, 1), "%|&|?") &&
        !llvm::is_contained(inside(Written, 1), "||"))
      ForEachTest(inside(Written, 1), [](Knob &K, std::int64_t Number) {
        K.IsFixed |= Number == K.Default;
      });
  }
  for (const SourceLocation Start : Parse.branches().starts())
    for (const IfBranch *Branch : Parse.branches().around(Start))
      ForEachTest(Branch->Condition, [](Knob &K, std::int64_t Number) {
        K.Listed.insert(Number);
      });
}

} // namespace pragmatune

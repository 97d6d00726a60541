// The check `warp-size`.

#include "pragmas/lint/Reviewers.h"
#include "pragmas/lower/Terms.h"

using namespace clang;

namespace pragmatune {
namespace {

/// Whether it has a vote, or a shuffle that gives no width.
bool spansTheWarp(TokenSpan Run) {
  for (; Run.size() > 1; Run = Run.drop_front()) {
    const StringRef Name = Run[0].Text;
    if (Run[1] == "(" &&
        (Name.starts_with("__ballot") ||
         (Name.starts_with("__shfl") &&
          split(inside(Run, 1), ",").size() == 2U + Name.ends_with("_sync"))))
      return true;
  }
  return false;
}

bool namesAWarp(StringRef Name) {
  return Name.contains_insensitive("warp") || Name.contains_insensitive("wave");
}

/// Whether the token at At is the 32 of a lane's or a warp's index.
bool isWarpSize(const ReviewedKernel &Kernel, TokenSpan Function,
                std::size_t At) {
  const Token &T = Function[At];
  const TokenSpan Around = Function.drop_front(At - 1);
  if (T.isIdentifier()) {
    // A constant that differs by architecture has been thought about.
    const auto Definitions = Kernel.parse().branches().definitions(T.Text);
    if (!namesAWarp(T.Text) || T == "warpSize" || Definitions.size() > 1 ||
        Kernel.parse().branches().declarations(T.Text).size() > 1 ||
        !(startsWith(Around, "%|/") ||
          startsWith(Around.drop_front(), T.Text + " /|>>|-")))
      return false;
    const std::optional<Expr> Count = Kernel.lower(T, T.Location);
    return Count && isLiteral(*Count, std::int64_t{32});
  }
  return startsWith(Function.drop_front(At - 2), "x|tid|t|lid|tx|thread") &&
         (startsWith(Around, "%|/ 32") || startsWith(Around, "& 31|0x1f") ||
          startsWith(Around, ">> 5"));
}

} // namespace

void findWarpLiterals(const ReviewedKernel &Kernel, Review &Into) {
  if (Kernel.launch().Dialect != Language::HIP ||
      llvm::none_of(Kernel.Functions, spansTheWarp))
    return;
  for (const Tokens &Function : Kernel.Functions)
    for (std::size_t At = 2; At < Function.size(); ++At)
      if (isWarpSize(Kernel, Function, At) &&
          llvm::none_of(Kernel.parse().branches().around(Function[At].Location),
                        [](const IfBranch *B) {
                          return contains(
                              (B->Previous ? B->Previous : B)->Condition,
                              "__HIP_PLATFORM_NVIDIA__|__HIP_PLATFORM_AMD__|__"
                              "AMDGCN_WAVEFRONT_SIZE");
                        }))
        Into.Findings.push_back(
            {"warp-size", Kernel.rangeOf(Function[At]),
             "this takes a warp for 32 lanes, but the kernel's shuffles and "
             "votes span 64 on a target; use 'warpSize'"});
}

} // namespace pragmatune

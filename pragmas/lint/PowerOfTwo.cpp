// The check `power-of-two`.

#include "pragmas/lint/HalvingLoops.h"
#include "pragmas/lower/Macros.h"
#include "pragmas/lower/Terms.h"

using namespace clang;

namespace pragmatune {
namespace {

class Finder {
public:
  Finder(const ReviewedKernel &Kernel, TokenSpan Function, Review &Into)
      : Kernel(Kernel), Function(Function), Into(Into) {}

  void run(const FunctionDecl &Parsed) {
    std::vector<TokenSpan> Masks;
    for (std::size_t I = 1; I + 2 < Function.size(); ++I) {
      const std::size_t Open = I + 1 + (Function[I + 1] == "~");
      if (!startsWith(Function[I], "&|&=") || Function[Open] != "(")
        continue;
      const TokenSpan Mask = inside(Function, Open);
      if (Mask.size() < 3 || !startsWith(Mask.take_back(2), "- 1|1u|1U"))
        continue;
      // Code that tests for a power of two has thought of the other values.
      if (Function[I - 1].Text == Mask.drop_back(2).back().Text)
        return;
      Masks.push_back(Mask.drop_back(2));
    }
    for (const HalvingLoop &Loop : findHalvingLoops(Kernel, Parsed))
      assume(Loop.Count, Kernel.parse().lex(Loop.Written), "this halving loop",
             Loop.When);
    for (const ForLoop &Loop : forLoops(Function))
      if (!Loop.Step.empty() && isSkipped(Loop.Step[0].Location))
        visit(Loop);
    if (!contains(Function, "if constexpr"))
      for (const TokenSpan Mask : Masks)
        assume(Mask, "this mask");
  }

private:
  bool isSkipped(SourceLocation Location) const {
    return llvm::any_of(Kernel.parse().unit().inactiveRanges(),
                        [&](SourceRange Range) {
                          return Kernel.parse().sources().isPointWithin(
                              Location, Range.getBegin(), Range.getEnd());
                        });
  }

  /// In a branch that the parse skipped, tokens show only the usual form:
  /// `for (s = N / 2; …; s /= 2)` that pairs `i` and `i + s`.
  void visit(const ForLoop &Loop) {
    if (Loop.Step.size() != 3 || !(startsWith(Loop.Step.drop_front(), "/= 2") ||
                                   startsWith(Loop.Step.drop_front(), ">>= 1")))
      return;
    const std::string &Stride = Loop.Step[0].Text;
    const bool Pairs = contains(Loop.Body, "+|^|, " + Stride + " ]|)|,") ||
                       contains(Loop.Body, "[ " + Stride + " +");
    const bool MindsOdd =
        contains(Loop.Body, "% 2") || contains(Loop.Body, "& 1");
    const std::vector<TokenSpan> Sides = split(Loop.Start, "=");
    if (!Pairs || MindsOdd || Sides.size() != 2)
      return;
    const TokenSpan First = withoutBrackets(Sides[1]);
    if (First.size() > 2 && (startsWith(First.take_back(2), "/ 2") ||
                             startsWith(First.take_back(2), ">> 1")))
      assume(First.drop_back(2), "this halving loop");
  }

  /// Run, with the block's dimensions as names, and variables that hold one.
  std::optional<Expr> lower(TokenSpan Run) const {
    const SourceLocation Where = Run[0].Location;
    const std::vector<ExprText> &Block = Kernel.launch().Block;
    for (const auto [Axis, Text] : llvm::enumerate(Block))
      for (const std::string &Read :
           {fmt::format("blockDim . {}", "xyz"[Axis]),
            fmt::format("get_local_size ( {} )", Axis)})
        if (Run.size() == 1 ? contains(Function, fmt::format("{} = {} ;|,",
                                                             Run[0].Text, Read))
                            : Run.size() <= 4 && startsWith(Run, Read))
          return Expr::parse(Text);
    return Kernel.lower(Run, Where);
  }

  void assume(TokenSpan Run, const char *What) {
    if (const std::optional<Expr> Count = lower(withoutBrackets(Run)))
      assume(*Count, Run, What, Expr::literal(true));
  }

  void assume(const Expr &Count, TokenSpan Run, const char *What, Expr When) {
    if (Count.names().empty() || Run.empty())
      return;
    std::string Condition =
        fmt::format("(({0}) & (({0}) - 1)) == 0", Count.str());
    if (const auto Present =
            tunedPresence(Kernel.Use.Clauses.File, Run[0].Location))
      When = both(When, *Present);
    if (!isLiteral(When, true))
      Condition += fmt::format(" || !({})", When.str());
    Into.Assumptions.push_back(
        {Kernel.Use.Name,
         Condition,
         {"power-of-two", Kernel.rangeOf(Run),
          fmt::format("{} needs a power of two, and gets {{}}", What)},
         {Count.str()}});
  }

  const ReviewedKernel &Kernel;
  TokenSpan Function;
  Review &Into;
};

} // namespace

void assumePowersOfTwo(const ReviewedKernel &Kernel, Review &Into) {
  for (const auto [Function, Parsed] :
       llvm::zip_equal(Kernel.Functions, Kernel.Definitions))
    Finder(Kernel, Function, Into).run(*Parsed);
}

} // namespace pragmatune

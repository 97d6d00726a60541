// The check `launch-mismatch`.

#include "pragmas/lint/Reviewers.h"
#include "pragmas/lower/Terms.h"

using namespace clang;

namespace pragmatune {
namespace {

using Axes = std::vector<Expr>;

Axes parsed(const std::vector<ExprText> &Texts) {
  Axes Result(3, integer(1));
  for (const auto [Axis, Text] : llvm::zip(Result, Texts))
    Axis = Expr::parse(Text);
  return Result;
}

Axes describedGrid(const Launch &L) {
  Axes Grid = parsed(L.Threads.empty() ? L.Grid : L.Threads);
  if (!L.Threads.empty())
    for (const auto [Axis, Block] : llvm::zip(Grid, parsed(L.Block)))
      Axis = fold(Op::CeilDiv, {Axis, Block});
  return Grid;
}

class Comparison {
public:
  Comparison(const ReviewedKernel &Kernel, const HostLaunch &Host, Review &Into)
      : Kernel(Kernel), Host(Host), Code(Kernel.Use, Kernel.Alone, Host),
        Into(Into) {}

  /// With MayBeFixed, an extent that cannot be compared need not follow the
  /// tunables.
  void assumeExtents(const char *What, TokenSpan Written, const Axes &Described,
                     bool MayBeFixed) {
    const auto Resolved = Code.axes(Written);
    for (const auto [Index, Ours] : llvm::enumerate(Described)) {
      const TokenSpan Run = Resolved && Index < Resolved->size()
                                ? TokenSpan((*Resolved)[Index])
                                : TokenSpan();
      const std::optional<Expr> Theirs =
          Resolved && Run.empty() ? integer(1) : Code.lowerResolved(Run);
      // A size that the host spells otherwise need not be a declared one.
      if (Theirs && Kernel.sizesIn(*Theirs) == Kernel.sizesIn(Ours))
        add(Op::Equal, *Theirs, Ours, Written,
            fmt::format("this launch's {} has {{}} along {}, where the "
                        "annotation has {{}}",
                        What, "xyz"[Index]),
            fixOf(Run, Ours));
      else if (!MayBeFixed)
        assumeFollows(What, Op::Equal, Written, Ours);
    }
  }

  void assumeShared() {
    if (Kernel.launch().DynamicShared.empty())
      return;
    const Expr Ours = Expr::parse(Kernel.launch().DynamicShared);
    const std::optional<Expr> Theirs =
        Host.Shared.empty() ? integer(0) : Code.lower(Host.Shared);
    if (Theirs && Kernel.sizesIn(*Theirs) == Kernel.sizesIn(Ours))
      add(Op::GreaterEqual, *Theirs, Ours,
          Host.Shared.empty() ? Host.Block : Host.Shared,
          "this launch has {} bytes of shared memory, where the annotation has "
          "{}");
    else if (!Host.Shared.empty())
      assumeFollows("shared memory", Op::GreaterEqual, Host.Shared, Ours);
  }

private:
  void add(Op Relation, const Expr &Theirs, const Expr &Ours, TokenSpan Written,
           std::string Message, std::optional<Replacement> Fix = std::nullopt) {
    if (Theirs.str() != Ours.str())
      Into.Assumptions.push_back({Kernel.Use.Name,
                                  Expr::apply(Relation, {Theirs, Ours}).str(),
                                  {"launch-mismatch", Kernel.rangeOf(Written),
                                   std::move(Message), std::move(Fix)},
                                  {Theirs.str(), Ours.str()},
                                  Code.fixedSizes()});
  }

  /// A value that does not depend on a tunable is right for its default alone.
  void assumeFollows(const char *What, Op Relation, TokenSpan Written,
                     const Expr &Ours) {
    if (const auto Ignored = Code.ignoredBy(Written, Ours); !Ignored.empty())
      add(Relation, withDefaults(Ours, Ignored), Ours, Written,
          fmt::format("this launch's {} does not follow '{}', and so has {{}} "
                      "where the annotation has {{}}",
                      What, Ignored[0]->Param.Name));
  }

  /// The tunable's name, for a literal that repeats its value.
  std::optional<Replacement> fixOf(TokenSpan Run, const Expr &Ours) const {
    const BoundTunable *T = Ours.op() == Op::Name
                                ? Kernel.Use.Clauses.File.tunable(Ours.str())
                                : nullptr;
    if (!T || Run.size() != 1 || Run[0] != toString(T->Param.Default))
      return std::nullopt;
    const std::optional<Expr> There = Kernel.lower(
        Token{Token::Class::Identifier, T->Identifier, Run[0].Location},
        Run[0].Location);
    if (!There || There->str() != Ours.str())
      return std::nullopt;
    return Replacement{Kernel.rangeOf(Run), T->Identifier};
  }

  const ReviewedKernel &Kernel;
  const HostLaunch &Host;
  const HostScope Code;
  Review &Into;
};

} // namespace

void assumeHostLaunches(const ReviewedKernel &Kernel, Review &Into) {
  for (const HostLaunch &Host : Kernel.HostLaunches) {
    Comparison Both(Kernel, Host, Into);
    Both.assumeExtents("block", Host.Block, parsed(Kernel.launch().Block),
                       /*MayBeFixed=*/false);
    Both.assumeExtents("grid", Host.Grid, describedGrid(Kernel.launch()),
                       Kernel.readsGridSize());
    Both.assumeShared();
  }
}

} // namespace pragmatune

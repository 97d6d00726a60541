// The check `launch-mismatch`.

#include "pragmas/lint/Reviewers.h"
#include "pragmas/lower/Macros.h"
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
  Comparison(const ReviewedKernel &Kernel, const HostLaunch &Host)
      : Kernel(Kernel), Host(Host) {
    for (const auto [Formal, Given] :
         llvm::zip(Kernel.Use.Function->parameters(), Host.Arguments))
      if (Given.size() == 1 &&
          llvm::is_contained(Kernel.Alone.Sizes, Formal->getName()))
        SizeOf[Given[0].Text] = Formal->getName();
  }

  void assume(const char *What, TokenSpan Written, const Axes &Described,
              Review &Into) const {
    const auto Resolved =
        Host.axes(Written, [&](const Token &T) { return rename(T); });
    if (!Resolved)
      return;
    for (const auto [Index, Ours] : llvm::enumerate(Described)) {
      const TokenSpan Run = Index < Resolved->size()
                                ? TokenSpan((*Resolved)[Index])
                                : TokenSpan();
      const std::optional<Expr> Theirs =
          Run.empty()
              ? integer(1)
              : Kernel.lower(Run, Host.Kernel.Location, Kernel.Alone.Sizes);
      // A size that the host spells otherwise need not be a declared one.
      if (!Theirs || sizesIn(*Theirs) != sizesIn(Ours) ||
          Theirs->str() == Ours.str())
        continue;
      Into.Assumptions.push_back(
          {Kernel.Use.Name,
           Expr::apply(Op::Equal, {*Theirs, Ours}).str(),
           {"launch-mismatch", Kernel.rangeOf(Written),
            fmt::format("this launch's {} has {{}} along {}, where the "
                        "annotation has {{}}",
                        What, "xyz"[Index]),
            fixOf(Run, Ours)},
           {Theirs->str(), Ours.str()}});
    }
  }

private:
  std::optional<std::string> rename(const Token &T) const {
    if (const auto Size = SizeOf.find(T.Text); Size != SizeOf.end())
      return Size->second;
    const Declaration *D =
        Kernel.parse().declarations().visible(T.Text, T.Location);
    if (D && Kernel.Use.Clauses.File.tunable(*D->Node))
      return T.Text;
    return std::nullopt;
  }

  std::set<std::string> sizesIn(const Expr &E) const {
    std::set<std::string> Names = E.names();
    std::erase_if(Names, [&](const std::string &Name) {
      return Kernel.Use.Clauses.File.tunable(Name);
    });
    return Names;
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
  /// From what the host passes for a size to that size.
  std::map<std::string, std::string> SizeOf;
};

} // namespace

void assumeHostLaunches(const ReviewedKernel &Kernel, Review &Into) {
  for (const HostLaunch &Host : Kernel.HostLaunches) {
    if (tunedPresence(Kernel.Use.Clauses.File, Host.Kernel.Location))
      continue;
    const Comparison Both(Kernel, Host);
    Both.assume("block", Host.Block, parsed(Kernel.launch().Block), Into);
    Both.assume("grid", Host.Grid, describedGrid(Kernel.launch()), Into);
  }
}

} // namespace pragmatune

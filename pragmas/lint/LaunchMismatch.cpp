// The check `launch-mismatch`.

#include "pragmas/lint/LiteralFix.h"
#include "pragmas/lint/Reviewers.h"
#include "pragmas/lower/Terms.h"
#include "runtime/plan/CompiledSizes.h"
#include "runtime/plan/Formula.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Text.h"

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

  void assumeExtents(bool IsGrid) {
    const char *What = IsGrid ? "grid" : "block";
    const TokenSpan Written = IsGrid ? Host.Grid : Host.Block;
    const Axes Described =
        IsGrid ? describedGrid(Kernel.launch()) : parsed(Kernel.launch().Block);
    // Any grid suits a kernel that strides, so it need only heed the tunables.
    const bool Strides = IsGrid && Kernel.readsGridSize();
    const auto Resolved = Code.axes(Written);
    for (const auto [Index, Ours] : llvm::enumerate(Described)) {
      const TokenSpan Run = Resolved && Index < Resolved->size()
                                ? TokenSpan((*Resolved)[Index])
                                : TokenSpan();
      const std::optional<Expr> Theirs =
          Resolved && Run.empty() ? integer(1) : Code.lowerResolved(Run);
      const bool Follows =
          Theirs && std::ranges::includes(Theirs->names(), Ours.names());
      if (Strides && Follows)
        continue;
      // A size that the host spells otherwise need not be a declared one.
      if (Theirs && Kernel.sizesIn(*Theirs) == Kernel.sizesIn(Ours))
        add(IsGrid && Follows && hasSpareBlocks(*Theirs, Ours)
                ? Op::GreaterEqual
                : Op::Equal,
            *Theirs, Ours, Written,
            fmt::format("this launch's {} has {{}} along {}, where the "
                        "annotation has {{}}",
                        What, "xyz"[Index]),
            followTunable(Kernel, Code, Run, Ours));
      else if (!Strides)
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

  /// The host passes for a scalar what `args` works out from the tunables.
  void assumeScalars() {
    for (const auto [Described, Passed] :
         llvm::zip(Kernel.launch().Arguments, Host.Arguments)) {
      if (Described.How != Passing::ByValue || Described.Fill.size() != 1 ||
          Passed.empty())
        continue;
      const Expr Ours = Expr::parse(Described.Fill[0]);
      const std::string What = fmt::format("argument '{}'", Described.Name);
      if (Kernel.sizesIn(Ours) != Ours.names())
        assumeFollows(What.c_str(), Op::Equal, Passed, Ours);
    }
  }

  void assumeTemplateArguments() {
    const std::vector<Problem> Declared = problemsOf(Kernel.Alone, nullptr);
    for (const auto &[Name, Ours, Theirs] : Code.templateArguments()) {
      const std::string Size = Ours.str();
      if (!isCompiledSize(Kernel.Alone, Size))
        add(Op::Equal, Theirs, Ours, Host.TemplateArguments,
            fmt::format(
                "this launch has {{}} for '{}', where the annotation has {{}}",
                Name));
      else if (isLiteral(Theirs) &&
               llvm::none_of(Declared, [&](const Problem &P) {
                 return P.at(Size) == Theirs.value();
               }))
        Into.Assumptions.push_back(
            {Kernel.Use.Name,
             keepsDefaults().str(),
             {"launch-mismatch", Kernel.rangeOf(Host.TemplateArguments),
              fmt::format("this launch has a value for '{}' that is not in "
                          "problem(...), so no variant is verified for it",
                          Size)}});
    }
  }

  /// Where the host has a constant for a size, the restrictions hold at it.
  void assumeRestrictions() {
    const Bindings Fixed = Code.fixedSizes();
    for (const Restriction &R : Kernel.Alone.Restrictions)
      if (llvm::any_of(
              Expr::parse(R.Condition).names(),
              [&](const std::string &Name) { return Fixed.contains(Name); }))
        Into.Assumptions.push_back(
            {Kernel.Use.Name,
             R.Condition,
             {"launch-mismatch", Kernel.rangeOf(Host.Kernel),
              fmt::format(
                  "this launch's size breaks the {} at {}", R.Origin,
                  replaceAll(replaceAll(R.Location, "{", "{{"), "}", "}}"))},
             {},
             Fixed});
  }

private:
  /// Returns whether the host launches more blocks than are needed even at a
  /// round size, as `n / BLOCK + 1` does. Then the kernel must put up with
  /// them.
  bool hasSpareBlocks(const Expr &Theirs, const Expr &Ours) const try {
    constexpr std::int64_t RoundSize = std::int64_t(720720) << 16;
    Bindings Known = Kernel.Use.Clauses.File.defaults();
    for (const std::string &Size : Kernel.sizesIn(Ours))
      Known[Size] = RoundSize;
    return toInteger(
               evaluate(Expr::apply(Op::Greater, {Theirs, Ours}), Known)) != 0;
  } catch (const Error &) {
    return false;
  }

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

  /// Returns the condition that the kernel's code is as the source has it.
  Expr keepsDefaults() const {
    const Model &File = Kernel.Use.Clauses.File;
    Expr All = Expr::literal(true);
    for (const std::string &Name : File.placeholders(Kernel.launch().Code.Text))
      if (const BoundTunable *T = File.tunable(Name); !T->IsSize)
        All = both(All,
                   Expr::apply(Op::Equal, {Expr::name(Name),
                                           Expr::literal(T->Param.Default)}));
    return All;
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
    Both.assumeExtents(/*IsGrid=*/false);
    Both.assumeExtents(/*IsGrid=*/true);
    Both.assumeShared();
    Both.assumeScalars();
    Both.assumeTemplateArguments();
    Both.assumeRestrictions();
  }
}

} // namespace pragmatune

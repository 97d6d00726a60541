// The check `shared-opt-in`.

#include "pragmas/lint/Reviewers.h"
#include "pragmas/lower/Terms.h"
#include "runtime/plan/Uses.h"

using namespace clang;

namespace pragmatune {
namespace {

constexpr StringRef Attribute = "cudaFuncAttributeMaxDynamicSharedMemorySize";

} // namespace

void assumeSharedOptIn(const ReviewedKernel &Kernel, Review &Into) {
  const Launch &L = Kernel.launch();
  if (L.Dialect != Language::CUDA || L.DynamicShared.empty())
    return;
  const Expr Dynamic = Expr::parse(L.DynamicShared);
  const auto Assume = [&](const Expr &Limit, const Expr &Needed,
                          TokenSpan Where, const char *Message) {
    Into.Assumptions.push_back(
        {Kernel.Use.Name,
         Expr::apply(Op::GreaterEqual, {Limit, Needed}).str(),
         {"shared-opt-in", Kernel.rangeOf(Where), Message},
         {Needed.str(), Limit.str()}});
  };

  // A request in another function, or for no kernel by name, may be this one's.
  const bool MayAsk =
      Kernel.parse().branches().firstUse(Attribute.str()).isValid();
  std::size_t Requests = 0, ForOthers = 0;
  // Among several kernels, a request may name only some.
  Expr IsAskedFor = Expr::literal(false);
  for (const FunctionDecl *D : hostFunctions(Kernel.parse())) {
    const Tokens Function = tokensOf(Kernel.parse(), *D);
    for (TokenSpan Run = Function; !Run.empty(); Run = Run.drop_front()) {
      if (!startsWith(Run, "cudaFuncSetAttribute ("))
        continue;
      const std::vector<TokenSpan> Parts = split(inside(Run, 1), ",");
      if (!contains(inside(Run, 1), Attribute))
        continue;
      ++Requests;
      const BoundTunable *Choice = Kernel.Use.Choice;
      const bool IsOurs =
          contains(Parts[0], Choice ? Choice->Identifier
                                    : bareName(Kernel.Use.Clauses.KernelName));
      for (const Value &V :
           Choice ? Choice->Param.Values : std::vector<Value>())
        if (contains(Parts[0], bareName(toString(V))))
          IsAskedFor =
              either(IsAskedFor,
                     Expr::apply(Op::Equal, {Expr::name(Choice->Param.Name),
                                             Expr::literal(V)}));
      ForOthers += !IsOurs && llvm::any_of(Parts[0], [&](const Token &T) {
        return !Kernel.parse().declarations().named(T.Text, isKernel).empty();
      });
      for (const HostLaunch &Host : Kernel.HostLaunches)
        if (IsOurs && Host.Caller == D)
          if (const std::optional<Expr> Asked =
                  HostScope(Kernel.Use, Kernel.Alone, Host).lower(Parts.back()))
            Assume(*Asked, Dynamic, Parts.back(),
                   "the launch has {} bytes of dynamic shared memory, and this "
                   "asks for {}");
    }
  }
  if (MayAsk && (Requests == 0 || Requests > ForOthers))
    return;
  const Expr Total =
      L.StaticShared.empty()
          ? Dynamic
          : fold(Op::Add, {Dynamic, Expr::parse(L.StaticShared)});
  for (const HostLaunch &Host : Kernel.HostLaunches)
    Assume(integer(MostSharedWithoutOptIn),
           fold(Op::Conditional, {IsAskedFor, integer(0), Total}), Host.Kernel,
           "this launch has {} bytes of shared memory, and the host never asks "
           "for more than {}");
}

} // namespace pragmatune

// The check `host-allocation`.

#include "pragmas/lint/Reviewers.h"
#include "pragmas/lower/Terms.h"

using namespace clang;

namespace pragmatune {
namespace {

struct Allocation {
  TokenSpan Amount;
  /// Otherwise it counts elements, as a container's constructor does.
  bool InBytes = true;
};

/// Returns the variable in `p`, `&p`, `(void **)&p` or `cast(v.data())`.
std::string variableIn(TokenSpan Run) {
  for (std::size_t I = 0; I < Run.size(); ++I)
    if (startsWith(Run.drop_front(I + 1), ". data|get"))
      return Run[I].Text;
  while (!Run.empty() && Run.back() == ")")
    Run = Run.drop_back();
  const bool IsOffset = contains(Run, "+|-|[");
  return !Run.empty() && !IsOffset && Run.back().isIdentifier()
             ? Run.back().Text
             : "";
}

std::vector<Allocation> allocationsOf(const std::string &Name, TokenSpan Run) {
  std::vector<Allocation> Found;
  for (; !Run.empty(); Run = Run.drop_front())
    if (startsWith(Run, "cudaMalloc|cudaMallocManaged|cudaMallocAsync|"
                        "cudaMallocHost|hipMalloc|hipMallocManaged|"
                        "hipMallocAsync|hipHostMalloc (")) {
      const std::vector<TokenSpan> Parts = split(inside(Run, 1), ",");
      if (Parts.size() > 1 && variableIn(Parts[0]) == Name)
        Found.push_back({Parts[1]});
    } else if (startsWith(Run, "device_vector <")) {
      const TokenSpan Rest = Run.drop_front(templateEnd(Run, 1).value_or(1));
      if (startsWith(Rest, Name + " ("))
        Found.push_back({firstExpression(Rest.drop_front(2)), false});
    }
  return Found;
}

class AllocationCheck {
public:
  AllocationCheck(const ReviewedKernel &Kernel, const Argument &Buffer,
                  Review &Into)
      : Kernel(Kernel), Buffer(Buffer), Into(Into) {}

  /// Call passes Passed for the buffer. It is a launch, or leads to one.
  void follow(const HostLaunch &Call, TokenSpan Passed, int Depth) {
    const std::string Name = variableIn(Passed);
    if (Name.empty())
      return;
    const std::vector<Allocation> Found = allocationsOf(Name, *Call.Function);
    // Of several, the others may serve other launches.
    if (Found.size() == 1 && !Found[0].Amount.empty())
      assume(Call, Found[0], Depth == 0);
    for (const ParmVarDecl *Formal : Call.Caller->parameters())
      if (Found.empty() && Depth < MostCallers && Formal->getName() == Name)
        followCallers(Call, Formal->getFunctionScopeIndex(), Depth + 1);
  }

private:
  static constexpr int MostCallers = 3;

  void followCallers(const HostLaunch &Inner, std::size_t Position, int Depth) {
    const std::string Callee = Inner.Caller->getNameAsString();
    for (const Declaration *D :
         Kernel.parse().declarations().all(isHostFunction)) {
      if (D->Node == Inner.Caller)
        continue;
      HostLaunch Call{
          Inner.Parse,
          std::make_shared<Tokens>(tokensOf(*Inner.Parse, *D->Node)),
          cast<FunctionDecl>(D->Node)};
      for (TokenSpan Run = *Call.Function; !Run.empty(); Run = Run.drop_front())
        if (startsWith(Run, Callee + " (")) {
          Call.Kernel = Run[0];
          const std::vector<TokenSpan> Given = split(inside(Run, 1), ",");
          if (Position < Given.size())
            follow(Call, Given[Position], Depth);
        }
    }
  }

  /// Only beside the launch is it known which variable is which size.
  void assume(const HostLaunch &Call, const Allocation &Made, bool KnowsSizes) {
    const HostScope Code(Kernel.Use, Kernel.Alone, Call);
    Expr Needed = Expr::parse(Buffer.Count);
    if (Made.InBytes)
      Needed = fold(
          Op::Multiply,
          {Needed, integer(static_cast<std::int64_t>(Buffer.Types[0].Size))});
    std::optional<Expr> Given = Code.lower(Made.Amount);
    Bindings Fixed = Code.fixedSizes();
    if (!Given || (!KnowsSizes && !Kernel.sizesIn(Needed).empty()) ||
        Kernel.sizesIn(*Given) != Kernel.sizesIn(Needed))
      Given = withDefaults(Needed, Code.ignoredBy(Made.Amount, Needed));
    const Expr Condition = Expr::apply(Op::GreaterEqual, {*Given, Needed});
    if (Given->str() == Needed.str() ||
        Kernel.sizesIn(Condition) == Condition.names())
      return;
    Into.Assumptions.push_back(
        {Kernel.Use.Name,
         Condition.str(),
         {"host-allocation", Kernel.rangeOf(Made.Amount),
          fmt::format("this allocates {{}} {} for '{}', which needs {{}}",
                      Made.InBytes ? "bytes" : "elements", Buffer.Name)},
         {Given->str(), Needed.str()},
         std::move(Fixed)});
  }

  const ReviewedKernel &Kernel;
  const Argument &Buffer;
  Review &Into;
};

} // namespace

void assumeHostAllocations(const ReviewedKernel &Kernel, Review &Into) {
  for (const HostLaunch &Host : Kernel.HostLaunches)
    for (const auto [Buffer, Passed] :
         llvm::zip(Kernel.launch().Arguments, Host.Arguments))
      if (Buffer.How == Passing::Buffer && !Buffer.Count.empty() &&
          Buffer.Types.size() == 1)
        AllocationCheck(Kernel, Buffer, Into).follow(Host, Passed, 0);
}

} // namespace pragmatune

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

/// Returns what `= VALUE` allocates, if it does.
std::optional<Allocation> allocationIn(TokenSpan Value) {
  for (std::size_t I = 0; I + 1 < Value.size(); ++I) {
    if (Value[0] == "new" && Value[I] == "[")
      return Allocation{inside(Value, I), false};
    if (!Value[I].isIdentifier() ||
        !StringRef(Value[I].Text).contains_insensitive("alloc"))
      continue;
    // An allocator that takes a type, or a count and a size, counts elements.
    const bool IsTyped = Value[I + 1] == "<";
    const std::size_t Open =
        IsTyped ? templateEnd(Value, I + 1).value_or(I) : I + 1;
    if (!startsWith(Value.drop_front(Open), "("))
      continue;
    const std::vector<TokenSpan> Given = split(inside(Value, Open), ",");
    if (Given.size() == 1 || Value[I] == "calloc")
      return Allocation{Given[0], !IsTyped && Given.size() == 1};
  }
  return std::nullopt;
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
    } else if (startsWith(Run, "device_vector|host_vector|vector <")) {
      const TokenSpan Rest = Run.drop_front(templateEnd(Run, 1).value_or(1));
      if (startsWith(Rest, Name + " ("))
        Found.push_back({firstExpression(Rest.drop_front(2)), false});
    } else if (startsWith(Run, Name + " =")) {
      if (const auto Made = allocationIn(firstExpression(Run.drop_front(2))))
        Found.push_back(*Made);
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
    followCopies(Call, Name, Depth);
    const Declaration *Declared =
        Kernel.parse().declarations().visible(Name, Passed[0].Location);
    const auto *Variable =
        Declared ? dyn_cast<VarDecl>(Declared->Node) : nullptr;
    const std::vector<Allocation> Found = allocationsOf(Name, *Call.Function);
    // Of several, the others may serve other launches.
    if (Found.size() == 1)
      assume(Call, Found[0], Depth == 0);
    if (!Found.empty())
      return;
    if (const auto *Formal = dyn_cast_if_present<ParmVarDecl>(Variable)) {
      if (Depth < MostCallers)
        followCallers(Call, Formal->getFunctionScopeIndex(), Depth + 1);
    } else if (Variable && Variable->getType()->isConstantArrayType()) {
      const Tokens Written =
          Kernel.parse().lex({Variable->getLocation(), Variable->getEndLoc()});
      if (startsWith(Written, Name + " [") && !contains(Written, "] ["))
        assume(Call, {inside(Written, 1), false}, Depth == 0);
    } else if (!Variable || !Variable->isLocalVarDecl()) {
      followElsewhere(Call, Name, Declared);
    }
  }

private:
  static constexpr int MostCallers = 3;

  /// Returns each host function but that of Call, with no place in it yet.
  std::vector<HostLaunch> otherFunctions(const HostLaunch &Call) const {
    std::vector<HostLaunch> Others;
    for (const FunctionDecl *D : hostFunctions(Kernel.parse()))
      if (D != Call.Caller)
        Others.push_back({Call.Parse,
                          std::make_shared<Tokens>(tokensOf(*Call.Parse, *D)),
                          D});
    return Others;
  }

  void followCallers(const HostLaunch &Inner, std::size_t Position, int Depth) {
    const std::string Callee = Inner.Caller->getNameAsString();
    for (HostLaunch &Call : otherFunctions(Inner))
      for (TokenSpan Run = *Call.Function; !Run.empty(); Run = Run.drop_front())
        if (startsWith(Run, Callee + " (")) {
          Call.Kernel = Run[0];
          const std::vector<TokenSpan> Given = split(inside(Run, 1), ",");
          if (Position < Given.size())
            follow(Call, Given[Position], Depth);
        }
  }

  /// A member or a global variable may be allocated in another function. Only
  /// the latter has a declaration in Shared.
  void followElsewhere(const HostLaunch &Launch, const std::string &Name,
                       const Declaration *Shared) {
    for (HostLaunch &Other : otherFunctions(Launch))
      if (const std::vector<Allocation> Found =
              allocationsOf(Name, *Other.Function);
          Found.size() == 1 && !Found[0].Amount.empty()) {
        Other.Kernel = Found[0].Amount[0];
        if (Kernel.parse().declarations().visible(
                Name, Other.Kernel.Location) == Shared &&
            (Shared ||
             (isa<CXXMethodDecl>(Launch.Caller) &&
              Other.Caller->getParent() == Launch.Caller->getParent())))
          assume(Other, Found[0], /*KnowsSizes=*/false);
      }
  }

  /// A copy of the whole buffer has to grow with it, and so has its target.
  void followCopies(const HostLaunch &Call, const std::string &Name,
                    int Depth) {
    const HostScope Code(Kernel.Use, Kernel.Alone, Call);
    const Expr Count = Expr::parse(Buffer.Count);
    for (TokenSpan Run = *Call.Function; !Run.empty() && Depth < MostCallers;
         Run = Run.drop_front()) {
      if (!startsWith(Run,
                      "cudaMemcpy|cudaMemcpyAsync|hipMemcpy|hipMemcpyAsync ("))
        continue;
      const std::vector<TokenSpan> Parts = split(inside(Run, 1), ",");
      if (Parts.size() < 3 || Parts[2].empty() || variableIn(Parts[1]) != Name)
        continue;
      if (isStale(Code, Parts[2]))
        assume(Call, {Parts[2]}, Depth == 0);
      else if (Code.ignoredBy(Parts[2], Count).empty())
        follow(Call, Parts[0], MostCallers);
    }
  }

  /// Returns whether Amount has a tunable's value in place of its name.
  bool isStale(const HostScope &Code, TokenSpan Amount) const {
    return llvm::any_of(
        Code.ignoredBy(Amount, Expr::parse(Buffer.Count)),
        [&](const BoundTunable *T) { return Code.repeats(Amount, *T); });
  }

  /// Only beside the launch is it known which variable is which size.
  void assume(const HostLaunch &Call, const Allocation &Made, bool KnowsSizes) {
    if (Made.Amount.empty())
      return;
    const HostScope Code(Kernel.Use, Kernel.Alone, Call);
    Expr Needed = Expr::parse(Buffer.Count);
    if (Made.InBytes)
      Needed = fold(
          Op::Multiply,
          {Needed, integer(static_cast<std::int64_t>(Buffer.Types[0].Size))});
    std::optional<Expr> Given = Code.lower(Made.Amount);
    Bindings Fixed = Code.fixedSizes();
    const auto Covers = [&] {
      return Expr::apply(Op::GreaterEqual, {*Given, Needed});
    };
    // A constant that owes nothing to the tunables is an upper bound.
    const bool IsBound = Given && isLiteral(*Given) &&
                         !isStale(Code, Made.Amount) &&
                         Code.holdsByDefault(Covers());
    const bool IsComparable =
        IsBound || (Given && (KnowsSizes || Kernel.sizesIn(Needed).empty()) &&
                    Kernel.sizesIn(*Given) == Kernel.sizesIn(Needed));
    if (!IsComparable)
      Given = withDefaults(Needed, Code.ignoredBy(Made.Amount, Needed));
    const Expr Condition = Covers();
    if (Given->str() == Needed.str() ||
        Kernel.sizesIn(Condition) == Condition.names())
      return;
    Into.Assumptions.push_back(
        {Kernel.Use.Name,
         Condition.str(),
         {"host-allocation", Kernel.rangeOf(Made.Amount),
          fmt::format(
              fmt::runtime(
                  IsComparable
                      ? "this allocates {{}} {} for '{}', which needs {{}}"
                      : "this size does not follow the tunables, and suits "
                        "{{}} {} of '{}' where there are {{}}"),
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

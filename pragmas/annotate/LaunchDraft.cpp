#include "pragmas/annotate/LaunchDraft.h"

#include "pragmas/Annotate.h"

#include <clang/AST/Attr.h>
#include <fmt/format.h>

using namespace clang;

namespace pragmatune {
namespace {

/// The bytes that the launching function allocates for a pointer.
TokenSpan allocationOf(const HostLaunch &Host, TokenSpan Pointer) {
  for (TokenSpan Run = *Host.Function; Pointer.size() == 1 && !Run.empty();
       Run = Run.drop_front())
    if (startsWith(Run,
                   "cudaMalloc|cudaMallocManaged|hipMalloc|hipMallocManaged ("))
      if (const auto Parts = split(inside(Run, 1), ",");
          Parts.size() > 1 && contains(Parts[0], "& " + Pointer[0].Text))
        return Parts[1];
  return {};
}

/// How a kernel uses a pointer, as far as its own body shows.
struct Access {
  bool Reads = false, Writes = false, Accumulates = false, PerBlock = false;

  Access(TokenSpan Body, StringRef Name) {
    for (std::size_t I = 2; I + 1 < Body.size(); ++I) {
      if (Body[I] != Name || startsWith(Body[I - 1], ".|->"))
        continue;
      const TokenSpan Index =
          Body[I + 1] == "[" ? inside(Body, I + 1) : TokenSpan();
      const TokenSpan Rest = Body.drop_front(std::min(
          Body.size(), I + 1 + (Index.empty() ? 0 : Index.size() + 2)));
      const bool Stores =
          startsWith(Rest, "=") && (!Index.empty() || Body[I - 1] == "*");
      (Stores ? Writes : Reads) = true;
      PerBlock |= Stores && Index.size() <= 4 &&
                  startsWith(Index, "blockIdx|get_group_id");
      Accumulates |= StringRef(Body[I - 2 - (I > 2 && Body[I - 1] == "&")].Text)
                         .starts_with("atomic");
    }
  }
};

class Drafter {
public:
  Drafter(const Snapshot &Parse, const Declaration &Declared,
          const HostLaunch *Host, CandidateConstants &Found)
      : Parse(Parse), Declared(Declared),
        Kernel(*cast<FunctionDecl>(Declared.Node)), Host(Host), Found(Found),
        Body(Kernel.getBody() ? Parse.lex(Kernel.getBody()->getSourceRange())
                              : Tokens()) {
    for (const ParmVarDecl *Formal : Kernel.parameters())
      if (const TokenSpan Given = argument(*Formal);
          Formal->getType()->isIntegerType() && Given.size() == 1 &&
          Given[0].isIdentifier())
        ParameterOf.emplace(Given[0].Text, Formal->getName());
  }

  std::vector<std::string> lines() {
    for (const ParmVarDecl *Formal : Kernel.parameters())
      Formal->getType()->isPointerType() ? addBuffer(*Formal)
                                         : addScalar(*Formal);
    std::vector<std::string> Lines = {
        fmt::format("kernel({}{}){}", Declared.QualifiedName,
                    templateArguments(), problem()),
        geometry()};
    if (!Arguments.empty())
      Lines.push_back(fmt::format("args({}){}{}", fmt::join(Arguments, ", "),
                                  clause("out", Outputs),
                                  clause("scratch", Partial)));
    for (std::string &Line : Lines)
      Line.insert(0, "#pragma tune ");
    if (!Partial.empty())
      Lines.push_back(
          fmt::format("// Not verified, since it changes with the block: {}.",
                      fmt::join(Partial, ", ")));
    return Lines;
  }

private:
  static std::string clause(const char *Name,
                            const std::vector<std::string> &Items) {
    return Items.empty() ? ""
                         : fmt::format(" {}({})", Name, fmt::join(Items, ", "));
  }

  TokenSpan argument(const ParmVarDecl &Formal) const {
    const unsigned Index = Formal.getFunctionScopeIndex();
    return Host && Index < Host->Arguments.size() ? Host->Arguments[Index]
                                                  : TokenSpan();
  }

  std::optional<std::string> keepTunables(const Token &T) const {
    const CandidateConstant *K = Found.named(T);
    return K && K->isTunable() ? std::optional(T.Text) : std::nullopt;
  }

  /// In the kernel's terms: what the host passes goes by the parameter's name.
  std::optional<std::string> rename(const Token &T) const {
    const auto Passed = ParameterOf.find(T.Text);
    return keepTunables(T) || Passed == ParameterOf.end() ? keepTunables(T)
                                                          : Passed->second;
  }

  std::optional<Tokens> resolve(TokenSpan Run) const {
    return Run.empty()
               ? std::nullopt
               : Host->resolve(Run, [&](const Token &T) { return rename(T); });
  }

  static std::string text(const std::optional<Tokens> &Run) {
    return Run ? spelling(withoutBrackets(*Run)) : std::string(Unknown);
  }

  void addScalar(const ParmVarDecl &Formal) {
    const TokenSpan Given = argument(Formal);
    const std::optional<Tokens> Fixed =
        Given.empty() ? std::nullopt
                      : Host->resolve(Given, [&](const Token &T) {
                          return keepTunables(T);
                        });
    const QualType Type = Formal.getType();
    if (Type->isIntegerType() && !Type->isBooleanType() &&
        !(Fixed && isTuned(*Fixed))) {
      Sizes.push_back(Formal.getNameAsString());
      SizeValues.push_back(text(Fixed));
    } else {
      Arguments.push_back(
          fmt::format("{} = {}", Formal.getNameAsString(),
                      !Fixed && Type->isFloatingType() ? "1.5" : text(Fixed)));
    }
  }

  bool isTuned(TokenSpan Run) const {
    return llvm::any_of(Found.in(Run),
                        std::mem_fn(&CandidateConstant::isTunable));
  }

  /// Bytes, as in `n * sizeof(float)`, without that factor.
  static std::string elements(TokenSpan Bytes) {
    std::vector<std::string> Factors;
    for (const TokenSpan Factor : split(withoutBrackets(Bytes), "*"))
      if (!startsWith(Factor, "sizeof") ||
          closingBracket(Factor, 1) + 1 != Factor.size())
        Factors.push_back(spelling(Factor));
    if (Factors.size() + 1 != split(withoutBrackets(Bytes), "*").size())
      return std::string(Unknown);
    return Factors.empty() ? "1" : fmt::format("{}", fmt::join(Factors, " * "));
  }

  void addBuffer(const ParmVarDecl &Formal) {
    const std::string Name = Formal.getNameAsString();
    const std::optional<Tokens> Bytes =
        Host ? resolve(allocationOf(*Host, argument(Formal))) : std::nullopt;
    const QualType Element = Formal.getType()->getPointeeType();
    const Access Use(Body, Name);
    Arguments.push_back(fmt::format(
        "{}[{}]{}", Name, Bytes ? elements(*Bytes) : std::string(Unknown),
        Use.Accumulates ? " = 0" : ""));
    if (Element.getAddressSpace() == LangAS::opencl_local)
      return;
    if (Use.Writes && (Use.PerBlock && Bytes ? isTuned(*Bytes) : Use.PerBlock))
      Partial.push_back(Name);
    else if (Use.Writes && !Use.Reads)
      Outputs.push_back(Name);
  }

  std::string templateArguments() const {
    if (!Kernel.getDescribedTemplate())
      return "";
    return Host && !Host->TemplateArguments.empty()
               ? spelling(Host->TemplateArguments)
               : fmt::format("<{}>", Unknown);
  }

  std::string problem() const {
    if (Sizes.empty())
      return "";
    return fmt::format(fmt::runtime(Sizes.size() > 1 ? " problem({}: ({}))"
                                                     : " problem({}: {})"),
                       fmt::join(Sizes, ", "), fmt::join(SizeValues, ", "));
  }

  std::vector<std::string> axes(TokenSpan Run) const {
    const auto Resolved =
        Host->axes(Run, [&](const Token &T) { return rename(T); });
    if (!Resolved)
      return {std::string(Unknown)};
    std::vector<std::string> Texts;
    for (const Tokens &Axis : *Resolved)
      Texts.push_back(text(Axis));
    return Texts;
  }

  /// From `reqd_work_group_size`, which is all that an OpenCL file can say.
  std::string requiredBlock() const {
    const auto *Required = Kernel.getAttr<ReqdWorkGroupSizeAttr>();
    const Tokens Written =
        Required ? Parse.lex(Required->getRange()) : Tokens();
    return startsWith(Written, "reqd_work_group_size (")
               ? spelling(inside(Written, 1))
               : std::string(Unknown);
  }

  std::string geometry() const {
    if (!Host)
      return fmt::format("block({}) threads({})", requiredBlock(), Unknown);
    const std::vector<std::string> Block = axes(Host->Block);
    std::string Text =
        (clause("block", Block) + clause("grid", axes(Host->Grid))).substr(1);
    if (const std::string Shared = text(resolve(Host->Shared));
        !Host->Shared.empty() && Shared != "0")
      Text += clause("shared", {Shared});
    return Text;
  }

  const Snapshot &Parse;
  const Declaration &Declared;
  const FunctionDecl &Kernel;
  const HostLaunch *Host;
  CandidateConstants &Found;
  const Tokens Body;
  std::map<std::string, std::string> ParameterOf;
  std::vector<std::string> Sizes, SizeValues, Arguments, Outputs, Partial;
};

} // namespace

void markLaunch(const HostLaunch &Host, CandidateConstants &Found) {
  const auto Keep = [&](const Token &T) -> std::optional<std::string> {
    const bool IsPassed = llvm::any_of(Host.Arguments, [&](TokenSpan Given) {
      return Given.size() == 1 && Given[0].Text == T.Text;
    });
    return IsPassed || Found.named(T) ? std::optional(T.Text) : std::nullopt;
  };
  const auto Axes = [&](TokenSpan Run) {
    return Host.axes(Run, Keep).value_or(std::vector<Tokens>());
  };
  const std::vector<Tokens> Block = Axes(Host.Block);
  for (const Tokens &Axis : Block)
    Found.mark(Axis,
               Block.size() == 1 && Axis.size() == 1 && Found.named(Axis[0])
                   ? CandidateConstant::Use::WholeBlock
                   : CandidateConstant::Use::BlockAxis);
  for (const Tokens &Axis : Axes(Host.Grid))
    Found.mark(Axis, CandidateConstant::Use::Grid);
  Found.mark(Host.TemplateArguments, CandidateConstant::Use::Grid);
  for (const TokenSpan Given : Host.Arguments) {
    std::vector<CandidateConstant *> Sizes = Found.in(Given);
    if (const auto Bytes = Host.resolve(allocationOf(Host, Given), Keep);
        Bytes && !contains(*Bytes, "/"))
      llvm::append_range(Sizes, Found.in(*Bytes));
    for (CandidateConstant *K : Sizes)
      K->IsSize |= K->Reaches < CandidateConstant::Use::BlockAxis;
  }
}

std::vector<std::string> draftLaunch(const Snapshot &Parse,
                                     const Declaration &Kernel,
                                     const HostLaunch *Host,
                                     CandidateConstants &Found) {
  return Drafter(Parse, Kernel, Host, Found).lines();
}

} // namespace pragmatune

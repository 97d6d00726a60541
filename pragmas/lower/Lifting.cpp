#include "pragmas/lower/Lifting.h"

#include "pragmas/lower/Macros.h"
#include "pragmas/lower/Reach.h"
#include "pragmas/lower/Reader.h"
#include "pragmas/lower/Terms.h"
#include "runtime/plan/Formula.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>

using namespace clang;

namespace pragmatune {
namespace {

constexpr unsigned LongestAssertion = 4096;
/// Templates that use themselves would otherwise be followed for ever.
constexpr std::size_t MostInstantiations = 256, DeepestInstantiation = 8;

bool hasCode(const NamedDecl &D) {
  if (const auto *Function = dyn_cast<FunctionDecl>(&D))
    return Function->doesThisDeclarationHaveABody();
  return isa<RecordDecl>(D) &&
         cast<RecordDecl>(D).isThisDeclarationADefinition();
}

class Lifter {
public:
  explicit Lifter(Model &File)
      : File(File), Parse(File.parse()), Sources(Parse.sources()),
        Owners(Parse.declarations().all(hasCode)) {}

  void liftErrors() {
    for (const RawDirective &Directive : Parse.branches().errors())
      if (const auto When = tunedPresence(File, Directive.Location)) {
        const Expr Avoided = implies(*When, Expr::literal(false));
        add(Avoided, Avoided.str(), "#error", Directive.Location);
      }
  }

  void liftAsserts(const std::vector<KernelUse> &Kernels) {
    if (Parse.branches().staticAsserts().empty())
      return;
    const Scope Top{File, Scope::Mode::Source};
    const Expr Always = Expr::literal(true);
    for (const SourceLocation Location : Parse.branches().staticAsserts())
      liftAssert(Top.inSource(Location), Always);
    for (const KernelUse &Use : Kernels)
      if (Use.Function->getDescribedTemplate())
        instantiate(Use.Clauses, *Use.Function, Always, 0);
    for (const Declaration *D : Owners)
      if (!D->Node->isTemplated())
        followUses(Top, *D->Node, Always, 0);
  }

  std::vector<Restriction> Found;

private:
  void add(const Expr &Condition, std::string Text, std::string Origin,
           SourceLocation Location) {
    Restriction R{Condition.str(), std::move(Text), std::move(Origin),
                  Parse.describe(Location)};
    if (!Condition.names().empty() &&
        Seen.insert(R.Location + R.Condition).second)
      Found.push_back(std::move(R));
  }

  bool holds(SourceRange Range, SourceLocation Location) const {
    Range = Sources.getExpansionRange(Range).getAsRange();
    return Range.isValid() &&
           Sources.isPointWithin(Location, Range.getBegin(), Range.getEnd());
  }

  /// The innermost function or class around Location.
  const NamedDecl *ownerOf(SourceLocation Location) const {
    for (const Declaration *D : llvm::reverse(Owners))
      if (holds(D->Node->getSourceRange(), Location))
        return D->Node;
    return nullptr;
  }

  /// When the code at S.Where is compiled, given that its template is.
  Expr guard(const Scope &S) const {
    Expr Kept = presence(File, S.Where);
    for (const IfStmt *If : Parse.declarations().constexprIfs()) {
      const bool InElse =
          If->getElse() && holds(If->getElse()->getSourceRange(), S.Where);
      if (isLiteral(Kept, false) ||
          (!InElse && !holds(If->getThen()->getSourceRange(), S.Where)))
        continue;
      const Expr Taken = truth(lowerChecked(
          S.at(If->getBeginLoc()), Parse.lex(If->getCond()->getSourceRange())));
      Kept = both(Kept, InElse ? fold(Op::Not, {Taken}) : Taken);
    }
    return Kept;
  }

  /// Runs Work, and passes over what is beyond us.
  static void tryTo(llvm::function_ref<void()> Work) {
    try {
      blame({}, Work);
    } catch (const SourceError &) {
      return;
    }
  }

  void liftAssert(const Scope &S, const Expr &Used) {
    const auto [Id, Offset] = Sources.getDecomposedLoc(S.Where);
    const Tokens Run = Parse.lex(
        {S.Where, S.Where.getLocWithOffset(std::min<std::size_t>(
                      LongestAssertion, Sources.getFileIDSize(Id) - Offset))});
    const std::size_t Close = closingBracket(Run, 1);
    if (Close < 3 || Close >= Run.size())
      return;
    const TokenSpan Claim = split(TokenSpan(Run).slice(2, Close - 2), ",")[0];
    tryTo([&] {
      const Expr When = both(Used, guard(S));
      // Lowering may cost a parse.
      if (isLiteral(When, false) ||
          (isLiteral(When) && S.TemplateArguments.empty() &&
           reach(File, Claim, S.Where).Factors.empty()))
        return;
      const Expr Condition = implies(When, truth(lowerChecked(S, Claim)));
      // Clang accepts the default, so we have misread one that it breaks.
      if (toInteger(File.byDefault(Condition)))
        add(Condition,
            isLiteral(When)
                ? spelling(Claim)
                : fmt::format("{} if {}", spelling(Claim), When.str()),
            "static_assert", S.Where);
    });
  }

  void instantiate(const Scope &S, const NamedDecl &Pattern, const Expr &Used,
                   std::size_t Depth) {
    if (Depth > DeepestInstantiation || ++Instantiations > MostInstantiations)
      return;
    for (const SourceLocation Location : Parse.branches().staticAsserts())
      if (ownerOf(Location) == &Pattern)
        liftAssert(S.inSource(Location), Used);
    followUses(S, Pattern, Used, Depth + 1);
  }

  /// The one template of this name, unless a specialisation may replace it.
  const NamedDecl *patternNamed(const std::string &Name) const {
    const auto Same = Parse.declarations().named(Name, hasCode);
    return Same.size() == 1 && Same[0]->Node->getDescribedTemplate()
               ? Same[0]->Node
               : nullptr;
  }

  void followUses(const Scope &S, const NamedDecl &Owner, const Expr &Used,
                  std::size_t Depth) {
    const Tokens Code = Parse.lex(Owner.getSourceRange());
    for (std::size_t I = 0; I < Code.size(); ++I) {
      const Token &Name = Code[I];
      const auto End =
          Name.isIdentifier() ? templateEnd(Code, I + 1) : std::nullopt;
      if (!End)
        continue;
      const TokenSpan Arguments = TokenSpan(Code).slice(I + 1, *End - I - 1);
      // Naming a class as an argument or a pointee does not instantiate it.
      I = *End - 1;
      const NamedDecl *Pattern = patternNamed(Name.Text);
      if (!Pattern || ownerOf(Name.Location) != &Owner ||
          (*End < Code.size() && Code[*End] == "*"))
        continue;
      tryTo([&] {
        const Scope Here = S.inSource(Name.Location);
        if (const Expr When = both(Used, guard(Here)); !isLiteral(When, false))
          instantiate(
              instantiation(Here, *Pattern->getDescribedTemplate(), Arguments),
              *Pattern, When, Depth);
      });
    }
  }

  Model &File;
  Snapshot &Parse;
  const SourceManager &Sources;
  std::vector<const Declaration *> Owners;
  std::set<std::string> Seen;
  std::size_t Instantiations = 0;
};

/// The attribute's arguments, through any macros, or none.
std::vector<Expr> argumentsOf(const Scope &S, const Attr &A,
                              StringRef Spelling) {
  std::vector<Expr> Arguments;
  try {
    const Tokens Run = expandMacros(S, S.parse().lex(A.getRange()));
    const auto Name = llvm::find_if(Run, [&](const Token &T) {
      return StringRef(T.Text).trim('_') == Spelling;
    });
    const std::size_t Open = Name - Run.begin() + 1;
    const std::size_t Close = closingBracket(Run, Open);
    if (Close < Run.size() && Close > Open)
      for (const TokenSpan Part :
           split(TokenSpan(Run).slice(Open + 1, Close - Open - 1), ","))
        Arguments.push_back(lowerChecked(S, Part, Wanted::Integer));
  } catch (const SourceError &) {
    Arguments.clear();
  }
  return Arguments;
}

} // namespace

std::vector<Restriction> liftAssertions(Model &File,
                                        const std::vector<KernelUse> &Kernels) {
  Lifter Lift(File);
  Lift.liftErrors();
  Lift.liftAsserts(Kernels);
  return std::move(Lift.Found);
}

std::optional<Expr> clusterBlocks(const KernelUse &Use) {
  std::optional<Expr> Blocks;
  for (const auto *A : Use.Function->specific_attrs<AnnotateAttr>())
    if (A->getAnnotation() == "cluster_dims")
      for (const Expr &Side : argumentsOf(
               Use.Clauses.inSource(A->getLocation()), *A, "cluster_dims"))
        Blocks = Blocks ? fold(Op::Multiply, {*Blocks, Side}) : Side;
  return Blocks;
}

std::vector<Restriction> launchBounds(const KernelUse &Use,
                                      const std::vector<ExprText> &Block) {
  std::vector<Expr> Extents(3, integer(1));
  std::optional<Expr> Threads;
  for (const auto [Extent, Text] : llvm::zip(Extents, Block)) {
    Extent = Expr::parse(Text);
    Threads = Threads ? fold(Op::Multiply, {*Threads, Extent}) : Extent;
  }

  std::vector<Restriction> Found;
  for (const Attr *A : Use.Function->attrs()) {
    const bool IsBound = isa<CUDALaunchBoundsAttr>(A);
    if (!IsBound && !isa<ReqdWorkGroupSizeAttr>(A))
      continue;
    const Scope S = Use.Clauses.inSource(A->getLocation());
    const char *Origin = IsBound ? "__launch_bounds__" : "reqd_work_group_size";
    Expr Met = Expr::literal(true);
    for (const auto [Ours, Stated] :
         llvm::zip(IsBound ? std::vector{*Threads} : Extents,
                   argumentsOf(S, *A, A->getSpelling())))
      if (Ours.str() != Stated.str())
        Met = both(Met,
                   fold(IsBound ? Op::LessEqual : Op::Equal, {Ours, Stated}));
    if (isLiteral(Met, false))
      reject(A->getLocation(), "the 'block' of '{}' does not meet its {}",
             Use.Name, Origin);
    if (const std::optional<Expr> When = tunedPresence(S.File, S.Where))
      Met = implies(*When, Met);
    if (!isLiteral(Met))
      Found.push_back(
          {Met.str(), Met.str(), Origin, S.parse().describe(S.Where)});
  }
  return Found;
}

} // namespace pragmatune

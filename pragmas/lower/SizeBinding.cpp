#include "pragmas/lower/SizeBinding.h"

#include "pragmas/extract/Slice.h"
#include "runtime/plan/CompiledSizes.h"
#include "runtime/plan/Variant.h"

using namespace clang;

namespace pragmatune {
namespace {

class SizeFinder {
public:
  explicit SizeFinder(const AnnotatedFile &File)
      : File(File), Parse(*File.Parse) {}

  /// Returns whether the source or the build gives Name a value.
  bool isDefined(const std::string &Name) const {
    return Parse.unit().job().Defines.contains(Name) ||
           llvm::any_of(Parse.macros(Name),
                        [&](const MacroInfo *Macro) {
                          return Parse.isUsers(Macro->getDefinitionLoc()) &&
                                 Macro->isObjectLike();
                        }) ||
           !Parse.declarations().named(Name, isGlobalConstant).empty();
  }

  bool isCompiled(const Clause &Problem, const std::string &Name) {
    const Clause &Kernel = File.Clauses[*Problem.Kernel];
    if (Kernel.Broken || llvm::any_of(File.Clauses, [&](const Clause &C) {
          return C.Kind == ClauseKind::Param && !C.Items.empty() &&
                 C.Items[0].Name == Name;
        }))
      return false;
    return llvm::is_contained(Kernel.Items[0].Value, Name) ||
           (isDefined(Name) && isUsedBy(Kernel.Items[0].Name.Text, Name));
  }

private:
  static bool isGlobalConstant(const NamedDecl &D) {
    return D.getDeclContext()->getRedeclContext()->isFileContext() &&
           (isa<TypedefNameDecl>(D) ||
            (isConstant(D) && cast<ValueDecl>(D).getType()->isScalarType()));
  }

  bool isUsedBy(const std::string &KernelName, const std::string &Name) {
    auto Kernels = Parse.declarations().named(KernelName, isKernel);
    // The clause names a choice among kernels.
    if (Kernels.empty())
      Kernels = Parse.declarations().all(isKernel);
    if (!Cutter)
      Cutter.emplace(Parse.unit(), std::vector<Placeholder>());
    return llvm::any_of(Kernels, [&](const Declaration *D) {
      return llvm::none_of(cast<FunctionDecl>(D->Node)->parameters(),
                           [&](auto *P) { return P->getName() == Name; }) &&
             Cutter->kernel(*D->Node).Kept->Words.contains(Name);
    });
  }

  const AnnotatedFile &File;
  Snapshot &Parse;
  std::optional<Extractor> Cutter;
};

Tokens valuesOf(const AnnotatedFile &File, const Token &Name) {
  Tokens Values;
  for (const Clause &C : File.Clauses)
    for (const auto [Index, Size] : llvm::enumerate(C.Items))
      if (C.Kind == ClauseKind::Problem && !C.Broken && Size.Name == Name.Text)
        for (const TokenSpan Row : C.Operands) {
          if (!Values.empty())
            Values.push_back({Token::Class::Punctuation, ",", Row[0].Location});
          llvm::append_range(Values, problemValues(C, Row)[Index]);
        }
  return Values;
}

} // namespace

std::vector<Binding> bindCompiledSizes(const AnnotatedFile &File,
                                       std::deque<SizeClause> &Storage,
                                       Reporter &Report) {
  SizeFinder Finder(File);
  std::vector<Binding> Found;
  std::set<std::string> Seen;
  for (const Clause &C : File.Clauses)
    for (const ClauseItem &Size : C.Items) {
      if (C.Kind != ClauseKind::Problem || C.Broken ||
          Seen.contains(Size.Name.Text) ||
          !Finder.isCompiled(C, Size.Name.Text))
        continue;
      Seen.insert(Size.Name.Text);
      SizeClause &Own = Storage.emplace_back(valuesOf(File, Size.Name));
      Own.AsParam = {
          C.Kind, C.Keyword, C.Parent, {{Size.Name, {}, Own.Values}}};
      Report.attempt(File.Parse->diagnostics(), [&] {
        Binding B{.Param = &Own.AsParam,
                  .Default = split(Own.Values, ",")[0].vec(),
                  .DefaultLocation = C.Parent->Begin};
        B.Bound.Identifier = B.Bound.Param.Name = Size.Name.Text;
        B.Bound.Definition = B.Bound.Directive =
            File.Parse->place(C.Parent->Begin);
        if (Finder.isDefined(Size.Name.Text))
          B = bindParam(File, Own.AsParam, Report);
        B.Bound.IsSize = true;
        Found.push_back(std::move(B));
      });
    }
  return Found;
}

void settleCompiledSizes(const Model &File, Description &D) {
  Plan &P = D.Alone;
  for (const BoundTunable *T : File.Tunables) {
    const std::string &Name = T->Param.Name;
    if (!T->IsSize || !D.Tunables.erase(Name))
      continue;
    const auto Flag = File.File.Flagged.find(T->Identifier);
    const bool HasFlag = Flag != File.File.Flagged.end();
    const Value InSource =
        HasFlag ? convertLike(parseValue(Flag->second), T->Param.Default)
                      .value_or(T->Param.Default)
                : T->Param.Default;
    const Expr Literal = Expr::literal(InSource);
    if (llvm::is_contained(P.Sizes, Name)) {
      const bool IsDefined = HasFlag || (T->Form != BindingForm::LaunchOnly &&
                                         T->Form != BindingForm::FlagMacro);
      P.CompiledSizes.push_back({Name, IsDefined ? Literal.str() : ""});
      continue;
    }
    const std::vector Declared = std::exchange(P.CompiledSizes, {{Name}});
    compileIn(P, {{Name, InSource}});
    P.CompiledSizes = Declared;
    forEachExpression(P, [&](ExprText &Text) {
      Text = Expr::parse(Text).substitute({{Name, Literal}}).str();
    });
    D.Identity.Description.push_back(Name + "=" + Literal.str());
  }
}

} // namespace pragmatune

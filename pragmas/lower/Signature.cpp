#include "pragmas/lower/Signature.h"

#include "pragmas/lower/Macros.h"
#include "pragmas/lower/Probes.h"
#include "pragmas/lower/Reader.h"
#include "pragmas/lower/Terms.h"

#include <clang/AST/Attr.h>

using namespace clang;

namespace pragmatune {
namespace {

constexpr std::size_t KeptVariants = 8;

Passing passingOf(const VarDecl &Node) {
  if (!isa<ParmVarDecl>(Node))
    return Passing::Symbol;
  if (const std::optional<Passing> Handle = handleOf(Node.getType()))
    return *Handle;
  if (!Node.getType()->isPointerType())
    return Passing::ByValue;
  return Node.getType()->getPointeeType().getAddressSpace() ==
                 LangAS::opencl_local
             ? Passing::Local
             : Passing::Buffer;
}

QualType elementOf(const VarDecl &Node) {
  const QualType Type = Node.getType();
  if (!isa<ParmVarDecl>(Node))
    return Node.getASTContext().getBaseElementType(Type);
  return Type->isPointerType() ? Type->getPointeeType() : Type;
}

bool isReadOnly(const VarDecl &Node) {
  if (passingOf(Node) == Passing::Surface)
    return false;
  return passingOf(Node) != Passing::Buffer ||
         elementOf(Node).isConstant(Node.getASTContext());
}

bool isShared(const VarDecl &Variable) {
  return Variable.hasAttr<CUDASharedAttr>() ||
         Variable.getType().getAddressSpace() == LangAS::opencl_local;
}

Expr bytesOf(const Scope &S, const VarDecl &Variable) {
  TypeLoc Element = Variable.getTypeSourceInfo()->getTypeLoc();
  while (const auto Array = Element.getAsAdjusted<ArrayTypeLoc>())
    Element = Array.getElementLoc();
  Tokens Type = expandMacros(S, S.parse().lex(Element.getSourceRange()));
  std::erase_if(Type,
                [](const Token &T) { return T == "__local" || T == "local"; });
  if (Type.empty() || Element.getType()->isArrayType())
    throw SourceError{};
  return fold(Op::Multiply,
              {elementCount(S, Variable), sizeOf(S, Type, Type[0])});
}

} // namespace

Reach Signature::reachOf(SourceRange Range, const std::string &Except) const {
  const Scope &S = Use.Clauses;
  Tokens Run = S.parse().lex(Range);
  std::erase(Run, Except);
  Reach Reached = reachOfTypes(S.File, Run, Range.getEnd());
  for (const auto &[Name, Given] : llvm::reverse(S.TemplateArguments)) {
    if (!Reached.Words.contains(Name))
      continue;
    if (Given.Lowered && !isLiteral(*Given.Lowered))
      Reached.add(*Given.Lowered);
    if (!Given.Spelt)
      continue;
    for (const std::string &Tuned : S.File.placeholders(Given.Spelt->Text))
      Reached.add(Expr::name(Tuned));
    for (const Expr &Factor :
         reachOfTypes(S.File, Given.Spelt->Verbatim, S.Where).Factors)
      Reached.add(Factor);
  }
  return Reached;
}

Slot Signature::slot(const VarDecl &Node, const std::string &Name,
                     const Reach &Reached, Finder Find, const Token &Path) {
  Model &File = Use.Clauses.File;
  const bool IsInner = !Path.Text.empty();
  const auto Inner = [&](const VarDecl &Variable) {
    return blame(Path.Location, [&] { return memberOf(Variable, Path.Text); });
  };
  const auto IsReadOnly = [&](const VarDecl &Variable) {
    return IsInner
               ? Inner(Variable).Found.Type->getPointeeType().isConstQualified()
               : isReadOnly(Variable);
  };
  const auto Lay = [&](const VarDecl &Variable) {
    if (isa<ParmVarDecl>(Variable) && handleOf(Variable.getType())) {
      const QualType Type = Variable.getType();
      return Layout{
          {(Type->isImageType() ? Type.getCanonicalType() : Type).getAsString(),
           sizeof(void *)}};
    }
    try {
      return layoutOf(IsInner ? Inner(Variable).Found.Type->getPointeeType()
                              : elementOf(Variable),
                      Variable.getASTContext());
    } catch (const Error &Failure) {
      reject(Node.getLocation(), "cannot launch '{}' with '{}': {}", Use.Name,
             Name, Failure.what());
    }
  };
  Layout Base = Lay(Node);
  Slot Result{{Name + Path.Text, IsInner ? Passing::Buffer : passingOf(Node),
               IsReadOnly(Node) ? Role::In : Role::InOut},
              &Node,
              std::move(Base.Shape),
              IsInner ? Inner(Node).Found.Type : Node.getType()};
  if (IsInner) {
    Result.Lowered.Parent =
        Name + Path.Text.substr(0, Inner(Node).ParentLength);
    Result.Lowered.Offset = Inner(Node).Offset;
  }
  const Token Named{Token::Class::Identifier, Name, Node.getLocation()};
  std::vector<Case> Cases = File.cases(Reached.Factors, MostParses, Named);
  for (Case &C : llvm::drop_begin(Cases)) {
    C.Values.merge(File.defaults());
    auto Parse = llvm::find_if(
        Variants, [&](const auto &Kept) { return Kept.first == C.Values; });
    if (Parse == Variants.end()) {
      Variants.resize(std::min(Variants.size(), KeptVariants));
      Variants.emplace_front(C.Values,
                             File.variant(C.Values, Use.epilogue(C.Values)));
      Parse = Variants.begin();
    }
    // A variant that does not parse fails to compile, whatever its types.
    const VarDecl *Other = Find(*Parse->second);
    if (!Other || Other->isInvalidDecl())
      continue;
    if (IsInner && Inner(*Other).Offset != Result.Lowered.Offset)
      reject(Path.Location,
             "a tunable moves '{}' within its struct; put the "
             "pointers first",
             Result.Lowered.Name);
    if (passingOf(*Other) != passingOf(Node))
      reject(Node.getLocation(),
             "'{}' is a pointer in some configurations only", Name);
    if (!IsReadOnly(*Other))
      Result.Lowered.Use = Role::InOut;
    if (ElementType Type = Lay(*Other).Type; !haveOneLayout(Type, Base.Type)) {
      Type.When = C.When.str();
      Result.Lowered.Types.push_back(std::move(Type));
    }
  }
  Result.Lowered.Types.push_back(std::move(Base.Type));
  return Result;
}

Slot Signature::parameter(unsigned Index, const Token &Path) {
  const Scope &S = Use.Clauses;
  const ParmVarDecl &Node = *Default.getParamDecl(Index);
  const std::string Name = Node.getNameAsString();
  const SourceRange Head(Use.Function->getLocation(),
                         Use.Function->getBody()->getBeginLoc());
  const bool Varies = llvm::is_contained(S.parse().lex(Head), "#");
  Reach Reached = reachOf(Varies ? Head : Node.getSourceRange(), Name);
  Reached.addChoices(S.File, Use.Function->getNameAsString());
  return slot(
      Node, Name, Reached,
      [&](Snapshot &Parse) -> const VarDecl * {
        const FunctionDecl *Other = Use.findIn(Parse);
        if (Other && Other->getNumParams() != Default.getNumParams())
          reject(
              Use.Written.Location,
              "a tunable changes the number of parameters of '{}'; give every "
              "variant the same ones",
              Use.Name);
        return Other ? Other->getParamDecl(Index) : nullptr;
      },
      Path);
}

Slot Signature::symbol(const Declaration &Variable, const Token &Path) {
  const auto &Node = cast<VarDecl>(*Variable.Node);
  return slot(
      Node, Variable.QualifiedName,
      reachOf({Node.getBeginLoc(), Node.getLocation()}, ""),
      [&](Snapshot &Parse) -> const VarDecl * {
        const auto Found =
            Parse.declarations().named("::" + Variable.QualifiedName, isSymbol);
        return Found.empty() ? nullptr : cast<VarDecl>(Found[0]->Node);
      },
      Path);
}

InnerMember memberOf(const VarDecl &Node, StringRef Path) {
  const QualType Type = Node.getType();
  return findMember(elementOf(Node),
                    isa<ParmVarDecl>(Node) ? Type->isPointerType()
                                           : Type->isArrayType(),
                    Path, Node.getASTContext());
}

bool isSymbol(const NamedDecl &D) {
  const auto *Variable = dyn_cast<VarDecl>(&D);
  const auto Explicit = [](const Attr *A) { return A && !A->isImplicit(); };
  return Variable && Variable->isFileVarDecl() && !D.isTemplated() &&
         !isConstant(D) &&
         (Explicit(D.getAttr<CUDAConstantAttr>()) ||
          Explicit(D.getAttr<CUDADeviceAttr>()));
}

Expr elementCount(const Scope &S, const VarDecl &Variable) {
  Expr Count = integer(1);
  TypeLoc Type = Variable.getTypeSourceInfo()->getTypeLoc();
  for (; const auto Array = Type.getAsAdjusted<ArrayTypeLoc>();
       Type = Array.getElementLoc()) {
    if (!Array.getSizeExpr())
      break;
    const Expr Extent =
        lowerChecked(S, S.parse().lex(Array.getSizeExpr()->getSourceRange()),
                     Wanted::Integer);
    Count = isLiteral(Count, std::int64_t(1))
                ? Extent
                : fold(Op::Multiply, {Count, Extent});
  }
  const ASTContext &Context = Variable.getASTContext();
  const auto *Rest = Context.getAsConstantArrayType(
      isLiteral(Count, std::int64_t(1)) ? Variable.getType() : Type.getType());
  return Rest ? fold(Op::Multiply,
                     {Count,
                      integer(Context.getConstantArrayElementCount(Rest))})
              : Count;
}

std::optional<Expr> staticShared(const KernelUse &Use) {
  std::optional<Expr> Total;
  for (const Stmt *Statement : Use.Function->getBody()->children()) {
    const auto *Declares = dyn_cast_or_null<DeclStmt>(Statement);
    if (!Declares)
      continue;
    for (const Decl *D : Declares->decls()) {
      const auto *Variable = dyn_cast<VarDecl>(D);
      if (!Variable || !isShared(*Variable) || !Variable->isReferenced() ||
          Variable->hasExternalStorage() || D->isInvalidDecl())
        continue;
      // The figure is a lower bound, so it may leave an array out.
      try {
        const Scope S = Use.Clauses.inSource(D->getLocation());
        Expr Bytes = bytesOf(S, *Variable);
        if (const auto When = tunedPresence(S.File, S.Where))
          Bytes = fold(Op::Conditional, {*When, Bytes, integer(0)});
        Total = Total ? fold(Op::Add, {*Total, Bytes}) : Bytes;
      } catch (const SourceError &) {
        continue;
      }
    }
  }
  return Total;
}

} // namespace pragmatune

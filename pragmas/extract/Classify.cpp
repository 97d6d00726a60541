// Works out what an item declares, and which compilers may see it. The AST
// decides where it has the item, and tokens serve for the rest.

#include "pragmas/extract/Outline.h"
#include "pragmas/parse/Libraries.h"

#include <clang/AST/Decl.h>

namespace pragmatune {
namespace {

using Words = std::vector<const RawToken *>;

bool hasAny(const llvm::StringSet<> &Words, StringRef List) {
  return llvm::any_of(Words.keys(),
                      [&](StringRef Name) { return isListed(Name, List); });
}

/// Decides which compilers may see a declaration with these specifiers.
void setSides(const Outline &Shape, Item &I,
              const llvm::StringSet<> &Specifiers) {
  const std::optional<Language> Dialect = Shape.Code.Unit.job().Dialect;
  const Declarator &H = I.Declares;
  I.IsType =
      !H.IsFunction && hasAny(Specifiers, "struct class union enum typedef "
                                          "using namespace concept");
  if (Dialect == Language::OpenCL)
    I.IsKernel = hasAny(Specifiers, "kernel __kernel");
  if (!Dialect || Dialect == Language::OpenCL)
    return;
  I.IsKernel = Specifiers.contains("__global__");
  if (H.IsDeductionGuide ||
      hasAny(Specifiers, "constexpr consteval typedef using virtual") ||
      (!H.IsFunction && (I.IsType || Shape.isMember(I))))
    return;
  // Libraries have macros for the qualifiers, in headers that we do not read.
  const bool Both = llvm::any_of(Specifiers.keys(), [&](StringRef Name) {
    return !Shape.isMacro(Name) && isListed(Name, "*_DEVICE* *_HD");
  });
  const bool Device =
      I.IsKernel || hasAny(Specifiers, "__device__ __constant__ "
                                       "__shared__ __managed__");
  const bool IsConstant = !H.HasBody && Specifiers.contains("const");
  I.OnDevice =
      Both || Device || IsConstant || hasAny(Specifiers, "texture surface");
  I.OnHost = !Device || Both || IsConstant || Specifiers.contains("__host__");
}

/// The parse has not expanded a call in another branch. It declares what its
/// arguments name, or what the same macro declares in the branch that is taken.
void guessNames(Outline &Shape, Item &Call) {
  const Stream &Code = Shape.Code;
  const Piece &First = Code.Pieces[Call.Pieces.front()];
  const Words All = Shape.tokensOf(Call);
  int Depth = 0;
  for (const RawToken *W : llvm::drop_begin(All)) {
    if (Depth += nesting(W->Text); Depth == 0)
      break;
    if (W->isName() && !Shape.Declarations.contains(W->Text) &&
        !Shape.isMacro(W->Text))
      Call.Declares.Names.push_back(W->Text);
  }
  const Group &G = Code.Groups[Code.Branches[First.Branch].Group];
  for (int At = G.Directives.front(); At < G.Directives.back(); ++At)
    if (const Piece &Other = Code.Pieces[At]; Other[0] == First[0] &&
                                              Code.isActive(Other.Branch) &&
                                              Shape.ItemOf[At] != Nowhere)
      llvm::append_range(Call.Declares.Names,
                         Shape.Items[Shape.ItemOf[At]].Declares.Names);
}

/// Where tokens show no declarator, any name outside brackets may be the one,
/// and so the declaration is kept whole for whoever uses that.
void takeAllNames(const Outline &Shape, Item &I, const Words &All) {
  int Depth = 0;
  for (const RawToken *W : All) {
    Depth += nesting(W->Text);
    if (Depth == 0 && W->IsIdentifier)
      I.Declares.Specifiers.push_back(W->Text);
    if (Depth == 0 && W->isName() && !Shape.isMacro(W->Text))
      I.Declares.Names.push_back(W->Text);
  }
}

void addTokenFacts(const Outline &Shape, Item &I, const Words &All) {
  Declarator &H = I.Declares =
      readDeclarator(All, [&](StringRef Name) { return Shape.isMacro(Name); });
  const int Branch = Shape.Code.Pieces[I.Pieces.front()].Branch;
  if (H.Names.empty() && !H.IsOperator && !I.Parsed &&
      (Shape.Code.isActive(Branch) || !Shape.Code.isSettled(Branch)))
    takeAllNames(Shape, I, All);
  if (All.size() < 2 || !isListed(All.end()[-2]->Text, "default delete"))
    setSides(Shape, I, Shape.expansions(H.Specifiers));
  if (All[0]->Text == "using")
    H.ExtendsStd = false;
  if (H.Qualifier.empty() || All[0]->Text == "using")
    return;
  if (H.ExtendsStd || Shape.Namespaces.contains(H.Qualifier)) {
    I.Scope += H.Qualifier.str() + "::";
  } else {
    // A member that is defined outside its class goes with the class.
    H.Names = {H.Qualifier};
    H.IsOperator = false;
    I.OnDevice |= !H.IsFunction;
  }
}

/// Returns whether another configuration may give a parsed item other
/// specifiers or names: through a branch, or through a macro that has several
/// definitions or makes the name.
bool headMayVary(const Outline &Shape, const Item &I) {
  const Stream &Code = Shape.Code;
  const clang::Decl &D = *I.Parsed->Decls.front();
  if (D.getLocation().isMacroID())
    return true;
  const int Named = Code.pieceAt(D.getLocation());
  const bool EndsAtName = isa<clang::FunctionDecl, clang::RecordDecl>(D) &&
                          I.Parsed->Decls.size() == 1;
  std::vector<StringRef> Macros;
  for (const int At : I.Pieces) {
    const Piece &P = Code.Pieces[At];
    if (At > Named && EndsAtName)
      break;
    if (!Code.isActive(P.Branch))
      return true;
    if (At < Named && Shape.isMacro(P[0]))
      Macros.push_back(P[0]);
  }
  const llvm::StringSet<> Reached = Shape.expansions(Macros);
  return llvm::any_of(Reached.keys(), [&](StringRef Name) {
    return Shape.isMacro(Name) && Shape.Macros.at(Name).size() > 1;
  });
}

void classifyCall(Outline &Shape, Item &I) {
  const Piece &First = Shape.Code.Pieces[I.Pieces.front()];
  if (!Shape.isMember(I)) {
    if (!Shape.Code.isActive(First.Branch))
      guessNames(Shape, I);
    setSides(Shape, I, Shape.expansions(First[0]));
  }
  if (I.Parsed)
    addParsedFacts(Shape, I);
  // It may make other things beside a kernel or a function.
  I.IsKernel = I.Declares.IsFunction = false;
}

} // namespace

void classify(Outline &Shape, Item &I) {
  if (I.Kind == Item::MacroCall)
    return classifyCall(Shape, I);
  const Words All = Shape.tokensOf(I);
  const auto Text = [&](std::size_t Index) {
    return Index < All.size() ? All[Index]->Text : "";
  };
  if (const bool Extern = Text(0) == "extern";
      Text(Extern) == "template" && Text(Extern + 1) != "<") {
    I.Kind = Item::Unwanted;
  } else if (Text(0) == "using" && Text(1) == "namespace") {
    I.Kind = Item::UsingNamespace;
    Shape.Nominated.insert(Text(All.size() - 2));
  } else if (isListed(Text(0), "static_assert _Static_assert")) {
    I.Kind = Item::Check;
  } else if (!All.empty()) {
    if (!I.Parsed || headMayVary(Shape, I))
      addTokenFacts(Shape, I, All);
    else
      I.OnDevice = I.OnHost = false;
    if (I.Parsed)
      addParsedFacts(Shape, I);
  }
}

} // namespace pragmatune

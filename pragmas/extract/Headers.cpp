// Chooses the headers that extracted code includes. One that only host code
// needs may be missing, slow to read, or beyond a run-time compiler.

#include "pragmas/extract/Slice.h"
#include "pragmas/parse/Invocation.h"
#include "pragmas/parse/Libraries.h"

#include <clang/AST/ASTContext.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

namespace pragmatune {

using namespace clang;

namespace {

/// Small, and of use to kernels.
constexpr StringRef PlainHeaders =
    "assert.h float.h limits.h math.h stddef.h stdint.h stdio.h stdlib.h "
    "string.h cassert cfloat climits cmath cstddef cstdint cstdio cstdlib "
    "cstring";

/// Headers that many others include, with the names that they are needed for.
struct CommonHeader {
  StringRef Names, ForCuda, ForHip;
};

constexpr CommonHeader CommonHeaders[] = {
    {"half half2 __half* __*2half*", "cuda_fp16.h", "hip/hip_fp16.h"},
    {"nv_bfloat16* __nv_bfloat16* __*2bfloat16*", "cuda_bf16.h", ""},
    {"int*_t uint*_t", "stdint.h", "stdint.h"},
    {"FLT_* DBL_*", "float.h", "float.h"},
    {"INT_M* UINT_MAX", "limits.h", "limits.h"}};

bool isStandard(StringRef Header) {
  return !Header.empty() && Header.find_first_of("./") == StringRef::npos;
}

const Library *libraryFor(const ForeignHeader &Header) {
  const bool IsStandIn =
      Header.Path.empty() || StringRef(Header.Path).starts_with(BuiltInFolder);
  return IsStandIn ? libraryOf(Header.Name) : nullptr;
}

class HeaderChooser {
public:
  explicit HeaderChooser(Slice &Code)
      : Code(Code), Shape(*Code.Shape), Unit(Shape.Code.Unit),
        OnHost(Code.Where == Side::Host) {}

  void keepUsingDirectives() {
    for (const int Index : Shape.itemsOf(Item::UsingNamespace))
      if (const Item &I = Shape.Items[Index];
          I.Uses.size() > 2 && keepsCodeIn(I.Scope) && wantsDirective(I))
        Code.keep(Index);
  }

  void keepIncludes() {
    for (const auto &[At, Header] : Shape.Code.Headers)
      if (wants(Header)) {
        Code.keep(Shape.ItemOf[At]);
        if (Shape.Code.isActive(Shape.Code.Pieces[At].Branch))
          Kept.insert(Header.Name);
      }
  }

  bool wantsLibrary() const {
    return llvm::any_of(Shape.Code.Headers, [&](const auto &Entry) {
      return Unit.job().isLibrary(Entry.second.Path) && wants(Entry.second);
    });
  }

  std::vector<std::string> implied() const {
    std::vector<std::string> Names;
    if (OnHost || Unit.job().Dialect == Language::OpenCL)
      return Names;
    for (const CommonHeader &Common : CommonHeaders) {
      const StringRef Name =
          Unit.job().Dialect == Language::HIP ? Common.ForHip : Common.ForCuda;
      if (!Name.empty() && !Kept.contains(Name) && Code.needs(Common.Names))
        Names.push_back(Name.str());
    }
    return Names;
  }

private:
  DeclContextLookupResult lookUp(const DeclContext &Scope,
                                 StringRef Name) const {
    return Scope.lookup(Unit.preprocessor().getIdentifierInfo(Name));
  }

  const DeclContext &global() const {
    return *Unit.context().getTranslationUnitDecl();
  }

  /// Whether the code names something that only Scope has.
  bool usesMemberOf(const DeclContext &Scope) const {
    return llvm::any_of(Code.Foreign.keys(), [&](StringRef Name) {
      return !lookUp(Scope, Name).empty() && lookUp(global(), Name).empty();
    });
  }

  bool keepsCodeIn(StringRef Scope) const {
    return llvm::any_of(Code.Items, [&](int Index) {
      return StringRef(Shape.Items[Index].Scope).starts_with(Scope);
    });
  }

  bool wantsDirective(const Item &Directive) const {
    const StringRef Last = Directive.Uses.back().Name;
    if (Shape.Namespaces.contains(Last) || Shape.Declarations.contains(Last))
      return true;
    const StringRef First = Directive.Uses[2].Name;
    for (const auto &[At, Header] : Shape.Code.Headers)
      if (const Library *L = libraryFor(Header); L && isListed(First, L->Names))
        return Code.needs(L->Names) || Code.needs(L->Unqualified);
    const DeclContext *Scope = &global();
    for (const NameUse &Part : llvm::drop_begin(Directive.Uses, 2))
      if (Scope = lookUp(*Scope, Part.Name).find_first<NamespaceDecl>(); !Scope)
        return false;
    return OnHost || usesMemberOf(*Scope);
  }

  /// Whether the code names something from the header, or from its folder.
  bool usesPackage(const ForeignHeader &Header) const {
    const StringRef Path = Header.Path, Name = Header.Name;
    const StringRef Root =
        Name.contains('/') && Path.ends_with(Name)
            ? Path.drop_back(Name.size() - Name.find('/') - 1)
            : Path;
    const auto IsInside = [&](SourceLocation Location) {
      const SourceManager &Sources = Unit.sources();
      return Sources.getFilename(Sources.getExpansionLoc(Location))
          .starts_with(Root);
    };
    return llvm::any_of(Code.MayBeForeign.keys(), [&](StringRef Word) {
      Preprocessor &PP = Unit.preprocessor();
      const MacroInfo *Macro = PP.getMacroInfo(PP.getIdentifierInfo(Word));
      return (Macro && IsInside(Macro->getDefinitionLoc())) ||
             llvm::any_of(lookUp(global(), Word), [&](const NamedDecl *D) {
               return Word != "std" && IsInside(D->getLocation());
             });
    });
  }

  bool wants(const ForeignHeader &Header) const {
    const StringRef Name = Header.Name;
    if (Unit.job().Dialect == Language::OpenCL)
      return true;
    if (const Library *L = libraryFor(Header)) {
      if (OnHost && L->InPrelude)
        return false;
      return Code.needs(L->Names) ||
             isListed(Name, "cuda_runtime.h hip/hip_runtime.h");
    }
    if (Header.Path.empty())
      return false;
    if (isListed(Name, PlainHeaders))
      return true;
    if (isStandard(Name))
      return OnHost || Code.Words.contains("std");
    return (OnHost && (!Name.contains('/') || Name.starts_with("sys/") ||
                       Name.starts_with("bits/"))) ||
           (Name.starts_with("bits/") && Code.Words.contains("std")) ||
           usesPackage(Header);
  }

  Slice &Code;
  const Outline &Shape;
  const TranslationUnit &Unit;
  bool OnHost;
  llvm::StringSet<> Kept;
};

} // namespace

std::vector<std::string> keepHeaders(Slice &Code) {
  HeaderChooser Chooser(Code);
  Chooser.keepUsingDirectives();
  Chooser.keepIncludes();
  return Chooser.implied();
}

bool usesLibraryFolder(Slice &Code) {
  return HeaderChooser(Code).wantsLibrary();
}

bool usesUnreadLibrary(const Slice &Code) {
  return llvm::any_of(Code.Shape->Code.Headers, [&](const auto &Entry) {
    const Library *L = libraryFor(Entry.second);
    return L && !L->InPrelude && Code.has(Code.Shape->ItemOf[Entry.first]);
  });
}

} // namespace pragmatune

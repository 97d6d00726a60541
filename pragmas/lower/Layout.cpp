#include "pragmas/lower/Layout.h"

#include "pragmas/bind/Branches.h"
#include "pragmas/extract/Call.h"
#include "pragmas/parse/Libraries.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>

using namespace clang;

namespace pragmatune {
namespace {

constexpr std::size_t MostBytes = 1 << 16;

class Flattener {
public:
  explicit Flattener(const ASTContext &Context) : Context(Context) {}

  Member add(QualType Type, const std::string &Path, std::size_t Offset) {
    Member Result = flatten(Type, Path, Offset);
    Result.Path = Path.empty() || Path[0] == '[' ? Path : "." + Path;
    Result.Type = Type;
    Result.Offset = Offset;
    return Result;
  }

  std::vector<Field> Fields;

private:
  Member flatten(QualType Type, const std::string &Path, std::size_t Offset) {
    if (handleOf(Type))
      fail("a texture, surface, image or sampler has to be a parameter of its "
           "own, which a driver passes");
    if (const std::optional<Scalar> Kind = scalarOf(Type)) {
      addLane(*Kind, Path, Offset, sizeOf(Type));
      return {};
    }
    if (const auto *Vector = Type->getAs<VectorType>())
      return repeat(Vector->getElementType(), Vector->getNumElements(), Path,
                    Offset, true);
    if (const auto *Array = Context.getAsConstantArrayType(Type))
      return repeat(Array->getElementType(), Array->getZExtSize(), Path, Offset,
                    false);
    if (const RecordDecl *Record = Type->getAsRecordDecl())
      return record(*Record->getDefinition(), Path, Offset);
    if (Type->isPointerType())
      return {.Lanes = 0};
    if (Type->isReferenceType())
      fail("{} a reference, which 'args' cannot set up",
           Path.empty() ? "it holds" : "its member '" + Path + "' is");
    fail("'args' cannot set up a '{}'", Type.getAsString());
  }

  /// A template's specialisation has an initialiser only once it is needed.
  static SourceRange defaultOf(const FieldDecl &F) {
    const FieldDecl *Written = &F;
    if (const auto *Class = dyn_cast<CXXRecordDecl>(F.getParent());
        Class && Class->getTemplateInstantiationPattern())
      for (const FieldDecl *Same :
           Class->getTemplateInstantiationPattern()->fields())
        if (Same->getLocation() == F.getLocation())
          Written = Same;
    const clang::Expr *Init = Written->getInClassInitializer();
    return Init ? Init->getSourceRange() : SourceRange();
  }

  std::size_t sizeOf(QualType Type) const {
    return Context.getTypeSizeInChars(Type).getQuantity();
  }

  std::optional<Scalar> scalarOf(QualType Type) const {
    if (const RecordDecl *Record = Type->getAsRecordDecl()) {
      if (isListed(Record->getName(), "__half __nv_bfloat16"))
        return Record->getName() == "__half" ? Scalar::Half : Scalar::BFloat16;
      return std::nullopt;
    }
    return Type->isAnyComplexType() ? std::nullopt : numberKind(Type, Context);
  }

  void addLane(Scalar Kind, const std::string &Path, std::size_t Offset,
               std::size_t Size) {
    if (!Fields.empty() && Fields.back().Name == Path &&
        Fields.back().Kind == Kind &&
        Fields.back().Offset + Fields.back().Lanes * Size == Offset)
      ++Fields.back().Lanes;
    else
      Fields.push_back({Path, Kind, Offset});
  }

  static void adopt(Member &Whole, Member Part, std::string Name) {
    Part.Name = std::move(Name);
    Whole.Lanes += Part.Lanes;
    Whole.Parts.push_back(std::move(Part));
  }

  Member repeat(QualType Element, std::size_t Count, const std::string &Path,
                std::size_t Offset, bool IsVector) {
    Member Whole{.Lanes = 0};
    const bool Flat = scalarOf(Context.getBaseElementType(Element)).has_value();
    for (std::size_t I = 0; I < Count; ++I)
      adopt(Whole,
            add(Element, Flat ? Path : fmt::format("{}[{}]", Path, I),
                Offset + I * sizeOf(Element)),
            IsVector && Count <= 4 ? std::string(1, "xyzw"[I]) : "");
    return Whole;
  }

  Member record(const RecordDecl &Record, const std::string &Path,
                std::size_t Offset) {
    if (Record.isInvalidDecl())
      fail("the definition of '{}' has errors", Record.getNameAsString());
    const ASTRecordLayout &Offsets = Context.getASTRecordLayout(&Record);
    Member Whole{.Lanes = 0};
    if (const auto *Class = dyn_cast<CXXRecordDecl>(&Record)) {
      if (Class->isDynamicClass())
        fail("'args' cannot set up a class with virtual functions or bases");
      for (const CXXBaseSpecifier &Base : Class->bases())
        for (Member &Part :
             add(Base.getType(), Path,
                 Offset + Offsets
                              .getBaseClassOffset(
                                  Base.getType()->getAsCXXRecordDecl())
                              .getQuantity())
                 .Parts)
          adopt(Whole, Part, Part.Name);
    }
    // `float4` is one field, as it is in OpenCL.
    const bool IsVector =
        !isUserCode(Record.getLocation(), Context.getSourceManager());
    for (const FieldDecl *F : Record.fields()) {
      if (F->isBitField())
        fail("'args' cannot set up the bit-field '{}'", F->getNameAsString());
      if (Record.isUnion() && F != largest(Record))
        continue;
      const std::string Name = F->getNameAsString();
      adopt(Whole,
            add(F->getType(),
                IsVector || Name.empty() ? Path
                : Path.empty()           ? Name
                                         : Path + "." + Name,
                Offset + Offsets.getFieldOffset(F->getFieldIndex()) / 8),
            Name);
      Whole.Parts.back().Default = defaultOf(*F);
    }
    return Whole;
  }

  const FieldDecl *largest(const RecordDecl &Union) const {
    return *llvm::max_element(Union.fields(), [&](auto *A, auto *B) {
      return sizeOf(A->getType()) < sizeOf(B->getType());
    });
  }

  const ASTContext &Context;
};

} // namespace

std::optional<Passing> handleOf(QualType Type) {
  for (const auto *Alias = Type->getAs<TypedefType>(); Alias;
       Alias = Alias->desugar()->getAs<TypedefType>())
    if (const StringRef Name = Alias->getDecl()->getName();
        isListed(Name, "*TextureObject_t *SurfaceObject_t"))
      return Name.contains("Texture") ? Passing::Texture : Passing::Surface;
  if (Type->isSamplerT())
    return Passing::Sampler;
  if (!Type->isImageType())
    return std::nullopt;
  return StringRef(Type.getCanonicalType().getAsString()).contains("read_only")
             ? Passing::Texture
             : Passing::Surface;
}

bool haveOneLayout(const ElementType &A, const ElementType &B) {
  return A.Size == B.Size &&
         std::ranges::equal(A.Fields, B.Fields, [](auto &X, auto &Y) {
           return std::tie(X.Kind, X.Offset, X.Lanes) ==
                  std::tie(Y.Kind, Y.Offset, Y.Lanes);
         });
}

void Member::forEach(
    llvm::function_ref<void(const Member &, std::size_t)> Visit,
    std::size_t FirstLane) const {
  Visit(*this, FirstLane);
  for (const Member &Part : Parts) {
    Part.forEach(Visit, FirstLane);
    FirstLane += Part.Lanes;
  }
}

InnerMember findMember(QualType Root, bool IsArray, StringRef Path,
                       const ASTContext &Context) {
  const Layout Whole = layoutOf(Root, Context);
  StringRef Rest = Path;
  std::size_t Element = 0;
  if (IsArray && Rest.consume_front("[") &&
      (Rest.consumeInteger(10, Element) || !Rest.consume_front("]")))
    fail("an index has to be a number");
  const Member *Found = nullptr;
  std::vector<std::string> Paths;
  Whole.Shape.forEach([&](const Member &Each, std::size_t) {
    Paths.push_back(Each.Path);
    const StringRef Beyond = Rest.substr(Each.Path.size());
    if (!Found && Rest.starts_with(Each.Path) &&
        (Beyond.empty() ||
         (Each.isPointer() && StringRef(".[").contains(Beyond[0]))))
      Found = &Each;
  });
  if (!Found)
    fail("'{}' has no member '{}'{}", Whole.Type.Name, Rest.ltrim('.').str(),
         didYouMean(Rest, Paths));
  Rest = Rest.substr(Found->Path.size());
  if (Rest.empty())
    return {*Found, 0, Element * Whole.Type.Size + Found->Offset};
  InnerMember Deeper =
      findMember(Found->Type->getPointeeType(), true, Rest, Context);
  Deeper.ParentLength += Path.size() - Rest.size();
  return Deeper;
}

Layout layoutOf(QualType Type, const ASTContext &Context) {
  if (Type->isVoidType())
    Type = Context.UnsignedCharTy;
  Layout Result;
  Result.Type.Name =
      Type.getUnqualifiedType().getAsString(Context.getPrintingPolicy());
  if (Type->isIncompleteType() || Type->isDependentType() ||
      Type->containsErrors() ||
      (Type->getAsRecordDecl() && Type->getAsRecordDecl()->isInvalidDecl()))
    fail("the layout of '{}' is not known", Result.Type.Name);
  Result.Type.Size = Context.getTypeSizeInChars(Type).getQuantity();
  if (Result.Type.Size > MostBytes)
    fail("one '{}' is larger than {} KiB", Result.Type.Name, MostBytes >> 10);
  Flattener Lanes(Context);
  Result.Shape = Lanes.add(Type, "", 0);
  Result.Type.Fields = std::move(Lanes.Fields);
  return Result;
}

} // namespace pragmatune

#include "pragmas/lower/Layout.h"

#include "pragmas/bind/Branches.h"
#include "pragmas/parse/Libraries.h"
#include "runtime/support/Error.h"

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
    if (Type->isPointerType() || Type->isReferenceType())
      fail("{} a pointer or a reference, which 'args' cannot set up; pass each "
           "buffer as an argument of its own",
           Path.empty() ? "it holds" : "its member '" + Path + "' is");
    fail("'args' cannot set up a '{}'", Type.getAsString());
  }

  std::vector<Field> Fields;

private:
  std::size_t sizeOf(QualType Type) const {
    return Context.getTypeSizeInChars(Type).getQuantity();
  }

  std::optional<Scalar> scalarOf(QualType Type) const {
    if (const RecordDecl *Record = Type->getAsRecordDecl()) {
      if (isListed(Record->getName(), "__half __nv_bfloat16"))
        return Record->getName() == "__half" ? Scalar::Half : Scalar::BFloat16;
      return std::nullopt;
    }
    if (Type->isBooleanType())
      return Scalar::Bool;
    if (Type->isBFloat16Type())
      return Scalar::BFloat16;
    if (!Type->isRealFloatingType() && !Type->isIntegralOrEnumerationType())
      return std::nullopt;
    const unsigned Rank = llvm::Log2_64(sizeOf(Type));
    if (Rank > 3)
      return std::nullopt;
    using enum Scalar;
    constexpr Scalar Reals[] = {Half, Half, Float, Double},
                     Signed[] = {Int8, Int16, Int32, Int64},
                     Unsigned[] = {UInt8, UInt16, UInt32, UInt64};
    return Type->isRealFloatingType()                 ? Reals[Rank]
           : Type->isSignedIntegerOrEnumerationType() ? Signed[Rank]
                                                      : Unsigned[Rank];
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

#include "pragmas/extract/Call.h"

#include "runtime/support/Text.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>

namespace pragmatune {

using namespace clang;

namespace {

/// A type with the context that lays it out: the two sides may be of two units.
struct Typed {
  QualType Type;
  const ASTContext *Context;

  bool isPointer() const {
    return Type->isPointerType() || Type->isArrayType();
  }
  bool isNumber() const {
    return Type->isArithmeticType() || Type->isEnumeralType();
  }
  bool isFloating() const { return Type->isFloatingType(); }
  Typed element() const {
    return {QualType(Type->getPointeeOrArrayElementType(), 0), Context};
  }
  /// The scalar of a vector or of an array.
  Typed lane() const {
    if (const auto *Vector = Type->getAs<VectorType>())
      return {Vector->getElementType(), Context};
    if (Type->isArrayType())
      return element().lane();
    return *this;
  }
  /// 0 where the parse does not know it.
  std::uint64_t size() const {
    return Type->isIncompleteType() || Type->isDependentType() ||
                   Type->containsErrors()
               ? 0
               : Context->getTypeSize(Type);
  }
  std::string spelling() const { return spellCanonical(Type, *Context); }
};

/// Whether memory of the type Given may be read as Taken.
bool sameMemory(const Typed &Given, const Typed &Taken, bool IsBuffer) {
  if (!Given.size() || !Taken.size())
    return true;
  const Typed From = IsBuffer ? Given.lane() : Given;
  const Typed To = IsBuffer ? Taken.lane() : Taken;
  // Host code has only the bits of OpenCL's half.
  if (From.isNumber() && To.isNumber())
    return From.size() == To.size() &&
           (From.isFloating() == To.isFloating() || From.Type->isHalfType());
  // A buffer of structs or of vectors may be seen as its scalars.
  if (IsBuffer && To.isNumber())
    return Given.size() % To.size() == 0;
  return Given.size() == Taken.size();
}

/// OpenCL's numbers by their size, since its `char` and `long` are not C++'s.
std::string spellNumber(const Typed &Number) {
  if (Number.Type->isBooleanType())
    return "bool";
  if (Number.isFloating())
    return Number.size() == 16   ? "_Float16"
           : Number.size() == 32 ? "float"
                                 : "double";
  return fmt::format("__{}INT{}_TYPE__",
                     Number.Type->isUnsignedIntegerOrEnumerationType() ? "U"
                                                                       : "",
                     Number.size());
}

struct Input {
  GivenArgument Given;
  /// Among the pointers that a host function is called with.
  std::size_t Index;

  bool isLocal() const {
    const QualType Type = Given.Type;
    return Type->isPointerType() &&
           Type->getPointeeType().getAddressSpace() == LangAS::opencl_local;
  }
};

/// A host function may leave out the `__local` pointers, and the symbols.
std::vector<Input> chooseInputs(const ReferenceRequest &Request,
                                const FunctionDecl &Function, bool OnHost) {
  std::vector<Input> Inputs;
  const auto Add = [&](const VarDecl &D) {
    Inputs.push_back({{D.getNameAsString(), D.getType()}, Inputs.size()});
  };
  if (Request.Given) {
    for (const GivenArgument &Given : *Request.Given)
      Inputs.push_back({Given, Inputs.size()});
    return Inputs;
  }
  for (const ParmVarDecl *Parameter : Request.Kernel->parameters())
    Add(*Parameter);
  if (!OnHost)
    return Inputs;
  const std::size_t Count = Function.getNumParams();
  if (Count == Inputs.size() + Request.Symbols.size())
    for (const VarDecl *Symbol : Request.Symbols)
      Add(*Symbol);
  if (Count < Inputs.size())
    std::erase_if(Inputs, std::mem_fn(&Input::isLocal));
  return Inputs;
}

std::string argumentText(const Typed &Given, const Typed &Taken,
                         std::size_t Index) {
  const bool Deduced = Taken.Type->isDependentType();
  if (Given.isPointer())
    return fmt::format(
        "({})pragmatune_arguments[{}]",
        Deduced ? Given.element().spelling() + " *" : Taken.spelling(), Index);
  if (Deduced || !Given.isNumber() || !Taken.isNumber())
    return fmt::format("*({} *)pragmatune_arguments[{}]",
                       (Deduced ? Given : Taken).spelling(), Index);
  return fmt::format("({})*({} *)pragmatune_arguments[{}]", Taken.spelling(),
                     spellNumber(Given), Index);
}

ReferenceCall matchDriver(const FunctionDecl &Function) {
  if (Function.getNumParams() > 0 && Function.getMinRequiredArguments() <= 1)
    if (const QualType Type = Function.getParamDecl(0)->getType();
        Type->isDependentType() ||
        spellCanonical(Type, Function.getASTContext()) ==
            "pragmatune::Driver &")
      return {{"pragmatune_run"}};
  return {.Mismatch = "it has to take one 'pragmatune::Driver &'"};
}

} // namespace

std::string spellCanonical(QualType Type, const ASTContext &Context) {
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressUnwrittenScope = Policy.SuppressTagKeyword = true;
  return Context.removeAddrSpaceQualType(Type.getCanonicalType())
      .getUnqualifiedType()
      .getAsString(Policy);
}

std::optional<Scalar> numberKind(QualType Type, const ASTContext &Context) {
  const Typed Number{Type, &Context};
  const unsigned Rank = llvm::Log2_64(Number.size() / 8);
  if (Number.size() == 0 || !Number.isNumber() || Rank > 3)
    return std::nullopt;
  using enum Scalar;
  constexpr Scalar Reals[] = {Half, Half, Float, Double},
                   Signed[] = {Int8, Int16, Int32, Int64},
                   Unsigned[] = {UInt8, UInt16, UInt32, UInt64};
  return Type->isBooleanType()                      ? Bool
         : Type->isBFloat16Type()                   ? BFloat16
         : Number.isFloating()                      ? Reals[Rank]
         : Type->isSignedIntegerOrEnumerationType() ? Signed[Rank]
                                                    : Unsigned[Rank];
}

ReferenceCall matchArguments(const ReferenceRequest &Request,
                             const FunctionDecl &Function, bool OnHost) {
  if (Request.IsDriver)
    return matchDriver(Function);
  const std::vector<Input> Inputs = chooseInputs(Request, Function, OnHost);
  ReferenceCall Call;
  if (Inputs.size() > Function.getNumParams() ||
      Inputs.size() < Function.getMinRequiredArguments()) {
    Call.Mismatch = fmt::format("it has {}, and the {} has {}",
                                plural(Function.getNumParams(), "parameter"),
                                Request.Given ? "call" : "kernel",
                                Request.Given ? Inputs.size()
                                              : Request.Kernel->getNumParams());
    return Call;
  }
  for (const auto &[Position, In] : llvm::enumerate(Inputs)) {
    const ASTContext &Ours = Request.Kernel->getASTContext();
    const Typed Given{In.Given.Type.isNull() ? Ours.VoidPtrTy : In.Given.Type,
                      &Ours};
    const Typed Taken{
        Function.getParamDecl(Position)->getType().getNonReferenceType(),
        &Function.getASTContext()};
    const bool Fits =
        Taken.Type->isDependentType() ||
        (Given.isPointer() == Taken.isPointer() &&
         (Given.isPointer() ? sameMemory(Given.element(), Taken.element(), true)
                            : ((OnHost || In.Given.IsNumber) &&
                               Given.isNumber() && Taken.isNumber() &&
                               (Taken.isFloating() || !Given.isFloating())) ||
                                  sameMemory(Given, Taken, false)));
    if (!Fits) {
      Call.Mismatch = fmt::format(
          "its parameter {} is '{}', and {}'{}' is '{}'", Position + 1,
          Taken.spelling(), Request.Given ? "" : "the kernel's ", In.Given.Text,
          Given.spelling());
      return Call;
    }
    Call.Conversions +=
        Given.isPointer() && Taken.isPointer()
            ? Given.element().spelling() != Taken.element().spelling()
            : Given.spelling() != Taken.spelling();
    if (Request.HasTypeSizes && OnHost && !In.Given.Type.isNull() &&
        !In.Given.IsNumber &&
        (Given.isPointer() || Taken.Type->isDependentType() ||
         Given.spelling() == Taken.spelling())) {
      Call.Arguments.push_back(
          fmt::format("pragmatune_{}{{pragmatune_arguments[{}]}}",
                      Given.isPointer() ? "pointer" : "value", In.Index));
      continue;
    }
    Call.Arguments.push_back(In.Given.Type.isNull()
                                 ? "nullptr"
                                 : argumentText(Given, Taken, In.Index));
  }
  return Call;
}

} // namespace pragmatune

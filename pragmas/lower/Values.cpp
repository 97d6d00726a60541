#include "pragmas/lower/Values.h"

#include "pragmas/lower/Names.h"
#include "pragmas/lower/OtherDefinitions.h"
#include "pragmas/lower/Reader.h"
#include "pragmas/lower/Terms.h"
#include "pragmas/lower/ValueType.h"
#include "runtime/plan/Formula.h"

#include <clang/AST/DeclTemplate.h>

#include <cmath>

using namespace clang;

namespace pragmatune {
namespace {

template <typename Kind> bool is(const Value &V) {
  return std::holds_alternative<Kind>(V);
}

/// The type that the definition gives its value, if it gives one.
QualType declaredType(const Binding &B) {
  const auto *Defined = dyn_cast_or_null<ValueDecl>(B.Node);
  if (!Defined || isa<EnumConstantDecl>(Defined) ||
      Defined->getType()->isDependentType() ||
      Defined->getType()->getContainedAutoType())
    return {};
  return Defined->getType().getUnqualifiedType();
}

class ValueReader {
public:
  ValueReader(Model &File, const Binding &Written, BoundTunable &T)
      : S{File, Scope::Mode::Clause, Written.Param->Parent->Begin},
        Written(Written), Type(declaredType(Written)), T(T),
        Name(Written.Param->Items[0].Name) {}

  std::vector<Value> readList() {
    for (const TokenSpan Part :
         commaList(Written.Param->Items[0].Value, Name.Location)) {
      Here = Part[0].Location;
      const std::vector<TokenSpan> Ends = split(Part, "to");
      if (Ends.size() > 1)
        addRange(Ends);
      else if (Part[0] == "pow2" && Part.size() > 1 &&
               closingBracket(Part, 1) == Part.size() - 1)
        addPowers(commaList(Part.drop_front(2).drop_back(), Here));
      else
        add(symbolOr(Part, [&] { return constant(Part, Wanted::Anything); }));
    }
    const Value Like = commonKind();
    std::vector<Value> Distinct;
    std::set<Value> Seen;
    for (const Value &V : Values)
      if (Value Converted = converted(V, Like, Name.Location);
          Seen.insert(Converted).second)
        Distinct.push_back(std::move(Converted));
    return Distinct;
  }

  void readDefault() {
    const TokenSpan Text = Written.Default;
    const bool InClause = Written.DefaultLocation == S.Where;
    // A macro's text is read where it is used, which may be after what it
    // names.
    const Scope Home =
        InClause || T.isMacro() ? S : S.inSource(Written.DefaultLocation);
    Value V = symbolOr(Text, [&]() -> Value {
      if (T.isType() && Written.Node)
        return spelling(Text);
      const Expr E = lowerChecked(Home, Text, Wanted::Anything);
      if (Type.isNull())
        T.Promoted = lowerTyped(Home, Text).Type;
      T.Follows |= !isLiteral(E);
      if (Written.Node)
        if (const std::optional<Value> Known = constantValue(*Written.Node))
          return *Known;
      return blame(Text[0].Location, [&] { return S.File.byDefault(E); });
    });
    if (const auto *Defined = dyn_cast_or_null<ValueDecl>(Written.Node))
      T.Promoted = promotedType(Defined->getType());
    Parameter &Param = T.Param;
    // `#define X 0.5` makes a list of whole numbers real, and so on.
    if (Type.isNull() && !is<std::string>(V) &&
        !is<std::string>(Param.Default) &&
        (is<double>(V) || !convertLike(V, Param.Default)))
      for (Value &Listed : Param.Values)
        Param.Default = Listed = *convertLike(Listed, V);
    Param.BoolAsNumber =
        is<bool>(Param.Default) &&
        (T.Form == BindingForm::FlagMacro ||
         (!Text.empty() && Text.back().Kind == Token::Class::Number));
    Param.Default = converted(V, Param.Default, Text[0].Location);
  }

private:
  /// An enumerator stays a name where a number would not do or would say less.
  Value symbolOr(TokenSpan Run, llvm::function_ref<Value()> Otherwise) {
    TokenSpan Rest = Run;
    const std::optional<Token> Word = takeName(Rest);
    if (Word && Rest.empty() && !Written.Node && !T.IsSize &&
        !S.parse().declarations().named(Word->Text, isKernel).empty()) {
      T.NamesKernels = true;
      return Word->Text;
    }
    const bool Symbolic =
        Type.isNull() ? isEnumerator(Written.Default) : Type->isEnumeralType();
    if (!Symbolic || T.Form == BindingForm::Enumerator)
      return Otherwise();
    if (!isEnumerator(Run)) {
      if (Type.isNull() && T.Enumerators.empty())
        return Otherwise();
      reject(Run[0].Location, "'{}' takes the names of enumerators", Name.Text);
    }
    if (Type.isNull() && !T.Param.Values.empty() && T.Enumerators.empty())
      return Otherwise();
    const auto [Text, Enumerator] = *enumeratorNamed(S, *Word);
    T.Enumerators[Text] = Enumerator->getInitVal().getExtValue();
    return Text;
  }

  bool isEnumerator(TokenSpan Run) const {
    const std::optional<Token> Word = takeName(Run);
    return Word && Run.empty() && enumeratorNamed(S, *Word);
  }

  Value constant(TokenSpan Run, Wanted Kind) const {
    if (Run.empty())
      reject(Here, "expected a range, as in '1 to 8' or '32 to 256 by 32'");
    const Expr E = lowerChecked(S, Run, Kind);
    if (!isLiteral(E))
      reject(Run[0].Location,
             "the values of '{}' cannot depend on '{}'; use 'restrict'",
             Name.Text, *E.names().begin());
    if (is<std::int64_t>(E.value()) && toInteger(E.value()) < 0 &&
        lowerTyped(S, Run).Type == IntegerType::UnsignedLong)
      reject(Run[0].Location, "the value of a tunable must be below 2^63");
    return E.value();
  }

  void reserve(long double Count) const {
    if (Values.size() + Count > MostValues)
      reject(Here, "'{}' has more than {} values", Name.Text, MostValues);
  }

  void add(Value V) {
    reserve(1);
    if (!Values.empty() && is<std::string>(V) != is<std::string>(Values[0]))
      reject(Here, "the values of '{}' mix names and numbers", Name.Text);
    Values.push_back(std::move(V));
  }

  void addRange(const std::vector<TokenSpan> &Ends) {
    const std::vector<TokenSpan> Tail = split(Ends[1], "by");
    if (Ends.size() > 2 || Tail.size() > 2)
      constant({}, Wanted::Number);
    const Value First = constant(Ends[0], Wanted::Number),
                Last = constant(Tail[0], Wanted::Number),
                Step = Tail.size() > 1 ? constant(Tail[1], Wanted::Number)
                                       : std::int64_t(1);
    if (toReal(Step) == 0)
      reject(Tail[1][0].Location, "the step of a range cannot be 0");
    const bool Real = is<double>(First) || is<double>(Last) || is<double>(Step);
    // It holds every 64-bit integer exactly.
    const auto Wide = [&](const Value &V) -> long double {
      return Real ? toReal(V) : static_cast<long double>(toInteger(V));
    };
    const long double Steps = std::floor(
        (Wide(Last) - Wide(First)) / Wide(Step) + (Real ? 1e-9L : 0));
    if (Steps < 0)
      reject(Here, "this range is empty");
    reserve(Steps + 1);
    for (std::size_t I = 0; I <= Steps; ++I) {
      const long double Next = Wide(First) + I * Wide(Step);
      // Rounded, so that 0.1 + 2 * 0.1 is 0.3.
      const double Near =
          std::abs(Next) < std::abs(Wide(Step)) * 1e-9L ? 0 : Next;
      add(Real ? Value(std::stod(fmt::format("{:.14g}", Near)))
               : Value(static_cast<std::int64_t>(Next)));
    }
  }

  void addPowers(const std::vector<TokenSpan> &Ends) {
    if (Ends.size() != 2)
      reject(Here, "'pow2' takes two ends, as in 'pow2(1, 16)'");
    const std::int64_t Low = toInteger(constant(Ends[0], Wanted::Integer)),
                       High = toInteger(constant(Ends[1], Wanted::Integer));
    const std::size_t Before = Values.size();
    for (int Bit = 0; Bit < 63; ++Bit)
      if (const auto Power = std::int64_t(1) << Bit;
          Low <= Power && Power <= High)
        add(Power);
    if (Values.size() == Before)
      reject(Here, "there is no power of two from {} to {}", Low, High);
  }

  Value commonKind() const {
    if (isa_and_nonnull<TypeDecl>(Written.Node) || !T.Enumerators.empty())
      return std::string();
    if (!Type.isNull())
      return Type->isBooleanType()            ? Value(true)
             : Type->isRealFloatingType()     ? Value(0.0)
             : llvm::all_of(Values, is<bool>) ? Value(true)
                                              : std::int64_t();
    if (is<std::string>(Values[0]) && !Written.Node)
      return std::string();
    if (llvm::any_of(Values, is<double>) && T.Form != BindingForm::Enumerator)
      return 0.0;
    return llvm::all_of(Values, is<bool>) ? Value(true) : std::int64_t();
  }

  Value converted(const Value &V, const Value &Like,
                  SourceLocation Location) const {
    const std::optional<Value> Result = convertLike(V, Like);
    if (!Result)
      reject(Location, "'{}' takes {}, and {} is not one", Name.Text,
             is<std::string>(Like) ? "types"
             : is<bool>(Like)      ? "true or false"
             : is<double>(Like)    ? "numbers"
                                   : "integers",
             toString(V));
    if (!Type.isNull() && Type->isIntegerType() && is<std::int64_t>(*Result)) {
      const std::int64_t Number = toInteger(*Result);
      const unsigned Bits = S.parse().context().getIntWidth(Type);
      if (Type->isUnsignedIntegerType()
              ? Number < 0 || !llvm::isUIntN(Bits, Number)
              : !llvm::isIntN(Bits, Number))
        reject(Location, "{} does not fit in the type of '{}', {}", Number,
               Name.Text, Type.getAsString());
    }
    return *Result;
  }

  const Scope S;
  const Binding &Written;
  const QualType Type;
  BoundTunable &T;
  const Token &Name;
  SourceLocation Here;
  std::vector<Value> Values;
};

} // namespace

void readValues(Model &File, const std::vector<ParamUse> &Params,
                TunableTable &Table) {
  std::vector<std::pair<const ParamUse *, BoundTunable>> Earlier;
  const auto ForEach = [&](auto Work) {
    for (const ParamUse &Use : Params)
      if (BoundTunable &T = Table[Use.Index]; !T.Broken)
        T.Broken = !File.attempt([&] { Work(Use, T); });
    // Those were read before the kinds of the tunables were known.
    File.Conditions.clear();
    File.Probes.clear();
    File.ValueBounds.clear();
  };
  ForEach([&](const ParamUse &Use, BoundTunable &T) {
    if (!T.Param.Values.empty())
      Earlier.emplace_back(&Use, T);
    T.Sites = Use.Written.Bound.Sites;
    T.OtherSites.clear();
    T.Param.Values.clear();
    T.Param.Values = ValueReader(File, Use.Written, T).readList();
    T.Param.Default = T.Param.Values[0];
  });
  ForEach([&](const ParamUse &Use, BoundTunable &T) {
    ValueReader(File, Use.Written, T).readDefault();
  });
  ForEach([&](const ParamUse &Use, BoundTunable &T) {
    const Token &Name = Use.Written.Param->Items[0].Name;
    const Scope Here{File, Scope::Mode::Clause,
                     Use.Written.Param->Parent->Begin};
    if (!T.isType() && !T.Sites.empty() && T.Sites[0].Length > 0)
      keepValueType(T.isMacro() ? Here
                                : Here.inSource(Use.Written.DefaultLocation),
                    Use.Written.Default,
                    declaredType(Use.Written).isNull() &&
                        T.Form != BindingForm::Enumerator,
                    T.Sites[0]);
    addOtherDefinitions(Here, Name, T);
    for (const auto &[Same, Old] : Earlier)
      if (Same == &Use && (Old.Param.Values != T.Param.Values ||
                           Old.Param.Default != T.Param.Default))
        reject(Name.Location,
               "'{}' has other values in another file of this command (at {})",
               Name.Text, Old.Location);
  });
}

} // namespace pragmatune

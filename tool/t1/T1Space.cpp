#include "tool/t1/T1Space.h"

#include "runtime/plan/Variant.h"
#include "runtime/recording/JsonInput.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Text.h"
#include "tool/t1/PythonSyntax.h"

#include <algorithm>
#include <numeric>

namespace pragmatune {
namespace {

/// Anything else could end the pragma, and begin code.
void requireTypeName(const Value &V, const std::string &Place) {
  const auto *Text = std::get_if<std::string>(&V);
  if (Text && !std::ranges::all_of(split(replaceAll(*Text, "::", " "), ' '),
                                   isPlainName))
    fail("{}: the string {} cannot be a tunable's value; only numbers, bools "
         "and the names of types and enumerators can",
         Place, stringLiteral(*Text));
}

void requireTypeNames(const Expr &Code, const std::string &Place) {
  if (Code.op() == Op::Literal)
    requireTypeName(Code.value(), Place);
  for (const Expr &Operand : Code.operands())
    requireTypeNames(Operand, Place);
}

Parameter readParameter(const Json &Entry, const PythonScope &Scope,
                        const std::string &Place) {
  static const std::map<std::string, Value> Kinds = {
      {"int", 0}, {"uint", 0}, {"float", 0.0}, {"bool", false}, {"string", ""}};
  Parameter Param{textOf(member(Entry, "Name"))};
  if (!isPlainName(Param.Name))
    fail("{}.Name: {} is no identifier", Place, stringLiteral(Param.Name));
  const auto Kind = Kinds.find(textOf(member(Entry, "Type")));
  if (Kind == Kinds.end())
    fail("{}.Type: it must be int, uint, float, bool or string", Place);

  const std::string At = fmt::format("{}.Values ({})", Place, Param.Name);
  const Json &Given = member(Entry, "Values");
  std::set<Value> Seen;
  for (const Value &V : Scope.constants(
           Given.is_array() ? Given.dump() : expressionText(Given, At), At)) {
    const std::optional<Value> Typed = convertLike(V, Kind->second);
    if (!Typed)
      fail("{}: {} is no {}", At, stringLiteral(toString(V)), Kind->first);
    requireTypeName(*Typed, At);
    if (Seen.insert(*Typed).second)
      Param.Values.push_back(*Typed);
  }
  if (Param.Values.empty())
    fail("{}: there are no values", At);

  Param.Default = Param.Values[0];
  for (const Json &Default : member(Entry, "Default")) {
    if (!Default.is_primitive() || Default.is_null())
      continue;
    const std::string Where = fmt::format("{}.Default ({})", Place, Param.Name);
    const std::vector<Value> Stated =
        Default.is_string() && Kind->first != "string"
            ? Scope.constants("[" + textOf(Default) + "]", Where)
            : std::vector{toValue(Default)};
    const std::optional<Value> Typed =
        Stated.size() == 1 ? convertLike(Stated[0], Kind->second)
                           : std::nullopt;
    if (!Typed)
      fail("{}: {} is no {}", Where, Default.dump(), Kind->first);
    Param.Default = *Typed;
  }
  requireTypeName(Param.Default, Place + ".Default");
  return Param;
}

/// The default is the baseline, and gives the right answer, so it has to work.
void makeDefaultValid(std::vector<Parameter> &Parameters, const Space &Domain,
                      std::vector<std::string> &Warnings) {
  constexpr int MostTried = 200'000;
  Point Stated;
  for (const Parameter &Param : Parameters)
    Stated.push_back(std::ranges::find(Param.Values, Param.Default) -
                     Param.Values.begin());
  if (const auto Own = Domain.point(defaultConfig({.Parameters = Parameters}));
      Own && Domain.contains(*Own))
    return;
  const auto Distance = [&](const Point &P) {
    return std::transform_reduce(P.begin(), P.end(), Stated.begin(), 0,
                                 std::plus(), std::not_equal_to());
  };
  const auto All = Domain.cursor();
  std::optional<Point> Nearest = All->next(), Next = Nearest;
  for (int I = 0; Next && I < MostTried; ++I, Next = All->next())
    if (Distance(*Next) < Distance(*Nearest))
      Nearest = Next;
  Config Changed;
  for (std::size_t I = 0; Nearest && I < Parameters.size(); ++I)
    if ((*Nearest)[I] != Stated[I])
      Changed[Parameters[I].Name] = Parameters[I].Default =
          Parameters[I].Values[(*Nearest)[I]];
  Warnings.push_back("the defaults are no valid configuration; taking " +
                     toString(Changed));
}

} // namespace

std::string expressionText(const Json &Member, const std::string &Place) {
  if (!Member.is_string() && !Member.is_number())
    fail("{}: it is {}", Place, Member.is_null() ? "missing" : "no expression");
  return Member.is_string() ? textOf(Member) : Member.dump();
}

std::string pragmaText(const Expr &Code) {
  requireTypeNames(Code, "an expression");
  return replaceAll(Code.str(), "\"", "");
}

T1Space readT1Space(const Json &Document, std::vector<std::string> &Warnings) {
  const Json &Given = member(Document, "ConfigurationSpace");
  const Json &Parameters = member(Given, "TuningParameters");
  if (!Parameters.is_array())
    fail("ConfigurationSpace.TuningParameters: it is missing");
  T1Space S;
  std::set<std::string> Names;
  for (const Json &Entry : Parameters) {
    const std::string Place = fmt::format("TuningParameters[{}]", Names.size());
    const Parameter &Param =
        S.Parameters.emplace_back(readParameter(Entry, S.Scope, Place));
    if (!Names.insert(Param.Name).second)
      fail("{}.Name: '{}' is named twice", Place, Param.Name);
    std::vector<Term> Values;
    std::ranges::transform(Param.Values, std::back_inserter(Values),
                           Term::constant);
    S.Scope.define(Param.Name,
                   {Term::variable(Param), listOf(std::move(Values)).Items});
  }
  std::vector<Constraint> Constraints;
  for (const Json &Entry : member(Given, "Conditions")) {
    const std::string Place =
        fmt::format("Conditions[{}].Expression", Constraints.size());
    const Expr &Code = S.Conditions.emplace_back(
        S.Scope
            .scalar(expressionText(member(Entry, "Expression"), Place), Place)
            .Code);
    requireTypeNames(Code, Place);
    Constraints.push_back({{Code.str(), Code.str(), "restrict", Place}});
  }
  const Space Domain(S.Parameters, Constraints);
  requireNonEmpty(Domain, textOf(member(member(Document, "KernelSpecification"),
                                        "KernelName")));
  S.Valid = Domain.size();
  S.Cartesian = Domain.cartesian();
  makeDefaultValid(S.Parameters, Domain, Warnings);
  return S;
}

} // namespace pragmatune

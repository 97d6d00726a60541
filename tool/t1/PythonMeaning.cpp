#include "tool/t1/PythonMeaning.h"

#include "tool/t1/PythonSyntax.h"

#include <algorithm>
#include <array>

namespace pragmatune {
namespace {

using Form = PythonNode::Form;
using List = std::vector<Term>;

/// As many values as a tunable may have, and work enough for a few such lists.
constexpr std::size_t MostItems = 100'000, MostSteps = 5'000'000;

class Undefined : public SyntaxError {
public:
  using SyntaxError::SyntaxError;
};

class Interpreter {
public:
  Interpreter(const std::map<std::string, PythonMeaning> &Names,
              std::size_t &Steps)
      : Names(Names), Steps(Steps) {}

  PythonMeaning meaningOf(const PythonNode &N) {
    try {
      spend(1);
      return interpret(N);
    } catch (const SyntaxError &) {
      throw;
    } catch (const Error &E) {
      throw SyntaxError(E.what(), N.Offset);
    }
  }

  Term scalarOf(const PythonNode &N) { return scalar(meaningOf(N), N); }

private:
  static Term scalar(const PythonMeaning &M, const PythonNode &N) {
    if (!M.Scalar)
      throw SyntaxError("a list is no value", N.Offset);
    return *M.Scalar;
  }

  List itemsOf(const PythonNode &N) {
    const PythonMeaning M = meaningOf(N);
    if (!M.Items)
      throw SyntaxError("a list is expected", N.Offset);
    spend(M.Items->size());
    return *M.Items;
  }

  void spend(std::size_t Count) {
    Steps += Count;
    if (Steps > MostSteps)
      fail("the file's expressions take more than {} steps", MostSteps);
  }

  void append(List &Items, Term New) {
    spend(1);
    if (Items.size() == MostItems)
      fail("a list has more than {} items", MostItems);
    Items.push_back(std::move(New));
  }

  static const Value &constantOf(const Term &T) {
    if (!T.isConstant())
      fail("this must be a constant, but depends on a parameter");
    return T.Code.value();
  }

  static std::int64_t integerOf(const Term &T) {
    if (T.Type > Term::Kind::Int)
      fail("an integer is expected");
    return toInteger(constantOf(T));
  }

  static std::optional<bool> truthOf(const Term &T) {
    return T.isConstant() ? std::optional(toReal(T.Code.value()) != 0)
                          : std::nullopt;
  }

  PythonMeaning interpret(const PythonNode &N) {
    List Items;
    switch (N.Shape) {
    case Form::Constant:
      return {Term::constant(N.Literal)};
    case Form::Name:
      return lookUp(N);
    case Form::Unary:
      return {applyUnary(N.Text, scalarOf(N.Parts[0]))};
    case Form::Binary:
      return binary(N);
    case Form::Call:
      return call(N);
    case Form::Index:
      return element(N);
    case Form::Choice:
      return choice(N);
    case Form::List:
      for (const PythonNode &Part : N.Parts)
        append(Items, scalarOf(Part));
      break;
    case Form::Comprehension:
    case Form::For:
      generate(N, 1, Items);
    }
    return listOf(std::move(Items));
  }

  PythonMeaning lookUp(const PythonNode &N) const {
    for (std::size_t I = Variables.size(); I-- > 0;)
      if (Variables[I].first == N.Text)
        return {Variables[I].second};
    const auto Found = Names.find(N.Text);
    if (Found == Names.end())
      throw Undefined(fmt::format("'{}' is no parameter", N.Text), N.Offset);
    return Found->second;
  }

  PythonMeaning element(const PythonNode &N) {
    const List Items = itemsOf(N.Parts[0]);
    const std::int64_t At = integerOf(scalarOf(N.Parts[1]));
    if (At >= std::ssize(Items) || At < -std::ssize(Items))
      fail("the index {} is out of range", At);
    return {Items[At < 0 ? At + std::ssize(Items) : At]};
  }

  PythonMeaning choice(const PythonNode &N) {
    const Term Condition = scalarOf(N.Parts[0]);
    if (const std::optional<bool> Known = truthOf(Condition))
      return meaningOf(N.Parts[*Known ? 1 : 2]);
    return {
        chooseBetween(Condition, scalarOf(N.Parts[1]), scalarOf(N.Parts[2]))};
  }

  void generate(const PythonNode &N, std::size_t Clause, List &Items) {
    if (Clause == N.Parts.size()) {
      append(Items, scalarOf(N.Parts[0]));
    } else if (const PythonNode &Own = N.Parts[Clause];
               Own.Shape != Form::For) {
      if (toReal(constantOf(scalarOf(Own))) != 0)
        generate(N, Clause + 1, Items);
    } else {
      for (Term &Item : itemsOf(Own.Parts[0])) {
        Variables.emplace_back(Own.Text, std::move(Item));
        generate(N, Clause + 1, Items);
        Variables.pop_back();
      }
    }
  }

  PythonMeaning binary(const PythonNode &N) {
    PythonMeaning Left = meaningOf(N.Parts[0]);
    if (!Left.Scalar && N.Text == "+") {
      List Items = *Left.Items;
      spend(Items.size());
      for (Term &Item : itemsOf(N.Parts[1]))
        append(Items, std::move(Item));
      return listOf(std::move(Items));
    }
    const Term A = scalar(Left, N.Parts[0]);
    if (N.Text == "in") {
      Term Any = Term::constant(false);
      for (const Term &Item : itemsOf(N.Parts[1]))
        Any = applyBinary("or", Any, applyBinary("==", A, Item));
      return {Any};
    }
    if ((N.Text == "and" || N.Text == "or") && truthOf(A) == (N.Text == "or"))
      return Left;
    return {applyBinary(N.Text, A, scalarOf(N.Parts[1]))};
  }

  PythonMeaning range(const List &Given) {
    if (Given.empty() || Given.size() > 3)
      fail("'range' takes one to three integers");
    const __int128 Step = Given.size() == 3 ? integerOf(Given[2]) : 1;
    const __int128 End = integerOf(Given[Given.size() > 1]);
    if (Step == 0)
      fail("the step of 'range' is 0");
    List Items;
    for (__int128 I = Given.size() > 1 ? integerOf(Given[0]) : 0;
         Step > 0 ? I < End : I > End; I += Step)
      append(Items, Term::constant(static_cast<std::int64_t>(I)));
    return listOf(std::move(Items));
  }

  PythonMeaning call(const PythonNode &N) {
    const std::string &Name = N.Text;
    constexpr std::array OfLists{"list", "tuple", "len", "sum", "min", "max"},
        OfNumbers{"int", "float", "abs", "floor", "ceil", "pow"};
    const bool TakesList = std::ranges::count(OfLists, Name) > 0;
    if (!TakesList && !std::ranges::count(OfNumbers, Name) && Name != "range")
      fail("the function '{}' is not supported", Name);
    List Given;
    if (TakesList && N.Parts.size() == 1)
      Given = itemsOf(N.Parts[0]);
    else
      for (const PythonNode &Part : N.Parts)
        Given.push_back(scalarOf(Part));
    if (Name == "range")
      return range(Given);
    if (Name == "min" || Name == "max")
      return {extreme(Name == "min" ? Op::Min : Op::Max, Given)};
    if (N.Parts.size() != (Name == "pow" ? 2 : 1))
      fail("'{}' has the wrong number of arguments", Name);
    if (Name == "pow")
      return {applyBinary("**", Given[0], Given[1])};
    if (!TakesList)
      return {convert(Name, Given[0])};
    if (Name == "len")
      return {Term::constant(std::ssize(Given))};
    if (Name != "sum")
      return listOf(std::move(Given));
    Term Total = Term::constant(0);
    for (const Term &Item : Given)
      Total = applyBinary("+", Total, Item);
    return {Total};
  }

  const std::map<std::string, PythonMeaning> &Names;
  std::size_t &Steps;
  std::vector<std::pair<std::string_view, Term>> Variables;
};

template <typename Work> auto atPlace(const std::string &Place, Work Do) {
  try {
    return Do();
  } catch (const Undefined &E) {
    fail<UnknownName>("{}, column {}: {}", Place, E.Offset + 1, E.what());
  } catch (const SyntaxError &E) {
    fail("{}, column {}: {}", Place, E.Offset + 1, E.what());
  }
}

} // namespace

PythonMeaning listOf(std::vector<Term> Items) {
  return {.Items = std::make_shared<const List>(std::move(Items))};
}

Term PythonScope::scalar(const std::string &Text,
                         const std::string &Place) const {
  return atPlace(Place, [&] {
    return Interpreter(Names, Steps).scalarOf(parsePython(Text));
  });
}

std::vector<Value> PythonScope::constants(const std::string &Text,
                                          const std::string &Place) const {
  const PythonMeaning Found = atPlace(Place, [&] {
    return Interpreter(Names, Steps).meaningOf(parsePython(Text));
  });
  std::vector<Value> Values;
  for (const Term &Item : Found.Items ? *Found.Items : List{*Found.Scalar}) {
    if (!Item.isConstant())
      fail("{}: the values must be constants", Place);
    Values.push_back(Item.Code.value());
  }
  return Values;
}

} // namespace pragmatune

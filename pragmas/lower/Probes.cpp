#include "pragmas/lower/Probes.h"

#include "pragmas/lower/Names.h"
#include "pragmas/lower/Reach.h"
#include "pragmas/lower/Reader.h"
#include "pragmas/lower/Terms.h"
#include "pragmas/lower/Types.h"
#include "runtime/plan/Operators.h"
#include "runtime/plan/Variant.h"

using namespace clang;

namespace pragmatune {
namespace {

constexpr std::size_t MostProbes = 4096;

using Row = std::pair<Expr, Value>;

Expr tableOf(const std::vector<Row> &Rows) {
  if (llvm::all_equal(llvm::make_second_range(Rows)))
    return Expr::literal(Rows[0].second);
  std::vector<Expr> Operands = {Expr::literal(true)};
  for (const auto &[When, V] : Rows)
    llvm::append_values(Operands, When, Expr::literal(V));
  return Expr::apply(Op::Match, std::move(Operands));
}

std::string probeName(std::size_t Index) {
  return fmt::format("pragmatune_probe_{}", Index);
}

class Printer {
public:
  std::string print(const Expr &E) const {
    if (isLiteral(E))
      return toString(E.value());
    if (E.op() == Op::Name) {
      const std::string Name = toString(E.value());
      if (!File.tunable(Name))
        reject(Use.Location,
               "'{}' is worked out by the compiler, which does not know '{}'",
               Use.Text, Name);
      return placeholder(Name);
    }
    std::vector<std::string> Parts;
    for (const Expr &Operand : E.operands())
      Parts.push_back(print(Operand));
    return "(" + operation(E, Parts) + ")";
  }

  const Model &File;
  const Token &Use;

private:
  std::string same(const Expr &A, const Expr &B) const {
    const bool Types = llvm::any_of(std::array{A, B}, [&](const Expr &E) {
      const BoundTunable *T =
          E.op() == Op::Name ? File.tunable(toString(E.value())) : nullptr;
      return T && T->isType();
    });
    return Types ? fmt::format("__is_same({}, {})", print(A), print(B))
                 : fmt::format("({} == {})", print(A), print(B));
  }

  std::string operation(const Expr &E,
                        const std::vector<std::string> &Parts) const {
    const std::vector<Expr> &Operands = E.operands();
    std::string Text;
    switch (E.op()) {
    case Op::Conditional:
      return fmt::format("{} ? {} : {}", Parts[0], Parts[1], Parts[2]);
    case Op::Equal:
    case Op::NotEqual:
      return (E.op() == Op::Equal ? "" : "!") + same(Operands[0], Operands[1]);
    case Op::ToInt:
      return "(long)" + Parts[0];
    case Op::ToDouble:
      return "(double)" + Parts[0];
    case Op::ToSigned:
    case Op::ToUnsigned:
      return castOf(E) + Parts[0];
    case Op::CeilDiv:
    case Op::RoundUp:
      return fmt::format("({0} + {1} - 1) / {1} * {2}", Parts[0], Parts[1],
                         E.op() == Op::RoundUp ? Parts[1] : "1");
    case Op::Min:
    case Op::Max:
      Text = Parts[0];
      for (const std::string &Next : llvm::drop_begin(Parts))
        Text = fmt::format("({0} {2} {1} ? {0} : {1})", Text, Next,
                           E.op() == Op::Min ? '<' : '>');
      return Text;
    case Op::Match:
      for (std::size_t I = 1; I + 2 < Parts.size(); I += 2)
        Text += same(Operands[0], Operands[I]) + " ? " + Parts[I + 1] + " : ";
      return Text + Parts.back();
    default:
      const std::string_view Sign = spellingOf(E.op())->Text;
      return Parts.size() == 1
                 ? fmt::format("{} {}", Sign, Parts[0])
                 : fmt::format("{} {} {}", Parts[0], Sign, Parts[1]);
    }
  }
};

/// What stands for Name at the end of the file.
Code spellName(const Scope &S, const Token &Name, const Token &Use) {
  const Meaning M = lookUp(S, Name);
  if (M.Given && M.Given->Spelt)
    return *M.Given->Spelt;
  if (M.Tuned)
    return {placeholder(M.Tuned->Param.Name)};
  const NamedDecl *D = M.Declared ? M.Declared->Node : nullptr;
  const bool Hidden = D && (D->getParentFunctionOrMethod() ||
                            D->getDeclContext()->isDependentContext() ||
                            D->isTemplateParameter());
  if (const auto *Alias = dyn_cast_or_null<TypedefNameDecl>(D); Alias && Hidden)
    return codeOf(
        S.inSource(D->getLocation()),
        S.parse().lex(
            Alias->getTypeSourceInfo()->getTypeLoc().getSourceRange()));
  if (M.Given || M.Let || (Hidden && !isa<TagDecl>(D)) || Name == S.BuiltIn)
    return {codeOf(S.File, valueOf(S, Name).Value, Use)};
  const Declaration *Named =
      M.Declared ? M.Declared
                 : S.parse().declarations().visible(Name.Text, S.Where);
  return {Named && S.File.dialect() != Language::OpenCL ? Named->QualifiedName
                                                        : Name.Text,
          {{Token::Class::Identifier, bareName(Name.Text), Name.Location}}};
}

} // namespace

SourceText codeOf(const Model &File, const Expr &E, const Token &Use) {
  return Printer{File, Use}.print(E);
}

Code codeOf(const Scope &S, TokenSpan Run) {
  Code Result;
  if (Run.empty())
    return Result;
  const Token &Use = Run[0];
  const Nesting Level(S.File, Use.Location);
  bool IsMember = false;
  while (!Run.empty()) {
    Code Part{Run[0].Text, {Run[0]}};
    if (Run[0].SpaceBefore || (Run[0].isIdentifier() && !IsMember))
      Result.Text += Result.Text.empty() ? "" : " ";
    if (!Run[0].isIdentifier() || IsMember) {
      Run = Run.drop_front();
    } else if (const Meaning M = lookUp(S, Run[0]); M.Given || M.Tuned) {
      Part = spellName(S, Run.consume_front(), Use);
    } else {
      Part = spellName(S, *takeName(Run), Use);
    }
    IsMember = Part.Text == "." || Part.Text == "::";
    Result.Text += Part.Text;
    llvm::append_range(Result.Verbatim, Part.Verbatim);
  }
  return Result;
}

std::string epilogueError(Snapshot &Parse) {
  for (const HeldError &Held : Parse.unit().heldErrors())
    for (const StoredDiagnostic &Part : Held)
      if (Part.getLocation().isValid() &&
          Parse.unit().inEpilogue(Part.getLocation()))
        return ": " + Held[0].getMessage().str();
  return "";
}

Expr tabulate(Model &File, const std::vector<Expr> &Factors, const Token &Use,
              llvm::function_ref<std::optional<Value>(Snapshot &)> Read) {
  std::vector<Row> Rows;
  for (const Case &C : File.cases(Factors, MostParses, Use))
    if (const std::optional<Value> V = Read(*File.variant(C.Values, "")))
      Rows.emplace_back(C.When, *V);
  if (Rows.empty())
    reject(Use.Location, "cannot evaluate '{}'", Use.Text);
  return tableOf(Rows);
}

TypedExpr probe(const Scope &S, TokenSpan Run) {
  Model &File = S.File;
  const Token Use{Token::Class::Identifier, spelling(Run), Run[0].Location};
  const Code Asked = codeOf(S, Run);
  if (const auto Known = File.Probes.find(Asked.Text);
      Known != File.Probes.end())
    return {Known->second.first, Known->second.second};

  // A tunable that the text names can vary within one parse; others cannot.
  Reach Reached = reach(File, Asked.Verbatim, S.Where);
  std::set<std::string> Edited;
  for (const Expr &Factor : Reached.Factors)
    Edited.merge(Factor.names());
  for (const std::string &Name : File.placeholders(Asked.Text))
    Reached.add(Expr::name(Name));
  const std::vector<Case> Cases = File.cases(
      Reached.Factors, Edited.empty() ? MostProbes : MostParses, Use);
  std::map<Config, std::vector<std::size_t>> Parses;
  for (const auto [Index, C] : llvm::enumerate(Cases)) {
    Config Key = C.Values;
    std::erase_if(Key,
                  [&](const auto &E) { return !Edited.contains(E.first); });
    Parses[Key].push_back(Index);
  }

  std::vector<Row> Rows;
  IntegerType Type = IntegerType::Int;
  for (const auto &[Values, Indices] : Parses) {
    std::string Epilogue;
    for (const std::size_t I : Indices)
      Epilogue += fmt::format(
          fmt::runtime(File.dialect() == Language::OpenCL
                           ? "__constant __typeof__({1}) {0} = ({1});\n"
                           : "constexpr auto {0} = ({1});\n"),
          probeName(I), File.instantiate(Asked.Text, Cases[I].Values));
    const std::unique_ptr<Snapshot> Parse = File.variant(Values, Epilogue);
    for (const std::size_t I : Indices) {
      const NamedDecl *D = Parse->global(probeName(I));
      const std::optional<Value> V = D ? constantValue(*D) : std::nullopt;
      if (!V && I == 0)
        reject(Use.Location, "'{}' is not a finite compile-time number{}",
               Use.Text, epilogueError(*Parse));
      if (V)
        Rows.emplace_back(Cases[I].When, *V);
      if (I == 0)
        Type = promotedType(cast<VarDecl>(D)->getType());
    }
  }
  if (Rows.empty())
    reject(Use.Location, "cannot evaluate '{}'", Use.Text);
  const Expr Table = tableOf(Rows);
  File.Probes.try_emplace(Asked.Text, Table, Type);
  return {Table, Type};
}

Expr sizeOf(const Scope &S, TokenSpan Operand, const Token &Keyword) {
  TokenSpan Rest = Operand;
  if (const QualType Type = takeFixedType(S, Rest);
      !Type.isNull() && Rest.empty() && !Type->isIncompleteType())
    return integer(S.parse().context().getTypeSizeInChars(Type).getQuantity());
  if (Operand.size() == 1 && Operand[0].isIdentifier() && !isType(S, Operand))
    requireKnown(S, Operand[0]);
  Tokens Whole = {{Token::Class::Identifier, "sizeof", Keyword.Location},
                  {.Text = "("}};
  llvm::append_range(Whole, Operand);
  Whole.push_back({.Text = ")"});
  return probe(S, Whole).Value;
}

} // namespace pragmatune

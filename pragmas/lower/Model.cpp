#include "pragmas/lower/Model.h"

#include "pragmas/lower/Terms.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Variant.h"

#include <clang/Lex/MacroInfo.h>

using namespace clang;

namespace pragmatune {
namespace {

constexpr std::size_t MostCombinations = 1'000'000;

/// Steps Positions as an odometer does. False once it is back at the start.
bool advance(std::vector<std::size_t> &Positions,
             const std::vector<std::vector<Value>> &Lists) {
  for (std::size_t I = Positions.size(); I-- > 0; Positions[I] = 0)
    if (++Positions[I] < Lists[I].size())
      return true;
  return false;
}

Expr hasValues(const std::vector<Expr> &Factors,
               const std::vector<Value> &Values) {
  Expr All = Expr::literal(true);
  for (const auto [Factor, V] : llvm::zip(Factors, Values))
    All = both(All, Expr::apply(Op::Equal, {Factor, Expr::literal(V)}));
  return All;
}

} // namespace

const BoundTunable *Model::tunable(std::string_view Name) const {
  for (const BoundTunable *T : Tunables)
    if (T->Param.Name == Name)
      return T;
  return nullptr;
}

const BoundTunable *Model::tunable(const NamedDecl &D) const {
  const NamedDecl &Owner = defaultOwner(D);
  for (const BoundTunable *T : Tunables)
    if (!T->isMacro() && T->Form != BindingForm::LaunchOnly &&
        T->Identifier == Owner.getNameAsString() &&
        T->Definition == parse().place(Owner.getLocation()))
      return T;
  return nullptr;
}

const BoundTunable *Model::macroTunable(const std::string &Identifier,
                                        SourceLocation Where) const {
  for (const BoundTunable *T : Tunables) {
    if (!T->isMacro() || T->Identifier != Identifier)
      continue;
    const MacroInfo *Macro = parse().visibleMacro(Identifier, Where);
    if (Macro && (T->Form == BindingForm::FlagMacro ||
                  T->Definition == parse().place(Macro->getDefinitionLoc())))
      return T;
  }
  return nullptr;
}

bool Model::isReference(const clang::NamedDecl &D) const {
  return llvm::any_of(File.Clauses, [&](const Clause &C) {
    return (C.Kind == ClauseKind::Reference || C.Kind == ClauseKind::Driver) &&
           !C.Broken && bareName(C.Items[0].Name.Text) == D.getNameAsString();
  });
}

Config Model::defaults() const {
  Config Values;
  for (const BoundTunable *T : Tunables)
    Values[T->Param.Name] = T->Param.Default;
  return Values;
}

Value Model::byDefault(const Expr &E) const {
  Config Values;
  for (const std::string &Name : E.names())
    if (const BoundTunable *T = tunable(Name))
      Values[Name] = T->Param.Default;
  return evaluate(E, Values);
}

std::string Model::instantiate(const SourceText &Text,
                               const Config &Values) const {
  std::vector<Parameter> Parameters;
  Parameters.reserve(Tunables.size());
  for (const BoundTunable *T : Tunables)
    Parameters.push_back({.Name = T->Param.Name,
                          .Default = T->Param.Default,
                          .BoolAsNumber = T->Param.BoolAsNumber});
  return pragmatune::instantiate(Text, Parameters, Values);
}

std::set<std::string> Model::placeholders(const SourceText &Text) const {
  std::set<std::string> Names;
  for (const BoundTunable *T : Tunables)
    if (StringRef(Text).contains(placeholder(T->Param.Name)))
      Names.insert(T->Param.Name);
  return Names;
}

std::vector<Case> Model::cases(const std::vector<Expr> &Factors,
                               std::size_t Most, const Token &Use) const {
  std::set<std::string> Names;
  for (const Expr &Factor : Factors)
    Names.merge(Factor.names());
  std::vector<Formula::Variable> Variables;
  std::vector<std::vector<Value>> Lists;
  for (const std::string &Name : Names) {
    const Parameter &Param = tunable(Name)->Param;
    Variables.push_back({Name, Param.Default});
    Lists.push_back({Param.Default});
    std::ranges::remove_copy(Param.Values, std::back_inserter(Lists.back()),
                             Param.Default);
  }
  std::vector<Formula> Formulas;
  Formulas.reserve(Factors.size());
  for (const Expr &Factor : Factors)
    Formulas.emplace_back(Factor, Bindings(), Variables);

  std::vector<Case> Found;
  std::set<std::vector<Value>> Seen;
  std::vector<std::size_t> Positions(Names.size());
  std::vector<Cell> Cells(Names.size());
  std::size_t Tried = 0;
  const auto RequireAtMost = [&](std::size_t Count, std::size_t Limit) {
    if (Count > Limit)
      reject(Use.Location,
             "'{}' changes with too many combinations of the values of '{}'; "
             "the limit is {}",
             Use.Text, fmt::join(Names, "', '"), Limit);
  };
  do {
    RequireAtMost(++Tried, MostCombinations);
    for (std::size_t I = 0; I < Cells.size(); ++I)
      Cells[I] = toCell(Lists[I][Positions[I]]);
    Fault Outcome = Fault::None;
    for (const Formula &F : Formulas)
      F.run(Cells.data(), Outcome);
    if (Outcome != Fault::None)
      continue;
    std::vector<Value> Key;
    Key.reserve(Formulas.size());
    for (const Formula &F : Formulas)
      Key.push_back(F.value(Cells.data()));
    if (!Seen.insert(Key).second)
      continue;
    RequireAtMost(Seen.size(), Most);
    Case &Added = Found.emplace_back(Case{{}, hasValues(Factors, Key)});
    for (std::size_t I = 0; I < Cells.size(); ++I)
      Added.Values[Variables[I].Name] = Lists[I][Positions[I]];
  } while (advance(Positions, Lists));
  return Found;
}

std::unique_ptr<Snapshot> Model::variant(const Config &Values,
                                         std::string Epilogue) const {
  ParseJob Job = parse().unit().job();
  Job.Epilogue = std::move(Epilogue);
  std::map<std::string, std::vector<std::pair<EditSite, std::string>>> Edits;
  for (const BoundTunable *T : Tunables) {
    const auto Given = Values.find(T->Param.Name);
    const std::string Text = spell(
        T->Param, Given == Values.end() ? T->Param.Default : Given->second);
    if (T->Form == BindingForm::FlagMacro)
      Job.Defines[T->Identifier] = Text;
    for (const EditSite &Site : T->Sites)
      if (Site.Length > 0)
        Edits[Site.File].emplace_back(Site, Text);
  }
  auto Contents = parse().unit().contents();
  for (auto &[Path, List] : Edits)
    if (Contents.contains(Path))
      Job.Edited[Path] = applyEdits(Contents[Path], std::move(List));
  static IgnoringDiagConsumer Silent;
  return std::make_unique<Snapshot>(std::move(Job),
                                    TranslationUnit::Stage::Parse, Silent);
}

} // namespace pragmatune

#include "pragmas/lower/Description.h"

#include "pragmas/extract/Reference.h"
#include "pragmas/lower/Arguments.h"
#include "pragmas/lower/Lifting.h"
#include "pragmas/lower/Macros.h"
#include "pragmas/lower/Probes.h"
#include "pragmas/lower/Reader.h"
#include "pragmas/lower/Terms.h"
#include "runtime/plan/Variant.h"
#include "runtime/support/Text.h"

#include <llvm/Support/Regex.h>

#include <filesystem>

using namespace clang;

namespace pragmatune {
namespace {

constexpr std::size_t MostProblems = 1000;

/// A table lists a tunable's values, which the fingerprint must not cover.
Expr withoutTables(const Expr &E) {
  if (E.op() == Op::Match && E.operands()[0].str() != "i")
    return integer(0);
  if (E.operands().empty())
    return E;
  std::vector<Expr> Operands;
  for (const Expr &Operand : E.operands())
    Operands.push_back(withoutTables(Operand));
  return Expr::apply(E.op(), std::move(Operands));
}

class Describer {
public:
  Describer(KernelUse &Use, const Extractor &Cutter)
      : Use(Use), S(Use.Clauses), File(S.File), Cutter(Cutter) {
    for (const Clause &C : File.File.Clauses)
      if (C.Kernel == S.Kernel && C.Kind > ClauseKind::Kernel)
        Clauses.push_back(&C);
  }

  std::optional<Description> describe() {
    L.Kernel = P.Name = Use.Name;
    L.Entry = Use.Entry;
    L.Dialect = File.dialect();
    P.Files = {S.parse().unit().job().Path};
    Result.Where = S.parse().place(Use.Written.Location);
    Result.Location = S.parse().describe(Use.Written.Location);

    Default = Use.findIn(S.parse());
    if (!Default || Default->isInvalidDecl()) {
      File.attempt([&] { rejectInvalid(); });
      return std::nullopt;
    }
    each(ClauseKind::Problem, [&](const Clause &C) { addProblems(C); });
    ArgumentList Arguments(Use, *Default, Clauses);
    L.Arguments = Arguments.lower();
    Symbols = Arguments.symbols();
    addGeometry();
    addFigures();
    addObjective();
    File.attempt([&] { addCode(); });
    single(ClauseKind::Driver, [&](const Clause &C) { addDriver(C); });
    single(ClauseKind::Reference, [&](const Clause &C) {
      if (!L.DriverEntry.empty())
        reject(C.Keyword.Location,
               "with a 'driver', give the right answer to its 'compare'");
      L.Answer = extractFunction(C);
    });
    if (File.Report.failed())
      return std::nullopt;

    identify();
    if (const std::optional<Expr> Bytes = staticShared(Use))
      L.StaticShared = Bytes->str();
    File.attempt([&] { P.Restrictions = launchBounds(Use, L.Block); });
    forEachExpression(P, [&](const ExprText &Text) {
      for (const std::string &Name : Expr::parse(Text).names())
        if (File.tunable(Name))
          Result.Tunables.insert(Name);
    });
    return std::move(Result);
  }

private:
  using Action = llvm::function_ref<void(const Clause &)>;

  /// Tells whether there is such a clause.
  bool each(ClauseKind Kind, Action Work) {
    bool Any = false;
    for (const Clause *C : Clauses) {
      Any |= C->Kind == Kind;
      if (C->Kind == Kind && !C->Broken)
        File.attempt([&] { blame(C->Keyword.Location, [&] { Work(*C); }); });
    }
    return Any;
  }

  bool single(ClauseKind Kind, Action Work) {
    bool Seen = false;
    return each(Kind, [&](const Clause &C) {
      if (std::exchange(Seen, true))
        reject(C.Keyword.Location, "'{}' already has a '{}'", Use.Name,
               C.Keyword.Text);
      Work(C);
    });
  }

  [[noreturn]] void rejectInvalid() const {
    const std::string Why = epilogueError(S.parse());
    if (Why.empty() && S.parse().unit().reportHeldErrors())
      reject(Use.Written.Location, "cannot read the kernel '{}'", Use.Name);
    reject(Use.Written.Location, "cannot instantiate '{}'{}", Use.Name, Why);
  }

  /// Several clauses give every combination of their rows.
  void addProblems(const Clause &C) {
    const Scope Here = S.at(C.Parent->Begin);
    for (const ClauseItem &Size : C.Items) {
      if (File.tunable(Size.Name.Text) || S.Names.contains(Size.Name.Text))
        reject(Size.Name.Location, "'{}' is already a {}", Size.Name.Text,
               File.tunable(Size.Name.Text) ? "tunable" : "size");
      S.Names[Size.Name.Text] = {Expr::name(Size.Name.Text)};
      P.Sizes.push_back(Size.Name.Text);
    }
    P.Problems.resize(std::max<std::size_t>(P.Problems.size(), 1));
    if (P.Problems.size() * C.Operands.size() > MostProblems)
      reject(C.Keyword.Location, "there are more than {} problems",
             MostProblems);
    std::vector<std::vector<ExprText>> Rows;
    for (const std::vector<ExprText> &Earlier : P.Problems)
      for (const TokenSpan Row : C.Operands) {
        Rows.push_back(Earlier);
        llvm::append_range(Rows.back(), problemRow(Here, Row, C.Items.size()));
      }
    P.Problems = std::move(Rows);
  }

  std::vector<ExprText> problemRow(const Scope &Here, TokenSpan Row,
                                   std::size_t Count) const {
    std::vector<TokenSpan> Parts = {Row};
    if (Count > 1 && Row[0] == "(" && closingBracket(Row, 0) == Row.size() - 1)
      Parts = commaList(Row.drop_front().drop_back(), Row[0].Location);
    if (Parts.size() != Count)
      reject(Row[0].Location, "expected {} in parentheses",
             plural(Count, "size"));
    std::vector<ExprText> Texts;
    for (const TokenSpan Part : Parts) {
      const Expr Size = lowerChecked(Here, Part, Wanted::Integer);
      for (const std::string &Name : Size.names())
        if (File.tunable(Name))
          reject(Part[0].Location, "a problem size cannot depend on '{}'",
                 Name);
      Texts.push_back(Size.str());
    }
    return Texts;
  }

  std::vector<ExprText> operands(const Clause &C, Wanted Kind,
                                 double Least) const {
    std::vector<ExprText> Texts;
    for (const TokenSpan Run : C.Operands) {
      const Expr E = lowerChecked(S.at(C.Parent->Begin), Run, Kind);
      if (isLiteral(E) && toReal(E.value()) < Least)
        reject(Run[0].Location, "'{}' needs at least {}, not {}",
               C.Keyword.Text, Least, E.str());
      Texts.push_back(E.str());
    }
    return Texts;
  }

  void addGeometry() {
    const auto Extents = [&](ClauseKind Kind, std::vector<ExprText> &Into) {
      return single(Kind, [&](const Clause &C) {
        if (Kind == ClauseKind::Threads && !L.Grid.empty())
          reject(C.Keyword.Location, "give 'grid' or 'threads', not both");
        Into = operands(C, Wanted::Integer, 1);
      });
    };
    const bool HasBlock = Extents(ClauseKind::Block, L.Block),
               HasGrid = Extents(ClauseKind::Grid, L.Grid),
               HasThreads = Extents(ClauseKind::Threads, L.Threads);
    File.attempt([&] {
      if (!HasBlock || (!HasGrid && !HasThreads))
        reject(Use.Written.Location, "'{}' needs {}", Use.Name,
               HasBlock ? "a 'grid' or a 'threads' clause"
               : HasGrid || HasThreads
                   ? "a 'block' clause"
                   : "a 'block' clause, and 'grid' or 'threads'");
    });
    single(ClauseKind::Shared, [&](const Clause &C) {
      if (L.Dialect == Language::OpenCL)
        reject(C.Keyword.Location,
               "in OpenCL, give a __local pointer its size in 'args'");
      L.DynamicShared = operands(C, Wanted::Integer, 0)[0];
    });
  }

  void addFigures() {
    single(ClauseKind::Tolerance, [&](const Clause &C) {
      std::vector<ExprText> Bounds = operands(C, Wanted::Number, 0);
      Bounds.resize(2);
      L.RelativeTolerance = Bounds[0];
      L.AbsoluteTolerance = Bounds[1];
    });
    single(ClauseKind::Flops, [&](const Clause &C) {
      L.Flops = operands(C, Wanted::Number, 0)[0];
    });
    single(ClauseKind::Bytes, [&](const Clause &C) {
      L.Bytes = operands(C, Wanted::Number, 0)[0];
    });
  }

  void addObjective() {
    Scope Timed = S;
    Timed.BuiltIn = "time_ms";
    each(ClauseKind::Metric, [&](const Clause &C) {
      for (const ClauseItem &Defined : C.Items) {
        if (llvm::is_contained(
                llvm::map_range(P.Metrics, [](auto &M) { return M.Name; }),
                Defined.Name.Text))
          reject(Defined.Name.Location, "'{}' is already a metric",
                 Defined.Name.Text);
        const Expr E = lowerChecked(Timed.at(C.Parent->Begin), Defined.Value);
        Timed.Names[Defined.Name.Text] = {E};
        P.Metrics.push_back({Defined.Name.Text, E.str()});
      }
    });
    for (const ClauseKind Kind : {ClauseKind::Minimize, ClauseKind::Maximize})
      single(Kind, [&](const Clause &C) {
        if (!P.Objective.empty())
          reject(C.Keyword.Location, "give 'minimize' or 'maximize', not both");
        P.Objective =
            lowerChecked(Timed.at(C.Parent->Begin), C.Operands[0]).str();
        P.Maximize = Kind == ClauseKind::Maximize;
      });
  }

  void addCode() {
    SourceText Needed = Use.Entry;
    for (const Argument &A : L.Arguments)
      if (A.How == Passing::Symbol)
        Needed += ", " + A.Name;
    const Extract Cut = Cutter.kernel(*Use.Function, Needed);
    if (Cutter.reportErrors(Cut))
      throw SourceError{};
    L.Code = Cut.Code;
    Result.Identity.Kernel = Cut.Digest;
    Result.Identity.Definitions = Cut.Definitions;
    Result.Tunables = Cut.Tunables;
    for (const BoundTunable *T : Use.Overridden) {
      if (File.placeholders(Use.Entry).contains(T->Param.Name))
        continue;
      L.Code.Text = instantiate(L.Code.Text, {T->Param}, {});
      Result.Tunables.erase(T->Param.Name);
    }
  }

  /// The tunables that a driver asks for by name belong to it.
  void addDriver(const Clause &C) {
    const Reference Function = extractFunction(C);
    L.DriverEntry = Function.Entry;
    L.DriverCode = Function.Code;
    for (const BoundTunable *T : File.Tunables)
      if (StringRef(Function.Code.Text).contains(stringLiteral(T->Param.Name)))
        Result.Tunables.insert(T->Param.Name);
    addDriverFiles(C);
  }

  void addDriverFiles(const Clause &C) {
    namespace fs = std::filesystem;
    const llvm::Regex Call(
        R"re((\.|->)[[:space:]]*path[[:space:]]*\([[:space:]]*"([^"\]+)"[[:space:]]*\))re");
    const fs::path Folder =
        fs::path(S.parse().place(C.Keyword.Location).File).parent_path();
    llvm::SmallVector<StringRef> Match;
    for (StringRef Rest = L.DriverCode.Text; Call.match(Rest, &Match);
         Rest = Rest.substr(Match[0].end() - Rest.begin())) {
      const InputFile Input{Match[2].str(),
                            (Folder / Match[2].str()).lexically_normal()};
      if (std::error_code Missing; !fs::is_regular_file(Input.Path, Missing))
        reject(C.Keyword.Location,
               "the driver reads '{}', and there is no such file", Input.Path);
      L.DriverFiles.push_back(Input);
      Result.Identity.InputFiles.push_back(Input.Path);
    }
  }

  Reference extractFunction(const Clause &C) {
    const ClauseItem &Function = C.Items[0];
    const Scope Here = S.at(C.Parent->Begin);
    ReferenceRequest Request{
        .Function = Function.Name.Text +
                    codeOf(Here, expandMacros(Here, Function.Value)).Text,
        .FunctionLocation = Function.Name.Location,
        .Kernel = Default,
        .KernelName = Use.Name,
        .Symbols = Symbols,
        .IsDriver = C.Kind == ClauseKind::Driver};
    if (!C.Operands.empty()) {
      Request.File = fileName(C.Operands[0]);
      Request.FileLocation = C.Operands[0][0].Location;
    }
    std::optional<ExtractedReference> Found = extractReference(Cutter, Request);
    if (!Found)
      throw SourceError{};
    Result.Identity.Reference = Found->Digest;
    Result.Identity.Definitions.merge(Found->Definitions);
    Result.ReferenceFiles = std::move(Found->Files);
    Result.Tunables.merge(Found->Tunables);
    return std::move(Found->Answer);
  }

  void identify() {
    std::vector<std::string> &Parts = Result.Identity.Description;
    const auto Add = [&](std::string_view What, ArrayRef<ExprText> Texts) {
      Parts.emplace_back(What);
      for (const ExprText &Text : Texts)
        Parts.push_back(Text.empty() ? Text
                                     : withoutTables(Expr::parse(Text)).str());
    };
    Add(Use.Entry, {});
    Add("block", L.Block);
    Add("grid", L.Grid);
    Add("threads", L.Threads);
    Add("figures", {L.DynamicShared, L.RelativeTolerance, L.AbsoluteTolerance});
    Add(P.Maximize ? "maximize" : "minimize", P.Objective);
    for (const Argument &A : L.Arguments) {
      Add(fmt::format("{} {} {}", A.Name, int(A.Use), !A.File.empty()),
          A.Count);
      Add("=", A.Fill);
      if (!A.File.empty())
        Result.Identity.InputFiles.push_back(A.File);
    }
    // The tokens stand in for the tables.
    for (const Clause *C : Clauses) {
      if (C->Kind == ClauseKind::Problem || C->Kind == ClauseKind::Reference ||
          C->Kind == ClauseKind::Driver)
        continue;
      std::vector<TokenSpan> Runs = C->Operands;
      for (const ClauseItem &I : C->Items)
        llvm::append_values(Runs, I.Count, I.Value);
      for (const TokenSpan Run : Runs) {
        for (const Token &T : Run)
          if (T.Kind != Token::Class::String)
            Parts.push_back(T.Text);
        addDefinitionsIn(Run);
      }
    }
    addDefinitionsIn(File.File.Clauses[*S.Kernel].Items[0].Value);
  }

  /// Notes the build's macros that a clause uses, directly or not.
  void addDefinitionsIn(TokenSpan Run) {
    if (Run.empty() ||
        Cutter.definitions([](StringRef) { return true; }).empty())
      return;
    const std::set<std::string> Words = reach(File, Run, S.Where).Words;
    Result.Identity.Definitions.merge(Cutter.definitions(
        [&](StringRef Macro) { return Words.contains(Macro.str()); }));
  }

  KernelUse &Use;
  Scope &S;
  Model &File;
  const Extractor &Cutter;
  std::vector<const Clause *> Clauses;
  const FunctionDecl *Default = nullptr;
  std::vector<const VarDecl *> Symbols;
  Description Result;
  Plan &P = Result.Alone;
  Launch &L = P.Launches.emplace_back();
};

} // namespace

std::optional<Description> describeLaunch(KernelUse &Use,
                                          const Extractor &Cutter) {
  return Describer(Use, Cutter).describe();
}

void forEachExpression(Plan &P, llvm::function_ref<void(ExprText &)> Visit) {
  const auto One = [&](ExprText &Text) {
    if (!Text.empty())
      Visit(Text);
  };
  for (Launch &L : P.Launches) {
    for (auto *Extents : {&L.Block, &L.Grid, &L.Threads})
      llvm::for_each(*Extents, One);
    for (ExprText *Text :
         {&L.DynamicShared, &L.StaticShared, &L.RelativeTolerance,
          &L.AbsoluteTolerance, &L.Flops, &L.Bytes})
      One(*Text);
    for (Argument &A : L.Arguments) {
      One(A.Count);
      llvm::for_each(A.Fill, One);
      for (ElementType &Type : A.Types)
        One(Type.When);
    }
  }
  for (Restriction &R : P.Restrictions)
    One(R.Condition);
  for (std::vector<ExprText> &Row : P.Problems)
    llvm::for_each(Row, One);
  for (Metric &M : P.Metrics)
    One(M.Formula);
  One(P.Objective);
}

} // namespace pragmatune

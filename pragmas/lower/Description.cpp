#include "pragmas/lower/Description.h"

#include "pragmas/extract/GridSync.h"
#include "pragmas/extract/Reference.h"
#include "pragmas/extract/Slice.h"
#include "pragmas/lower/Arguments.h"
#include "pragmas/lower/GridSyncCondition.h"
#include "pragmas/lower/Lifting.h"
#include "pragmas/lower/Macros.h"
#include "pragmas/lower/Probes.h"
#include "pragmas/lower/Reader.h"
#include "pragmas/lower/ReferenceCall.h"
#include "pragmas/lower/Terms.h"
#include "pragmas/parse/BuildMacros.h"
#include "runtime/plan/Uses.h"
#include "runtime/plan/Variant.h"
#include "runtime/support/Text.h"

#include <filesystem>

using namespace clang;

namespace pragmatune {
namespace {

constexpr std::size_t MostProblems = 1000;

/// A table lists a tunable's values, which the fingerprint must not cover, and
/// those values decide whether an expression needs to wrap.
Expr withoutTables(const Expr &E) {
  if (isWrap(E))
    return withoutTables(E.operands()[0]);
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
    ArgumentList Arguments(Use, *Default, Clauses, Cutter);
    L.Arguments = Arguments.lower();
    Symbols = Arguments.symbols();
    ArgumentTypes = Arguments.types();
    addGeometry();
    addFigures();
    addObjective();
    File.attempt([&] { addCode(); });
    for (const Extract &Cut : Arguments.hostCode()) {
      Result.Identity.Description.push_back(Cut.Digest);
      Result.Identity.Definitions.insert(Cut.Definitions.begin(),
                                         Cut.Definitions.end());
      Result.Tunables.insert(Cut.Tunables.begin(), Cut.Tunables.end());
    }
    single(ClauseKind::Driver, [&](const Clause &C) { addDriver(C); });
    single(ClauseKind::Reference, [&](const Clause &C) {
      if (!L.DriverEntry.empty())
        reject(C.Keyword.Location,
               "with a 'driver', give the right answer to its 'compare'");
      addReference(C);
    });
    if (File.Report.failed())
      return std::nullopt;

    identify();
    findDormantTunables();
    if (Use.Choice)
      addFactsOfChoice();
    else
      addFacts();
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

  void findDormantTunables() {
    if (!File.parse().unit().job().hasOneTarget() || !L.DriverEntry.empty())
      return;
    std::set<std::string> Used = namesOfLaunch(L);
    for (const std::string &Name : File.placeholders(L.Entry))
      Used.insert(Name);
    for (const BoundTunable *T : File.Tunables)
      if (!T->IsSize && !Used.contains(T->Param.Name) &&
          KernelCode->usesOnlyOnOtherTargets(T->Identifier))
        Result.Dormant.insert(T->Param.Name);
  }

  /// Adds what the kernel's declarations say about its launch.
  void addFacts() {
    if (const std::optional<Expr> Bytes = staticShared(Use))
      L.StaticShared = Bytes->str();
    if (const std::optional<Expr> Blocks = clusterBlocks(Use))
      L.ClusterBlocks = Blocks->str();
    File.attempt([&] { P.Restrictions = launchBounds(Use, L.Block); });
  }

  /// The same for each kernel of a choice, under the condition that it is
  /// chosen.
  void addFactsOfChoice() {
    const Parameter &Choice = Use.Choice->Param;
    Expr Bytes = integer(0), Blocks = integer(0), Waits = Expr::literal(false);
    for (const auto [V, Function] :
         llvm::zip(Choice.Values, Use.Alternatives)) {
      const Expr IsChosen =
          Expr::apply(Op::Equal, {Expr::name(Choice.Name), Expr::literal(V)});
      KernelUse One = Use;
      One.Function = Function;
      if (const TemplateDecl *Template = Function->getDescribedTemplate()) {
        const Scope Inside = instantiation(
            S, *Template, File.File.Clauses[*S.Kernel].Items[0].Value);
        One.Clauses.Template = Inside.Template;
        One.Clauses.TemplateArguments = Inside.TemplateArguments;
      }
      if (const std::optional<Expr> Own = staticShared(One))
        L.StaticShared =
            (Bytes = fold(Op::Conditional, {IsChosen, *Own, Bytes})).str();
      if (const std::optional<Expr> Own = clusterBlocks(One))
        L.ClusterBlocks =
            (Blocks = fold(Op::Conditional, {IsChosen, *Own, Blocks})).str();
      if (synchronizesGrid(*Function))
        Waits = either(Waits, IsChosen);
      File.attempt([&] {
        for (Restriction &R : launchBounds(One, L.Block)) {
          R.Text = R.Condition =
              implies(IsChosen, Expr::parse(R.Condition)).str();
          P.Restrictions.push_back(std::move(R));
        }
      });
    }
    L.Code.SynchronizesGrid = isLiteral(Waits, false) ? "" : Waits.str();
  }

  /// Several clauses give every combination of their rows.
  void addProblems(const Clause &C) {
    const Scope Here = S.at(C.Parent->Begin);
    for (const ClauseItem &Size : C.Items) {
      const BoundTunable *T = File.tunable(Size.Name.Text);
      if ((T && !T->IsSize) || llvm::is_contained(P.Sizes, Size.Name.Text))
        reject(Size.Name.Location, "'{}' is already a {}", Size.Name.Text,
               T && !T->IsSize ? "tunable" : "size");
      if (T && T->Broken)
        throw SourceError{};
      if (!T)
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
        llvm::append_range(Rows.back(), problemRow(Here, C, Row));
      }
    P.Problems = std::move(Rows);
  }

  std::vector<ExprText> problemRow(const Scope &Here, const Clause &C,
                                   TokenSpan Row) const {
    std::vector<ExprText> Texts;
    const std::vector<TokenSpan> Parts = problemValues(C, Row);
    for (const auto [Named, Part] : llvm::zip(C.Items, Parts)) {
      // A size that is compiled in may be a type.
      const Expr Size = lowerChecked(
          Here, Part,
          File.tunable(Named.Name.Text) ? Wanted::Anything : Wanted::Integer);
      for (const std::string &Name : Size.names())
        if (const BoundTunable *T = File.tunable(Name); T && !T->IsSize)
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
    for (const FunctionDecl *Other : Use.Alternatives)
      Needed += ", " + Other->getQualifiedNameAsString() + "()";
    const Extract Cut = Cutter.kernel(*Use.Function, Needed);
    if (Cutter.reportErrors(Cut))
      throw SourceError{};
    L.Code = Cut.Code;
    L.Code.SynchronizesGrid = gridSyncCondition(Use, Cut);
    KernelCode = Cut.Kept;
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
    const ExtractedReference Found = extractFunction(C);
    const Reference &Function = Found.Answer;
    L.DriverEntry = Function.Entry;
    L.DriverCode = Function.Code;
    for (const BoundTunable *T : File.Tunables)
      if (StringRef(Function.Code.Text).contains(stringLiteral(T->Param.Name)))
        Result.Tunables.insert(T->Param.Name);
    addDriverFiles(C, Found.DriverFiles);
  }

  void addDriverFiles(const Clause &C, const std::vector<DriverFile> &Files) {
    namespace fs = std::filesystem;
    const fs::path Folder =
        fs::path(S.parse().place(C.Keyword.Location).File).parent_path();
    for (const DriverFile &Asked : Files) {
      const InputFile Input{Asked.Name,
                            (Folder / Asked.Name).lexically_normal()};
      if (std::error_code Missing; fs::is_regular_file(Input.Path, Missing)) {
        L.DriverFiles.push_back(Input);
        Result.Identity.InputFiles.push_back(Input.Path);
      } else if (Asked.IsCertain) {
        reject(C.Keyword.Location,
               "the driver reads '{}', and there is no such file", Input.Path);
      }
    }
  }

  void addReference(const Clause &C) {
    const Scope Here = S.at(C.Parent->Begin);
    ReferenceArguments Own;
    if (C.Call)
      Own = lowerReferenceCall(Here, *C.Call, L, ArgumentTypes);
    const ExtractedReference Found =
        extractFunction(C, C.Call ? std::optional(Own.Given) : std::nullopt);
    L.Answer = Found.Answer;
    L.Answer.Arguments = std::move(Own.Lowered);
    convertNumbers(L.Answer, Found);
    addReferenceGeometry(Here, C.Items[0], Found, L);
    for (const Argument &A : L.Answer.Arguments)
      Result.Identity.Description.push_back(A.Name);
  }

  ExtractedReference extractFunction(
      const Clause &C,
      std::optional<std::vector<GivenArgument>> Given = std::nullopt) {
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
    Request.Given = std::move(Given);
    Request.HasTypeSizes =
        llvm::any_of(File.Tunables, [&](const BoundTunable *T) {
          return T->IsSize &&
                 std::holds_alternative<std::string>(T->Param.Default) &&
                 llvm::is_contained(P.Sizes, T->Param.Name);
        });
    std::optional<ExtractedReference> Found = extractReference(Cutter, Request);
    if (!Found)
      throw SourceError{};
    Result.Identity.Reference = Found->Digest;
    Result.Identity.Definitions.merge(Found->Definitions);
    Result.ReferenceFiles = std::move(Found->Files);
    Result.Tunables.merge(Found->Tunables);
    return std::move(*Found);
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
      if (!A.ExpectedFill.empty())
        Add("expect", A.ExpectedFill);
      for (const std::string &Path : {A.File, A.ExpectedFile})
        if (!Path.empty())
          Result.Identity.InputFiles.push_back(Path);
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
        addOtherTargetsIn(Run);
      }
    }
    addDefinitionsIn(File.File.Clauses[*S.Kernel].Items[0].Value);
  }

  /// The lowered clauses show one target. So the fingerprint also needs the
  /// definitions that they use on others, unless the kernel's code has those.
  void addOtherTargetsIn(TokenSpan Run) {
    const Branches &Ifs = S.parse().branches();
    if (Run.empty() || Ifs.starts().empty())
      return;
    for (const std::string &Word : reach(File, Run, S.Where).Words) {
      if (KernelCode->Words.contains(Word) || File.tunable(Word))
        continue;
      for (const auto Lines : {Ifs.definitions(Word), Ifs.declarations(Word)})
        for (const RawDirective &Line : Lines)
          if (Ifs.dependsOn(Line.Location, isAbsentOnHost))
            for (const Token &T : Line.Body)
              Result.Identity.Description.push_back(T.Text);
    }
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
  std::map<std::string, QualType> ArgumentTypes;
  std::shared_ptr<const Slice> KernelCode;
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
    for (auto *Extents : {&L.Block, &L.Grid, &L.Threads, &L.Answer.Block,
                          &L.Answer.Grid, &L.Answer.Threads})
      llvm::for_each(*Extents, One);
    for (ExprText *Text : {&L.DynamicShared, &L.StaticShared,
                           &L.RelativeTolerance, &L.AbsoluteTolerance, &L.Flops,
                           &L.Bytes, &L.ClusterBlocks, &L.Answer.DynamicShared})
      One(*Text);
    for (Argument &A :
         llvm::concat<Argument>(L.Arguments, L.Answer.Arguments)) {
      One(A.Count);
      for (auto *List : {&A.Fill, &A.ExpectedFill, &A.Computed.Operands})
        llvm::for_each(*List, One);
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

#include "pragmas/Analysis.h"

#include "pragmas/lint/FileRanges.h"
#include "pragmas/lint/Reviewers.h"
#include "pragmas/lower/Copies.h"
#include "pragmas/lower/Plans.h"
#include "pragmas/lower/SizeBinding.h"
#include "pragmas/lower/Values.h"
#include "pragmas/parse/BuildMacros.h"
#include "runtime/plan/Variant.h"

#include <filesystem>

namespace pragmatune {
namespace {

struct Input {
  AnnotatedFile File;
  std::vector<ParamUse> Params;
  std::deque<SizeClause> Sizes;
};

class Analyser {
public:
  Analyser(bool Quiet, Review *Seen)
      : Seen(Seen),
        Consumer(!Quiet ? makeDiagnosticPrinter()
                 : Seen ? makeCollector(Seen->Findings)
                        : std::make_unique<clang::IgnoringDiagConsumer>()) {}

  void add(const SourceInput &Given) {
    ParseJob Job = prepareJob(Given);
    if (!Paths.insert(std::filesystem::canonical(Job.Path)).second)
      return;
    Input &In = Inputs.emplace_back(
        Input{parseAnnotated(std::move(Job), *Consumer, Report)});
    Contents.merge(In.File.Parse->unit().contents());
  }

  std::optional<Analysis> finish() {
    // A marked literal may be in any of the files.
    for (Input &In : Inputs)
      bindAll(In);
    if (unreadable())
      return std::nullopt;
    std::deque<Model> Models;
    for (Input &In : Inputs)
      qualifyNames(Models.emplace_back(Model{In.File, Report, visibleIn(In)}));
    for (const auto [File, In] : llvm::zip(Models, Inputs))
      readValues(File, In.Params, Table);
    addAllCopies(Models);
    std::vector<LoweredFile> Lowered;
    Lowered.reserve(Models.size());
    for (Model &File : Models)
      Lowered.push_back(lowerFile(File, [&](const Lowering &Done) {
        if (Seen)
          reviewFile(Done, *Seen);
      }));
    if (Report.failed() || unreadable())
      return std::nullopt;
    Analysis Result = makePlans(std::move(Lowered), Table);
    Result.Contents = std::move(Contents);
    for (const Input &In : Inputs) {
      Result.Files.push_back(In.File.Parse->unit().job().Path);
      for (const auto &[Path, Bytes] : In.File.Hosts)
        if (Result.Contents.emplace(Path, Bytes).second)
          Result.Hosts.insert(Path);
      Result.DependsOnDevice |= mentions(In.File, isDeviceName);
      Result.DependsOnToolkit |= mentions(In.File, isToolkitName);
    }
    return Result;
  }

private:
  static bool mentions(const AnnotatedFile &File,
                       bool (*IsWanted)(llvm::StringRef)) {
    const auto Holds = [&](const Directive &D) {
      return llvm::any_of(D.Body,
                          [&](const Token &T) { return IsWanted(T.Text); });
    };
    return llvm::any_of(File.Parse->branches().words(), IsWanted) ||
           llvm::any_of(File.Parse->directives(), Holds);
  }

  bool unreadable() const {
    return llvm::any_of(Inputs, [&](const Input &In) {
      return In.File.Parse->unit().failed() && !Report.failed();
    });
  }

  void bindAll(Input &In) {
    for (const Clause &C : In.File.Clauses)
      if (C.Kind == ClauseKind::Param && !C.Items.empty())
        bind(In, C);
    for (Binding &B : bindCompiledSizes(In.File, In.Sizes, Report)) {
      Table.push_back(B.Bound);
      In.Params.push_back({std::move(B), Table.size() - 1});
    }
    // A driver compiles all of an OpenCL file.
    if (TranslationUnit &Unit = In.File.Parse->unit();
        Unit.job().Dialect == Language::OpenCL && !Report.failed() &&
        !In.File.Clauses.empty())
      Unit.reportHeldErrors();
  }

  void addAllCopies(std::deque<Model> &Models) {
    for (const auto [File, In] : llvm::zip(Models, Inputs))
      for (const ParamUse &Use : In.Params)
        // A mark does not say which of two namesakes it means.
        if (BoundTunable &T = Table[Use.Index];
            !T.Broken && !T.IsSize && T.Param.Name == T.Identifier)
          addCopies(File, *Use.Written.Param, T, Contents, Table);
    for (const Model &File : Models)
      for (const BoundTunable *T : File.Tunables)
        for (const EditSite &Site : T->Sites)
          if (Site.IsCopy)
            File.parse().marks()[{Site.File, Site.Offset}] = T->Identifier;
  }

  void bind(Input &In, const Clause &C) {
    Snapshot &Parse = *In.File.Parse;
    const Token &Name = C.Items[0].Name;
    const bool Bound = !C.Broken && Report.attempt(Parse.diagnostics(), [&] {
      Binding B = bindParam(In.File, C, Report, marksOf(C, Contents));
      const std::size_t Index =
          llvm::find_if(Table,
                        [&](const BoundTunable &T) {
                          return T.Definition == B.Bound.Definition &&
                                 T.Identifier == B.Bound.Identifier;
                        }) -
          Table.begin();
      for (const ParamUse &Earlier : In.Params)
        if (Earlier.Index == Index ||
            (Table[Earlier.Index].Identifier == B.Bound.Identifier &&
             Table[Earlier.Index].Param.QualifiedName ==
                 B.Bound.Param.QualifiedName))
          throw SourceError{
              .Location = Name.Location,
              .Message = fmt::format("'{}' is already a tunable", Name.Text),
              .NoteLocation = Earlier.Written.Param->Items[0].Name.Location,
              .Note = "declared here"};
      if (Index == Table.size())
        Table.push_back(B.Bound);
      In.Params.push_back({std::move(B), Index});
    });
    if (Bound)
      return;
    // Its uses are then no further mistakes.
    BoundTunable &T = Table.emplace_back();
    T.Identifier = T.Param.Name = bareName(Name.Text);
    T.Broken = true;
    if (llvm::none_of(In.Params, [&](const ParamUse &Use) {
          return Table[Use.Index].Identifier == T.Identifier;
        }))
      In.Params.push_back({{.Param = &C}, Table.size() - 1});
  }

  /// Its own, and those that another file has found in a header of this one.
  std::vector<BoundTunable *> visibleIn(const Input &In) {
    std::vector<BoundTunable *> Visible;
    for (const auto [Index, T] : llvm::enumerate(Table))
      if (std::ranges::count(In.Params, Index, &ParamUse::Index) ||
          (!T.IsSize && T.Form != BindingForm::FlagMacro &&
           T.Form != BindingForm::LaunchOnly &&
           In.File.Parse->locate(T.Definition).isValid()))
        Visible.push_back(&T);
    return Visible;
  }

  static void qualifyNames(const Model &File) {
    for (BoundTunable *T : File.Tunables)
      if (!T->Param.QualifiedName.empty() &&
          std::ranges::count(File.Tunables, T->Identifier,
                             &BoundTunable::Identifier) > 1)
        T->Param.Name = T->Param.QualifiedName;
  }

  Review *Seen;
  std::unique_ptr<clang::DiagnosticConsumer> Consumer;
  Reporter Report;
  std::set<std::filesystem::path> Paths;
  std::deque<Input> Inputs;
  TunableTable Table;
  std::map<std::string, std::string> Contents;
};

} // namespace

std::optional<Analysis> analyze(const std::vector<SourceInput> &Inputs,
                                bool Quiet, Review *Seen) {
  std::optional<Analysis> Result;
  runOnLargeStack([&] {
    Analyser Whole(Quiet, Seen);
    for (const SourceInput &Given : Inputs)
      Whole.add(Given);
    Result = Whole.finish();
  });
  return Result;
}

void adoptFingerprints(Analysis &ForTarget, const Analysis &Usual) {
  for (Plan &P : ForTarget.Plans)
    for (const Plan &Same : Usual.Plans)
      if (Same.Name == P.Name && Same.Files == P.Files) {
        P.Fingerprint = Same.Fingerprint;
        P.Definitions = Same.Definitions;
      }
}

std::string typedValue(const Tunable &T, const Value &V) {
  const std::string Text = spell(T.Param, V);
  return T.Sites.empty() || T.Sites[0].Length == 0
             ? Text
             : T.Sites[0].Before + Text + T.Sites[0].After;
}

std::string applyEdits(std::string Bytes,
                       std::vector<std::pair<EditSite, std::string>> Edits) {
  std::ranges::stable_sort(Edits, {},
                           [](const auto &Edit) { return Edit.first.Offset; });
  for (const auto &[Site, Text] : llvm::reverse(Edits))
    Bytes.replace(Site.Offset, Site.Length, Site.Before + Text + Site.After);
  return Bytes;
}

} // namespace pragmatune

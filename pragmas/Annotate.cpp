#include "pragmas/Annotate.h"

#include "pragmas/annotate/Conditions.h"
#include "pragmas/annotate/LaunchDraft.h"
#include "pragmas/annotate/OtherSizes.h"
#include "pragmas/annotate/UnseenKernels.h"
#include "pragmas/annotate/WorkGroups.h"
#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/Lexer.h"
#include "runtime/support/Text.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/DiagnosticSema.h>
#include <fmt/format.h>

using namespace clang;

namespace pragmatune {
namespace {

/// The value that is drafted for a macro that nothing defines.
constexpr const char *GuessedValue = "16";

/// Returns the names in capitals that an OpenCL file expects from `-D`.
std::set<std::string> undefinedMacros(const Snapshot &Parse) {
  std::set<std::string> Names;
  for (const HeldError &Each : Parse.unit().heldErrors())
    if (Each[0].getID() == diag::err_undeclared_var_use ||
        Each[0].getID() == diag::err_undeclared_var_use_suggest)
      if (const StringRef Name =
              Each[0].getMessage().split('\'').second.split('\'').first;
          Name == Name.upper())
        Names.insert(Name.str());
  return Names;
}

class Annotator {
public:
  explicit Annotator(const DraftOptions &Options)
      : Options(Options), Groups(Options.Hosts, Found) {
    // The first launch of each kernel is the one that tells most.
    if (Options.Launches)
      for (const RecordedLaunch &Each : *Options.Launches)
        if (llvm::none_of(Recorded, [&](const RecordedLaunch *Other) {
              return Other->Kernel == Each.Kernel;
            })) {
          Recorded.push_back(&Each);
          Names.push_back({Each.Kernel, Each.Signature});
        }
  }

  void read(const SourceInput &Input) {
    const Snapshot &Parse = parse(Input);
    if (!Parse.directives().empty())
      fail("'{}' is annotated already, at {}", Input.Path,
           Parse.describe(Parse.directives()[0].Begin));
    Contents.merge(Parse.unit().contents());
    HostFormulas Host(Parse, Found);
    const auto Launches = hostLaunches(
        Parse, [&](TokenSpan Use) { return expandAll(Parse, Use); });
    for (const Declaration *D : Parse.declarations().all(isKernel)) {
      if (!Parse.isUsers(D->Location) || !D->Node->hasBody() ||
          !Read.insert(Parse.place(D->Location)).second)
        continue;
      std::vector<const HostLaunch *> Own;
      for (const auto &[Name, Launch] :
           llvm::make_range(Launches.equal_range(D->Node->getNameAsString())))
        if (abbreviates(Launch.Kernel.Text, D->QualifiedName))
          Own.push_back(&Launch);
      for (KernelFacts &Facts : instancesOf(Parse, *D)) {
        const bool IsWanted =
            (Facts.Seen || !Options.Launches) && isWanted(*D, Facts.Seen);
        gatherFacts(Facts, Own, Host, Found, IsWanted);
        if (Facts.Seen && Parse.unit().job().Dialect == Language::OpenCL)
          Groups.addLaunch(Facts, IsWanted);
        limitForOtherSizes(Facts, Found);
        Kernels.push_back(std::move(Facts));
      }
    }
    // A kernel of another translation unit cannot be checked from this one.
    for (const auto &[Name, Launch] : Launches)
      if (Options.Launches &&
          llvm::none_of(
              Parse.declarations().named(Name, isKernel),
              [](const Declaration *D) { return D->Node->hasBody(); }))
        for (const TokenSpan Written : {Launch.Grid, Launch.Block})
          for (const Terms &Axis : Host.axes(Written))
            for (const FormulaTerm &T : Axis)
              if (Knob *K = knobOf(T, Found))
                K->IsFixed = true;
    readConditions(Parse, Found);
  }

  bool hasKernels() const { return !Kernels.empty(); }

  Draft finish() {
    Contents.insert(Groups.Hosts.begin(), Groups.Hosts.end());
    std::set<std::string> Taken;
    for (const auto &[Path, Bytes] : Contents)
      for (const std::vector<std::string_view> &Line : tokenLines(Bytes))
        for (const std::string_view Word : Line)
          Taken.emplace(Word);
    for (KernelFacts &Facts : Kernels)
      if (Options.Launches && !Facts.Seen)
        releaseKnobs(Facts);
    Found.settle(Options, std::move(Taken));
    for (const Knob &K : Found.All)
      for (const Knob::Partner &Each : K.Partners)
        if (K.IsCandidate)
          Result.Partners[K.Name].insert(Each.Other->Name);
    Groups.findCopies();
    for (const KernelFacts &Facts : Kernels)
      describe(Facts);
    addUncheckedLaunches();
    for (const auto &[Place, Follower] : Found.Marks)
      if (Declared.contains(Follower.Owner))
        mark(Place, *Follower.Owner, Follower.IsOneLess ? Follower.Length : 0);
    for (auto &[Path, List] : Edits)
      Result.Files[Path] = applyEdits(Contents.at(Path), std::move(List));
    return std::move(Result);
  }

private:
  /// Notes the tunables with which an OpenCL host may launch a kernel that did
  /// not run, or that is in another file.
  void addUncheckedLaunches() {
    std::set<std::string> Defined;
    for (const DraftedKernel &Each : Result.Kernels)
      Defined.insert(Each.Name);
    for (const std::string &Name : Groups.kernelsInUse(std::move(Defined))) {
      auto Kernel =
          std::ranges::find(Result.Kernels, Name, &DraftedKernel::Name);
      if (Kernel == Result.Kernels.end()) {
        Kernel = Result.Kernels.insert(Kernel, {.Name = Name});
        Kernel->Obstacle = "the named files do not define it";
      }
      for (const Knob &K : Found.All)
        if (Kernel->RecordedName.empty() && K.isTunable() &&
            Groups.mayLaunchWith(Name, K))
          Kernel->Tunables.insert(K.Name);
    }
  }

  /// Takes from a kernel that did not run the knobs that cannot harm it.
  void releaseKnobs(KernelFacts &Facts) {
    std::erase_if(Facts.Reached, [&](Knob *K) {
      if (K->IsRunTime)
        return true;
      // A larger block may add threads past the end of the data.
      const bool IsHarmless = onlyRegroups(Facts, *K, Found);
      K->OnlyDivisors |= IsHarmless;
      return IsHarmless;
    });
  }

  const Snapshot &parse(const SourceInput &Input) {
    ParseJob Job = prepareJob(Input);
    if (Job.Dialect != Language::OpenCL)
      Job.Epilogue = instanceProbes(Names);
    Parses.emplace_back(Job, TranslationUnit::Stage::Parse, Silent);
    if (Job.Dialect != Language::OpenCL ||
        Parses.back().unit().heldErrors().empty())
      return Parses.back();
    for (const std::string &Name : undefinedMacros(Parses.back()))
      Job.Defines[Name] = GuessedValue;
    // A driver compiles the whole of an OpenCL file, so every error counts.
    if (Parses.emplace_back(Job, TranslationUnit::Stage::Parse, *Printer)
            .unit()
            .reportHeldErrors())
      throw Diagnosed();
    return Parses.back();
  }

  static Tokens expandAll(const Snapshot &Parse, TokenSpan Use, int Depth = 0) {
    constexpr int MostMacros = 4;
    Tokens Expanded;
    while (!Use.empty()) {
      // Constants keep their names.
      const bool Expands = Depth == 0 || (Depth < MostMacros &&
                                          startsWith(Use.drop_front(), "("));
      if (const std::optional<Tokens> Body =
              Expands ? expandMacroUse(Parse, Use) : std::nullopt)
        llvm::append_range(Expanded, expandAll(Parse, *Body, Depth + 1));
      else
        Expanded.push_back(Use.consume_front());
    }
    return Expanded;
  }

  /// Returns one for each instance that ran, or else one for the kernel.
  std::vector<KernelFacts> instancesOf(const Snapshot &Parse,
                                       const Declaration &D) const {
    std::vector<KernelFacts> All;
    for (const auto [Index, Name] : llvm::enumerate(Names))
      if (const std::optional<KernelInstance> Instance =
              findInstance(Parse, Name, Index);
          Instance && declaresSameEntity(Instance->Declared->Node, D.Node))
        All.push_back({&Parse, *Instance, Recorded[Index]});
    if (All.empty())
      All.push_back({&Parse, {&D, cast<FunctionDecl>(D.Node)}});
    return All;
  }

  bool isWanted(const Declaration &D, const RecordedLaunch *Seen) const {
    return Options.Kernels.empty() ||
           llvm::any_of(Options.Kernels, [&](const std::string &Name) {
             return abbreviates(Name, D.QualifiedName) ||
                    (Seen && Name == Seen->Kernel);
           });
  }

  /// Directives stay in the named file: above the kernel, or else above the
  /// function that launches it, or else at the end.
  static std::size_t placeOf(const KernelFacts &Facts) {
    const SourceManager &Sources = Facts.Parse->sources();
    std::vector<const NamedDecl *> Anchors{Facts.Kernel.Declared->Node};
    for (const LaunchFormulas &Launch : Facts.Launches)
      if (Launch.Caller)
        Anchors.push_back(Launch.Caller);
    for (const NamedDecl *D : Anchors) {
      const TemplateDecl *Template = D->getDescribedTemplate();
      if (const SourceLocation Start = Sources.getExpansionLoc(
              Template ? Template->getBeginLoc() : D->getBeginLoc());
          Sources.isWrittenInMainFile(Start))
        return Sources.getFileOffset(Start);
    }
    return std::string::npos;
  }

  void describe(const KernelFacts &Facts) {
    DraftedKernel &Made = Result.Kernels.emplace_back();
    Made.Name = Facts.Kernel.Declared->QualifiedName;
    if (Facts.Seen) {
      Made.RecordedName = Facts.Seen->Kernel;
      Made.Launch = Facts.Seen->Folder;
    }
    bool IsTuned = false;
    for (const Knob *K : Facts.Reached) {
      if (K->IsCandidate)
        Made.Tunables.insert(K->Name);
      IsTuned |= K->isTunable();
    }
    if (Options.Launches && !Facts.Seen)
      Made.Obstacle = "no launch of it was captured";
    else if (Facts.Seen && Facts.Seen->Shape.Block[0] == 0)
      Made.Obstacle = "its host leaves the work-group size to the driver";
    else if (IsTuned ||
             (!Options.Launches && isWanted(*Facts.Kernel.Declared, nullptr)))
      draftLaunch(Facts, Found, Options, Made);
    if (Made.Directives.empty())
      return;
    const std::string Main = resolvePath(Facts.Parse->unit().job().Path);
    for (Knob &K : Found.All)
      if (K.isTunable() && Facts.Reached.contains(&K) &&
          Declared.insert(&K).second)
        declare(K, Main, placeOf(Facts));
    for (const std::string &Line : Made.Directives) {
      addLine(Main, placeOf(Facts), Line);
      Result.Unknowns += StringRef(Line).count(Unknown);
    }
  }

  void declare(const Knob &K, const std::string &Main,
               std::size_t Description) {
    std::string Line = "#pragma tune " + K.clause();
    std::vector<std::string> Hosts;
    Hosts.reserve(K.Hosts.size());
    for (const std::filesystem::path Host : K.Hosts)
      Hosts.push_back(stringLiteral(
          Host.lexically_relative(std::filesystem::path(Main).parent_path())
              .string()));
    if (!Hosts.empty())
      Line += fmt::format(" host({})", fmt::join(Hosts, ", "));
    const bool IsMarked = K.How == Knob::Form::Marked;
    addLine(Main,
            K.Declared.first == Main && !IsMarked ? K.Declared.second
                                                  : Description,
            Line);
    if (IsMarked && !K.Literal.first.empty() &&
        !Found.Marks.contains(K.Literal))
      mark(K.Literal, K, 0);
    if (K.Follows)
      addLine(Main, Description, "#pragma tune " + K.restriction());
    Result.Tunables.push_back({K.Name, K.Default, K.Values, Line, K.Follows});
  }

  /// With a Length, the literal is one less than the knob, and is replaced.
  void mark(const FileOffset &Place, const Knob &K, std::size_t Length) {
    const std::string &Bytes = Contents.at(Place.first);
    // After a slash, a mark would open a line comment.
    std::string Text = fmt::format(
        "{}/*{}=*/", Bytes[Place.second - 1] == '/' ? " " : "", K.Name);
    if (Length > 0)
      Text += fmt::format("{}{} - 1", K.Default,
                          StringRef(Bytes)
                              .substr(Place.second, Length)
                              .ltrim("0123456789")
                              .str());
    Edits[Place.first].emplace_back(EditSite{Place.first, Place.second, Length},
                                    Text);
  }

  /// Adds a line above that of Offset, and above the guard of a macro.
  void addLine(const std::string &Path, std::size_t Offset,
               const std::string &Line) {
    const std::string WithFeeds = withLineFeeds(Contents.at(Path));
    const StringRef Bytes = WithFeeds;
    const auto StartOf = [&](std::size_t At) {
      return std::max(Bytes.take_front(At).rfind('\n') + 1, textStart(Bytes));
    };
    std::string Text = Line + lineBreakOf(Contents.at(Path));
    if (Offset >= Bytes.size()) {
      Offset = Bytes.size();
      if (!Bytes.ends_with("\n") && Ended.insert(Path).second)
        Text.insert(0, lineBreakOf(Contents.at(Path)));
    } else if (Offset = StartOf(Offset);
               Offset > 0 && Bytes.substr(Offset).ltrim().starts_with("#")) {
      const std::size_t Above = StartOf(Offset - 1);
      if (const StringRef Guard = Bytes.slice(Above, Offset).ltrim(" \t#");
          Guard.starts_with("ifndef") || Guard.starts_with("if !defined"))
        Offset = Above;
    }
    Edits[Path].emplace_back(EditSite{Path, Offset}, Text);
  }

  const DraftOptions &Options;
  IgnoringDiagConsumer Silent;
  const std::unique_ptr<DiagnosticConsumer> Printer = makeDiagnosticPrinter();
  std::vector<const RecordedLaunch *> Recorded;
  std::vector<KernelName> Names;
  std::deque<Snapshot> Parses;
  Knobs Found;
  WorkGroups Groups;
  std::set<Place> Read;
  std::vector<KernelFacts> Kernels;
  std::set<const Knob *> Declared;
  std::map<std::string, std::string> Contents;
  std::map<std::string, std::vector<std::pair<EditSite, std::string>>> Edits;
  std::set<std::string> Ended;
  Draft Result;
};

} // namespace

Draft annotate(const std::vector<SourceInput> &Inputs,
               const DraftOptions &Options) {
  Draft Result;
  runOnLargeStack([&] {
    Annotator Writer(Options);
    for (const SourceInput &Input : Inputs)
      Writer.read(Input);
    if (!Writer.hasKernels())
      fail("'{}' defines no kernel, nor do its headers", Inputs[0].Path);
    Result = Writer.finish();
  });
  return Result;
}

std::optional<KernelOutline> outlineKernel(const SourceInput &Input,
                                           const std::string &Name) {
  std::optional<KernelOutline> Result;
  runOnLargeStack([&] {
    IgnoringDiagConsumer Silent;
    const Snapshot Parse(prepareJob(Input), TranslationUnit::Stage::Parse,
                         Silent);
    const auto Kernels = Parse.declarations().all(isKernel);
    const auto Found = llvm::find_if(Kernels, [&](const Declaration *D) {
      return abbreviates(Name, D->QualifiedName);
    });
    if (Found == Kernels.end())
      return;
    Result = {.Annotated = !Parse.directives().empty()};
    for (const ParmVarDecl *Formal :
         cast<FunctionDecl>((*Found)->Node)->parameters()) {
      const QualType Pointee = Formal->getType()->getPointeeType();
      const auto *Alias =
          Pointee.isNull() ? nullptr : Pointee->getAs<TypedefType>();
      const auto *Record =
          Pointee.isNull() ? nullptr : Pointee->getAsRecordDecl();
      Result->Formals.push_back({Formal->getNameAsString(),
                                 Alias    ? Alias->getDecl()->getNameAsString()
                                 : Record ? Record->getNameAsString()
                                          : ""});
    }
    for (const Declaration *D : Parse.declarations().all(
             [](const NamedDecl &D) { return D.hasAttr<CUDAConstantAttr>(); }))
      Result->Symbols.insert(D->QualifiedName);
    for (const auto &Entry : Parse.preprocessor().macros())
      for (const MacroInfo *Macro : Parse.macros(Entry.first->getName().str()))
        if (Parse.sources().getFileEntryRefForID(
                Parse.sources().getFileID(Macro->getDefinitionLoc())) &&
            Parse.isUsers(Macro->getDefinitionLoc()))
          Result->Macros.insert(Entry.first->getName().str());
  });
  return Result;
}

} // namespace pragmatune

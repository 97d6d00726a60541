#include "pragmas/parse/TranslationUnit.h"

#include "pragmas/parse/Invocation.h"
#include "pragmas/parse/Limits.h"
#include "pragmas/parse/MacroScopes.h"
#include "pragmas/parse/RawString.h"
#include "runtime/support/BuiltInHeaders.h"
#include "runtime/support/Error.h"
#include "runtime/support/Files.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/TextDiagnostic.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/thread.h>

namespace pragmatune {

using namespace clang;

namespace {

/// Only address space until it is used.
constexpr unsigned LargeStackBytes = 1U << 30;

class SystemBodySkipper : public ASTConsumer {
  bool shouldSkipFunctionBody(Decl *Function) override {
    return Function->getASTContext().getSourceManager().isInSystemHeader(
        Function->getLocation());
  }
};

class ParseAction : public ASTFrontendAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<SystemBodySkipper>();
  }
};

/// Unlike Clang's printer, it is tied to no one source file.
class Printer : public DiagnosticConsumer {
public:
  Printer() {
    Options.ShowColors = llvm::errs().has_colors();
    Options.ShowCarets = Options.ShowColumn = Options.ShowLocation = true;
    Dialect.CPlusPlus = Dialect.CPlusPlus11 = Dialect.LineComment = true;
  }

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    DiagnosticConsumer::HandleDiagnostic(Level, Info);
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    const FullSourceLoc Where =
        Info.getLocation().isValid()
            ? FullSourceLoc(Info.getLocation(), Info.getSourceManager())
            : FullSourceLoc();
    TextDiagnostic(llvm::errs(), Dialect, Options)
        .emitDiagnostic(Where, Level, Message, Info.getRanges(),
                        Info.getFixItHints());
  }

private:
  DiagnosticOptions Options;
  LangOptions Dialect;
};

} // namespace

class TranslationUnit::Gate : public DiagnosticConsumer {
public:
  explicit Gate(DiagnosticConsumer &Next) : Next(Next) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    const bool IsOurs = Info.getID() >= diag::DIAG_UPPER_LIMIT;
    const bool IsError = Level >= DiagnosticsEngine::Error;
    if (Level != DiagnosticsEngine::Note) {
      // After a fatal error the AST lacks code that may matter.
      const bool Holds = Parsing && (Level != DiagnosticsEngine::Fatal ||
                                     Last == Stage::Preprocess);
      Current = IsOurs ? Pass : !IsError ? Drop : Holds ? Hold : Pass;
      if (Current == Hold)
        Held.emplace_back();
    }
    if (Current == Pass || IsOurs) {
      Failed |= IsError;
      Next.HandleDiagnostic(Level, Info);
    } else if (Current == Hold) {
      Held.back().emplace_back(Level, Info);
    }
  }

  Stage Last = Stage::Parse;
  bool Parsing = true, Failed = false;
  std::vector<HeldError> Held;
  llvm::DenseSet<const HeldError *> Shown;

private:
  DiagnosticConsumer &Next;
  /// The fate of the last diagnostic, which its notes share.
  enum { Pass, Hold, Drop } Current = Pass;
};

class TranslationUnit::Watcher : public PPCallbacks {
public:
  explicit Watcher(TranslationUnit &Unit) : Unit(Unit) {}

  /// An OpenCL file has no host half that could excuse a missing header.
  bool FileNotFound(StringRef) override {
    return Unit.Job.Dialect != Language::OpenCL;
  }

  void InclusionDirective(SourceLocation Hash, const Token &, StringRef Name,
                          bool, CharSourceRange NameRange,
                          OptionalFileEntryRef File, StringRef, StringRef,
                          const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    if (Unit.isUserFile(Unit.sources().getFileID(Hash)) &&
        Name != StringRef(DriverHeaderName) &&
        (!File || File->getName().starts_with(BuiltInFolder)))
      Unit.Skipped.push_back({Name.str(), NameRange.getBegin(), !File});
  }

  void LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind, FileID,
                        SourceLocation) override {
    const SourceManager &Sources = Unit.sources();
    if (Reason != LexedFileChangeReason::EnterFile || !Unit.isUserFile(File) ||
        File == Sources.getMainFileID())
      return;
    const StringRef Text = Sources.getBufferData(File);
    if (Unit.Refusal.empty())
      Unit.Refusal =
          whyUnreadable(Sources.getFileEntryRefForID(File)->getName(), Text);
    // A header that includes itself twice would take for ever to reach Clang's
    // own limit on depth.
    if (Unit.Refusal.empty() && ++Entered > 100'000)
      Unit.Refusal = fmt::format("'{}' includes headers more than 100000 times",
                                 Unit.Job.Path);
    if (!Unit.Refusal.empty())
      static_cast<Lexer *>(Unit.preprocessor().getCurrentLexer())
          ->seek(Text.size(), true);
  }

  void SourceRangeSkipped(SourceRange Range, SourceLocation) override {
    if (Unit.isUserFile(Unit.sources().getFileID(Range.getBegin())))
      Unit.Inactive.push_back(Range);
  }

  /// Macros can make a small file as large or as deep as any.
  void watch(const Token &Next) {
    if (Next.is(tok::semi) &&
        !Unit.sources().isInSystemHeader(Next.getLocation()))
      Unit.Semicolons.push_back(Next.getLocation());
    if (Unit.Refusal.empty()) {
      const char *Problem = ++Tokens > MaxTokens
                                ? "macros expand to too many tokens"
                                : Meter.add(Next.getKind());
      if (!Problem)
        return;
      const PresumedLoc Where =
          Unit.sources().getPresumedLoc(Next.getLocation());
      Unit.Refusal = fmt::format("{}:{}: {}", Where.getFilename(),
                                 Where.getLine(), Problem);
    }
    // Clang has no other way to end a parse early.
    if (!Next.isAnnotation())
      const_cast<Token &>(Next).setKind(tok::eof);
  }

private:
  TranslationUnit &Unit;
  NestingMeter Meter;
  std::size_t Tokens = 0, Entered = 0;
};

TranslationUnit::TranslationUnit(ParseJob Job, Stage Last,
                                 DiagnosticConsumer &Consumer, Setup Prepare)
    : Job(std::move(Job)), Consumer(Consumer),
      Diagnostics(std::make_unique<Gate>(Consumer)) {
  Diagnostics->Last = Last;
  runOnLargeStack([&] { run(Last, Prepare); });
  if (!Refusal.empty()) {
    Action->EndSourceFile();
    throw Error(Refusal);
  }
}

TranslationUnit::~TranslationUnit() { Action->EndSourceFile(); }

void TranslationUnit::run(Stage Last, Setup Prepare) {
  std::error_code Missing;
  const std::string Main = std::filesystem::canonical(Job.Path, Missing);
  const auto Edit = Job.Edited.find(Main);
  std::string Text =
      Edit == Job.Edited.end() ? readFile(Job.Path) : Edit->second;
  const auto Unquote = [&](const std::string &Path, const std::string &Bytes) {
    const std::optional<Unquoted> Inner = unquoteRawStrings(Bytes);
    if (!Inner || Job.Dialect != Language::OpenCL)
      return Bytes;
    Quoted[Path] = Bytes;
    return Inner->Text;
  };
  Text = Unquote(Main, Text);
  MainFileSize = Text.size();
  if (!Job.Epilogue.empty())
    Text += "\n\n" + Job.Epilogue + "\n";

  Compiler = std::make_unique<CompilerInstance>(makeInvocation(Job));
  const auto Remap = [&](const std::string &Path, StringRef Bytes) {
    Compiler->getPreprocessorOpts().addRemappedFile(
        Path, llvm::MemoryBuffer::getMemBufferCopy(Bytes, Path).release());
  };
  Remap(Job.Path, Text);
  std::map<std::string, std::string> Others = Job.Edited;
  // A host that embeds raw strings joins them, which `-include` stands for.
  for (const std::string &File : Job.ForcedIncludes)
    if (const std::string Path = std::filesystem::canonical(File, Missing);
        Job.Dialect == Language::OpenCL && !Missing)
      Others.emplace(Path, readFile(Path));
  for (const auto &[Path, Bytes] : Others)
    if (Path != Main)
      Remap(Path, Unquote(Path, Bytes));

  Compiler->setVirtualFileSystem(makeFileSystem(Job, [this] {
    return Compiler->hasPreprocessor() &&
           preprocessor().isParsingIfOrElifDirective();
  }));
  Compiler->createDiagnostics(Diagnostics.get(), false);
  if (Last == Stage::Parse)
    Action = std::make_unique<ParseAction>();
  else
    Action = std::make_unique<PreprocessOnlyAction>();
  if (!Compiler->createTarget() ||
      !Action->BeginSourceFile(*Compiler,
                               Compiler->getFrontendOpts().Inputs.front()))
    fail("cannot parse '{}'", Job.Path);

  Preprocessor &PP = preprocessor();
  installMacroScopes(*this, ReadByLibraries);
  diagnostics().setFatalsAsError(Last == Stage::Preprocess);
  auto Callbacks = std::make_unique<Watcher>(*this);
  PP.setTokenWatcher([W = Callbacks.get()](const Token &T) { W->watch(T); });
  PP.addPPCallbacks(std::move(Callbacks));
  if (Prepare)
    Prepare(PP);
  if (llvm::Error Problem = Action->Execute())
    Refusal = toString(std::move(Problem));
  Diagnostics->Parsing = false;
}

bool TranslationUnit::failed() const { return Diagnostics->Failed; }

const std::vector<HeldError> &TranslationUnit::heldErrors() const {
  return Diagnostics->Held;
}

bool TranslationUnit::reportHeldErrors(
    llvm::function_ref<bool(const HeldError &)> Matters) {
  // As many as Clang shows.
  constexpr std::size_t MaxShown = 20;
  bool Any = false;
  for (const HeldError &Held : Diagnostics->Held) {
    if (Matters && !Matters(Held))
      continue;
    Any = true;
    if (Diagnostics->Shown.size() < MaxShown &&
        Diagnostics->Shown.insert(&Held).second)
      for (const StoredDiagnostic &Part : Held)
        diagnostics().Report(Part);
  }
  return Any;
}

bool TranslationUnit::inEpilogue(SourceLocation Location) const {
  const auto [File, Offset] = sources().getDecomposedExpansionLoc(Location);
  return File == sources().getMainFileID() && Offset > MainFileSize;
}

bool TranslationUnit::isUserFile(FileID File) const {
  const OptionalFileEntryRef Entry = sources().getFileEntryRefForID(File);
  return Entry && !Entry->getName().starts_with(BuiltInFolder) &&
         !SrcMgr::isSystem(
             sources().getSLocEntry(File).getFile().getFileCharacteristic());
}

StringRef TranslationUnit::text(FileEntryRef File) const {
  const StringRef Text =
      sources().getMemoryBufferForFileOrFake(File).getBuffer();
  return File == sources().getFileEntryRefForID(sources().getMainFileID())
             ? Text.take_front(MainFileSize)
             : Text;
}

std::string TranslationUnit::realPath(FileID File) const {
  const OptionalFileEntryRef Entry = sources().getFileEntryRefForID(File);
  return Entry ? sources().getFileManager().getCanonicalName(*Entry).str() : "";
}

std::map<std::string, std::string> TranslationUnit::contents() const {
  std::map<std::string, std::string> Result = Quoted;
  const SourceManager &Sources = sources();
  for (unsigned I = 1; I < Sources.local_sloc_entry_size(); ++I) {
    const SrcMgr::SLocEntry &Entry = Sources.getLocalSLocEntry(I);
    if (!Entry.isFile())
      continue;
    const FileID File = Sources.getFileID(
        SourceLocation::getFromRawEncoding(Entry.getOffset()));
    if (isUserFile(File))
      Result.try_emplace(realPath(File),
                         text(*Sources.getFileEntryRefForID(File)));
  }
  return Result;
}

std::unique_ptr<DiagnosticConsumer> makeDiagnosticPrinter() {
  return std::make_unique<Printer>();
}

void runOnLargeStack(llvm::function_ref<void()> Work) {
  thread_local bool OnLargeStack = false;
  if (OnLargeStack)
    return Work();
  std::exception_ptr Thrown;
  llvm::thread(std::optional(LargeStackBytes), [&] {
    OnLargeStack = true;
    try {
      Work();
    } catch (...) {
      Thrown = std::current_exception();
    }
  }).join();
  if (Thrown)
    std::rethrow_exception(Thrown);
}

} // namespace pragmatune

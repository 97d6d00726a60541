#include "pragmas/extract/Reference.h"

#include "pragmas/extract/Call.h"
#include "pragmas/extract/Errors.h"
#include "pragmas/extract/GridSync.h"
#include "pragmas/parse/Invocation.h"
#include "runtime/support/BuiltInHeaders.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

namespace pragmatune {

using namespace clang;

namespace {

bool isKernel(const FunctionDecl &Function) {
  return Function.hasAttr<CUDAGlobalAttr>() ||
         Function.hasAttr<DeviceKernelAttr>();
}

bool runsOnHost(const FunctionDecl &Function) {
  return !Function.getASTContext().getLangOpts().OpenCL &&
         !isKernel(Function) &&
         (!Function.hasAttr<CUDADeviceAttr>() ||
          Function.hasAttr<CUDAHostAttr>());
}

std::string qualifiedName(const NamedDecl &D) {
  PrintingPolicy Policy = D.getASTContext().getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  D.printQualifiedName(Out, Policy);
  return Name;
}

/// The user's functions that a name such as `cpu::gemm` finds from Scope.
std::vector<const NamedDecl *>
findFunctions(TranslationUnit &Unit, const DeclContext *Scope, StringRef Name) {
  const auto [First, Rest] = Name.split("::");
  LookupResult Found(Unit.sema(), &Unit.context().Idents.get(First.trim()),
                     SourceLocation(), Sema::LookupOrdinaryName);
  Found.suppressDiagnostics();
  Unit.sema().LookupQualifiedName(Found, const_cast<DeclContext *>(Scope));
  std::vector<const NamedDecl *> Functions;
  for (const NamedDecl *D : Found) {
    D = D->getUnderlyingDecl();
    if (Rest.empty() && D->getAsFunction() &&
        !Unit.sources().isInSystemHeader(D->getLocation()))
      Functions.push_back(D);
    const auto *Class = dyn_cast<TagDecl>(D);
    if (!Rest.empty() &&
        (isa<NamespaceDecl>(D) || (Class && Class->getDefinition())))
      return findFunctions(Unit, cast<DeclContext>(D), Rest);
  }
  return Functions;
}

class ReferenceMaker {
public:
  ReferenceMaker(const Extractor &Main, const ReferenceRequest &Request)
      : Main(Main), Request(Request) {
    const StringRef Text = Request.Function;
    Name = Text.take_front(Text.find('<')).trim();
    TemplateArguments = Text.substr(Text.find('<'));
  }

  std::optional<ExtractedReference> run() {
    if (Request.File.empty())
      return extractFrom(Main);
    try {
      const std::unique_ptr<TranslationUnit> Unit = parseCompanion();
      std::optional<ExtractedReference> Result;
      if (!Unit->failed())
        Result = extractFrom(Extractor(*Unit, Main.placeholders()));
      if (Result)
        for (const auto &[Path, Bytes] : Unit->contents())
          Result->Files.push_back(Path);
      if (!Result && !Reported)
        report(Request.FileLocation, fmt::format("the {} in '{}' has errors",
                                                 purpose(), Request.File));
      return Result;
    } catch (const Error &Problem) {
      return report(Request.FileLocation, Problem.what());
    }
  }

private:
  std::string_view purpose() const {
    return Request.IsDriver ? "driver" : "reference";
  }

  std::nullopt_t report(SourceLocation Where, const std::string &Message) {
    DiagnosticsEngine &Engine = Main.unit().diagnostics();
    Engine.Report(Where, Engine.getCustomDiagID(DiagnosticsEngine::Error, "%0"))
        << Message;
    Reported = true;
    return std::nullopt;
  }

  std::nullopt_t refuse(const Extractor &Source, const NamedDecl &Function,
                        const std::string &Why) {
    report(Request.FunctionLocation,
           fmt::format("'{}' cannot be the {} of '{}': {}", Name.str(),
                       purpose(), Request.KernelName, Why));
    addNote(Source.unit(), Function.getLocation(), "it is declared here");
    return std::nullopt;
  }

  std::unique_ptr<TranslationUnit> parseCompanion() const {
    ParseJob Job = prepareCompanionJob(Main.unit().job(), Request.File);
    for (const Placeholder &H : Main.placeholders())
      if (H.IsMacro)
        Job.Defines[H.Identifier] = H.Default;
    if (Job.Path.ends_with(".c"))
      Job.Flags.emplace_back("-Drestrict=__restrict");
    const auto Parse = [&] {
      return std::make_unique<TranslationUnit>(
          Job, TranslationUnit::Stage::Parse, Main.unit().consumer());
    };
    std::unique_ptr<TranslationUnit> Unit = Parse();
    if (Job.Dialect || llvm::all_of(Unit->skippedIncludes(),
                                    std::mem_fn(&SkippedInclude::IsMissing)))
      return Unit;
    Job.ForcedIncludes.insert(Job.ForcedIncludes.begin(), toolkitTypes());
    return Parse();
  }

  std::vector<const NamedDecl *> candidates(TranslationUnit &Unit) const {
    StringRef Path = Name;
    const bool FromTop = Path.consume_front("::") || &Unit != &Main.unit();
    for (const DeclContext *Scope =
             FromTop ? Unit.context().getTranslationUnitDecl()
                     : Request.Kernel->getDeclContext();
         Scope; Scope = Scope->getParent())
      if (Scope->isFileContext())
        if (auto Found = findFunctions(Unit, Scope, Path); !Found.empty())
          return Found;
    return {};
  }

  std::nullopt_t reportMissing(TranslationUnit &Unit) {
    std::vector<std::string> Names;
    for (const Decl *D : Unit.context().getTranslationUnitDecl()->decls())
      if (D->getAsFunction() &&
          !Unit.sources().isInSystemHeader(D->getLocation()))
        Names.push_back(D->getAsFunction()->getNameAsString());
    const std::string Hint = didYouMean(Name, Names);
    const bool NeedsFile = Unit.job().Dialect == Language::OpenCL;
    return report(
        Request.FunctionLocation,
        fmt::format("there is no function '{}' in '{}'{}", Name.str(),
                    Unit.job().Path,
                    Hint.empty() && NeedsFile
                        ? fmt::format("; name the file of a host function, as "
                                      "in {}({}, \"file.cpp\")",
                                      purpose(), Name.str())
                        : Hint));
  }

  std::string whyUnfit(const FunctionDecl &Function,
                       const TranslationUnit &Unit) const {
    if (Request.IsDriver && !runsOnHost(Function))
      return "it is no host function";
    if (!isKernel(Function) && !runsOnHost(Function))
      return "it is neither a kernel nor a host function";
    if (isKernel(Function) && Unit.job().Dialect != Main.unit().job().Dialect)
      return "it is a kernel in another language";
    if (const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
        Method && Method->isInstance())
      return "it is a member function that is not static";
    if (!TemplateArguments.empty() && !Function.getDescribedFunctionTemplate())
      return "it is no template";
    if (!Function.isDefined() && !Function.isInvalidDecl())
      return fmt::format("it has no body here; name the file that defines it, "
                         "as in {}(FN, \"file.cpp\")",
                         purpose());
    return "";
  }

  std::optional<ExtractedReference> extractFrom(const Extractor &Source) {
    const std::vector<const NamedDecl *> Found = candidates(Source.unit());
    if (Found.empty())
      return reportMissing(Source.unit());
    // The kernel's own name means its overload for the host, where it has one.
    const auto Rank = [&](const NamedDecl *D) {
      const FunctionDecl &F = *D->getAsFunction();
      const ReferenceCall Call = matchArguments(Request, F, !isKernel(F));
      return std::tuple(!whyUnfit(F, Source.unit()).empty(),
                        !Call.Mismatch.empty(), isKernel(F), Call.Conversions);
    };
    const NamedDecl &Best = **std::ranges::min_element(Found, {}, Rank);
    const FunctionDecl &Function = *Best.getAsFunction();
    if (const std::string Why = whyUnfit(Function, Source.unit()); !Why.empty())
      return refuse(Source, Best, Why);
    const bool OnHost = !isKernel(Function);
    const ReferenceCall Call = matchArguments(Request, Function, OnHost);
    if (!Call.Mismatch.empty() && !Function.isInvalidDecl())
      return refuse(Source, Best, Call.Mismatch);

    if (OnHost && Request.HasTypeSizes && !Request.IsDriver &&
        Function.isTemplated() && TemplateArguments.empty())
      return refuse(Source, Best,
                    "its types follow the problem, so it needs template "
                    "arguments, as in 'reference(f<T>)'");

    const std::string Callee = qualifiedName(Best) + TemplateArguments.str();
    const SourceText Use =
        OnHost ? fmt::format("{}({})", Callee, fmt::join(Call.Arguments, ", "))
               : kernelEntry(Function, Callee, Found.size() > 1);
    Extract Code = OnHost ? Source.hostFunction(Best, Use)
                          : Source.kernel(Best, Use + symbolNames());
    if (Source.reportErrors(Code))
      return std::nullopt;
    if (Function.isInvalidDecl())
      return refuse(Source, Best, "its declaration has errors");
    ExtractedReference Result{{Use, OnHost, std::move(Code.Code)},
                              std::move(Code.Tunables),
                              digest(Code.Digest + Callee)};
    Result.Definitions = std::move(Code.Definitions);
    for (const ParmVarDecl *Formal : Function.parameters())
      Result.Parameters.emplace_back(
          Formal->getName(),
          numberKind(Formal->getType(), Function.getASTContext()));
    if (!OnHost && synchronizesGrid(Function))
      Result.Answer.Code.SynchronizesGrid = "true";
    if (Request.IsDriver) {
      Result.DriverFiles = findDriverFiles(*Code.Kept);
      Result.Answer.Entry = "pragmatune_driver_" + Result.Digest.substr(0, 8);
      Result.Answer.Code.Text +=
          fmt::format("#include <{}>\nextern \"C\" void {}(pragmatune::Driver "
                      "&pragmatune_run) "
                      "{{\n  {};\n}}\n",
                      DriverHeaderName, Result.Answer.Entry, Use);
    } else if (OnHost) {
      if (Request.HasTypeSizes)
        Result.Answer.Code.Text += R"(namespace {
struct pragmatune_pointer { void *p; template <class U> operator U *() const { return (U *)p; } };
struct pragmatune_value { void *p; template <class U> operator U() const { return *(U *)p; } };
}
)";
      // A harness links the references of all its kernels into one program.
      Result.Answer.Entry =
          "pragmatune_reference_" +
          digest(Request.KernelName + Result.Digest).substr(0, 8);
      Result.Answer.Code.Text += fmt::format(
          "extern \"C\" void {}(void **pragmatune_arguments) {{\n  {};\n}}\n",
          Result.Answer.Entry, Use);
    }
    return Result;
  }

  SourceText kernelEntry(const FunctionDecl &Function,
                         const std::string &Callee, bool IsOverloaded) const {
    const ASTContext &Context = Function.getASTContext();
    if (Context.getLangOpts().OpenCL)
      return Callee;
    const bool IsTemplate = Function.getDescribedFunctionTemplate();
    if (!IsOverloaded && (!IsTemplate || !TemplateArguments.empty()))
      return "&" + Callee;
    const FunctionDecl &Model = IsTemplate ? *Request.Kernel : Function;
    std::vector<std::string> Types;
    for (const ParmVarDecl *Parameter : Model.parameters())
      Types.push_back(
          spellCanonical(Parameter->getType(), Model.getASTContext()));
    return fmt::format("static_cast<void (*)({})>(&{})", fmt::join(Types, ", "),
                       Callee);
  }

  std::string symbolNames() const {
    std::string Names;
    for (const VarDecl *Symbol : Request.Symbols)
      Names += " " + qualifiedName(*Symbol);
    return Names;
  }

  const Extractor &Main;
  const ReferenceRequest &Request;
  StringRef Name, TemplateArguments;
  bool Reported = false;
};

} // namespace

std::optional<ExtractedReference>
extractReference(const Extractor &Main, const ReferenceRequest &Request) {
  return ReferenceMaker(Main, Request).run();
}

} // namespace pragmatune

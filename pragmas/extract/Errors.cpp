#include "pragmas/extract/Errors.h"

#include "pragmas/parse/Libraries.h"

#include <clang/Basic/DiagnosticSema.h>
#include <fmt/format.h>

namespace pragmatune {

using namespace clang;

namespace {

/// What a toolkit or a driver may declare, and the parse does not.
constexpr StringRef CudaNames =
    "__* cu* CU* hip* HIP* nv* NV* make_* tex* surf* atomic* unsafeAtomic* "
    "safeAtomic* h2* hsin hcos htanh* hsqrt hr* hceil hfloor htrunc *4_16a "
    "*4_32a clock wall_clock64 std sincos* is* signbit "
    "*exp* *log* modf* remquo* scalb* nextafter* *round* *rint* *norm* *hypot* "
    "erf* cyl_* j0* j1* jn* y0* y1* yn* nan* *min *max labs llabs fdivide* "
    "alloca offsetof";
constexpr StringRef OpenCLNames = "__* amd_* intel_* arm_*";

bool isUnknownName(const StoredDiagnostic &Error) {
  return llvm::is_contained({diag::err_undeclared_var_use,
                             diag::err_undeclared_use,
                             diag::err_unknown_typename, diag::err_no_template},
                            Error.getID());
}

StringRef quotedName(const StoredDiagnostic &Error) {
  return Error.getMessage().split('\'').second.split('\'').first;
}

/// Whether no declaration of a toolkit's could have prevented it.
bool needsNoToolkit(const StoredDiagnostic &Error) {
  const unsigned Id = Error.getID();
  // The preprocessor's and the parser's come before those of the AST.
  return Id < diag::DIAG_START_AST || isUnknownName(Error) ||
         llvm::is_contained({diag::err_static_assert_failed,
                             diag::err_static_assert_requirement_failed,
                             diag::err_redefinition},
                            Id);
}

void noteMissingHeaders(TranslationUnit &Unit) {
  for (const SkippedInclude &Include : Unit.skippedIncludes())
    if (Include.IsMissing)
      addNote(Unit, Include.Location,
              fmt::format("'{}' was not found; if this code needs it, give its "
                          "folder with -I after '--', or use -p",
                          Include.Name));
}

} // namespace

void addNote(TranslationUnit &Unit, SourceLocation Where,
             const std::string &Message) {
  // The engine would drop a new note that follows no error of its own.
  DiagnosticsEngine &Engine = Unit.diagnostics();
  Engine.Report(
      StoredDiagnostic(DiagnosticsEngine::Note,
                       Engine.getCustomDiagID(DiagnosticsEngine::Note, "%0"),
                       Message, FullSourceLoc(Where, Unit.sources()), {}, {}));
}

bool reportErrorsIn(const Slice &Code, TranslationUnit &Unit) {
  if (usesUnreadLibrary(Code))
    return false;
  const std::optional<Language> Dialect = Unit.job().Dialect;
  const bool HasToolkit = Dialect && Dialect != Language::OpenCL;
  const StringRef VendorNames = HasToolkit ? CudaNames
                                : Dialect  ? OpenCLNames
                                           : "__builtin_*";

  // All that follows a use of the toolkit may have been read wrongly.
  bool InDoubt = false, LacksName = false;
  const auto IsReal = [&](const HeldError &Held) {
    const StoredDiagnostic &Error = Held.front();
    if (!Code.hasPiece(Code.Shape->Code.pieceAt(Error.getLocation())))
      return false;
    InDoubt |= isUnknownName(Error) ? isListed(quotedName(Error), VendorNames)
               : HasToolkit         ? !needsNoToolkit(Error)
                                    : Error.getMessage().contains(" asm");
    if (InDoubt)
      return false;
    LacksName |= isUnknownName(Error);
    return true;
  };
  const unsigned ShownBefore = Unit.consumer().getNumErrors();
  const bool Any = Unit.reportHeldErrors(IsReal);
  if (LacksName && Unit.consumer().getNumErrors() > ShownBefore)
    noteMissingHeaders(Unit);
  return Any;
}

} // namespace pragmatune

#include "pragmas/Annotate.h"

#include "pragmas/annotate/LaunchDraft.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <fmt/format.h>

using namespace clang;

namespace pragmatune {
namespace {

class Annotator {
public:
  explicit Annotator(const Snapshot &Parse)
      : Parse(Parse), Sources(Parse.sources()), Found(Parse),
        Launches(hostLaunches(Parse)),
        Bytes(Sources.getBufferData(Sources.getMainFileID())) {}

  Draft draft() {
    const auto Kernels = Parse.declarations().all([&](const NamedDecl &D) {
      return isKernel(D) && Sources.isWrittenInMainFile(D.getLocation());
    });
    for (const Declaration *D : Parse.declarations().all(isDeviceFunction))
      Found.markUsesIn(tokensOf(Parse, *D->Node));
    for (const Declaration *D : Kernels) {
      if (const auto *Required = D->Node->getAttr<ReqdWorkGroupSizeAttr>())
        Found.mark(Parse.lex(Required->getRange()),
                   CandidateConstant::Use::BlockAxis);
      if (const HostLaunch *Host = launchOf(*D))
        markLaunch(*Host, Found);
    }

    Draft Result{.Bytes = Bytes.str(), .Kernels = Kernels.size()};
    for (const CandidateConstant &K : Found.all())
      if (K.isTunable()) {
        add(K.Defined, "#pragma tune " + K.clause());
        ++Result.Tunables;
      }
    for (const Declaration *D : Kernels)
      for (const std::string &Line :
           draftLaunch(Parse, *D, launchOf(*D), Found)) {
        const TemplateDecl *Template = D->Node->getDescribedTemplate();
        add(Template ? Template->getBeginLoc() : D->Node->getBeginLoc(), Line);
        Result.Unknowns += StringRef(Line).count(Unknown);
      }
    for (const auto &[Offset, Text] : llvm::reverse(Insertions))
      Result.Bytes.insert(Offset, Text);
    return Result;
  }

private:
  const HostLaunch *launchOf(const Declaration &Kernel) const {
    for (const auto &[Name, Launch] :
         llvm::make_range(Launches.equal_range(Kernel.Node->getNameAsString())))
      if (abbreviates(Launch.Kernel.Text, Kernel.QualifiedName))
        return &Launch;
    return nullptr;
  }

  std::size_t lineStart(std::size_t Offset) const {
    const std::size_t Start = Bytes.take_front(Offset).rfind('\n') + 1;
    return Start == 0 ? textStart(Bytes) : Start;
  }

  /// Above the line of Location, and above the guard of a macro.
  void add(SourceLocation Location, const std::string &Line) {
    std::size_t Offset =
        lineStart(Sources.getFileOffset(Sources.getExpansionLoc(Location)));
    for (const IfBranch *Guard : Parse.branches().around(Location))
      if (startsWith(Guard->Condition, "! defined") &&
          Bytes.substr(Offset).ltrim().starts_with("#") &&
          Parse.place(Guard->Condition[0].Location).Line + 1 ==
              Parse.place(Location).Line)
        Offset = lineStart(Sources.getFileOffset(Guard->Condition[0].Location));
    Insertions[Offset] += Line + lineBreakOf(Bytes);
  }

  const Snapshot &Parse;
  const SourceManager &Sources;
  CandidateConstants Found;
  const std::multimap<std::string, HostLaunch> Launches;
  const StringRef Bytes;
  std::map<std::size_t, std::string> Insertions;
};

} // namespace

Draft annotate(const SourceInput &Input) {
  Draft Result;
  runOnLargeStack([&] {
    const auto Printer = makeDiagnosticPrinter();
    Snapshot Parse(prepareJob(Input), TranslationUnit::Stage::Parse, *Printer);
    if (!Parse.directives().empty())
      fail("'{}' is annotated already, at {}", Input.Path,
           Parse.describe(Parse.directives()[0].Begin));
    Result = Annotator(Parse).draft();
    if (Result.Kernels == 0) {
      Parse.unit().reportHeldErrors();
      fail("'{}' defines no kernel", Input.Path);
    }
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

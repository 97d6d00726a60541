#include "pragmas/KernelSource.h"

#include "pragmas/annotate/Instances.h"
#include "pragmas/extract/Extractor.h"
#include "pragmas/lower/Signature.h"
#include "runtime/support/Lexer.h"
#include "runtime/support/Symbols.h"

#include <fmt/format.h>
#include <regex>

using namespace clang;

namespace pragmatune {

static std::string addressOf(const KernelName &Kernel, bool IsOverloaded) {
  return IsOverloaded ? fmt::format("static_cast<void (*){}>(&{})",
                                    Kernel.Signature, Kernel.Name)
                      : "&" + Kernel.Name;
}

std::string KernelName::bare() const {
  return bareName(Name.substr(0, Name.find('<')));
}

std::string KernelName::probe(std::string_view Variable,
                              bool IsOverloaded) const {
  return fmt::format("auto {} = {};\n", Variable,
                     addressOf(*this, IsOverloaded));
}

KernelName kernelNameOf(const std::string &Symbol) {
  // CUB's and Thrust's inline namespaces name the targets of that build.
  static const std::regex Unwritten(
      R"(^void |\(anonymous namespace\)::|_GLOBAL__N_\w*::|__device_stub__|)"
      R"(\b(CUB|THRUST)_\d\w*::)");
  const std::string Whole = std::regex_replace(demangle(Symbol), Unwritten, "");
  int Depth = 0;
  for (std::size_t At = Whole.size(); Whole.ends_with(')') && At-- > 0;) {
    Depth += (Whole[At] == ')') - (Whole[At] == '(');
    if (Depth == 0)
      return {Whole.substr(0, At), Whole.substr(At)};
  }
  return {Whole};
}

std::optional<KernelSource> findKernelSource(const SourceInput &Input,
                                             const KernelName &Kernel) {
  std::optional<KernelSource> Result;
  runOnLargeStack([&] {
    ParseJob Job = prepareJob(Input);
    Job.Epilogue = instanceProbes(Kernel);
    IgnoringDiagConsumer Silent;
    Snapshot Parse(std::move(Job), TranslationUnit::Stage::Parse, Silent);
    const std::optional<KernelInstance> Found = findInstance(Parse, Kernel, 0);
    if (!Found || !Found->Declared->Node->hasBody())
      return;
    KernelSource Cut{addressOf(Kernel, Found->IsOverloaded)};
    Cut.Code = Extractor(Parse.unit(), {})
                   .kernel(*Found->Declared->Node, Cut.Entry)
                   .Code;
    for (const ParmVarDecl *Formal : Found->Function->parameters()) {
      if (Formal->isInvalidDecl() || Formal->getType()->isIncompleteType())
        return;
      Cut.ParameterSizes.push_back(
          Parse.context().getTypeSizeInChars(Formal->getType()).getQuantity());
    }
    std::set<std::string_view> Words;
    for (const std::vector<std::string_view> &Line : tokenLines(Cut.Code.Text))
      Words.insert(Line.begin(), Line.end());
    for (const Declaration *D : Parse.declarations().all(isSymbol))
      if (Words.contains(D->Node->getName()) && Parse.isUsers(D->Location)) {
        // An instance of a variable template is named with its arguments.
        llvm::raw_string_ostream Name(Cut.Variables.emplace_back());
        PrintingPolicy Policy = Parse.context().getPrintingPolicy();
        Policy.SuppressUnwrittenScope = Policy.PrintAsCanonical = true;
        D->Node->getNameForDiagnostic(Name, Policy, /*Qualified=*/true);
      }
    Cut.File = Input.Path;
    Result = std::move(Cut);
  });
  return Result;
}

} // namespace pragmatune

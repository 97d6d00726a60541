// Prints, as JSON, each kernel of a CUDA file as the front end cuts it out.
// extraction.py compiles them.
//
// usage: cut-kernels FILE [FLAGS...]

#include "pragmas/bind/Snapshot.h"
#include "pragmas/extract/Extractor.h"
#include "runtime/support/Error.h"
#include "runtime/support/Json.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/QualTypeNames.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

using namespace pragmatune;

namespace {

/// Returns the address of a kernel, or of an instantiation of one, as C++.
std::string addressOf(const clang::FunctionDecl &Kernel) {
  const clang::ASTContext &Context = Kernel.getASTContext();
  clang::PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  Kernel.getNameForDiagnostic(Out, Policy, /*Qualified=*/true);
  std::vector<std::string> Types;
  for (const clang::ParmVarDecl *Parameter : Kernel.parameters())
    Types.push_back(
        Parameter->getType().getCanonicalType().getAsString(Policy));
  const bool IsOverloaded = !Kernel.getDeclContext()
                                 ->getRedeclContext()
                                 ->lookup(Kernel.getDeclName())
                                 .isSingleResult();
  return IsOverloaded ? fmt::format("static_cast<void (*)({})>(&{})",
                                    fmt::join(Types, ", "), Name)
                      : "&" + Name;
}

Json cutKernels(const SourceInput &Input) {
  clang::IgnoringDiagConsumer Silent;
  Snapshot Parse(prepareJob(Input), TranslationUnit::Stage::Parse, Silent);
  const Extractor Cutter(Parse.unit(), {});
  Json Kernels = Json::array();
  for (const Declaration *D : Parse.declarations().all(isKernel)) {
    const auto *Kernel = cast<clang::FunctionDecl>(D->Node);
    if (const auto *Template = Kernel->getDescribedFunctionTemplate()) {
      if (Template->specializations().empty())
        continue;
      Kernel = *Template->specializations().begin();
    }
    const std::string Entry = addressOf(*Kernel);
    const Extract Cut = Cutter.kernel(*D->Node, Entry);
    Kernels.push_back({{"name", D->QualifiedName},
                       {"entry", Entry},
                       {"digest", Cut.Digest},
                       {"refused", Cutter.reportErrors(Cut)},
                       {"text", Cut.Code.Text}});
  }
  return Kernels;
}

} // namespace

int main(int Count, char **Words) try {
  if (Count < 2)
    fail("usage: cut-kernels FILE [FLAGS...]");
  runOnLargeStack([&] {
    printJson(
        cutKernels({.Path = Words[1], .Flags = {Words + 2, Words + Count}}));
  });
} catch (const Error &Failure) {
  fmt::print(stderr, "{}\n", Failure.what());
  return 1;
}

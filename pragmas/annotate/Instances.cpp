#include "pragmas/annotate/Instances.h"

#include <clang/AST/DeclTemplate.h>
#include <fmt/format.h>

using namespace clang;

namespace pragmatune {
namespace {

std::string probeName(std::size_t Index, bool IsOverloaded) {
  return fmt::format("pragmatune_kernel_{}_{}", Index, int{IsOverloaded});
}

const FunctionDecl *functionIn(const Stmt *Node) {
  if (const auto *Use = dyn_cast_or_null<DeclRefExpr>(Node))
    return dyn_cast<FunctionDecl>(Use->getDecl());
  return Node && !isa<RecoveryExpr>(Node) && !Node->children().empty()
             ? functionIn(*Node->child_begin())
             : nullptr;
}

} // namespace

std::string instanceProbes(ArrayRef<KernelName> Kernels) {
  std::string Text;
  for (const auto [Index, Kernel] : llvm::enumerate(Kernels))
    for (const bool IsOverloaded : {false, true})
      // A lambda's type has no name that could be written.
      if (!StringRef(Kernel.Name + Kernel.Signature).contains('{') &&
          !(IsOverloaded && Kernel.Signature.empty()))
        Text += Kernel.probe(probeName(Index, IsOverloaded), IsOverloaded);
  return Text;
}

std::optional<KernelInstance> findInstance(const Snapshot &Parse,
                                           const KernelName &Kernel,
                                           std::size_t Index) {
  const auto Namesakes = Parse.declarations().named(Kernel.bare(), isKernel);
  if (Parse.unit().job().Dialect == Language::OpenCL && !Namesakes.empty())
    return {{Namesakes[0], cast<FunctionDecl>(Namesakes[0]->Node)}};
  for (const bool IsOverloaded : {false, true}) {
    const auto *Probe =
        dyn_cast_or_null<VarDecl>(Parse.global(probeName(Index, IsOverloaded)));
    const FunctionDecl *Function =
        Probe ? functionIn(Probe->getInit()) : nullptr;
    if (!Function)
      continue;
    const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern();
    // An explicit specialization has a body of its own, and so no pattern.
    const FunctionTemplateDecl *Primary = Function->getPrimaryTemplate();
    for (const Declaration *D : Namesakes)
      if (declaresSameEntity(D->Node, Pattern   ? Pattern
                                      : Primary ? Primary->getTemplatedDecl()
                                                : Function))
        return {{D,
                 Pattern || !Function->getDefinition()
                     ? Function
                     : Function->getDefinition(),
                 IsOverloaded}};
  }
  return std::nullopt;
}

} // namespace pragmatune

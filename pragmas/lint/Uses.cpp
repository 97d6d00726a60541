// Where each tunable is used: in a kernel, in a launch, or by the host.

#include "pragmas/lint/Reviewers.h"
#include "runtime/plan/Variant.h"

using namespace clang;

namespace pragmatune {
namespace {

/// Whether a definition that comes first would take the place of T's.
bool isOverridable(const Snapshot &Parse, const BoundTunable &T) {
  if (llvm::any_of(T.Sites, [&](const EditSite &Site) {
        return Site.IsCopy && Parse.locate({Site.File, 1}).isValid();
      }))
    return false;
  if (T.Form != BindingForm::Macro)
    return T.Form == BindingForm::FlagMacro;
  return llvm::all_of(
      Parse.branches().definitions(T.Identifier),
      [&](const RawDirective &Macro) {
        return llvm::any_of(
            Parse.branches().around(Macro.Location), [&](const IfBranch *B) {
              const TokenSpan Test = B->Condition;
              return startsWith(Test, "! defined") &&
                     spelling(withoutBrackets(Test.drop_front(2))) ==
                         T.Identifier;
            });
      });
}

} // namespace

void noteUses(const Lowering &Lowered) {
  Model &File = Lowered.File;
  const Snapshot &Parse = File.parse();
  const std::set<std::string> OnHost = readByHost(File);
  for (const KernelUse &Use : Lowered.Kernels) {
    std::set<std::string> Inside =
        Lowered.Cutter.kernel(*Use.Function).Tunables;
    for (const FunctionDecl *Other : Use.Alternatives)
      Inside.merge(Lowered.Cutter.kernel(*Other).Tunables);
    for (BoundTunable *T : File.Tunables)
      T->Use.InKernel |=
          Inside.contains(T->Param.Name) &&
          !(T->Form == BindingForm::TemplateDefault &&
            Use.Entry.find(placeholder(T->Param.Name)) != std::string::npos);
  }
  std::set<std::string> KernelFiles;
  for (const Declaration *D : Parse.declarations().all(isKernel))
    KernelFiles.insert(
        {Parse.place(D->Location).File,
         Parse.unit().realPath(Parse.sources().getMainFileID())});
  for (BoundTunable *T : File.Tunables) {
    TunableUse &Use = T->Use;
    Use.Identifier = T->Identifier;
    Use.Overridable = isOverridable(Parse, *T);
    Use.InKernel |= !T->UnmeasuredKernels.empty();
    Use.OnHost |= OnHost.contains(T->Param.Name);
    Use.BesideKernel |= KernelFiles.contains(T->Directive.File);
    for (const Description &D : Lowered.Result.Launches)
      Use.InLaunch |= D.Tunables.contains(T->Param.Name);
  }
}

} // namespace pragmatune

#include "pragmas/lower/File.h"

#include "pragmas/lower/HostCode.h"
#include "pragmas/lower/Lifting.h"
#include "pragmas/lower/Macros.h"
#include "pragmas/lower/Reader.h"
#include "pragmas/lower/ReferenceCall.h"
#include "pragmas/lower/SizeBinding.h"
#include "runtime/plan/Variant.h"

using namespace clang;

namespace pragmatune {
namespace {

std::vector<KernelUse> findKernels(Model &File) {
  std::vector<KernelUse> Kernels;
  for (const auto [Index, C] : llvm::enumerate(File.File.Clauses))
    if (C.Kind == ClauseKind::Kernel && !C.Broken &&
        !onlyShapesReference(File, Index))
      File.attempt([&] {
        KernelUse Use =
            blame(C.Keyword.Location, [&] { return findKernel(File, Index); });
        for (const KernelUse &Earlier : Kernels)
          if (Earlier.Name == Use.Name)
            throw SourceError{
                .Location = Use.Written.Location,
                .Message = fmt::format("'{}' already has a launch description",
                                       Use.Name),
                .NoteLocation = Earlier.Written.Location,
                .Note = "it starts here"};
        Kernels.push_back(std::move(Use));
      });
  return Kernels;
}

/// Nothing in the file need instantiate a template as its clause does.
std::vector<KernelUse> instantiateKernels(Model &File) {
  std::vector<KernelUse> Kernels = findKernels(File);
  ParseJob Job = File.parse().unit().job();
  for (const KernelUse &Use : Kernels)
    Job.Epilogue += Use.epilogue({});
  if (Job.Epilogue.empty())
    return Kernels;
  File.File.read(std::move(Job), TranslationUnit::Stage::Parse,
                 File.parse().unit().consumer(), File.Report);
  File.Conditions.clear();
  return findKernels(File);
}

std::vector<Placeholder> placeholdersOf(const Model &File) {
  std::vector<Placeholder> Placeholders;
  for (const BoundTunable *T : File.Tunables) {
    Placeholders.push_back({T->Param.Name, T->Identifier, T->isMacro(),
                            T->Sites, spell(T->Param, T->Param.Default)});
    llvm::append_range(Placeholders.back().Sites, T->OtherSites);
    for (const Value &V : T->Param.Values)
      if (const auto *Type = std::get_if<std::string>(&V))
        Placeholders.back().Types.push_back(*Type);
  }
  return Placeholders;
}

/// Outside a launch description, a clause may use the sizes of any kernel.
Scope scopeOf(Model &File, const Clause &C,
              const std::vector<KernelUse> &Kernels) {
  Scope S{File, Scope::Mode::Clause, C.Parent->Begin};
  for (const KernelUse &Use : Kernels)
    if (Use.Clauses.Kernel == C.Kernel)
      return Use.Clauses.at(S.Where);
  for (const Clause &Other : File.File.Clauses)
    if (Other.Kind == ClauseKind::Problem)
      for (const ClauseItem &Size : Other.Items)
        if (!File.tunable(Size.Name.Text))
          S.Names[Size.Name.Text] = {Expr::name(Size.Name.Text)};
  return S;
}

void checkLet(
    Model &File, const Clause &C, const std::vector<KernelUse> &Kernels,
    std::set<std::pair<std::optional<std::size_t>, std::string>> &Seen) {
  Scope S = scopeOf(File, C, Kernels);
  S.BuiltIn = "time_ms";
  // It is read where it is used, and there these may have values.
  S.Names.try_emplace("i", Local{Expr::name("i")});
  for (const KernelUse &Use : Kernels)
    for (const auto &[Name, Given] : llvm::concat<const Locals::value_type>(
             Use.Clauses.Names, Use.Clauses.TemplateArguments))
      S.Names.try_emplace(Name, Local{Expr::name(Name)});
  for (const ClauseItem &Let : C.Items)
    File.attempt([&] {
      const bool Repeats = !Seen.emplace(C.Kernel, Let.Name.Text).second;
      if (Repeats || File.tunable(Let.Name.Text))
        reject(Let.Name.Location, "'{}' is already a {}", Let.Name.Text,
               Repeats ? "'let'" : "tunable");
      lower(S, Let.Value);
    });
}

void addRestriction(Model &File, const Clause &C,
                    const std::vector<KernelUse> &Kernels,
                    LoweredFile &Result) {
  const Expr Condition = lowerChecked(scopeOf(File, C, Kernels), C.Operands[0]);
  Restriction R{Condition.str(), spelling(C.Operands[0]), "restrict",
                File.parse().describe(C.Keyword.Location)};
  const bool OfTunables =
      !Condition.names().empty() &&
      llvm::all_of(Condition.names(), [&](const std::string &Name) {
        const BoundTunable *T = File.tunable(Name);
        return T ? !T->IsSize : Name.starts_with("device.");
      });
  for (Description &D : Result.Launches)
    if (!OfTunables && C.Kernel &&
        D.Where == File.parse().place(
                       File.File.Clauses[*C.Kernel].Items[0].Name.Location)) {
      for (const std::string &Name : Condition.names())
        if (File.tunable(Name))
          D.Tunables.insert(Name);
      return D.Alone.Restrictions.push_back(std::move(R));
    }
  Result.Restrictions.push_back(std::move(R));
}

void addHostAsserts(Model &File, const std::vector<KernelUse> &Kernels,
                    LoweredFile &Result) {
  const auto All = hostLaunches(File);
  for (const auto [Use, D] : llvm::zip_equal(Kernels, Result.Launches))
    for (const HostLaunch &Host : launchesOf(Use, Kernels, All))
      for (Restriction &R : liftHostAsserts(Use, D.Alone, Host)) {
        for (const std::string &Name : Expr::parse(R.Condition).names())
          if (File.tunable(Name))
            D.Tunables.insert(Name);
        D.Alone.Restrictions.push_back(std::move(R));
      }
}

void noteUnmeasured(Model &File, const Extractor &Cutter,
                    const std::vector<KernelUse> &Kernels) {
  for (const Declaration *D : File.parse().declarations().all(isKernel)) {
    if (llvm::any_of(
            Kernels,
            [&](const KernelUse &Use) { return Use.mayBe(*D->Node); }) ||
        File.isReference(*D->Node))
      continue;
    const Extract Cut = Cutter.kernel(*D->Node);
    if (Kernels.empty())
      Cutter.reportErrors(Cut);
    for (BoundTunable *T : File.Tunables)
      if (Cut.Tunables.contains(T->Param.Name) &&
          !llvm::is_contained(T->UnmeasuredKernels, D->QualifiedName))
        T->UnmeasuredKernels.push_back(D->QualifiedName);
  }
}

} // namespace

LoweredFile lowerFile(Model &File,
                      llvm::function_ref<void(const Lowering &)> Inspect) {
  std::vector<KernelUse> Kernels = instantiateKernels(File);
  LoweredFile Result{File.parse().unit().job().Path, File.Tunables};
  const Extractor Cutter(File.parse().unit(), placeholdersOf(File));
  for (KernelUse &Use : Kernels)
    if (std::optional<Description> D = describeLaunch(Use, Cutter))
      Result.Launches.push_back(std::move(*D));

  std::set<std::pair<std::optional<std::size_t>, std::string>> Lets;
  for (const Clause &C : File.File.Clauses) {
    if (C.Broken)
      continue;
    if (tunedPresence(File, C.Parent->Begin))
      File.warn({C.Parent->Begin,
                 "this directive is under an '#if' on a tunable, but holds for "
                 "every configuration; move it out"});
    if (C.Kind == ClauseKind::Let)
      checkLet(File, C, Kernels, Lets);
    if (C.Kind == ClauseKind::Restrict)
      File.attempt([&] { addRestriction(File, C, Kernels, Result); });
  }
  if (File.Report.failed())
    return Result;
  if (!File.Tunables.empty()) {
    llvm::append_range(Result.Restrictions, liftAssertions(File, Kernels));
    if (Kernels.size() == Result.Launches.size())
      addHostAsserts(File, Kernels, Result);
    noteUnmeasured(File, Cutter, Kernels);
  }
  for (Description &D : Result.Launches)
    settleCompiledSizes(File, D);
  if (!File.File.Clauses.empty() && Kernels.size() == Result.Launches.size())
    Inspect({File, Kernels, Cutter, Result});
  return Result;
}

} // namespace pragmatune

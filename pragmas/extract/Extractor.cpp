#include "pragmas/extract/Extractor.h"

#include "pragmas/extract/Errors.h"
#include "pragmas/extract/Print.h"
#include "pragmas/parse/Invocation.h"
#include "pragmas/parse/Libraries.h"
#include "runtime/support/BuiltInHeaders.h"

#include <clang/AST/Decl.h>

namespace pragmatune {
namespace {

void keepRoot(Slice &Code, const clang::NamedDecl &Root) {
  const Outline &Shape = *Code.Shape;
  for (const clang::Decl *D : Root.redecls())
    Code.keep(Shape.itemAt(D->getLocation()));
}

void keepPragmas(Slice &Code, StringRef Names) {
  const Outline &Shape = *Code.Shape;
  for (const int Index : Shape.itemsOf(Item::Pragma))
    if (isListed(Shape.Code.Pieces[Shape.Items[Index].Pieces[0]][2], Names))
      Code.keep(Index);
}

/// Keeps the checks on the code's own tunables, so that a variant fails to
/// compile where the user's build would.
void keepChecks(Slice &Code) {
  const Outline &Shape = *Code.Shape;
  for (const int Index : Shape.itemsOf(Item::Check)) {
    if (Code.has(Index))
      continue;
    Slice Check(Shape, Code.Placeholders, Code.Where);
    Check.keep(Index);
    if (!Check.Reached.empty() &&
        std::ranges::includes(Code.Reached, Check.Reached))
      Code.keep(Index);
  }
}

/// Keeps the macros that a system header may read.
void keepSettings(Slice &Code) {
  const Outline &Shape = *Code.Shape;
  int LastInclude = Nowhere;
  for (const auto &[At, Header] : Shape.Code.Headers)
    if (Code.has(Shape.ItemOf[At]))
      LastInclude = At;
  for (int At = 0; At < LastInclude; ++At)
    if (const Piece &P = Shape.Code.Pieces[At];
        P.Kind == Piece::Macro && !P.takesArguments() &&
        isListed(P[2], "NDEBUG _*_SOURCE _USE_* __CUDA_NO_* __HIP_NO_* CUB_* "
                       "CCCL_* THRUST_* HIP_* CUTLASS_* EIGEN_* GLM_* CL_*"))
      Code.keep(Shape.ItemOf[At]);
}

/// Keeps braces that cannot be paired, and namespaces that are only named.
void keepFrames(Slice &Code) {
  const Outline &Shape = *Code.Shape;
  for (const int Index : Shape.itemsOf(Item::LooseBraces))
    Code.keep(Index);
  for (const auto &[Name, Frames] : Shape.Namespaces)
    if (Name != "std" && Code.Words.contains(Name))
      for (const int Frame : Frames)
        Code.keep(Frame);
}

/// Keeps the names in a tunable's default, and the type that it is cast to.
void keepValue(Slice &Code, const Placeholder &Tunable) {
  Code.keepNamesIn(Tunable.Default);
  for (const EditSite &Site : Tunable.Sites)
    if (Site.Length > 0 && !Site.Before.empty())
      Code.keepNamesIn(Site.Before);
}

Extract cut(const Extractor &Source, const Outline &Shape, Side Where,
            const clang::NamedDecl &Root, const SourceText &AlsoNeeded) {
  const ArrayRef<Placeholder> Placeholders = Source.placeholders();
  auto Code = std::make_shared<Slice>(Shape, Placeholders, Where);
  keepRoot(*Code, Root);
  Code->keepNamesIn(AlsoNeeded);
  keepPragmas(*Code, "OPENCL STDC pack");
  Code->keepUnnamed();
  if (const auto &Read = Shape.Code.Unit.macrosReadByLibraries();
      !Read.empty() && usesLibraryFolder(*Code))
    Code->keepNamesIn(llvm::join(Read, " "));

  Extract Result{.Code = {.Name = Shape.Code.Unit.job().Path},
                 .Digest = digestSlice(*Code),
                 .Kept = Code,
                 .Definitions = Source.definitions([&](StringRef Macro) {
                   return Code->Words.contains(Macro);
                 })};
  const std::set<int> Open = Code->Reached;
  for (const int Index : Open)
    Result.Tunables.insert(Placeholders[Index].Name);

  // The rest lets the code compile, and does not change what it does.
  keepChecks(*Code);
  for (const int Index : Open)
    keepValue(*Code, Placeholders[Index]);
  Code->keepUnnamed();
  for (const std::string &Header : keepHeaders(*Code))
    Result.Code.Text += fmt::format("#include <{}>\n", Header);
  keepPragmas(*Code, "clang GCC push_macro pop_macro nv_diag* diag_*");
  keepSettings(*Code);
  keepFrames(*Code);
  for (std::set<int> Done = Open; Done != Code->Reached;)
    for (const int Index : Done = Code->Reached)
      keepValue(*Code, Placeholders[Index]);
  Result.Code.Text += printSlice(*Code, Open, Root);
  return Result;
}

/// What nvcc and hipcc give to host code with no `#include`.
std::string hostPrelude(const Slice &Code) {
  const ParseJob &Job = Code.Shape->Code.Unit.job();
  std::string Text = prelude("Host.h").str();
  if (!Job.Dialect && !llvm::is_contained(Job.ForcedIncludes, toolkitTypes()))
    return Text;
  Text += "#include <math.h>\n#include <stdlib.h>\n#include <string.h>\n";
  Text += prelude("Types.h");
  if (Job.Dialect)
    Text +=
        fmt::format("#define {} 1\n",
                    Job.Dialect == Language::HIP ? "__HIPCC__" : "__CUDACC__") +
        prelude("HostMath.h").str();
  if (Code.needs(libraryOf("cuComplex.h")->Names))
    Text += cpuPreludeText("Complex.h");
  return Text;
}

} // namespace

Extractor::Extractor(TranslationUnit &Unit,
                     std::vector<Placeholder> Placeholders)
    : Unit(Unit), Placeholders(std::move(Placeholders)) {
  runOnLargeStack(
      [&] { Shape = std::make_unique<Outline>(Unit, this->Placeholders); });
}

Extractor::~Extractor() = default;

Extract Extractor::kernel(const clang::NamedDecl &Kernel,
                          const SourceText &AlsoNeeded) const {
  Extract Result = cut(*this, *Shape, Side::Device, Kernel, AlsoNeeded);
  if (Unit.job().Dialect != Language::OpenCL)
    for (const StringRef Name : Result.Kept->MayBeForeign.keys())
      Result.Code.LibraryNames.push_back(Name.str());
  llvm::sort(Result.Code.LibraryNames);
  for (const std::string &Flag : Unit.job().Flags)
    if (llvm::none_of(Placeholders, [&](const Placeholder &H) {
          return H.IsMacro && H.Identifier == macroOfFlag(Flag);
        }))
      Result.Code.Flags.push_back(Flag);
  return Result;
}

Extract Extractor::hostFunction(const clang::NamedDecl &Function,
                                const SourceText &Call) const {
  Extract Result = cut(*this, *Shape, Side::Host, Function, Call);
  Result.Code.Text.insert(0, hostPrelude(*Result.Kept));
  for (const std::string &Flag : Unit.job().Flags)
    if (Flag.starts_with("-I"))
      Result.Code.Flags.push_back(Flag);
  return Result;
}

std::set<std::string>
Extractor::definitions(llvm::function_ref<bool(StringRef)> IsUsed) const {
  std::map<StringRef, std::string> LastFlags;
  for (const std::string &Flag : Unit.job().Flags)
    if (const StringRef Macro = macroOfFlag(Flag);
        !Macro.empty() && IsUsed(Macro))
      LastFlags[Macro] = Flag;
  for (const Placeholder &Tunable : Placeholders)
    if (Tunable.IsMacro)
      LastFlags.erase(Tunable.Identifier);
  const auto Flags = llvm::make_second_range(LastFlags);
  return {Flags.begin(), Flags.end()};
}

bool Extractor::reportErrors(const Extract &Code) const {
  return reportErrorsIn(*Code.Kept, Unit);
}

} // namespace pragmatune

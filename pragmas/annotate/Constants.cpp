#include "pragmas/annotate/Constants.h"

#include <bit>
#include <fmt/format.h>

using namespace clang;

namespace pragmatune {
namespace {

/// No block is larger, and a larger constant is most likely a size of the data.
constexpr std::int64_t MostThreads = 1024;

/// Names for what the algorithm or the hardware fixes.
bool soundsFixed(StringRef Name) {
  return llvm::any_of(
             llvm::split("warp wave radius filter bins channels iter halo",
                         ' '),
             [&](StringRef Word) { return Name.contains_insensitive(Word); }) &&
         !Name.contains_insensitive("warps");
}

} // namespace

std::string CandidateConstant::clause() const {
  const std::int64_t Near = std::bit_floor<std::uint64_t>(Default);
  std::int64_t Least = std::max<std::int64_t>(Near / 4, 1);
  std::int64_t Most = std::clamp<std::int64_t>(Near * 4, 8, MostThreads);
  if (Reaches == Use::WholeBlock) {
    Least = std::min<std::int64_t>(32, Near);
    Most = MostThreads;
  }
  return fmt::format("param({}: pow2({}, {}){})", Name, Least, Most,
                     Near == Default ? "" : fmt::format(", {}", Default));
}

CandidateConstants::CandidateConstants(const Snapshot &Parse) : Parse(Parse) {
  for (const auto &Entry : Parse.preprocessor().macros())
    if (const std::string Name = Entry.first->getName().str();
        Parse.branches().definitions(Name).size() == 1)
      for (const MacroInfo *Macro : Parse.macros(Name))
        if (Macro->isObjectLike())
          add(Name, Macro->getDefinitionLoc(), Parse.body(*Macro));
  for (const Declaration *D : Parse.declarations().all(isConstant))
    if (const auto *Variable = dyn_cast<VarDecl>(D->Node);
        Variable && Variable->getType()->isIntegerType())
      add(Variable->getNameAsString(), Variable->getLocation(),
          Parse.lex(Variable->getInit()->getSourceRange()));
}

void CandidateConstants::add(const std::string &Name, SourceLocation Defined,
                             TokenSpan Written) {
  Written = withoutBrackets(Written);
  std::int64_t Number = 0;
  if (Written.size() == 1 && Defined.isFileID() &&
      Parse.sources().isWrittenInMainFile(Defined) &&
      !StringRef(Written[0].Text).rtrim("uUlL").getAsInteger(0, Number) &&
      Number > 0 && Number <= MostThreads && !soundsFixed(Name))
    ByDefinition[Defined] =
        &All.emplace_back(CandidateConstant{Name, Number, Defined});
}

CandidateConstant *CandidateConstants::named(const Token &T) {
  const MacroInfo *Macro = Parse.visibleMacro(T.Text, T.Location);
  const Declaration *D =
      Macro ? nullptr : Parse.declarations().visible(T.Text, T.Location);
  const auto Found = ByDefinition.find(Macro ? Macro->getDefinitionLoc()
                                       : D   ? D->Node->getLocation()
                                             : SourceLocation());
  return Found == ByDefinition.end() ? nullptr : Found->second;
}

std::vector<CandidateConstant *> CandidateConstants::in(TokenSpan Run) {
  std::vector<CandidateConstant *> Found;
  std::set<std::string> Seen;
  for (Tokens Pending = Run.vec(); !Pending.empty();) {
    const Token T = Pending.back();
    Pending.pop_back();
    if (!T.isIdentifier() || !Seen.insert(T.Text).second)
      continue;
    if (CandidateConstant *K = named(T)) {
      Found.push_back(K);
    } else if (const MacroInfo *Macro =
                   Parse.visibleMacro(T.Text, T.Location)) {
      for (Token &Inner : Parse.body(*Macro)) {
        Inner.Location = T.Location;
        Pending.push_back(std::move(Inner));
      }
    } else if (const Declaration *D = Parse.declarations().visible(
                   T.Text, T.Location, isConstant)) {
      llvm::append_range(Pending, tokensOf(Parse, *D->Node));
    }
  }
  return Found;
}

void CandidateConstants::mark(TokenSpan Run, CandidateConstant::Use How) {
  for (CandidateConstant *K : in(Run))
    K->Reaches = std::max(K->Reaches, How);
}

void CandidateConstants::markUsesIn(TokenSpan Function) {
  for (const ForLoop &Loop : forLoops(Function))
    mark(Loop.Test, CandidateConstant::Use::Loop);
  for (TokenSpan Run = Function; Run.size() > 3; Run = Run.drop_front())
    if (startsWith(Run, "# pragma unroll"))
      mark(Run[3], CandidateConstant::Use::Unroll);
    else if (startsWith(Run, "__shared__|__local|local"))
      mark(firstExpression(Run), CandidateConstant::Use::SharedArray);
}

} // namespace pragmatune

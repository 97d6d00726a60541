// The check `unroll-macro`.

#include "pragmas/lint/FileRanges.h"
#include "pragmas/lint/Reviewers.h"
#include "runtime/support/Text.h"

using namespace clang;

namespace pragmatune {
namespace {

bool isForOtherCompilers(const Snapshot &Parse, SourceLocation Location) {
  for (const IfBranch *Around : Parse.branches().around(Location))
    for (const IfBranch *B = Around; B; B = B->Previous)
      if (llvm::any_of(B->Condition, [](const Token &T) {
            return StringRef(T.Text).starts_with("__") && T != "__CUDA_ARCH__";
          }))
        return true;
  return false;
}

/// A constant before the pragma, where a declaration may stand there.
std::optional<Replacement> fixOf(const Snapshot &Parse, const Token &Before,
                                 TokenSpan Pragma) {
  if (!startsWith(Before, ";|{|}"))
    return std::nullopt;
  const SourceManager &Sources = Parse.sources();
  const Token &Macro = Pragma.back();
  const std::string Name =
      fmt::format("{}_{}", StringRef(Macro.Text).lower(),
                  Sources.getExpansionLineNumber(Macro.Location));
  const FileRange Where = fileRangeOf(Pragma, Sources);
  const StringRef Bytes =
      Sources.getBufferData(Sources.getFileID(Macro.Location));
  const StringRef Break = lineBreakOf(Bytes);
  return Replacement{
      Where,
      fmt::format("constexpr int {0} = {1};{2}{3}#pragma unroll {0}", Name,
                  Macro.Text, Break.str(),
                  Bytes.take_front(Where.Offset).rsplit('\n').second.str())};
}

} // namespace

void findUnrollMacros(const Snapshot &Parse, Review &Into) {
  if (Parse.unit().job().Dialect != Language::CUDA)
    return;
  for (const Declaration *D : Parse.declarations().all(isDeviceFunction)) {
    const Tokens Function = tokensOf(Parse, *D->Node);
    for (std::size_t I = 1; I + 4 < Function.size(); ++I) {
      const TokenSpan Run = TokenSpan(Function).drop_front(I);
      if (!startsWith(Run, "# pragma unroll"))
        continue;
      const bool InBrackets = Run[3] == "(";
      const Token &Count = Run[3 + InBrackets];
      const auto Line = [&](const Token &T) { return Parse.place(T.Location); };
      if (Line(Count) != Line(Run[0]) ||
          !Parse.visibleMacro(Count.Text, Count.Location) ||
          isForOtherCompilers(Parse, Count.Location))
        continue;
      const bool Alone = !InBrackets && Line(Run[4]) != Line(Count);
      Into.Findings.push_back(
          {"unroll-macro", fileRangeOf(Count, Parse.sources()),
           fmt::format("nvcc does not expand the macro '{}' here; give "
                       "'#pragma unroll' a constexpr variable",
                       Count.Text),
           Alone ? fixOf(Parse, Function[I - 1], Run.take_front(4))
                 : std::nullopt});
    }
  }
}

} // namespace pragmatune

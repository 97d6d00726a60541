#include "pragmas/lower/OtherDefinitions.h"

#include "pragmas/host/Patterns.h"
#include "pragmas/lower/HostCode.h"
#include "pragmas/lower/Macros.h"
#include "pragmas/lower/ValueType.h"
#include "pragmas/parse/BuildMacros.h"

#include <clang/Lex/MacroInfo.h>

using namespace clang;

namespace pragmatune {
namespace {

/// Returns the value in a line such as `constexpr int B = 32;`, or nothing.
TokenSpan valueIn(const RawDirective &Line, const BoundTunable &T) {
  if (T.isMacro())
    return Line.Body;
  const TokenSpan Body = Line.Body;
  const TokenSpan After = Body.drop_until([&](const Token &Word) {
                                return Word.Location == Line.Location;
                              })
                              .drop_front();
  if (Body[0] == "typedef")
    return Body.drop_front().drop_back(After.size() + 1);
  if (After.empty() || T.Form == BindingForm::TemplateDefault)
    return {};
  if (After[0] == "{")
    return inside(After, 0);
  const TokenSpan Value = firstExpression(After.drop_front());
  const bool EndsInLine =
      Value.size() + 1 < After.size() || T.Form == BindingForm::Enumerator;
  return After[0] == "=" && EndsInLine ? Value : TokenSpan();
}

/// Returns whether the name tells devices of one vendor and language apart.
bool isModelName(StringRef Name) {
  return isAbsentOnHost(Name) ||
         (isDeviceName(Name) && Name.starts_with("cl_"));
}

const IfBranch *firstOfGroup(const IfBranch *B) {
  while (B->Previous)
    B = B->Previous;
  return B;
}

/// Returns whether two places are in different branches of one `#if`.
bool exclude(const Branches &Ifs, SourceLocation One, SourceLocation Other) {
  for (const IfBranch *A : Ifs.around(One))
    for (const IfBranch *B : Ifs.around(Other))
      if (A != B && firstOfGroup(A) == firstOfGroup(B))
        return true;
  return false;
}

class DefinitionFinder {
public:
  DefinitionFinder(const Scope &Here, const Token &Name, BoundTunable &T)
      : Here(Here), File(Here.File), Parse(File.parse()), Ifs(Parse.branches()),
        Name(Name), T(T), Own(Parse.locate(T.Definition)) {}

  void run() {
    for (const RawDirective &Other : T.isMacro()
                                         ? Ifs.definitions(T.Identifier)
                                         : Ifs.declarations(T.Identifier)) {
      if (Parse.place(Other.Location) == T.Definition ||
          (!T.isMacro() && !exclude(Ifs, Own, Other.Location)))
        continue;
      if (tunedPresence(File, Own) && tunedPresence(File, Other.Location))
        add(Other, /*IsWritten=*/true);
      else if (isForAnotherTarget(Other.Location))
        add(Other,
            isForAnotherDevice(Other.Location) &&
                (!Parse.unit().job().hasOneTarget() || hostMayTake(Other)));
    }
  }

private:
  bool isForAnotherTarget(SourceLocation Other) const {
    const auto IsInUse = [&](const MacroInfo *Macro) {
      return Macro->getDefinitionLoc() == Other && Macro->isUsed();
    };
    return (Ifs.dependsOn(Own, isTargetName) ||
            Ifs.dependsOn(Other, isTargetName)) &&
           mayBePresent(File, Other, isTargetName) &&
           llvm::none_of(Parse.macros(T.Identifier), IsInUse);
  }

  /// Unlike the device, the compiler and the toolkit are always known.
  bool isForAnotherDevice(SourceLocation Other) const {
    return (Ifs.dependsOn(Own, isModelName) ||
            Ifs.dependsOn(Other, isModelName)) &&
           mayBePresent(File, Other, isModelName);
  }

  /// The host's pass sees no architecture, and so takes a branch of its own. It
  /// must agree with the device on every architecture.
  bool hostMayTake(const RawDirective &Other) const {
    if (!Ifs.dependsOn(Own, isAbsentOnHost) &&
        !Ifs.dependsOn(Other.Location, isAbsentOnHost))
      return false;
    // Sources that are not read may include a header.
    const bool IsInHeader = !Parse.sources().isInMainFile(Own);
    const EditSite &Site = T.Sites[0];
    return readByHost(File).contains(T.Param.Name) ||
           (IsInHeader && spelling(withoutBrackets(valueIn(Other, T))) ==
                              Parse.unit().contents()[Site.File].substr(
                                  Site.Offset, Site.Length));
  }

  void add(const RawDirective &Other, bool IsWritten) {
    const TokenSpan Value = withoutBrackets(valueIn(Other, T));
    if (Value.empty() && !IsWritten)
      return;
    if (Value.empty())
      throw SourceError{
          .Location = Name.Location,
          .Message = fmt::format("'{}' cannot be tuned: its definition in "
                                 "another branch has no value to replace",
                                 Name.Text),
          .NoteLocation = Other.Location,
          .Note = "write it on one line, as 'NAME = VALUE'"};
    EditSite Site = siteOf(Parse, Value);
    if (!T.isType())
      keepValueType(Here, Value, T.isMacro(), Site);
    (IsWritten ? T.Sites : T.OtherSites).push_back(std::move(Site));
    T.Follows |= IsWritten;
  }

  const Scope &Here;
  Model &File;
  Snapshot &Parse;
  const Branches &Ifs;
  const Token &Name;
  BoundTunable &T;
  SourceLocation Own;
};

} // namespace

void addOtherDefinitions(const Scope &Here, const Token &Name,
                         BoundTunable &T) {
  if (!T.Sites.empty() && T.Form != BindingForm::FlagMacro &&
      T.Form != BindingForm::Marked && T.Form != BindingForm::Variable)
    DefinitionFinder(Here, Name, T).run();
}

} // namespace pragmatune

#include "pragmas/parse/MacroScopes.h"

#include "pragmas/parse/BuildMacros.h"
#include "pragmas/parse/Libraries.h"

#include <clang/Lex/Preprocessor.h>

namespace pragmatune {

using namespace clang;

namespace {

constexpr StringRef EndOfPrelude = "__pragmatune_end_of_prelude";

/// The user's macros come after the prelude, whose names they could break.
std::string commandLineText(const ParseJob &Job) {
  std::string Text = fmt::format("#undef {}\n", EndOfPrelude.str());
  for (const auto &[Name, Value] : buildMacros(Job))
    Text += fmt::format("#undef {0}\n#define {0} {1}\n", Name, Value);
  for (const StringRef Flag : Job.Flags) {
    if (!isListed(Flag, "-D* -U*"))
      continue;
    const auto [Name, Value] = Flag.drop_front(2).split('\n').first.split('=');
    Text += fmt::format("#undef {}\n", Name.split('(').first.str());
    if (Flag.starts_with("-D"))
      Text += fmt::format("#define {} {}\n\n", Name.str(),
                          Flag.contains('=') ? Value.str() : "1");
  }
  for (const auto &[Name, Value] : Job.Defines)
    Text += fmt::format("#undef {0}\n#define {0} {1}\n", Name, Value);
  for (const std::string &File : Job.ForcedIncludes)
    Text += fmt::format("#include \"{}\"\n", File);
  return "# 1 \"<command line>\" 1\n" + Text + "# 1 \"<built-in>\" 2\n";
}

/// Macros that have one definition in force, and another in reserve.
class MacroSwap {
public:
  explicit MacroSwap(Preprocessor &PP) : PP(PP) {}

  /// Keeps the present definition of Name, if any, as the original.
  void add(StringRef Name) {
    IdentifierInfo *Macro = PP.getIdentifierInfo(Name);
    Reserve.try_emplace(Macro, PP.getMacroInfo(Macro));
  }

  void useOriginals(bool Wanted, SourceLocation Where) {
    if (std::exchange(HasOriginals, Wanted) != Wanted)
      for (auto &[Name, Other] : Reserve)
        define(Name, std::exchange(Other, PP.getMacroInfo(Name)), Where);
  }

  /// A null Definition undefines the macro.
  void define(IdentifierInfo *Name, MacroInfo *Definition,
              SourceLocation Where) {
    if (Definition)
      PP.appendDefMacroDirective(Name, Definition, Where);
    else if (PP.isMacroDefined(Name))
      PP.appendMacroDirective(Name, new (PP.getPreprocessorAllocator())
                                        UndefMacroDirective(Where));
  }

private:
  Preprocessor &PP;
  llvm::MapVector<IdentifierInfo *, MacroInfo *> Reserve;
  bool HasOriginals = false;
};

class MacroScopes : public PPCallbacks {
public:
  MacroScopes(TranslationUnit &Unit, std::set<std::string> &ReadByLibraries)
      : Unit(Unit), PP(Unit.preprocessor()), ReadByLibraries(ReadByLibraries),
        OfCompiler(PP), OfTunables(PP) {}

  void MacroUndefined(const Token &Name, const MacroDefinition &,
                      const MacroDirective *) override {
    if (Name.getIdentifierInfo()->getName() != EndOfPrelude)
      return;
    std::vector<StringRef> Absent;
    for (const auto &Entry : PP.macros())
      if (isAbsentInBuild(Unit.job(), Entry.first->getName()))
        Absent.push_back(Entry.first->getName());
    for (const StringRef Macro : Absent) {
      OfCompiler.add(Macro);
      OfCompiler.define(PP.getIdentifierInfo(Macro), nullptr,
                        Name.getLocation());
    }
    for (const StringRef Macro : {"__NVCC__", "__GNUC__"})
      OfCompiler.add(Macro);
    for (const auto &[Macro, Value] : Unit.job().Defines)
      OfTunables.add(Macro);
  }

  void FileChanged(SourceLocation Where, FileChangeReason Reason,
                   SrcMgr::CharacteristicKind, FileID) override {
    if (Reason != EnterFile && Reason != ExitFile)
      return;
    const FileID File = Unit.sources().getFileID(Where);
    const OptionalFileEntryRef Entry =
        Unit.sources().getFileEntryRefForID(File);
    const bool IsForeign = Entry && !Unit.isUserFile(File);
    InLibrary = IsForeign && Unit.job().isLibrary(Entry->getName());
    OfCompiler.useOriginals(IsForeign, Where);
    // The user's build gives a library its `-D` flags too.
    OfTunables.useOriginals(IsForeign && (!InLibrary || Unit.job().IsCompanion),
                            Where);
  }

  void MacroExpands(const Token &Name, const MacroDefinition &Macro,
                    SourceRange, const MacroArgs *) override {
    noteRead(Name, Macro);
  }
  void Defined(const Token &Name, const MacroDefinition &Macro,
               SourceRange) override {
    noteRead(Name, Macro);
  }
  void Ifdef(SourceLocation, const Token &Name,
             const MacroDefinition &Macro) override {
    noteRead(Name, Macro);
  }
  void Ifndef(SourceLocation, const Token &Name,
              const MacroDefinition &Macro) override {
    noteRead(Name, Macro);
  }

private:
  void noteRead(const Token &Name, const MacroDefinition &Macro) {
    if (!InLibrary || !Macro)
      return;
    const std::string Text = Name.getIdentifierInfo()->getName().str();
    if (Unit.job().Defines.contains(Text) ||
        Unit.isUserFile(
            Unit.sources().getFileID(Macro.getMacroInfo()->getDefinitionLoc())))
      ReadByLibraries.insert(Text);
  }

  TranslationUnit &Unit;
  Preprocessor &PP;
  std::set<std::string> &ReadByLibraries;
  MacroSwap OfCompiler, OfTunables;
  bool InLibrary = false;
};

} // namespace

void installMacroScopes(TranslationUnit &Unit,
                        std::set<std::string> &ReadByLibraries) {
  Preprocessor &PP = Unit.preprocessor();
  PP.setPredefines(PP.getPredefines() + commandLineText(Unit.job()));
  PP.addPPCallbacks(std::make_unique<MacroScopes>(Unit, ReadByLibraries));
}

} // namespace pragmatune

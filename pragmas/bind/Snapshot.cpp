#include "pragmas/bind/Snapshot.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Lookup.h>
#include <fmt/format.h>

using namespace clang;

namespace pragmatune {

Snapshot::Snapshot(ParseJob Job, TranslationUnit::Stage Last,
                   DiagnosticConsumer &Consumer)
    : Unit(std::move(Job), Last, Consumer,
           [&](Preprocessor &PP) { collectDirectives(PP, Directives); }),
      Conditionals(Unit.preprocessor()) {
  if (Last == TranslationUnit::Stage::Parse)
    Names.emplace(Unit.context());
}

std::vector<const MacroInfo *> Snapshot::macros(const std::string &Name) const {
  std::vector<const MacroInfo *> Found;
  const Preprocessor &PP = preprocessor();
  for (const MacroDirective *D =
           PP.getLocalMacroDirectiveHistory(PP.getIdentifierInfo(Name));
       D; D = D->getPrevious())
    if (const auto *Definition = dyn_cast<DefMacroDirective>(D))
      Found.push_back(Definition->getInfo());
  std::ranges::reverse(Found);
  // One that was hidden from a system header has come back since.
  Found.erase(llvm::unique(Found), Found.end());
  return Found;
}

const MacroInfo *Snapshot::visibleMacro(const std::string &Name,
                                        SourceLocation Location) const {
  const Preprocessor &PP = preprocessor();
  const MacroDirective *History =
      PP.getLocalMacroDirectiveHistory(PP.getIdentifierInfo(Name));
  if (!History)
    return nullptr;
  return History
      ->findDirectiveAtLoc(sources().getExpansionLoc(Location), sources())
      .getMacroInfo();
}

const MacroInfo *Snapshot::nextMacro(const std::string &Name,
                                     SourceLocation Location) const {
  for (const MacroInfo *Macro : macros(Name))
    if (isUsers(Macro->getDefinitionLoc()) &&
        sources().isBeforeInTranslationUnit(Location,
                                            Macro->getDefinitionLoc()))
      return Macro;
  return nullptr;
}

Tokens Snapshot::body(const MacroInfo &Macro) const {
  Tokens Body;
  for (const clang::Token &T : Macro.tokens())
    Body.push_back(makeToken(T, preprocessor()));
  return withMarks(std::move(Body));
}

const NamedDecl *Snapshot::global(const std::string &Name) const {
  SmallVector<StringRef> Parts;
  StringRef(Name).split(Parts, "::", -1, false);
  const DeclContext *Scope = context().getTranslationUnitDecl();
  const NamedDecl *Found = nullptr;
  for (const StringRef Part : Parts) {
    if (!Scope)
      return nullptr;
    LookupResult Candidates(Unit.sema(), &context().Idents.get(Part),
                            SourceLocation(), Sema::LookupOrdinaryName);
    Candidates.suppressDiagnostics();
    Unit.sema().LookupQualifiedName(Candidates,
                                    const_cast<DeclContext *>(Scope));
    // In C, a struct's tag is no ordinary name.
    const NamedDecl *First =
        Candidates.empty()
            ? Scope->lookup(Candidates.getLookupName()).find_first<TagDecl>()
            : *Candidates.begin();
    if (!First)
      return nullptr;
    Found = First->getUnderlyingDecl();
    const auto *Tag = dyn_cast<TagDecl>(Found);
    Scope = Tag ? static_cast<const DeclContext *>(Tag->getDefinition())
                : dyn_cast<NamespaceDecl>(Found);
  }
  return Found;
}

Tokens Snapshot::withMarks(Tokens Run) const {
  if (Marked.empty())
    return Run;
  for (Token &T : Run)
    if (T.Kind != Token::Class::Punctuation && T.Location.isValid() &&
        T.Location.isFileID())
      if (const auto Mark = Marked.find(
              {place(T.Location).File, sources().getFileOffset(T.Location)});
          Mark != Marked.end())
        T = {Token::Class::Identifier, Mark->second, T.Location, T.SpaceBefore,
             /*IsMarked=*/true};
  return Run;
}

Tokens Snapshot::lex(SourceRange Range) const {
  return withMarks(lexRange(Range, preprocessor()));
}

bool Snapshot::isUsers(SourceLocation Location) const {
  return isUserCode(Location, sources());
}

Place Snapshot::place(SourceLocation Location) const {
  if (!isUsers(Location))
    return {};
  const auto [File, Offset] = sources().getDecomposedExpansionLoc(Location);
  std::string &Path = Paths[File];
  if (Path.empty())
    Path = Unit.realPath(File);
  return {Path, sources().getLineNumber(File, Offset)};
}

SourceLocation Snapshot::locate(const Place &Where) const {
  for (const FileID File : Conditionals.files())
    if (place(sources().getLocForStartOfFile(File)).File == Where.File)
      return sources().translateLineCol(File, Where.Line, 1);
  return {};
}

std::string Snapshot::describe(SourceLocation Location) const {
  Location = sources().getExpansionLoc(Location);
  StringRef File = sources().getFilename(Location);
  File.consume_front("./");
  return fmt::format("{}:{}", File.str(),
                     sources().getExpansionLineNumber(Location));
}

} // namespace pragmatune

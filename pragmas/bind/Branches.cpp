#include "pragmas/bind/Branches.h"

#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace pragmatune {
namespace {

/// Line starts with `#` and the name of a conditional directive.
Tokens conditionOf(TokenSpan Line) {
  const Token &Name = Line[1];
  Tokens Condition;
  if (Name.Text.ends_with("ndef"))
    Condition.push_back({Token::Class::Punctuation, "!", Name.Location});
  if (Name.Text.ends_with("def"))
    Condition.push_back({Token::Class::Identifier, "defined", Name.Location});
  if (Name != "else")
    llvm::append_range(Condition, Line.drop_front(2));
  return Condition;
}

} // namespace

bool isUserCode(SourceLocation Location, const SourceManager &Sources) {
  if (Location.isInvalid())
    return false;
  Location = Sources.getExpansionLoc(Location);
  return !Sources.isInSystemHeader(Location) &&
         Sources.getFileEntryRefForID(Sources.getFileID(Location));
}

Branches::Branches(const Preprocessor &PP) : PP(PP) {
  const SourceManager &Sources = PP.getSourceManager();
  for (unsigned I = 1; I < Sources.local_sloc_entry_size(); ++I) {
    const SrcMgr::SLocEntry &Entry = Sources.getLocalSLocEntry(I);
    const auto Start = SourceLocation::getFromRawEncoding(Entry.getOffset());
    if (Entry.isFile() && isUserCode(Start, Sources))
      scan(Sources.getFileID(Start));
  }
}

void Branches::scan(FileID File) {
  const SourceManager &Sources = PP.getSourceManager();
  Lexer Raw(File, Sources.getBufferOrFake(File), Sources, PP.getLangOpts());
  const IfBranch *Current = Innermost[File][0];
  clang::Token Next;
  for (Raw.LexFromRawLexer(Next); Next.isNot(tok::eof);) {
    Tokens Line;
    do {
      Line.push_back(makeToken(Next, PP));
      Raw.LexFromRawLexer(Next);
    } while (Next.isNot(tok::eof) && !Next.isAtStartOfLine());
    const bool IsDirective = Line.size() > 1 && Line[0] == "#";
    if (!IsDirective || Line.size() < 3 || Line[1] != "pragma" ||
        Line[2] != "tune")
      noteWords(Line);
    if (!IsDirective && Current)
      noteDeclarations(Line);
    if (!IsDirective)
      continue;
    const std::size_t Known = All.size();
    Current = directive(Line, Current);
    if (All.size() > Known)
      Starts.push_back(Next.getLocation());
    Innermost[File][Sources.getFileOffset(Line.back().Location) + 1] = Current;
  }
}

void Branches::noteWords(TokenSpan Line) {
  for (const Token &T : Line) {
    if (!T.isIdentifier())
      continue;
    if ((T == "static_assert" || T == "_Static_assert") && Line[0] != "#")
      StaticAsserts.push_back(T.Location);
    SourceLocation &First = FirstUses[T.Text];
    if (First.isInvalid() ||
        PP.getSourceManager().isBeforeInTranslationUnit(T.Location, First))
      First = T.Location;
  }
}

void Branches::noteDeclarations(TokenSpan Line) {
  const bool Ends = Line[0] == "}" || llvm::is_contained(Line, "typedef");
  for (std::size_t I = 1; I < Line.size(); ++I) {
    const Token &Before = Line[I - 1];
    const StringRef Next =
        I + 1 < Line.size() ? StringRef(Line[I + 1].Text) : "";
    if (Line[I].isIdentifier() &&
        (Before == "struct" || Before == "class" || Before == "void" ||
         (Ends && (Next == ";" || Next == "[")) ||
         (Before.isIdentifier() && (Next == "=" || Next == "{"))))
      Declared[Line[I].Text].push_back({Line[I].Location, Line.vec()});
  }
}

const IfBranch *Branches::directive(TokenSpan Line, const IfBranch *Current) {
  const Token &Name = Line[1];
  if (Name == "if" || Name == "ifdef" || Name == "ifndef")
    return &All.emplace_back(IfBranch{conditionOf(Line), Current});
  if (Current && (Name == "else" || Name.Text.starts_with("elif")))
    return &All.emplace_back(
        IfBranch{conditionOf(Line), Current->Parent, Current});
  if (Current && Name == "endif")
    return Current->Parent;
  if (Name == "error")
    Errors.push_back({Name.Location, Line.drop_front(2).vec()});
  if (Name == "define" && Line.size() > 2)
    Definitions[Line[2].Text].push_back(
        {Line[2].Location, Line.drop_front(3).vec()});
  return Current;
}

std::vector<const IfBranch *> Branches::around(SourceLocation Location) const {
  const SourceManager &Sources = PP.getSourceManager();
  std::vector<const IfBranch *> Found;
  while (Location.isValid()) {
    const auto [File, Offset] = Sources.getDecomposedExpansionLoc(Location);
    if (const auto InFile = Innermost.find(File); InFile != Innermost.end())
      for (const IfBranch *B =
               std::prev(InFile->second.upper_bound(Offset))->second;
           B; B = B->Parent)
        Found.push_back(B);
    Location = Sources.getIncludeLoc(File);
  }
  return Found;
}

bool Branches::dependsOn(const IfBranch &Branch,
                         bool (*IsCause)(StringRef)) const {
  std::vector<TokenSpan> Pending;
  llvm::DenseSet<const IfBranch *> SeenBranches;
  const auto Add = [&](const IfBranch *B) {
    for (; B && SeenBranches.insert(B).second; B = B->Previous)
      Pending.emplace_back(B->Condition);
  };
  Add(&Branch);
  for (std::set<StringRef> SeenWords; !Pending.empty();) {
    const TokenSpan Run = Pending.back();
    Pending.pop_back();
    for (const Token &T : Run) {
      if (!T.isIdentifier() || !SeenWords.insert(T.Text).second)
        continue;
      if (IsCause(T.Text))
        return true;
      for (const RawDirective &Macro : definitions(T.Text)) {
        Pending.emplace_back(Macro.Body);
        llvm::for_each(around(Macro.Location), Add);
      }
    }
  }
  return false;
}

bool Branches::dependsOn(SourceLocation Location,
                         bool (*IsCause)(StringRef)) const {
  return llvm::any_of(around(Location), [&](const IfBranch *B) {
    return dependsOn(*B, IsCause);
  });
}

ArrayRef<RawDirective> Branches::definitions(const std::string &Macro) const {
  const auto Found = Definitions.find(Macro);
  return Found == Definitions.end() ? ArrayRef<RawDirective>()
                                    : ArrayRef(Found->second);
}

ArrayRef<RawDirective> Branches::declarations(const std::string &Name) const {
  const auto Found = Declared.find(Name);
  return Found == Declared.end() ? ArrayRef<RawDirective>()
                                 : ArrayRef(Found->second);
}

SourceLocation Branches::firstUse(const std::string &Word) const {
  const auto Found = FirstUses.find(Word);
  return Found == FirstUses.end() ? SourceLocation() : Found->second;
}

} // namespace pragmatune

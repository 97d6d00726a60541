#include "pragmas/syntax/Token.h"

#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace pragmatune {
namespace {

/// Keeps a long run of comparisons from taking quadratic time.
constexpr std::size_t LongestTemplateArguments = 512;

bool opens(const Token &T) { return T == "(" || T == "[" || T == "{"; }
bool closes(const Token &T) { return T == ")" || T == "]" || T == "}"; }

/// Whether what follows a `>` at End - 1 shows that it is no comparison.
bool followsTemplate(TokenSpan Run, std::size_t End) {
  return End == Run.size() || Run[End] == "," || Run[End] == "::" ||
         Run[End] == "(" || Run[End] == "{";
}

} // namespace

Token makeToken(const clang::Token &Lexed, const Preprocessor &PP) {
  Token Result{.Text = PP.getSpelling(Lexed),
               .Location = Lexed.getLocation(),
               .SpaceBefore =
                   Lexed.hasLeadingSpace() || Lexed.isAtStartOfLine()};
  if (Lexed.is(tok::numeric_constant))
    Result.Kind = Token::Class::Number;
  else if (Lexed.is(tok::string_literal))
    Result.Kind = Token::Class::String;
  else if (Lexed.is(tok::char_constant))
    Result.Kind = Token::Class::Character;
  else if (Lexed.is(tok::raw_identifier) || Lexed.getIdentifierInfo())
    Result.Kind = Token::Class::Identifier;
  return Result;
}

Tokens lexRange(SourceRange Range, const Preprocessor &PP) {
  Tokens Result;
  if (Range.isInvalid())
    return Result;
  const SourceManager &Sources = PP.getSourceManager();
  const CharSourceRange Written = Sources.getExpansionRange(Range);
  const auto [File, First] = Sources.getDecomposedLoc(Written.getBegin());
  const auto [LastFile, Last] = Sources.getDecomposedLoc(Written.getEnd());
  if (File != LastFile)
    return Result;
  const StringRef Bytes = Sources.getBufferData(File);
  Lexer Raw(Sources.getLocForStartOfFile(File), PP.getLangOpts(), Bytes.begin(),
            Bytes.begin() + First, Bytes.end());
  for (clang::Token Next;;) {
    Raw.LexFromRawLexer(Next);
    if (Next.is(tok::eof) || Sources.getFileOffset(Next.getLocation()) > Last)
      return Result;
    Result.push_back(makeToken(Next, PP));
  }
}

std::string spelling(TokenSpan Run) {
  std::string Text;
  for (const Token &T : Run)
    Text += (T.SpaceBefore && !Text.empty() ? " " : "") + T.Text;
  return Text;
}

std::size_t closingBracket(TokenSpan Run, std::size_t Open) {
  std::string Expected;
  for (std::size_t I = Open; I < Run.size(); ++I) {
    if (opens(Run[I]))
      Expected += Run[I] == "(" ? ')' : Run[I] == "[" ? ']' : '}';
    else if (closes(Run[I]) && !Expected.ends_with(Run[I].Text))
      break;
    else if (closes(Run[I]))
      Expected.pop_back();
    if (Expected.empty())
      return I;
  }
  return Run.size();
}

TokenSpan withoutBrackets(TokenSpan Run) {
  while (Run.size() > 2 && (Run[0] == "(" || Run[0] == "{") &&
         closingBracket(Run, 0) == Run.size() - 1)
    Run = Run.drop_front().drop_back();
  return Run;
}

std::optional<std::size_t> templateEnd(TokenSpan Run, std::size_t Open) {
  if (Open >= Run.size() || Run[Open] != "<")
    return std::nullopt;
  Run = Run.take_front(Open + LongestTemplateArguments);
  int Depth = 0;
  for (std::size_t I = Open; I < Run.size() && !closes(Run[I]); ++I) {
    if (opens(Run[I]))
      I = closingBracket(Run, I);
    else if (Run[I] == "<")
      ++Depth;
    else if (Run[I] == ">" || Run[I] == ">>" || Run[I] == ">>>")
      Depth -= Run[I].Text.size();
    if (Depth <= 0)
      return Depth == 0 ? std::optional(I + 1) : std::nullopt;
  }
  return std::nullopt;
}

std::vector<TokenSpan> split(TokenSpan Run, std::string_view Separator) {
  std::vector<TokenSpan> Parts;
  std::size_t Start = 0;
  for (std::size_t I = 0; I < Run.size(); ++I) {
    if (Run[I] == Separator) {
      Parts.push_back(Run.slice(Start, I - Start));
      Start = I + 1;
    } else if (opens(Run[I])) {
      I = closingBracket(Run, I);
    } else if (const auto End = templateEnd(Run, I + 1);
               End && Run[I].isIdentifier() && followsTemplate(Run, *End)) {
      I = *End - 1;
    }
  }
  Parts.push_back(Run.drop_front(Start));
  return Parts;
}

std::optional<Token> takeName(TokenSpan &Run) {
  std::size_t Last = !Run.empty() && Run[0] == "::";
  if (Last >= Run.size() || !Run[Last].isIdentifier())
    return std::nullopt;
  while (Last + 2 < Run.size() && Run[Last + 1] == "::" &&
         Run[Last + 2].isIdentifier())
    Last += 2;
  Token Name{Token::Class::Identifier, "", Run[0].Location, Run[0].SpaceBefore,
             Run[Last].IsMarked};
  for (const Token &Part : Run.take_front(Last + 1))
    Name.Text += Part.Text;
  Run = Run.drop_front(Last + 1);
  return Name;
}

std::string bareName(std::string_view Name) {
  return std::string(Name.substr(Name.rfind(':') + 1));
}

bool abbreviates(std::string_view Written, std::string_view Qualified) {
  if (Written.starts_with("::"))
    return Written.substr(2) == Qualified;
  return Written == Qualified ||
         Qualified.ends_with("::" + std::string(Written));
}

} // namespace pragmatune

#include "pragmas/parse/Limits.h"

#include <clang/Lex/Lexer.h>
#include <fmt/format.h>

namespace pragmatune {

using namespace clang;

const char *NestingMeter::add(tok::TokenKind Kind) {
  if (Kind == tok::l_paren || Kind == tok::l_square || Kind == tok::l_brace)
    ++Depth;
  if (Kind == tok::r_paren || Kind == tok::r_square || Kind == tok::r_brace)
    Depth -= Depth > 0;
  // A chain of operators nests too, with no brackets.
  const bool Separates = Kind == tok::semi || Kind == tok::comma ||
                         Kind == tok::r_brace || Kind == tok::hash;
  Run = Separates ? 0 : Run + 1;
  if (Depth > 1000)
    return "brackets are nested more than 1000 deep";
  return Run > 50'000 ? "an expression has more than 50000 tokens" : nullptr;
}

std::string whyUnreadable(StringRef Name, StringRef Text) {
  if (Text.size() > MaxFileBytes)
    return fmt::format("'{}' is larger than {} MiB", Name.str(),
                       MaxFileBytes >> 20);
  if (Text.starts_with("\xff\xfe") || Text.starts_with("\xfe\xff"))
    return fmt::format("'{}' is in UTF-16; save it as UTF-8", Name.str());
  if (Text.contains('\0'))
    return fmt::format("'{}' is a binary file, not source code", Name.str());

  LangOptions Options;
  Options.LineComment = Options.CPlusPlus = Options.CPlusPlus11 = true;
  Options.CPlusPlus14 = Options.RawStringLiterals = true;
  Lexer Raw({}, Options, Text.begin(), Text.begin(), Text.end());
  NestingMeter Meter;
  Token Current;
  // The parser of our pragmas has limits and messages of its own.
  bool AfterHash = false, InPragma = false;
  do {
    Raw.LexFromRawLexer(Current);
    InPragma = (InPragma && !Current.isAtStartOfLine()) ||
               (AfterHash && Current.is(tok::raw_identifier) &&
                Current.getRawIdentifier() == "pragma");
    AfterHash = Current.is(tok::hash);
    // Branches of an `#if` may each open the same bracket.
    if (AfterHash && Current.isAtStartOfLine())
      Meter = {};
    if (const char *Problem = InPragma ? nullptr : Meter.add(Current.getKind()))
      return fmt::format(
          "{}:{}: {}", Name.str(),
          std::count(Text.begin(), Raw.getBufferLocation(), '\n') + 1, Problem);
  } while (Current.isNot(tok::eof));
  return "";
}

} // namespace pragmatune

// The clauses of a directive, and the C++ expressions in them. The source
// around them is parsed once, since a parse costs as much as a thousand inputs.

#include "pragmas/lower/Reader.h"
#include "pragmas/lower/Values.h"
#include "runtime/support/Files.h"

#include <clang/Lex/Preprocessor.h>

using namespace pragmatune;

namespace {

constexpr std::string_view SourceFile = R"(
#pragma tune param(A: -3, 0, 64)
#define A 64
#pragma tune param(U: 1, 4000000000)
constexpr unsigned U = 1;
#define MIX(x, ...) ((x) * 2 - max(__VA_ARGS__))
constexpr long Derived = A * 3 - U;
constexpr int divUp(int a, int b) { return (a + b - 1) / b; }
)";

struct Fixture {
  Fixture() {
    const std::string Path = Folder.path() / "a.cu";
    replaceFile(Path, std::string(SourceFile));
    File = parseAnnotated(prepareJob({Path}), Silent, Report);
    for (const Clause &C : File.Clauses) {
      const Binding B = bindParam(File, C, Report);
      Params.push_back({B, Table.size()});
      Table.push_back(B.Bound);
    }
    Model Whole = model(Report);
    readValues(Whole, Params, Table);
  }

  Model model(Reporter &To) { return {File, To, {Table.data(), &Table[1]}}; }

  TemporaryDirectory Folder;
  clang::IgnoringDiagConsumer Silent;
  Reporter Report;
  AnnotatedFile File;
  std::vector<ParamUse> Params;
  TunableTable Table;
};

/// Every token is placed at Where.
Tokens lex(const std::string &Text, const clang::Preprocessor &PP,
           clang::SourceLocation Where) {
  clang::Lexer Raw({}, PP.getLangOpts(), Text.data(), Text.data(),
                   Text.data() + Text.size());
  Tokens Body;
  for (clang::Token T; Raw.LexFromRawLexer(T), T.isNot(clang::tok::eof);)
    Body.push_back({T.is(clang::tok::raw_identifier) ? Token::Class::Identifier
                    : T.is(clang::tok::numeric_constant) ? Token::Class::Number
                    : clang::tok::isStringLiteral(T.getKind())
                        ? Token::Class::String
                        : Token::Class::Punctuation,
                    Text.substr(Raw.getCurrentBufferOffset() - T.getLength(),
                                T.getLength()),
                    Where, T.hasLeadingSpace()});
  return Body;
}

void read(const std::string &Text) {
  static Fixture Around;
  Snapshot &Parse = *Around.File.Parse;
  const clang::SourceLocation End =
      Parse.sources().getLocForEndOfFile(Parse.sources().getMainFileID());
  const std::vector<Directive> Directives{
      {End, End, lex(Text, Parse.preprocessor(), End)}};
  Reporter Report;
  Model File = Around.model(Report);
  for (const Clause &C :
       parseClauses(Directives, Parse.diagnostics(), Report)) {
    std::vector<TokenSpan> Runs = C.Operands;
    for (const ClauseItem &I : C.Items)
      llvm::append_values(Runs, I.Count, I.Value);
    for (const TokenSpan Run : Runs)
      if (!Run.empty())
        File.attempt([&] {
          lowerChecked({File, Scope::Mode::Clause, End}, Run, Wanted::Anything);
        });
  }
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *Data, std::size_t Size) {
  read({Data, Size});
  return 0;
}

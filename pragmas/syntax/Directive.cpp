#include "pragmas/syntax/Directive.h"

#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>

#include <set>

using namespace clang;

namespace pragmatune {
namespace {

class TuneHandler : public PragmaHandler {
public:
  explicit TuneHandler(std::vector<Directive> &Found)
      : PragmaHandler("tune"), Found(Found) {}

  void HandlePragma(Preprocessor &PP, PragmaIntroducer Introducer,
                    clang::Token &Next) override {
    const SourceManager &Sources = PP.getSourceManager();
    Directive Read{Sources.getExpansionLoc(Introducer.Loc)};
    for (PP.LexUnexpandedToken(Next); !Next.isOneOf(tok::eod, tok::eof);
         PP.LexUnexpandedToken(Next))
      Read.Body.push_back(makeToken(Next, PP));
    if (Introducer.Kind == PIK_HashPragma) {
      Read.End = Next.getLocation();
      if (!Seen.insert(Sources.getCharacterData(Read.Begin)).second)
        return;
    }
    Found.push_back(std::move(Read));
  }

private:
  std::vector<Directive> &Found;
  /// A header with no guard may be read twice.
  std::set<const char *> Seen;
};

} // namespace

void collectDirectives(Preprocessor &PP, std::vector<Directive> &Found) {
  PP.AddPragmaHandler(new TuneHandler(Found));
}

} // namespace pragmatune

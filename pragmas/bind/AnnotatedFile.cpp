// A file may not parse until its `-D` tunables have values, and only its
// directives say what those are. So it is preprocessed first.

#include "pragmas/bind/Binding.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace pragmatune {
namespace {

using Stage = TranslationUnit::Stage;

/// Each round can reveal directives that stand under an `#if` on a tunable.
constexpr int MostRounds = 8;

std::string definitionText(TokenSpan Default) {
  // In C, `#if true` is false.
  if (Default.size() == 1 && (Default[0] == "true" || Default[0] == "false"))
    return Default[0] == "true" ? "1" : "0";
  const bool Computes = llvm::any_of(Default, [](const Token &T) {
    return !T.isIdentifier() && T != "::" && T != "<" && T != ">" && T != "," &&
           T.Kind != Token::Class::Number;
  });
  return Computes ? "(" + spelling(Default) + ")" : spelling(Default);
}

/// Moves the build's `-D` for Name from Job to Flagged.
bool takeFlag(ParseJob &Job, const std::string &Name,
              std::map<std::string, std::string> &Flagged) {
  return std::erase_if(Job.Flags, [&](const std::string &Flag) {
    const auto [Defined, Text] = StringRef(Flag).split('=');
    if (Flag == "-U" + Name)
      Flagged.erase(Name);
    if (Defined != "-D" + Name)
      return false;
    Flagged[Name] = Defined.size() == Flag.size() ? "1" : Text.str();
    return true;
  });
}

/// Tells whether Job has changed.
bool supplyDefaults(AnnotatedFile &File, ParseJob &Job) {
  std::vector<const Clause *> Params;
  for (const Clause &C : File.Clauses)
    if (C.Kind == ClauseKind::Param && !C.Items.empty())
      Params.push_back(&C);

  bool Changed = false;
  for (const Clause *C : Params)
    Changed |= takeFlag(Job, C->Items[0].Name.Text, File.Flagged);
  if (Changed)
    return true;

  const Snapshot &Parse = *File.Parse;
  for (const Clause *C : Params) {
    const std::string &Name = C->Items[0].Name.Text;
    if (Job.Defines.contains(Name) ||
        llvm::any_of(Parse.macros(Name), [&](const MacroInfo *Macro) {
          return Parse.isUsers(Macro->getDefinitionLoc());
        }))
      continue;
    if (!C->Operands.empty() && Parse.branches().firstUse(Name).isValid())
      Job.Defines[Name] = definitionText(C->Operands[0]);
    else if (File.Flagged.contains(Name))
      Job.Defines[Name] = File.Flagged[Name];
    Changed |= Job.Defines.contains(Name);
  }
  return Changed;
}

/// A syntax error at one of our macros shows that the source declares the name.
bool withdrawClashes(Snapshot &Parse, ParseJob &Job) {
  bool Changed = false;
  for (const HeldError &Held : Parse.unit().heldErrors()) {
    const StoredDiagnostic &D = Held.front();
    const bool OfSyntax = D.getID() < diag::DIAG_START_AST ||
                          D.getID() == diag::err_invalid_decl_spec_combination;
    if (OfSyntax && D.getLocation().isMacroID())
      Changed |= Job.Defines.erase(
          Lexer::getImmediateMacroName(D.getLocation(), Parse.sources(),
                                       Parse.preprocessor().getLangOpts())
              .str());
  }
  return Changed;
}

} // namespace

void AnnotatedFile::read(ParseJob Job, Stage Last, DiagnosticConsumer &Consumer,
                         Reporter &Report) {
  Parse = std::make_unique<Snapshot>(std::move(Job), Last, Consumer);
  Clauses = parseClauses(Parse->directives(), Parse->diagnostics(), Report);
}

AnnotatedFile parseAnnotated(ParseJob Job, DiagnosticConsumer &Consumer,
                             Reporter &Report) {
  AnnotatedFile File;
  for (int Round = 0; Round < MostRounds; ++Round) {
    File.read(Job, Stage::Preprocess, Consumer, Report);
    if (!supplyDefaults(File, Job))
      break;
  }
  do
    File.read(Job, Stage::Parse, Consumer, Report);
  while (withdrawClashes(*File.Parse, Job));
  return File;
}

} // namespace pragmatune

// A file may not parse until its `-D` tunables have values, and only its
// directives say what those are. So it is preprocessed first.

#include "pragmas/bind/Binding.h"
#include "pragmas/parse/Limits.h"
#include "runtime/support/Files.h"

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

/// Returns the names in the `problem` clauses, any of which may be a macro.
std::set<std::string> sizeNames(const AnnotatedFile &File) {
  std::set<std::string> Names;
  for (const Clause &C : File.Clauses)
    if (C.Kind == ClauseKind::Problem)
      for (const ClauseItem &Size : C.Items)
        Names.insert(Size.Name.Text);
  return Names;
}

bool isDefinedBySource(const Snapshot &Parse, const std::string &Name) {
  return llvm::any_of(Parse.macros(Name), [&](const MacroInfo *Macro) {
    return Parse.isUsers(Macro->getDefinitionLoc());
  });
}

/// Gives its first value to each size that the source uses as a macro and
/// leaves to the build. Tells whether Job has changed.
bool supplySizes(const AnnotatedFile &File, ParseJob &Job) {
  Snapshot &Parse = *File.Parse;
  bool Changed = false;
  for (const Clause &C : File.Clauses) {
    if (C.Kind != ClauseKind::Problem || C.Broken)
      continue;
    const std::vector<TokenSpan> First = problemValues(C, C.Operands[0]);
    for (const auto [Size, Value] : llvm::zip(C.Items, First)) {
      const std::string &Name = Size.Name.Text;
      const auto IsUndeclared = [&](const HeldError &Held) {
        return llvm::is_contained(
                   std::array<unsigned, 4>{diag::err_undeclared_var_use,
                                           diag::err_unknown_typename,
                                           diag::err_undeclared_var_use_suggest,
                                           diag::err_unknown_typename_suggest},
                   Held[0].getID()) &&
               Held[0].getMessage().split('\'').second.starts_with(Name + "'");
      };
      if (Parse.macros(Name).empty() &&
          Parse.declarations().named(Name).empty() &&
          (llvm::is_contained(Parse.branches().words(), Name) ||
           llvm::any_of(Parse.unit().heldErrors(), IsUndeclared)))
        Changed |= Job.Defines.emplace(Name, definitionText(Value)).second;
    }
  }
  return Changed;
}

void readHosts(AnnotatedFile &File, Reporter &Report) {
  namespace fs = std::filesystem;
  for (const Clause &C : File.Clauses)
    for (const TokenSpan Name : C.Operands)
      if (C.Kind == ClauseKind::Host && !C.Broken)
        Report.attempt(File.Parse->diagnostics(), [&] {
          const fs::path Path =
              fs::path(File.Parse->place(C.Parent->Begin).File).parent_path() /
              fileName(Name);
          if (std::error_code Missing; !fs::is_regular_file(Path, Missing))
            reject(Name[0].Location, "there is no file '{}'",
                   Path.lexically_normal().string());
          if (const std::string Real = fs::canonical(Path);
              !File.Hosts.contains(Real)) {
            const auto &Edited = File.Parse->unit().job().Edited;
            File.Hosts[Real] =
                Edited.contains(Real) ? Edited.at(Real) : readFile(Real);
          }
          if (const std::string Why = whyUnreadable(
                  fileName(Name), File.Hosts[fs::canonical(Path)]);
              !Why.empty())
            reject(Name[0].Location, "{}", Why);
        });
}

SiteQuery queryFor(const Clause &Param) {
  SiteQuery Wanted{bareName(Param.Items[0].Name.Text)};
  for (const TokenSpan Listed : split(Param.Items[0].Value, ","))
    if (TokenSpan Rest = Listed;
        const std::optional<Token> Name = takeName(Rest))
      if (Rest.empty())
        Wanted.Words.insert(Name->Text);
  return Wanted;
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
  for (const std::string &Name : sizeNames(File))
    Changed |= takeFlag(Job, Name, File.Flagged);
  if (Changed)
    return true;

  const Snapshot &Parse = *File.Parse;
  for (const std::string &Name : sizeNames(File))
    if (File.Flagged.contains(Name) && !isDefinedBySource(Parse, Name))
      Changed |= Job.Defines.emplace(Name, File.Flagged[Name]).second;
  for (const Clause *C : Params) {
    const std::string &Name = C->Items[0].Name.Text;
    if (Job.Defines.contains(Name) || isDefinedBySource(Parse, Name))
      continue;
    const bool IsUsed = Parse.branches().firstUse(Name).isValid();
    if (const std::vector<ValueSite> InHost = File.hostSites(*C);
        !InHost.empty() && IsUsed)
      Job.Defines[Name] = InHost[0].Text;
    else if (!C->Operands.empty() && IsUsed)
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
  Snapshot::Marks Known = Parse ? Parse->marks() : Snapshot::Marks();
  Parse = std::make_unique<Snapshot>(std::move(Job), Last, Consumer);
  Parse->marks() = std::move(Known);
  Clauses = parseClauses(Parse->directives(), Parse->diagnostics(), Report);
  readHosts(*this, Report);
}

std::vector<ValueSite> AnnotatedFile::hostSites(const Clause &Param) const {
  std::vector<ValueSite> Sites;
  for (const auto &[Path, Bytes] : Hosts)
    llvm::append_range(Sites,
                       findHostDefinitions(Path, Bytes, queryFor(Param)));
  llvm::append_range(Sites, marksOf(Param, Hosts));
  return Sites;
}

std::vector<ValueSite>
marksOf(const Clause &Param, const std::map<std::string, std::string> &Files) {
  std::vector<ValueSite> Sites;
  for (const auto &[Path, Bytes] : Files)
    llvm::append_range(Sites, findMarks(Path, Bytes, queryFor(Param)));
  return Sites;
}

AnnotatedFile parseAnnotated(ParseJob Job, DiagnosticConsumer &Consumer,
                             Reporter &Report) {
  AnnotatedFile File;
  for (int Round = 0; Round < MostRounds; ++Round) {
    File.read(Job, Stage::Preprocess, Consumer, Report);
    if (!supplyDefaults(File, Job))
      break;
  }
  const auto ParseWithoutClashes = [&] {
    do
      File.read(Job, Stage::Parse, Consumer, Report);
    while (withdrawClashes(*File.Parse, Job));
  };
  ParseWithoutClashes();
  if (supplySizes(File, Job))
    ParseWithoutClashes();
  return File;
}

} // namespace pragmatune

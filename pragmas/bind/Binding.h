// Ties each `param` to the definition whose value it changes.

#ifndef PRAGMATUNE_PRAGMAS_BIND_BINDING_H
#define PRAGMATUNE_PRAGMAS_BIND_BINDING_H

#include "pragmas/bind/Snapshot.h"
#include "pragmas/bind/ValueSites.h"
#include "pragmas/syntax/Clause.h"

namespace pragmatune {

enum class BindingForm {
  Macro,
  /// A macro that the source uses and does not define.
  FlagMacro,
  Constant,
  Enumerator,
  TypeAlias,
  TemplateDefault,
  /// A variable that is never assigned again, or a default argument.
  Variable,
  /// Only marked literals, or a host's definitions, have its value.
  Marked,
  LaunchOnly
};

/// The types in which C++ does integer arithmetic, in the order of their rank.
enum class IntegerType { Int, Unsigned, Long, UnsignedLong };

/// It holds nothing of a snapshot, so that it serves in all of them.
struct BoundTunable : Tunable {
  BindingForm Form = BindingForm::LaunchOnly;
  std::string Identifier;
  /// Of the defined name, or where there is none, of the directive.
  Place Definition;
  Place Directive;
  /// Where its values are the names of enumerators, their numbers.
  std::map<std::string, std::int64_t> Enumerators;
  /// Its definitions for other targets. A variant's text has the value in these
  /// too, since a harness may run anywhere, but a rewrite leaves them alone.
  std::vector<EditSite> OtherSites;
  /// The type to which the source's value is promoted.
  IntegerType Promoted = IntegerType::Int;
  /// A mistake in it has been reported.
  bool Broken = false;
  /// It is a problem size that is compiled in. Lowering treats that as a
  /// tunable, and a plan has it among its sizes.
  bool IsSize = false;
  /// Its values are the names of kernels.
  bool NamesKernels = false;

  bool hasCopies() const {
    return llvm::any_of(Sites, std::mem_fn(&EditSite::IsCopy));
  }

  bool isMacro() const {
    return Form == BindingForm::Macro || Form == BindingForm::FlagMacro;
  }
  bool isType() const {
    return std::holds_alternative<std::string>(Param.Default) &&
           Enumerators.empty();
  }
};

using TunableTable = std::vector<BoundTunable>;

/// A tunable, and how one snapshot shows it. Its values are not read yet.
struct Binding {
  BoundTunable Bound;
  const Clause *Param = nullptr;
  /// Null for a macro, and where nothing defines it.
  const clang::NamedDecl *Node = nullptr;
  /// The default as it is written, without brackets around it.
  Tokens Default;
  clang::SourceLocation DefaultLocation;
};

/// A file, parsed so that every tunable has its default.
struct AnnotatedFile {
  std::unique_ptr<Snapshot> Parse;
  std::vector<Clause> Clauses;
  /// The `-D` flags of the build that name a tunable, with their values.
  std::map<std::string, std::string> Flagged;
  /// The bytes of the files of its `host` clauses, by real path.
  std::map<std::string, std::string> Hosts;

  /// Returns the definitions and marks of a `param` in Hosts.
  std::vector<ValueSite> hostSites(const Clause &Param) const;
  /// Replaces Parse and Clauses.
  void read(ParseJob Job, TranslationUnit::Stage Last,
            clang::DiagnosticConsumer &Consumer, Reporter &Report);
};

AnnotatedFile parseAnnotated(ParseJob Job, clang::DiagnosticConsumer &Consumer,
                             Reporter &Report);

/// Returns the marks of a `param` in some files, given by their real paths.
std::vector<ValueSite> marksOf(const Clause &Param,
                               const std::map<std::string, std::string> &Files);

/// Marks are those in the files of the command. Throws SourceError.
Binding bindParam(const AnnotatedFile &File, const Clause &Param,
                  Reporter &Report, std::vector<ValueSite> Marks = {});

/// Returns the site of a value, without the brackets around it. The next value
/// gets the suffix of a literal.
EditSite siteOf(const Snapshot &Parse, TokenSpan Written);

/// The parameter that holds the default of Parameter, which may inherit it.
const clang::NamedDecl &defaultOwner(const clang::NamedDecl &Parameter);
/// Null where D is no template parameter or has no default.
const clang::TemplateArgumentLoc *defaultArgument(const clang::NamedDecl &D);

} // namespace pragmatune

#endif

// The `args`, `out`, `scratch` and `expect` clauses of one launch.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_ARGUMENTS_H
#define PRAGMATUNE_PRAGMAS_LOWER_ARGUMENTS_H

#include "pragmas/extract/Extractor.h"
#include "pragmas/lower/Signature.h"

namespace pragmatune {

/// Reports its mistakes, and throws none.
class ArgumentList {
public:
  /// Makes the scalar arguments names of Use.Clauses, which has the sizes.
  ArgumentList(KernelUse &Use, const clang::FunctionDecl &Default,
               const std::vector<const Clause *> &Clauses,
               const Extractor &Cutter);

  std::vector<Argument> lower();
  std::vector<const clang::VarDecl *> symbols() const;
  /// Returns the declared type of each argument, by Argument::Name.
  std::map<std::string, clang::QualType> types() const;
  /// Returns the code of the host functions that lower has called for.
  const std::vector<Extract> &hostCode() const { return HostCode; }

private:
  struct Entry : Slot {
    std::optional<ClauseItem> Given;
    clang::SourceLocation Where;
    /// The tokens for each lane, or one run for all.
    std::vector<TokenSpan> Lanes;
    /// The call of a host function that gives all of the value.
    TokenSpan Call;
    /// Lanes has one run for each lane.
    bool IsInitialised = false;
    /// The source gives it, and no clause.
    bool IsDefault = false;
    bool Broken = false;
  };

  /// Whether a driver passes it.
  bool isDriven(const Entry &E) const;
  bool shapesLaunch(const Entry &E) const;
  Entry *entryNamed(const std::string &Name);
  Entry &findRoot(const Token &Name);
  Entry &find(const Token &Name);
  TokenSpan keep(clang::SourceRange Range);

  void give(const ClauseItem &Given, clang::SourceLocation Where);
  void assign(Entry &E, const ClauseItem &Given, clang::SourceLocation Where);
  void initialise(Entry &E, const Member &Part, std::size_t FirstLane,
                  TokenSpan Value);
  bool takeWhole(Entry &Whole, const Member &Part, TokenSpan Value);
  Entry &addComputed(Entry &Whole, const Member &Part, TokenSpan Call);
  void giveDefaults();
  void setRole(const Token &Name, Role Use);
  void addUsedSymbols();
  void addNullMembers();

  void complete(Entry &E);
  bool completePointer(Entry &E);
  void joinAliases();
  void fill(Entry &E, const Scope &S);
  void addExpectation(const ClauseItem &Stated, clang::SourceLocation Where);
  [[noreturn]] void rejectMissing(const Entry &E) const;

  KernelUse &Use;
  Signature Types;
  const std::vector<const Clause *> &Clauses;
  const Extractor &Cutter;
  std::deque<Entry> Entries;
  /// Each buffer that is given as another, with that one.
  std::vector<std::pair<Entry *, Entry *>> Aliases;
  /// The source's own defaults, into which Entries point.
  std::deque<Tokens> Kept;
  std::vector<Extract> HostCode;
};

} // namespace pragmatune

#endif

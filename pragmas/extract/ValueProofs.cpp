#include "pragmas/extract/ValueProofs.h"

#include <clang/AST/Decl.h>
#include <clang/Lex/Preprocessor.h>

namespace pragmatune {
namespace {

class ProofWriter {
public:
  ProofWriter(const Slice &Code, const clang::NamedDecl &Root)
      : Code(Code), Shape(*Code.Shape), Source(Shape.Code), Root(Root),
        Kept(Code.pieces()) {}

  void add(int Tunable) {
    const Placeholder &H = Code.Placeholders[Tunable];
    Marker = fmt::format("PRAGMATUNE_HAS_VALUE_{}", Tunable);
    Failure = fmt::format(
        "#error \"the tunable '{}' does not get its value: this compiler takes "
        "another definition of it\"\n#endif\n",
        H.Identifier);
    std::vector<int> Sites;
    llvm::copy_if(Kept, std::back_inserter(Sites),
                  [&](int At) { return holds(At, Tunable); });
    // A marked literal has its value wherever it is compiled.
    if (Sites.empty() || llvm::any_of(H.Sites, std::mem_fn(&EditSite::IsCopy)))
      return;
    if (H.IsMacro)
      addForMacro(H.Identifier, Sites);
    else
      addForConstant(Sites);
  }

  std::map<int, std::string> Lines;

private:
  bool holds(int At, int Tunable) const {
    return llvm::any_of(Source.Pieces[At].Words, [&](const RawToken &W) {
      return W.Placeholder == Tunable;
    });
  }

  int branchOf(int At) const { return Source.Pieces[At].Branch; }

  /// Such a branch is the user's own way to fix a value in some configurations.
  bool followsTunables(int At) const {
    return branchOf(At) != Nowhere &&
           Source.Branches[branchOf(At)].FollowsTunables;
  }

  /// Returns whether the name has two meanings in turn: the tunable's for
  /// earlier code, and another for Root.
  bool isReused(StringRef Name, ArrayRef<int> Sites) const {
    clang::Preprocessor &PP = Source.Unit.preprocessor();
    const int End = Source.pieceAt(Root.getEndLoc());
    bool IsReplaced = false;
    for (const clang::MacroDirective *D =
             PP.getLocalMacroDirectiveHistory(PP.getIdentifierInfo(Name));
         D; D = D->getPrevious()) {
      const auto *Definition = dyn_cast<clang::DefMacroDirective>(D);
      const int At = Source.pieceAt(D->getLocation());
      if (!Definition || At > End)
        continue;
      if (llvm::is_contained(Sites, At))
        return IsReplaced && Definition->getInfo()->isUsed();
      IsReplaced = true;
    }
    return false;
  }

  void addForMacro(StringRef Name, ArrayRef<int> Sites) {
    const std::vector<int> &Definitions = Shape.Macros.at(Name);
    const int Owner = Shape.itemAt(Root.getLocation());
    if ((Definitions.size() == 1 &&
         !Source.isConditional(branchOf(Sites[0]))) ||
        Owner == Nowhere || isReused(Name, Sites))
      return;
    for (const int Definition : Definitions)
      if (const int At = Shape.Items[Definition].Pieces[0];
          Source.Pieces[At][1] == "define")
        Lines[At] += fmt::format(
            "#{} {}\n",
            llvm::is_contained(Sites, At) || followsTunables(At) ? "define"
                                                                 : "undef",
            Marker);
    Lines[Shape.Items[Owner].Pieces.back()] += fmt::format(
        "#if defined({}) && !defined({})\n{}", Name.str(), Marker, Failure);
  }

  void addForConstant(ArrayRef<int> Sites) {
    if (llvm::any_of(Sites, [&](int At) {
          return !Source.isConditional(branchOf(At)) || followsTunables(At);
        }))
      return;
    for (const int At : Sites) {
      const Group &G = Source.Groups[Source.Branches[branchOf(At)].Group];
      const auto Position = llvm::find(G.Branches, branchOf(At));
      Lines[G.Directives[Position - G.Branches.begin()]] +=
          fmt::format("#define {}\n", Marker);
    }
    Lines[Kept.back()] += fmt::format("#ifndef {}\n{}", Marker, Failure);
  }

  const Slice &Code;
  const Outline &Shape;
  const Stream &Source;
  const clang::NamedDecl &Root;
  const std::vector<int> Kept;
  /// These two are of the tunable at hand.
  std::string Marker, Failure;
};

} // namespace

std::map<int, std::string> valueProofs(const Slice &Code,
                                       const std::set<int> &Tunables,
                                       const clang::NamedDecl &Root) {
  // Host code takes branches of its own, whose values the host is meant to see.
  if (Code.Where == Side::Host)
    return {};
  ProofWriter Writer(Code, Root);
  for (const int Tunable : Tunables)
    Writer.add(Tunable);
  return std::move(Writer.Lines);
}

} // namespace pragmatune

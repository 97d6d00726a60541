#include "pragmas/extract/Print.h"

#include "pragmas/extract/ValueProofs.h"
#include "pragmas/parse/BuildMacros.h"
#include "runtime/plan/Variant.h"
#include "runtime/support/Text.h"

#include <clang/AST/ASTContext.h>
#include <clang/Lex/Preprocessor.h>

namespace pragmatune {
namespace {

/// A longer gap between two items takes a `#line`.
constexpr unsigned MostBlankLines = 2;

/// Splits a string literal wherever it would read as a placeholder.
std::string withoutPlaceholders(StringRef Text) {
  const std::size_t Quote = Text.find('"');
  if (Quote == StringRef::npos || !Text.contains("@{"))
    return Text.str();
  const bool IsRaw = Text.take_front(Quote).ends_with("R");
  const StringRef Opening =
      Text.take_front((IsRaw ? Text.find('(') : Quote) + 1);
  const StringRef Closing =
      Text.substr(IsRaw ? Text.rfind(')') : Text.rfind('"'));
  return replaceAll(Text, "@{",
                    fmt::format("@{} {}{{", Closing.str(), Opening.str()));
}

class Printer {
public:
  Printer(const Slice &Code, const std::set<int> &Open)
      : Code(Code), Shape(*Code.Shape), Source(Shape.Code), Open(Open),
        Kept(Code.pieces()), OnHost(Code.Where == Side::Host) {}

  SourceText run(const std::map<int, std::string> &Proofs) {
    defineBuildMacros();
    for (int At = 0; OnHost && At < Source.CommandLinePieces; ++At)
      insert(directive(At));
    const std::multimap<int, int> Definitions = placeDefinitions();
    if (OnHost)
      insert(openNamespace());
    auto Next = Definitions.begin();
    for (const int At : Kept) {
      for (; Next != Definitions.end() && Next->first <= At; ++Next)
        define(Next->second);
      if (At >= Source.CommandLinePieces)
        print(At);
      if (const auto Proof = Proofs.find(At); Proof != Proofs.end())
        insert(StringRef(Proof->second).rtrim().str());
    }
    for (; Next != Definitions.end(); ++Next)
      define(Next->second);
    if (OnHost)
      insert("}");
    endLine();
    return std::move(Text);
  }

private:
  const ParseJob &job() const { return Source.Unit.job(); }

  /// The user's code asks for macros such as `__NVCC__` under other names,
  /// which have the values of the user's build. The real ones must stay as they
  /// are for the variant's compiler and its headers.
  void defineBuildMacros() {
    clang::Preprocessor &PP = Source.Unit.preprocessor();
    std::set<StringRef> Names;
    for (const StringRef Name : Code.Words.keys())
      if (differsInVariants(job(), Name))
        Names.insert(Name);
    std::string OfBuild, OfCompiler;
    for (const StringRef Name : Names) {
      OfCompiler += fmt::format(
          "#ifdef {0}\n#define pragmatune_{0} {0}\n#endif\n", Name.str());
      const clang::MacroInfo *Macro =
          PP.getMacroInfo(PP.getIdentifierInfo(Name));
      if (!Macro || Source.pieceAt(Macro->getDefinitionLoc()) != Nowhere)
        continue;
      OfBuild += "#define pragmatune_" + Name.str();
      for (const clang::Token &T : Macro->tokens())
        OfBuild += " " + PP.getSpelling(T);
      OfBuild += "\n";
    }
    // A harness may run on the other vendor's GPU, with its own build.
    if (!Names.empty())
      insert(fmt::format("#ifdef {}\n{}#else\n{}#endif",
                         isForAmd(job()) ? "__CUDA_ARCH__" : "__AMDGCN__",
                         OfCompiler, OfBuild));
  }

  bool isReadByLibrary(int Placeholder, int At) const {
    return Source.Pieces[At].Kind == Piece::Include &&
           job().isLibrary(Source.Headers.at(At).Path) &&
           Source.Unit.macrosReadByLibraries().contains(
               Code.Placeholders[Placeholder].Identifier);
  }

  /// A macro with a short name breaks system headers, so it is defined as late
  /// as can be: before the outermost `#if` around its first use.
  std::multimap<int, int> placeDefinitions() const {
    std::multimap<int, int> Places;
    for (const int Placeholder : Code.Undefined) {
      const StringRef Name = Code.Placeholders[Placeholder].Identifier;
      const auto Use = llvm::find_if(Kept, [&](int At) {
        return isReadByLibrary(Placeholder, At) ||
               llvm::any_of(Source.Pieces[At].Words, [&](const RawToken &W) {
                 return W.Text.contains(Name) &&
                        (W.Text == Name || !W.IsIdentifier);
               });
      });
      // Where there is no use, pasting or the code that follows has one.
      const int At = Use == Kept.end() ? 0 : startOfStatement(*Use);
      Places.emplace(std::max(At, Source.CommandLinePieces), Placeholder);
    }
    return Places;
  }

  int startOfStatement(int At) const {
    for (int Last = Nowhere; Last != At;) {
      Last = At;
      if (const int Index = Shape.ItemOf[At]; Index != Nowhere)
        At = Shape.Items[Index].Pieces.front();
      else if (const auto G = Source.GroupOf.find(At);
               G != Source.GroupOf.end())
        At = Source.Groups[G->second].Directives.front();
      if (const int Branch = Source.Pieces[At].Branch; Branch != Nowhere)
        At = Source.Groups[Source.Branches[Branch].Group].Directives.front();
    }
    return At;
  }

  /// The user's overloads of a library's function would hide it there.
  std::string openNamespace() const {
    std::string Before, After;
    const TranslationUnit &Unit = Source.Unit;
    std::set<StringRef> Names;
    for (const int Index : Code.Items)
      if (const Item &I = Shape.Items[Index];
          I.Declares.IsFunction && I.Scope.empty() &&
          (I.Parent == Nowhere || Shape.Items[I.Parent].Members.empty()))
        Names.insert(I.Declares.Names.begin(), I.Declares.Names.end());
    for (const StringRef Name : Names)
      if (llvm::any_of(Unit.context().getTranslationUnitDecl()->lookup(
                           Unit.preprocessor().getIdentifierInfo(Name)),
                       [&](const clang::NamedDecl *D) {
                         return D->getUnderlyingDecl()->getAsFunction() &&
                                Unit.sources().isInSystemHeader(
                                    D->getLocation());
                       })) {
        Before +=
            fmt::format("void {}(struct PragmatuneNone &);\n", Name.str());
        After += fmt::format("\nusing ::{};", Name.str());
      }
    return Before + "inline namespace {" + After;
  }

  std::string value(int Placeholder) const {
    return Open.contains(Placeholder)
               ? placeholder(Code.Placeholders[Placeholder].Name)
               : Code.Placeholders[Placeholder].Default;
  }

  std::string definition(int Placeholder) const {
    return fmt::format("#define {} {}",
                       Code.Placeholders[Placeholder].Identifier,
                       value(Placeholder));
  }

  void define(int Placeholder) {
    insert(definition(Placeholder));
    Defined.push_back(Placeholder);
  }

  /// The header sees none of the macros that we have defined.
  std::string shieldedInclude(int At) const {
    std::string Lines = directive(At);
    for (const int Placeholder : Defined)
      if (!isReadByLibrary(Placeholder, At))
        Lines = fmt::format("#undef {}\n{}\n{}",
                            Code.Placeholders[Placeholder].Identifier, Lines,
                            definition(Placeholder));
    return Lines;
  }

  std::string spell(const RawToken &W) const {
    if (differsInVariants(job(), W.Text))
      return "pragmatune_" + W.Text.str();
    if (W.Placeholder == Nowhere)
      return withoutPlaceholders(W.Text);
    // The value has the type that it will have after a rewrite.
    const EditSite &Site = Code.Placeholders[W.Placeholder].Sites[W.Site];
    return Site.Before + value(W.Placeholder) + Site.After;
  }

  std::string directive(int At) const {
    const Piece &P = Source.Pieces[At];
    if (P.Kind == Piece::Include && !Source.Headers.at(At).Name.empty())
      return fmt::format("#include <{}>", Source.Headers.at(At).Name);
    std::string Result;
    bool InQuestion = false;
    for (const RawToken &W :
         P.Words.take_front(P.Kind == Piece::Endif ? 2 : ~0U)) {
      if (std::exchange(InQuestion, InQuestion && W.Text != ")"))
        continue;
      if (!Result.empty() &&
          (W.Spaced || W.Placeholder != Nowhere || W.Line != (&W - 1)->Line))
        Result += P.takesArguments() && &W == &P.Words[3] ? "" : " ";
      // A variant's compiler has neither the source's folder nor its headers.
      InQuestion = W.FindsHeader.has_value();
      Result += W.FindsHeader ? std::to_string(*W.FindsHeader) : spell(W);
    }
    return Result;
  }

  void append(StringRef More) {
    Text += More;
    Line += More.count('\n');
    if (const std::size_t Break = More.rfind('\n'); Break != StringRef::npos)
      LineStart = Text.size() - (More.size() - Break - 1);
  }

  void endLine() {
    if (Text.size() > LineStart)
      append("\n");
  }

  /// Adds lines that are in no file.
  void insert(const std::string &Lines) {
    endLine();
    append(Lines + "\n");
    loseTrack();
  }

  void loseTrack() {
    File = "";
    Synchronised.assign(Synchronised.size(), false);
  }

  void moveTo(const Piece &P, bool SameItem) {
    const unsigned Wanted = P.Words.front().Line;
    if (P.Kind != Piece::Token)
      endLine();
    if (File == P.File && Wanted >= Line &&
        (SameItem || Wanted <= Line + MostBlankLines + 1)) {
      append(std::string(Wanted - Line, '\n'));
      return;
    }
    insert(fmt::format("#line {} {}", Wanted, stringLiteral(P.File)));
    File = P.File;
    Line = Wanted;
  }

  /// Inside the unnamed namespace it would be another namespace.
  bool reopensStd(int Index) const {
    const Item &I = Shape.Items[Index];
    return OnHost && I.Parent == Nowhere &&
           (I.Declares.ExtendsStd ||
            (I.Kind == Item::Frame &&
             llvm::is_contained(Shape.Namespaces.lookup("std"), Index)));
  }

  void print(int At) {
    const Piece &P = Source.Pieces[At];
    const RawToken &First = P.Words.front();
    const int Index = Shape.ItemOf[At];
    if (P.Kind == Piece::Token) {
      const std::vector<int> &Own = Shape.Items[Index].Pieces;
      if (At == Own.front() && reopensStd(Index))
        insert("}");
      moveTo(P, Index == LastItem && Shape.Items[Index].Kind != Item::Frame);
      const std::size_t Column = Text.size() - LineStart;
      const bool Apart = Column > 0 && (First.Spaced || Index != LastItem ||
                                        First.Placeholder != Nowhere);
      Text.append(First.Column > Column ? First.Column - Column : Apart, ' ');
      append(spell(First));
      LastItem = Index;
      if (At == Own.back() && reopensStd(Index))
        insert("inline namespace {");
      return;
    }
    if (OnHost && P.Kind == Piece::Include &&
        Shape.Items[Index].Parent == Nowhere)
      return insert("}\n" + shieldedInclude(At) + "\ninline namespace {");
    if (P.Kind == Piece::Include && !Defined.empty())
      return insert(shieldedInclude(At));
    if (First.Line == 0)
      loseTrack();
    else
      moveTo(P, P.Kind == Piece::Pragma && Index == LastItem);
    endLine();
    append(directive(At) + "\n");
    // A `#line` in a branch that is not taken does not count.
    if (P.Kind == Piece::If)
      Synchronised.push_back(true);
    else if (Source.GroupOf.contains(At) && !Synchronised.back())
      File = "";
    if (P.Kind == Piece::Endif)
      Synchronised.pop_back();
  }

  const Slice &Code;
  const Outline &Shape;
  const Stream &Source;
  const std::set<int> &Open;
  const std::vector<int> Kept;
  bool OnHost;
  /// The placeholders of Code.Undefined that have been defined so far.
  std::vector<int> Defined;
  std::string Text;
  /// Where a compiler takes the end of Text to be.
  StringRef File;
  unsigned Line = 0;
  std::size_t LineStart = 0;
  int LastItem = Nowhere;
  /// For each open `#if`, whether it has had no `#line`.
  std::vector<bool> Synchronised;
};

/// Whether the piece is no code: an include guard's macro, or the definition of
/// a tunable, which a rewrite may add.
bool isSilent(const Slice &Code, int At) {
  const Stream &Source = Code.Shape->Code;
  const Piece &P = Source.Pieces[At];
  if (P.Kind != Piece::Macro)
    return false;
  const auto Guard = Source.GroupOf.find(At - 1);
  return (P.macroBody().size() == 1 && P.Words.back().Placeholder != Nowhere) ||
         (Guard != Source.GroupOf.end() && P.macroBody().empty() &&
          Source.Pieces[At - 1].Kind == Piece::If &&
          Source.Groups[Guard->second].IsIncludeGuard);
}

} // namespace

SourceText printSlice(const Slice &Code, const std::set<int> &Open,
                      const clang::NamedDecl &Root) {
  return Printer(Code, Open).run(valueProofs(Code, Open, Root));
}

std::string digestSlice(const Slice &Code) {
  const Stream &Source = Code.Shape->Code;
  const auto Counts = [&](int At) {
    return Code.has(Code.Shape->ItemOf[At]) && !isSilent(Code, At);
  };
  llvm::DenseMap<int, bool> Groups;
  const std::vector<int> Kept = Code.pieces();
  for (const int At : Kept)
    if (Counts(At))
      for (int B = Source.Pieces[At].Branch; B != Nowhere;
           B = Source.Branches[B].Parent) {
        const int Group = Source.Branches[B].Group;
        Groups[Group] = !Source.Groups[Group].IsIncludeGuard;
      }

  std::string Text;
  for (const int At : Kept) {
    const Piece &P = Source.Pieces[At];
    const auto Group = Source.GroupOf.find(At);
    if (Group == Source.GroupOf.end() ? !Counts(At) : !Groups[Group->second])
      continue;
    for (const RawToken &W : P.Words)
      // A formatter may join the `>`s that end two templates.
      Text += W.Text.find_first_not_of('>') == StringRef::npos
                  ? replaceAll(W.Text, ">", "> ")
                  : W.Text.str() + " ";
    if (P.Kind != Piece::Token)
      Text += P.Kind == Piece::Macro && P.takesArguments() ? "()\n" : "\n";
  }
  return digest(Text);
}

} // namespace pragmatune

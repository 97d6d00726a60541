// Finds where each declaration starts and ends. The AST says so for those that
// it has. Brackets and semicolons delimit the rest.

#include "pragmas/extract/Outline.h"
#include "pragmas/parse/Libraries.h"

namespace pragmatune {
namespace {

/// What the use of a macro does to the code around it.
struct MacroShape {
  /// The braces that it opens, less those that it closes.
  int Braces = 0;
  bool TakesArguments = false, OpensFrame = false, EndsDeclaration = false;
  bool IsPragma = false, IsTunePragma = false;
};

/// Returns whether Words ends with the braces of a `requires` expression.
bool endsRequirement(ArrayRef<const RawToken *> Words) {
  const auto DropBrackets = [&] {
    int Depth = 0;
    do
      Depth += nesting(Words.consume_back()->Text);
    while (Depth < 0 && !Words.empty());
  };
  DropBrackets();
  if (!Words.empty() && Words.back()->Text == ")")
    DropBrackets();
  // A single `requires` after a parameter list starts a clause.
  return Words.size() > 1 && Words.back()->Text == "requires" &&
         isListed(Words.end()[-2]->Text, "requires && || =");
}

bool isTuneString(StringRef Literal) {
  return Literal.consume_front("\"") && isListed(Literal.ltrim(), "tune*") &&
         !Literal.ltrim().starts_with("tuner");
}

class Cutter {
public:
  explicit Cutter(Outline &Shape)
      : Shape(Shape), Code(Shape.Code), Items(Shape.Items) {}

  void run() {
    Shape.ItemOf.assign(Code.Pieces.size(), Nowhere);
    for (At = 0; At < std::ssize(Code.Pieces); ++At)
      if (const Piece &P = Code.Pieces[At]; P.Kind == Piece::Macro)
        Shape.Macros[P[2]].push_back(single(Item::Macro));
    for (At = 0; At < std::ssize(Code.Pieces); ++At)
      take(Code.Pieces[At]);
  }

private:
  struct State {
    /// The item that has begun, and the brackets that are open in it.
    int Open = Nowhere, Depth = 0;
    /// The innermost frame or class, and the names of the namespaces.
    int Parent = Nowhere;
    std::string Scope;
  };

  /// Each branch starts as the `#if` did. Code goes on from the end of one.
  struct Fork {
    State Start, End;
    std::vector<int> Unfinished;
    std::size_t Index = 0;
    bool Follows = false, WasSwallowing = false;
  };

  void put(int Index) {
    Items[Index].Pieces.push_back(At);
    Shape.ItemOf[At] = Index;
  }

  bool inClass() const {
    return Now.Parent != Nowhere && Items[Now.Parent].Kind != Item::Frame &&
           Items[Now.Parent].Kind != Item::LooseBraces;
  }

  int create(Item::Kinds Kind) {
    Items.push_back({.Kind = Kind, .Parent = Now.Parent, .Scope = Now.Scope});
    if (inClass())
      Items[Now.Parent].Members.push_back(Items.size() - 1);
    return Items.size() - 1;
  }

  int single(Item::Kinds Kind) {
    const int Index = create(Kind);
    put(Index);
    return Index;
  }

  /// The next token after From, or else the size of the stream.
  int nextToken(int From) const {
    do
      ++From;
    while (From < std::ssize(Code.Pieces) &&
           Code.Pieces[From].Kind != Piece::Token);
    return From;
  }

  const RawToken &word(int Index) const {
    static const RawToken End{.StartsLine = true};
    return Index < std::ssize(Code.Pieces) ? Code.Pieces[Index].Words.front()
                                           : End;
  }

  /// The last piece of the macro use that starts here, unless a directive
  /// interrupts it.
  int endOfCall() const {
    if (word(At + 1).Text != "(")
      return At;
    int Depth = 0;
    for (int I = At + 1;
         I < std::ssize(Code.Pieces) && Code.Pieces[I].Kind == Piece::Token;
         ++I)
      if (Depth += nesting(word(I).Text); Depth == 0)
        return I;
    return At;
  }

  MacroShape shapeOf(StringRef Name) {
    const auto Definitions = Shape.Macros.find(Name);
    if (Definitions == Shape.Macros.end())
      return {};
    if (const auto [Known, IsNew] = Shapes.try_emplace(Name); !IsNew)
      return Known->second;
    MacroShape Result;
    for (const int Definition : Definitions->second) {
      const Piece &P = Code.Pieces[Items[Definition].Pieces.front()];
      MacroShape Last;
      int Braces = 0, Parentheses = 0;
      for (const RawToken &W : P.macroBody()) {
        const MacroShape Inner =
            W.IsIdentifier ? shapeOf(W.Text) : MacroShape();
        if (Parentheses == 0 && W.Text != "(")
          Last = {.EndsDeclaration =
                      Inner.EndsDeclaration || W.Text == ";" || W.Text == "}"};
        Parentheses += (W.Text == "(") - (W.Text == ")");
        Braces += Inner.Braces + (W.Text == "{") - (W.Text == "}");
        Result.OpensFrame |=
            Inner.OpensFrame || W.Text == "namespace" || W.Text == "\"C\"";
        Result.IsPragma |= Inner.IsPragma || W.Text == "_Pragma";
        Result.IsTunePragma |=
            Inner.IsTunePragma || W.Text == "tune" || isTuneString(W.Text);
      }
      Result.Braces = Braces ? Braces : Result.Braces;
      Result.TakesArguments |= P.takesArguments();
      Result.EndsDeclaration |= Last.EndsDeclaration;
    }
    return Shapes[Name] = Result;
  }

  void enterBranch(const Group &G) {
    Fork &F = Forks.back();
    Now = F.Start;
    const int B = G.Branches[F.Index];
    F.Follows = Code.isActive(Code.Branches[B].Parent) ? Code.isActive(B)
                                                       : F.Index == 0;
    // Such a branch may close brackets that only another such branch opens.
    Swallowing = F.WasSwallowing || (!F.Follows && Now.Depth > 0);
  }

  void leaveBranch(const Group &G) {
    Fork &F = Forks.back();
    const Piece &Test = Code.Pieces[G.Directives[F.Index++]];
    if (F.Follows)
      F.End = Now;
    else if (Now.Open != Nowhere && Now.Open != F.Start.Open && Test[2] != "0")
      F.Unfinished.push_back(Now.Open);
    if (!F.Follows)
      for (int P = Now.Parent; P > F.Start.Parent; P = Items[P].Parent)
        loosen(P);
  }

  /// Declarations that start in several branches and end after them are one.
  void join() {
    const Fork F = std::move(Forks.back());
    Forks.pop_back();
    Now = F.End;
    Swallowing = F.WasSwallowing;
    for (const int Other : F.Unfinished) {
      if (Now.Open == Nowhere)
        Now.Open = Other;
      if (Now.Open == Other)
        continue;
      std::vector<int> &Pieces = Items[Now.Open].Pieces;
      for (const int P : std::exchange(Items[Other].Pieces, {})) {
        Pieces.push_back(P);
        Shape.ItemOf[P] = Now.Open;
      }
      llvm::sort(Pieces);
    }
  }

  void loosen(int Frame) {
    if (Items[Frame].Kind == Item::Frame)
      Items[Frame].Kind = Item::LooseBraces;
  }

  void take(const Piece &P) {
    switch (P.Kind) {
    case Piece::Token:
      return takeToken(P.Words.front());
    case Piece::Macro:
      return;
    case Piece::If:
      Forks.push_back({Now, Now, {}, 0, false, Swallowing});
      return enterBranch(Code.Groups[Code.GroupOf.at(At)]);
    case Piece::Else:
      leaveBranch(Code.Groups[Code.GroupOf.at(At)]);
      return enterBranch(Code.Groups[Code.GroupOf.at(At)]);
    case Piece::Endif:
      leaveBranch(Code.Groups[Code.GroupOf.at(At)]);
      return join();
    case Piece::Include:
      single(Item::Include);
      return;
    case Piece::Pragma:
    case Piece::Error:
      if (P[1] == "pragma" && P[2] == "tune")
        return;
      if (Now.Open != Nowhere)
        put(Now.Open);
      else
        single(P.Kind == Piece::Error ? Item::Check : Item::Pragma);
    }
  }

  bool isTunePragma(const RawToken &W, const MacroShape &Macro) const {
    if (W.Text != "_Pragma" && !Macro.IsPragma)
      return false;
    const StringRef First = word(At + 2).Text;
    return Macro.IsTunePragma || (word(At + 1).Text == "(" &&
                                  (First == "tune" || isTuneString(First)));
  }

  /// Takes a macro use that is an item by itself, if one starts here.
  bool takeMacroCall(const RawToken &W, const MacroShape &Macro,
                     const ParsedDeclaration *Parsed) {
    const bool IsKnown = Shape.isMacro(W.Text);
    const int End = !IsKnown || Macro.TakesArguments ? endOfCall() : At;
    const RawToken &Next = word(nextToken(End));
    // A macro from a header that is missing, on a line of its own.
    const bool StandsAlone = !IsKnown && End > At && Next.StartsLine &&
                             Next.Text != "{" && Next.Text != ":" &&
                             W.Text.upper() == W.Text && !inClass();
    const bool IsLoose = Macro.Braces < 0 || (Macro.Braces && Macro.OpensFrame);
    // As in `NAMESPACE(lib) {`.
    const bool HeadsFrame =
        Macro.OpensFrame && Next.Text == "{" && nextToken(End) == End + 1;
    // The macro does not end `DEFINE_STRUCT(pair) name;`.
    const bool IsWhole =
        Parsed ? IsKnown && Parsed->Last <= End + (word(End + 1).Text == ";")
               : (StandsAlone || (Macro.EndsDeclaration && !Macro.Braces)) &&
                     (Next.StartsLine || !Next.isName() ||
                      Shape.isMacro(Next.Text));
    if (!IsLoose && !HeadsFrame && !IsWhole)
      return false;
    const int Index = single(IsLoose      ? Item::LooseBraces
                             : HeadsFrame ? Item::Frame
                                          : Item::MacroCall);
    for (const int Last = End + (HeadsFrame || word(End + 1).Text == ";");
         At < Last;) {
      ++At;
      put(Index);
    }
    if (HeadsFrame)
      Now.Parent = Index;
    else if (!IsLoose)
      Items[Index].Parsed = Parsed;
    return true;
  }

  void closeScope() {
    if (Now.Parent == Nowhere) {
      single(Item::LooseBraces);
      return;
    }
    const int Closed = Now.Parent;
    const Item &Scope = Items[Closed];
    if (Code.Pieces[Scope.Pieces.back()].Branch != Code.Pieces[At].Branch)
      loosen(Closed);
    put(Closed);
    Now = {inClass() ? Closed : Nowhere, 0, Scope.Parent, Scope.Scope};
  }

  /// Tells whether the `{` that has just been taken starts a frame or a class.
  bool openScope() {
    Item &Open = Items[Now.Open];
    const std::vector<const RawToken *> Words = Shape.tokensOf(Open);
    const bool IsInline = Words[0]->Text == "inline";
    if (const ParsedDeclaration *Parsed = parsedExtent()) {
      if (At != Parsed->ClassBrace)
        return false;
    } else if (Words[IsInline]->Text == "namespace") {
      Open.Kind = Item::Frame;
      for (const RawToken *W : Words)
        if (W->isName()) {
          Shape.Namespaces[W->Text].push_back(Now.Open);
          Now.Scope += IsInline ? "" : W->Text.str() + "::";
        }
    } else if (Words.size() == 3 && Words[0]->Text == "extern") {
      Open.Kind = Item::Frame;
    } else if (!declarator(Words).IsClass) {
      return false;
    }
    Now.Parent = std::exchange(Now.Open, Nowhere);
    return true;
  }

  Declarator declarator(ArrayRef<const RawToken *> Words) const {
    return readDeclarator(Words,
                          [&](StringRef Name) { return Shape.isMacro(Name); });
  }

  /// Whether the `}` that has just been taken ends a declaration.
  bool endsAtBrace() const {
    const RawToken &Next = word(nextToken(At));
    if (Next.IsIdentifier ? Next.Text == "catch"
                          : !isListed(Next.Text, " } [ :: ~"))
      return false;
    const std::vector<const RawToken *> Words = Shape.tokensOf(Items[Now.Open]);
    return !endsRequirement(Words) && !declarator(Words).IsEnum;
  }

  /// Returns the extent of the open item, if the parse has it and was here.
  const ParsedDeclaration *parsedExtent() const {
    const ParsedDeclaration *Parsed =
        Now.Open == Nowhere ? nullptr : Items[Now.Open].Parsed;
    return Parsed && At <= Parsed->Last && Code.isActive(Code.Pieces[At].Branch)
               ? Parsed
               : nullptr;
  }

  /// Closes the open item if the parse says that it ends here. A needless
  /// semicolon goes with the function before it.
  void closeParsed(const ParsedDeclaration &Parsed) {
    if (At != Parsed.Last)
      return;
    Now.Depth = 0;
    if (word(At).Text != "}" || word(nextToken(At)).Text != ";")
      Now.Open = Nowhere;
  }

  /// Closes the open item if its tokens seem to end here.
  void closeUnparsed(const RawToken &W, const MacroShape &Macro) {
    if (Macro.Braces < 0) {
      for (const int Last = Macro.TakesArguments ? endOfCall() : At;
           At < Last;) {
        ++At;
        put(Now.Open);
      }
      Item &Closed = Items[Now.Open];
      if (shapeOf(word(Closed.Pieces.front()).Text).Braces > 0)
        Closed.Kind = Item::MacroCall;
      if (word(At + 1).Text == ";")
        return;
    }
    const bool IsLabel = W.Text == ":" && isListed(word(At - 1).Text,
                                                   "public private protected");
    if (W.Text == ";" || IsLabel || Macro.Braces < 0 ||
        (W.Text == "}" && endsAtBrace()))
      Now.Open = Nowhere;
  }

  void takeToken(const RawToken &W) {
    const MacroShape Macro = W.IsIdentifier ? shapeOf(W.Text) : MacroShape();
    if (isTunePragma(W, Macro)) {
      At = endOfCall();
      return;
    }
    if (Swallowing)
      return put(Now.Open);
    if (W.Text == "}" && Now.Depth == 0 && !parsedExtent())
      return closeScope();
    const ParsedDeclaration *Starting =
        Now.Depth == 0 ? Shape.Parsed.startingAt(At) : nullptr;
    if (Now.Open == Nowhere) {
      if (W.isName() && takeMacroCall(W, Macro, Starting))
        return;
      Now.Open = create(Item::Declaration);
    }
    if (Starting)
      Items[Now.Open].Parsed = Starting;
    put(Now.Open);
    if (W.Text == "{" && Now.Depth == 0 && openScope())
      return;
    Now.Depth = std::max(0, Now.Depth + nesting(W.Text) + Macro.Braces);
    if (const ParsedDeclaration *Parsed = parsedExtent())
      closeParsed(*Parsed);
    else if (Now.Depth == 0)
      closeUnparsed(W, Macro);
  }

  Outline &Shape;
  const Stream &Code;
  std::vector<Item> &Items;
  llvm::StringMap<MacroShape> Shapes;
  int At = 0;
  State Now;
  std::vector<Fork> Forks;
  /// All tokens go to the open item, whatever they are.
  bool Swallowing = false;
};

} // namespace

void cutIntoItems(Outline &Shape) { Cutter(Shape).run(); }

} // namespace pragmatune

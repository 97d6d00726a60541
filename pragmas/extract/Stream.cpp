#include "pragmas/extract/Stream.h"

#include "pragmas/parse/BuildMacros.h"
#include "pragmas/parse/Invocation.h"
#include "pragmas/parse/Libraries.h"
#include "pragmas/parse/Limits.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/Preprocessor.h>

namespace pragmatune {

using namespace clang;

namespace {

/// As deep as Clang goes.
constexpr std::size_t MaxIncludeDepth = 200;

using Line = ArrayRef<RawToken>;

bool isDirective(Line Words) {
  return Words.front().Text == "#" && Words.front().StartsLine;
}

StringRef directiveName(Line Words) {
  return Words.size() > 1 && isDirective(Words) ? Words[1].Text : "";
}

bool opensGroup(Line Words) {
  return isListed(directiveName(Words), "if ifdef ifndef");
}

/// Splits Words into whole directives and single tokens.
std::vector<Line> splitPieces(ArrayRef<RawToken> Words) {
  std::vector<Line> Result;
  while (!Words.empty()) {
    std::size_t Length = 1;
    if (isDirective(Words))
      while (Length < Words.size() && !Words[Length].StartsLine)
        ++Length;
    Result.push_back(Words.take_front(Length));
    Words = Words.drop_front(Length);
  }
  return Result;
}

/// Returns the name in the quotes or angle brackets that Words starts with.
std::string headerName(Line Words) {
  if (Words[0].Text.starts_with('"'))
    return Words[0].Text.trim('"').str();
  std::string Name;
  if (Words[0].Text == "<")
    for (const RawToken &W : Words.drop_front().take_until(
             [](const RawToken &W) { return W.Text == ">"; }))
      Name += (W.Spaced ? " " : "") + W.Text.str();
  return Name;
}

bool isOnce(Line Words) {
  return Words.size() == 3 && directiveName(Words) == "pragma" &&
         Words[2].Text == "once";
}

bool hasIncludeGuard(ArrayRef<Line> Lines) {
  if (Lines.size() < 4 || directiveName(Lines[1]) != "define" ||
      Lines[1].size() < 3 || Lines[1].back().Placeholder != Nowhere)
    return false;
  std::string Test;
  for (const RawToken &W : Lines[0])
    if (W.Text != "(" && W.Text != ")")
      Test += W.Text;
  const std::string Name = Lines[1][2].Text.str();
  if (Test != "#ifndef" + Name && Test != "#if!defined" + Name)
    return false;
  int Depth = 0;
  for (const Line &L : Lines) {
    Depth += opensGroup(L) - (directiveName(L) == "endif");
    if (Depth == 0 || (Depth == 1 && directiveName(L).starts_with("el")))
      return Depth == 0 && &L == &Lines.back();
  }
  return false;
}

} // namespace

ArrayRef<RawToken> Piece::macroBody() const {
  ArrayRef<RawToken> Rest = Words.drop_front(3);
  if (!takesArguments())
    return Rest;
  Rest = Rest.drop_until([](const RawToken &W) { return W.Text == ")"; });
  return Rest.empty() ? Rest : Rest.drop_front();
}

StringRef macroOfFlag(StringRef Flag) {
  if (!Flag.consume_front("-D") && !Flag.consume_front("-U"))
    return "";
  return Flag.take_front(Flag.find_first_of("=("));
}

ArrayRef<RawToken> Stream::lex(std::string Source) const {
  const StringRef Text = Texts.emplace_back(std::move(Source));
  const Preprocessor &PP = Unit.preprocessor();
  Lexer Raw(SourceLocation(), PP.getLangOpts(), Text.begin(), Text.begin(),
            Text.end());
  std::vector<RawToken> &Words = Lexed.emplace_back();
  for (Token T; Raw.LexFromRawLexer(T), T.isNot(tok::eof);) {
    const unsigned Offset = Raw.getCurrentBufferOffset() - T.getLength();
    RawToken W{.Text = Text.substr(Offset, T.getLength()),
               .Offset = Offset,
               .IsIdentifier = T.is(tok::raw_identifier),
               .StartsLine = T.isAtStartOfLine(),
               .Spaced = T.hasLeadingSpace()};
    if (T.needsCleaning() || W.Text.contains('\r')) {
      std::string Clean = W.Text.str();
      std::erase(Clean, '\r');
      for (std::size_t At; (At = Clean.find("\\\n")) != std::string::npos;)
        Clean.erase(At, 2);
      W.Text = Texts.emplace_back(std::move(Clean));
    }
    W.IsKeyword = W.IsIdentifier &&
                  PP.getIdentifierInfo(W.Text)->isKeyword(PP.getLangOpts());
    Words.push_back(W);
  }
  return Words;
}

class Stream::Reader {
public:
  Reader(Stream &Out, ArrayRef<Placeholder> Placeholders)
      : Out(Out), Placeholders(Placeholders), Unit(Out.Unit),
        Sources(Unit.sources()) {
    for (unsigned I = 1; I < Sources.local_sloc_entry_size(); ++I) {
      const SrcMgr::SLocEntry &Entry = Sources.getLocalSLocEntry(I);
      if (Entry.isFile() && Entry.getFile().getIncludeLoc().isValid())
        Entered[Sources.getDecomposedExpansionLoc(
            Entry.getFile().getIncludeLoc())] =
            Sources.getFileID(
                SourceLocation::getFromRawEncoding(Entry.getOffset()));
    }
    for (const SourceRange &Range : Unit.inactiveRanges())
      Skipped[Sources.getDecomposedLoc(Range.getBegin())] =
          Sources.getFileOffset(Range.getEnd());
  }

  void run() {
    readCommandLine();
    for (const std::string &Path : Unit.job().ForcedIncludes)
      if (const auto File = Sources.getFileManager().getOptionalFileRef(Path);
          File && !StringRef(Path).starts_with(BuiltInFolder))
        read(*File, Sources.translateFile(*File));
    const FileID Main = Sources.getMainFileID();
    read(*Sources.getFileEntryRefForID(Main), Main);
  }

private:
  struct SourceFile {
    std::vector<Line> Lines;
    StringRef Name;
    bool Guarded = false;
    /// For each time that it was inlined, the branches around it.
    std::vector<std::vector<int>> Contexts;
    int TimesOpen = 0;
  };

  void readCommandLine() {
    std::map<StringRef, StringRef> Last;
    for (const StringRef Flag : Unit.job().Flags)
      Last[macroOfFlag(Flag)] = Flag;
    for (const Placeholder &H : Placeholders)
      if (H.IsMacro)
        Last.erase(H.Identifier);
    for (const auto &[Name, Flag] : Last) {
      if (Name.empty() || Flag.starts_with("-U"))
        continue;
      const auto [Macro, Value] = Flag.drop_front(2).split('=');
      const Line Words =
          Out.lex(fmt::format("#define {} {}", Macro.str(),
                              Flag.contains('=') ? Value.str() : "1"));
      if (Words.size() > 2)
        Out.Pieces.push_back({Piece::Macro, Words});
    }
    Out.CommandLinePieces = Out.Pieces.size();
  }

  /// Gives the words their lines, and puts one word in each tunable's place.
  Line lexFile(FileEntryRef Entry) {
    const StringRef Text = Unit.text(Entry);
    const StringRef Path = Sources.getFileManager().getCanonicalName(Entry);
    std::map<std::size_t, std::tuple<int, int, std::size_t>> Sites;
    for (const auto &[Index, H] : llvm::enumerate(Placeholders))
      for (const auto &[Position, Site] : llvm::enumerate(H.Sites))
        if (Site.Length > 0 && Site.File == Path)
          Sites[Site.Offset] = {Index, Position, Site.Offset + Site.Length};

    std::vector<RawToken> Words;
    unsigned LineNumber = 1;
    std::size_t Counted = 0, PlaceholderEnd = 0;
    std::size_t LineStart = textStart(Text);
    for (RawToken W : Out.lex(Text.str())) {
      for (; Counted < W.Offset; ++Counted)
        if (Text[Counted] == '\n') {
          ++LineNumber;
          LineStart = Counted + 1;
        }
      if (W.Offset < PlaceholderEnd)
        continue;
      W.Line = LineNumber;
      W.Column = W.Offset - LineStart;
      if (const auto Site = Sites.find(W.Offset); Site != Sites.end()) {
        std::tie(W.Placeholder, W.Site, PlaceholderEnd) = Site->second;
        W.Text = "@";
        W.IsIdentifier = W.IsKeyword = false;
      }
      Words.push_back(W);
    }
    for (std::size_t I = 0; I + 3 < Words.size(); ++I)
      if (Words[I].Text == "__has_include" && Words[I + 1].Text == "(")
        Words[I].FindsHeader =
            findsHeader(Line(Words).drop_front(I + 2), Entry);
    return Out.Lexed.back() = std::move(Words);
  }

  OptionalFileEntryRef lookUp(StringRef Name, bool Angled,
                              FileEntryRef From) const {
    return Unit.preprocessor().getHeaderSearchInfo().LookupFile(
        Name, SourceLocation(), Angled, nullptr, nullptr,
        {{From, From.getDir()}}, nullptr, nullptr, nullptr, nullptr, nullptr,
        nullptr);
  }

  std::optional<bool> findsHeader(Line Operand, FileEntryRef From) const {
    const std::string Name = headerName(Operand);
    if (Name.empty())
      return std::nullopt;
    const OptionalFileEntryRef File =
        lookUp(Name, Operand[0].Text == "<", From);
    return File && (!File->getName().starts_with(BuiltInFolder) ||
                    buildFinds(Unit.job(), Name));
  }

  SourceFile &load(FileEntryRef Entry) {
    const auto [Found, IsNew] = Files.try_emplace(&Entry.getFileEntry());
    SourceFile &File = Found->second;
    if (!IsNew)
      return File;
    File.Name = llvm::sys::path::remove_leading_dotslash(Entry.getName());
    File.Lines = splitPieces(lexFile(Entry));
    const bool Once = std::erase_if(File.Lines, isOnce) > 0;
    File.Guarded = hasIncludeGuard(File.Lines);
    if (Once && !File.Guarded) {
      const std::vector<Line> Guard = splitPieces(Out.lex(fmt::format(
          "#ifndef PRAGMATUNE_ONCE_{0}\n#define PRAGMATUNE_ONCE_{0}\n#endif",
          Files.size())));
      File.Lines.insert(File.Lines.begin(), Guard.begin(), Guard.end() - 1);
      File.Lines.push_back(Guard.back());
      File.Guarded = true;
    }
    return File;
  }

  /// Whether File has been inlined wherever the current branch is taken.
  bool isRepeat(SourceFile &File) {
    std::vector<int> Context;
    for (int B = Current; B != Nowhere; B = Out.Branches[B].Parent)
      if (!Out.Groups[Out.Branches[B].Group].IsIncludeGuard)
        Context.insert(Context.begin(), B);
    for (const std::vector<int> &Earlier : File.Contexts)
      if (std::ranges::includes(Context, Earlier))
        return true;
    File.Contexts.push_back(std::move(Context));
    return false;
  }

  /// Id is invalid where the parse did not read the file at this place.
  void read(FileEntryRef Entry, FileID Id) {
    SourceFile &File = load(Entry);
    if (File.Guarded && isRepeat(File))
      return;
    // Only the parse knows where a file stops including itself.
    if (Id.isInvalid() && File.TimesOpen > 0)
      return;
    if (++Depth > MaxIncludeDepth)
      fail("headers nest more than {} deep at '{}'", MaxIncludeDepth,
           File.Name.str());
    ++File.TimesOpen;
    const int Outside = Current;
    for (const auto &[Index, Words] : llvm::enumerate(File.Lines)) {
      const auto Add = [&, &Words = Words](Piece::Kinds Kind) {
        add({Kind, Words, File.Name, Current}, Id);
      };
      const StringRef Name = directiveName(Words);
      const Line Next =
          Index + 1 < File.Lines.size() ? File.Lines[Index + 1] : Words;
      if (!isDirective(Words)) {
        Add(Piece::Token);
      } else if (opensGroup(Words)) {
        Out.Groups.push_back({.IsIncludeGuard = File.Guarded && Index == 0});
        Add(Piece::If);
        enterBranch(Out.Groups.size() - 1, Id, Next);
      } else if (isListed(Name, "elif* else endif") && Current != Outside) {
        const int Group = leaveBranch();
        Add(Name == "endif" ? Piece::Endif : Piece::Else);
        if (Name == "endif")
          addDirective(Group);
        else
          enterBranch(Group, Id, Next);
      } else if (Words.size() > 2 && isListed(Name, "define undef")) {
        Add(Piece::Macro);
      } else if (Words.size() > 2 && isListed(Name, "include* import")) {
        if (std::optional<ForeignHeader> Header = include(Words, Entry, Id)) {
          Out.Headers[Out.Pieces.size()] = std::move(*Header);
          Add(Piece::Include);
        }
      } else if (Name == "error" || Name == "pragma") {
        Add(Name == "error" ? Piece::Error : Piece::Pragma);
      }
    }
    if (Current != Outside)
      fail("'{}' has an #if with no #endif", File.Name.str());
    --File.TimesOpen;
    --Depth;
  }

  void add(const Piece &P, FileID Id) {
    if (Out.Pieces.size() >= MaxTokens)
      fail("'{}' has more than {} tokens with its headers", Unit.job().Path,
           MaxTokens);
    if (Id.isValid() && P.Words.front().Line > 0)
      Out.PiecesOf[Id].push_back(Out.Pieces.size());
    Out.Pieces.push_back(P);
  }

  void addDirective(int Group) {
    Out.Groups[Group].Directives.push_back(Out.Pieces.size() - 1);
    Out.GroupOf[Out.Pieces.size() - 1] = Group;
  }

  /// First is the piece after the directive that starts the branch.
  void enterBranch(int Group, FileID Id, Line First) {
    addDirective(Group);
    const unsigned Offset = First.front().Offset;
    auto Range = Skipped.lower_bound({Id, Offset});
    const bool IsSkipped = First.front().Line > 0 && Range != Skipped.begin() &&
                           std::prev(Range)->first.first == Id &&
                           Offset < std::prev(Range)->second;
    Out.Branches.push_back(
        {Current, Group, Id.isValid() && Out.isActive(Current) && !IsSkipped});
    Current = Out.Branches.size() - 1;
    Out.Groups[Group].Branches.push_back(Current);
  }

  int leaveBranch() {
    const Branch &Left = Out.Branches[Current];
    Current = Left.Parent;
    return Left.Group;
  }

  /// Inlines a header of the user's, and describes any other.
  std::optional<ForeignHeader> include(Line Words, FileEntryRef From,
                                       FileID FromId) {
    const std::string Name = headerName(Words.drop_front(2));
    FileID Id;
    if (const auto Found = Entered.lower_bound({FromId, Words[0].Offset});
        Found != Entered.end() && Found->first.first == FromId &&
        Found->first.second <= Words.back().Offset)
      Id = Found->second;
    HeaderSearch &Search = Unit.preprocessor().getHeaderSearchInfo();
    OptionalFileEntryRef File;
    if (Id.isValid())
      File = Sources.getFileEntryRefForID(Id);
    else if (!Name.empty())
      File = lookUp(Name, Words[2].Text == "<", From);
    if (!File)
      return ForeignHeader{Name};
    const bool IsUsers =
        Id.isValid() ? Unit.isUserFile(Id)
                     : !File->getName().starts_with(BuiltInFolder) &&
                           !SrcMgr::isSystem(Search.getFileDirFlavor(*File)) &&
                           File->getSize() <= static_cast<off_t>(MaxFileBytes);
    if (!IsUsers)
      return ForeignHeader{Name, File->getName().str()};
    read(*File, Id);
    return std::nullopt;
  }

  Stream &Out;
  ArrayRef<Placeholder> Placeholders;
  const TranslationUnit &Unit;
  SourceManager &Sources;
  /// The files that the parse entered, by the place of their `#include`.
  std::map<std::pair<FileID, unsigned>, FileID> Entered;
  /// The end of each stretch that the parse skipped, by its start.
  std::map<std::pair<FileID, unsigned>, unsigned> Skipped;
  std::map<const FileEntry *, SourceFile> Files;
  int Current = Nowhere;
  std::size_t Depth = 0;
};

Stream::Stream(const TranslationUnit &Unit, ArrayRef<Placeholder> Placeholders)
    : Unit(Unit) {
  Reader(*this, Placeholders).run();
  markUnsettledBranches(Placeholders);
}

bool Stream::isConditional(int Branch) const {
  while (Branch != Nowhere && Groups[Branches[Branch].Group].IsIncludeGuard)
    Branch = Branches[Branch].Parent;
  return Branch != Nowhere;
}

void Stream::markUnsettledBranches(ArrayRef<Placeholder> Placeholders) {
  llvm::StringMap<std::vector<const Piece *>> Definitions;
  llvm::StringSet<> Tunables;
  for (const Placeholder &H : Placeholders)
    if (H.IsMacro)
      Tunables.insert(H.Identifier);
  const auto Inherit = [&](Branch &B, int From) {
    B.FollowsTunables |= From != Nowhere && Branches[From].FollowsTunables;
    B.FollowsTarget |= From != Nowhere && Branches[From].FollowsTarget;
  };
  const auto Follow = [&](Branch &B, ArrayRef<RawToken> Condition) {
    llvm::StringSet<> Seen;
    for (llvm::SmallVector<Line> Work{Condition}; !Work.empty();) {
      const Line Words = Work.pop_back_val();
      for (const auto &[Index, W] : llvm::enumerate(Words)) {
        // A tunable is defined whatever its value is.
        const bool AsksIfDefined = llvm::any_of(
            Words.take_front(Index).take_back(2), [](const RawToken &Before) {
              return isListed(Before.Text, "defined ifdef ifndef");
            });
        B.FollowsTunables |= Tunables.contains(W.Text) && !AsksIfDefined;
        B.FollowsTarget |= isTargetName(W.Text);
        if (!Seen.insert(W.Text).second)
          continue;
        for (const Piece *Definition : Definitions.lookup(W.Text)) {
          Inherit(B, Definition->Branch);
          Work.push_back(Definition->macroBody());
        }
      }
    }
  };
  std::vector<std::size_t> Entered(Groups.size());
  for (const auto &[At, P] : llvm::enumerate(Pieces)) {
    if (P.Kind == Piece::Macro)
      Definitions[P[2]].push_back(&P);
    if (P.Kind != Piece::If && P.Kind != Piece::Else)
      continue;
    const Group &G = Groups[GroupOf.at(At)];
    const std::size_t Index = Entered[GroupOf.at(At)]++;
    Branch &B = Branches[G.Branches[Index]];
    Inherit(B, Index == 0 ? B.Parent : G.Branches[Index - 1]);
    if (!G.IsIncludeGuard)
      Follow(B, P.Words);
  }
}

int Stream::pieceAt(SourceLocation Location) const {
  if (Location.isInvalid() || Unit.inEpilogue(Location))
    return Nowhere;
  const auto [File, Offset] =
      Unit.sources().getDecomposedExpansionLoc(Location);
  const auto Found = PiecesOf.find(File);
  if (Found == PiecesOf.end())
    return Nowhere;
  const auto After =
      std::ranges::upper_bound(Found->second, Offset, {}, [&](int Index) {
        return Pieces[Index].Words.front().Offset;
      });
  return After == Found->second.begin() ? Nowhere : After[-1];
}

} // namespace pragmatune

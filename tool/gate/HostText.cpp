#include "tool/gate/HostText.h"

#include "pragmas/host/Dependencies.h"
#include "runtime/support/Lexer.h"

#include <algorithm>

namespace pragmatune {

HostText::HostText(std::map<std::string, std::string> Given,
                   const Analysis *Edited)
    : Files(std::move(Given)), HasEdits(Edited) {
  for (const auto &[Path, Bytes] : Files)
    for (const std::vector<std::string_view> &Line : tokenLines(Bytes)) {
      const bool Defines =
          Line.size() > 3 && Line[0] == "#" && Line[1] == "define";
      if (Line.empty() || (Line[0] == "#" && !Defines))
        continue;
      if (Defines)
        All.insert(All.end(), {Line[2], "="});
      All.insert(All.end(), Line.begin() + (Defines ? 3 : 0), Line.end());
      if (Defines || Path.ends_with(".py"))
        All.emplace_back(";");
      InMacro.resize(All.size(), Defines);
    }
  for (const Tunable &T : Edited ? Edited->Tunables : std::vector<Tunable>())
    for (const EditSite &Site : T.Sites)
      if (Site.IsCopy && Files.contains(Site.File)) {
        const std::string_view Bytes = Files.at(Site.File);
        const std::string &Name = T.Use.Identifier;
        // The name stands before the value, in the mark or the definition.
        std::ranges::replace_if(
            All,
            [&](std::string_view Word) {
              return Word.data() == &Bytes[Site.Offset];
            },
            Bytes.substr(Bytes.rfind(Name, Site.Offset), Name.size()));
      }
  // A reader may look a few words past any that it finds.
  All.insert(All.end(), 4, ";");
}

bool HostText::isEdited(std::string_view Word, const Tunable &T) const {
  const FileRange Where = rangeOf(Word);
  return HasEdits && std::ranges::any_of(T.Sites, [&](const EditSite &Site) {
           return Site.File == Where.File && Site.Offset >= Where.Offset &&
                  Site.Offset < Where.Offset + Where.Length;
         });
}

bool HostText::mentions(std::string_view Text) const {
  return std::ranges::any_of(
      All, [&](std::string_view Word) { return Word.find(Text) != Word.npos; });
}

FileRange HostText::rangeOf(std::string_view Word) const {
  for (const auto &[Path, Bytes] : Files)
    if (std::less_equal()(Bytes.data(), Word.data()) &&
        std::less()(Word.data(), Bytes.data() + Bytes.size()))
      return {Path, std::size_t(Word.data() - Bytes.data()), Word.size()};
  return {Files.begin()->first};
}

std::vector<std::size_t>
HostText::find(std::initializer_list<std::string_view> Pattern) const {
  std::vector<std::size_t> Found;
  for (std::size_t I = 0; I + Pattern.size() <= All.size(); ++I)
    if (std::ranges::equal(Pattern, words().subspan(I, Pattern.size())))
      Found.push_back(I);
  return Found;
}

std::vector<HostText::Words> HostText::listAt(std::size_t Start) const {
  std::vector<Words> Parts;
  int Depth = 0;
  for (std::size_t I = Start; I + 2 < All.size(); ++I) {
    const std::string_view Word = All[I];
    Depth += (Word == "(" || Word == "[" || Word == "{") -
             (Word == ")" || Word == "]" || Word == "}");
    const bool Ends =
        Depth < 0 || (Word == ">" && All[I + 1] == ">" && All[I + 2] == ">");
    if (Ends || (Depth == 0 && Word == ",")) {
      Parts.push_back(words().subspan(Start, I - Start));
      Start = I + 1;
    }
    if (Ends)
      break;
  }
  return Parts;
}

std::set<std::string_view> HostText::behind(Words Value) const {
  return wordsBehind(Value, All);
}

bool HostText::repeats(Words Written, const Tunable &T,
                       const Value &New) const {
  const std::set<std::string_view> Behind = behind(Written);
  return hasLiteral(Behind, T.Param.Default) && !hasLiteral(Behind, New) &&
         !Behind.contains(T.Use.Identifier);
}

} // namespace pragmatune

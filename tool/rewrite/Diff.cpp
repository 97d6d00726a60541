// The edits say which lines differ, so there is nothing to search for.

#include "tool/rewrite/Diff.h"

#include "runtime/support/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <span>

namespace pragmatune {
namespace {

constexpr std::size_t Context = 3;

using Lines = std::vector<std::string>;

/// Each keeps its line end.
Lines linesOf(std::string_view Text) {
  Lines Result;
  while (!Text.empty()) {
    Result.emplace_back(
        Text.substr(0, std::min(Text.find('\n'), Text.size()) + 1));
    Text.remove_prefix(Result.back().size());
  }
  return Result;
}

/// The old lines from First up to End become Added.
struct Block {
  std::size_t First, End;
  Lines Added;
};

std::vector<Block> blocksOf(const FileChange &Change, const Lines &Old) {
  std::vector<std::size_t> Starts = {0};
  for (const std::string &Line : Old)
    Starts.push_back(Starts.back() + Line.size());
  const auto LineAt = [&](std::size_t Offset) -> std::size_t {
    return std::upper_bound(Starts.begin(), Starts.end() - 1, Offset) -
           Starts.begin() - 1;
  };
  std::vector<Block> Blocks;
  for (auto Next = Change.Edits.begin(); Next != Change.Edits.end();) {
    Block B{LineAt(Next->first.Offset), LineAt(Next->first.Offset)};
    decltype(Change.Edits) Edits;
    for (; Next != Change.Edits.end() &&
           LineAt(Next->first.Offset) < std::max(B.End, B.First + 1);
         ++Next) {
      B.End = LineAt(Next->first.Offset + Next->first.Length) + 1;
      Edits.emplace_back(*Next).first.Offset -= Starts[B.First];
    }
    B.Added = linesOf(applyEdits(
        Change.Before.substr(Starts[B.First], Starts[B.End] - Starts[B.First]),
        Edits));
    // An insertion leaves the lines around it as they were.
    const auto HasBoth = [&] { return !B.Added.empty() && B.First < B.End; };
    for (; HasBoth() && B.Added.front() == Old[B.First]; ++B.First)
      B.Added.erase(B.Added.begin());
    for (; HasBoth() && B.Added.back() == Old[B.End - 1]; --B.End)
      B.Added.pop_back();
    Blocks.push_back(std::move(B));
  }
  return Blocks;
}

std::string marked(char Mark, std::span<const std::string> Run) {
  std::string Text;
  for (const std::string &Line : Run)
    Text += Mark + Line +
            (Line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
  return Text;
}

std::string diffOf(const FileChange &Change) {
  const Lines Old = linesOf(Change.Before);
  const auto Between = [&](std::size_t First, std::size_t End) {
    return std::span(Old).subspan(First, End - First);
  };
  const std::string Path = std::filesystem::proximate(Change.Path);
  // A tab ends a name that has spaces.
  std::string Text = fmt::format("--- a/{0}{1}\n+++ b/{0}{1}\n", Path,
                                 Path.find(' ') == Path.npos ? "" : "\t");
  const std::vector<Block> Blocks = blocksOf(Change, Old);
  std::ptrdiff_t Shift = 0;
  for (auto Next = Blocks.begin(); Next != Blocks.end();) {
    const std::size_t First = Next->First - std::min(Next->First, Context);
    std::size_t Done = First;
    std::ptrdiff_t Growth = 0;
    std::string Body;
    for (; Next != Blocks.end() && Next->First <= Done + 2 * Context; ++Next) {
      Body += marked(' ', Between(Done, Next->First)) +
              marked('-', Between(Next->First, Next->End)) +
              marked('+', Next->Added);
      Growth += Next->Added.size() - (Next->End - Next->First);
      Done = Next->End;
    }
    const std::size_t End = std::min(Done + Context, Old.size());
    Text += fmt::format("@@ -{},{} +{},{} @@\n{}{}", First + 1, End - First,
                        First + 1 + Shift, End - First + Growth, Body,
                        marked(' ', Between(Done, End)));
    Shift += Growth;
  }
  return Text;
}

} // namespace

FileChange changeOfLines(std::string Path, std::string Before,
                         std::string After) {
  const Lines Old = linesOf(Before), New = linesOf(After);
  FileChange Change{std::move(Path), {}, std::move(Before), std::move(After)};
  std::size_t Offset = 0, Next = 0;
  for (std::size_t I = 0; I < Old.size(); Offset += Old[I++].size()) {
    std::string Text;
    // A definition whose value has changed starts as it did.
    const std::string_view Start = std::string_view(Old[I]).substr(
        0, Old[I].find_first_of("0123456789/\r\n"));
    while (New.size() - Next > Old.size() - I && New[Next] != Old[I] &&
           New[Next].find('#') <= textStart(New[Next]) &&
           (Start.empty() || !New[Next].starts_with(Start)))
      Text += New[Next++];
    for (const std::size_t End = I + 1 < Old.size() ? Next + 1 : New.size();
         Next < std::min(End, New.size());)
      Text += New[Next++];
    if (Text != Old[I])
      Change.Edits.emplace_back(EditSite{Change.Path, Offset, Old[I].size()},
                                Text);
  }
  return Change;
}

std::string unifiedDiff(const Rewrite &Result) {
  std::string Text;
  for (const FileChange &Change : Result.Files)
    Text += diffOf(Change);
  return Text;
}

} // namespace pragmatune

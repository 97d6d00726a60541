#include "runtime/support/Text.h"

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <numeric>

namespace pragmatune {

namespace {

/// Edits that turn A into B, ignoring case. A swap of neighbours is one edit.
std::size_t editDistance(std::string_view A, std::string_view B) {
  const auto Same = [](unsigned char X, unsigned char Y) {
    return std::tolower(X) == std::tolower(Y);
  };
  std::vector<std::size_t> Older(B.size() + 1), Last = Older, Row = Older;
  std::iota(Last.begin(), Last.end(), 0);
  for (std::size_t I = 1; I <= A.size(); ++I) {
    Row[0] = I;
    for (std::size_t J = 1; J <= B.size(); ++J) {
      Row[J] = std::min({Last[J] + 1, Row[J - 1] + 1,
                         Last[J - 1] + !Same(A[I - 1], B[J - 1])});
      if (I > 1 && J > 1 && Same(A[I - 1], B[J - 2]) &&
          Same(A[I - 2], B[J - 1]))
        Row[J] = std::min(Row[J], Older[J - 2] + 1);
    }
    Older.swap(Last);
    Last.swap(Row);
  }
  return Last.back();
}

} // namespace

std::string digest(std::string_view Bytes) {
  const XXH128_hash_t Hash = XXH3_128bits(Bytes.data(), Bytes.size());
  return fmt::format("{:016x}{:016x}", Hash.high64, Hash.low64);
}

std::string closestName(std::string_view Name,
                        const std::vector<std::string> &Candidates) {
  std::string Best;
  // Clang's rule: about one edit in three characters.
  std::size_t Limit = (Name.size() + 2) / 3 + 1;
  for (const std::string &Candidate : Candidates)
    if (const std::size_t Distance = editDistance(Name, Candidate);
        Distance < Limit) {
      Limit = Distance;
      Best = Candidate;
    }
  return Best;
}

std::string didYouMean(std::string_view Name,
                       const std::vector<std::string> &Candidates) {
  const std::string Best = closestName(Name, Candidates);
  return Best.empty() ? Best : fmt::format("; did you mean '{}'?", Best);
}

std::string shellQuote(std::string_view Text) {
  const auto IsPlain = [](unsigned char C) {
    return std::isalnum(C) ||
           std::string_view("+,-./:=@_").find(C) != std::string_view::npos;
  };
  if (!Text.empty() && std::ranges::all_of(Text, IsPlain))
    return std::string(Text);
  std::string Quoted = "'";
  for (const char C : Text)
    Quoted += C == '\'' ? std::string("'\\''") : std::string(1, C);
  return Quoted + "'";
}

std::string stringLiteral(std::string_view Text) {
  std::string Literal = "\"";
  for (const unsigned char C : Text) {
    // A second question mark could start a trigraph.
    if (C == '"' || C == '\\' || (C == '?' && Literal.back() == '?'))
      Literal += {'\\', static_cast<char>(C)};
    else if (C == '\n')
      Literal += "\\n";
    else if (C < ' ' || C > '~')
      Literal += fmt::format("\\{:03o}", C);
    else
      Literal += static_cast<char>(C);
  }
  return Literal + '"';
}

std::string replaceAll(std::string_view Text, std::string_view From,
                       std::string_view To) {
  std::string Result;
  for (std::size_t At; (At = Text.find(From)) != Text.npos;
       Text.remove_prefix(At + From.size()))
    Result.append(Text.substr(0, At)).append(To);
  return Result.append(Text);
}

std::size_t textStart(std::string_view Bytes) {
  return Bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0;
}

const char *lineBreakOf(std::string_view Bytes) {
  return Bytes.substr(0, Bytes.find('\n')).ends_with('\r') ? "\r\n" : "\n";
}

std::string withLineFeeds(std::string Text) {
  for (std::size_t I = 0; I < Text.size(); ++I)
    if (Text[I] == '\r' && Text[I + 1] != '\n')
      Text[I] = '\n';
  return Text;
}

std::vector<std::string> split(std::string_view Text, char Separator) {
  std::vector<std::string> Parts(1);
  for (const char C : Text)
    if (C == Separator)
      Parts.emplace_back();
    else
      Parts.back() += C;
  return Parts;
}

std::string plural(std::size_t Count, std::string_view Noun) {
  return fmt::format("{} {}{}", Count, Noun, Count == 1 ? "" : "s");
}

std::string formatTable(const std::vector<std::vector<std::string>> &Rows,
                        std::string_view Align) {
  std::vector<std::size_t> Widths;
  for (const auto &Row : Rows) {
    Widths.resize(std::max(Widths.size(), Row.size()));
    for (std::size_t I = 0; I < Row.size(); ++I)
      Widths[I] = std::max(Widths[I], Row[I].size());
  }
  std::string Table;
  for (const auto &Row : Rows) {
    std::string Line;
    for (std::size_t I = 0; I < Row.size(); ++I) {
      const std::string Padding(Widths[I] - Row[I].size(), ' ');
      const bool Right = Align[std::min(I, Align.size() - 1)] == 'r';
      Line += "  " + (Right ? Padding + Row[I] : Row[I] + Padding);
    }
    Table += Line.substr(0, Line.find_last_not_of(' ') + 1) + '\n';
  }
  return Table;
}

} // namespace pragmatune

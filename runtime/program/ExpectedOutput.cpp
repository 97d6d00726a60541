#include "runtime/program/ExpectedOutput.h"

#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <strings.h>

namespace pragmatune {
namespace {

using Views = std::vector<std::string_view>;

Views splitLines(std::string_view Text) {
  Views Lines;
  while (!Text.empty()) {
    const std::size_t End = std::min(Text.find('\n'), Text.size());
    Lines.push_back(Text.substr(0, End));
    Text.remove_prefix(std::min(End + 1, Text.size()));
  }
  return Lines;
}

bool isDigit(char C) { return C >= '0' && C <= '9'; }
bool isLetter(char C) {
  return std::isalpha(static_cast<unsigned char>(C)) || C == '_' || (C & 0x80);
}

bool isOneOf(std::string_view Word, std::string_view List) {
  std::string Spaced = " " + std::string(Word) + " ";
  std::ranges::transform(Spaced, Spaced.begin(),
                         [](unsigned char C) { return std::tolower(C); });
  return List.find(Spaced) != List.npos;
}

bool isUnitOfSpeed(std::string_view Word) {
  return isOneOf(Word, " s ms us µs ns sec secs second seconds msec usec nsec "
                       "millisecond milliseconds "
                       "microsecond microseconds nanosecond nanoseconds cycles "
                       "fps mflops gflops tflops ") ||
         isOneOf(Word,
                 " kb/s mb/s gb/s tb/s mib/s gib/s mflop/s gflop/s tflop/s ");
}

/// Returns the length of the decimal number that Text starts with, or 0.
std::size_t numberLength(std::string_view Text) {
  const std::size_t Sign = Text.starts_with('-');
  const std::size_t Point = Text.substr(Sign).starts_with('.');
  if (Text.size() == Sign + Point || !isDigit(Text[Sign + Point]))
    return 0;
  double Ignored = 0;
  return std::from_chars(Text.data(), Text.data() + Text.size(), Ignored).ptr -
         Text.data();
}

/// Splits a line into numbers, words and single marks. A hash or an address is
/// one word.
Views splitWords(std::string_view Line) {
  Views Words;
  for (std::size_t At = 0;
       (At = Line.find_first_not_of(" \t\r", At)) != Line.npos;) {
    const std::string_view Rest = Line.substr(At);
    const std::size_t Number = numberLength(Rest);
    std::size_t End = Number;
    while (End < Rest.size() &&
           (isLetter(Rest[End]) || isDigit(Rest[End]) ||
            (End > Number && Rest.substr(End).starts_with("/s"))))
      ++End;
    if (Number > 0 && isUnitOfSpeed(Rest.substr(Number, End - Number)))
      End = Number;
    At += Words.emplace_back(Rest.substr(0, std::max<std::size_t>(End, 1)))
              .size();
  }
  return Words;
}

bool isNumber(std::string_view Word) {
  return numberLength(Word) == Word.size();
}

double valueOf(std::string_view Number) {
  double Value = NAN;
  std::from_chars(Number.data(), Number.data() + Number.size(), Value);
  return Value;
}

/// Returns the worth of the last digit of a number that has at least four, or
/// else 0.
double lastDigitOf(std::string_view Number) {
  const std::string_view Mantissa =
      Number.substr(0, Number.find_first_of("eE"));
  const std::ptrdiff_t Digits = std::ranges::count_if(
      Mantissa.substr(
          std::min(Mantissa.find_first_of("123456789"), Mantissa.size())),
      isDigit);
  return Digits < 4
             ? 0
             : std::pow(10.0,
                        std::floor(std::log10(std::abs(valueOf(Number)))) + 1 -
                            double(Digits));
}

/// A printed time may be the same in every run of the default, and another in a
/// faster variant.
bool isTime(const Views &Words, std::size_t Index) {
  const auto At = [&](std::size_t I) {
    return I < Words.size() ? Words[I] : "";
  };
  const std::size_t Label =
      Index - 1 - (At(Index - 1) == ":" || At(Index - 1) == "=");
  const std::size_t Unit =
      Index + 1 + (At(Index + 1) == "(" || At(Index + 1) == "[");
  // In "1 s = 2", the letter is a name.
  const bool HasUnit =
      isUnitOfSpeed(At(Unit)) && At(Unit + 1) != "=" && At(Unit + 1) != ":";
  return isNumber(Words[Index]) &&
         (HasUnit || isOneOf(At(Label), " time elapsed runtime "));
}

std::size_t countDifferences(const Views &A, const Views &B) {
  std::size_t Count = 0;
  for (std::size_t I = 0; I < std::min(A.size(), B.size()); ++I)
    Count += A[I] != B[I];
  return Count;
}

bool differOnlyInNumbers(std::string_view A, std::string_view B) {
  return A == B ||
         std::ranges::equal(splitWords(A), splitWords(B),
                            [](std::string_view X, std::string_view Y) {
                              return X == Y || (isNumber(X) && isNumber(Y));
                            });
}

std::string excerpt(std::string_view Line, std::size_t Near = 0) {
  constexpr std::size_t Longest = 120;
  const std::size_t Start = Near < Longest * 3 / 4 ? 0 : Near - Longest / 2;
  return (Start > 0 ? "..." : "") + stringLiteral(Line.substr(Start, Longest)) +
         (Line.size() > Start + Longest ? "..." : "");
}

std::regex compilePattern(const std::string &Pattern, const char *Option) try {
  return std::regex(Pattern);
} catch (const std::regex_error &Failure) {
  fail<UsageError>("{} '{}': {}", Option, Pattern, Failure.what());
}

/// The library's matcher needs stack for each character.
constexpr std::size_t MostMatchedBytes = 4096;

} // namespace

OutputFilter::OutputFilter(const WholeProgram &Program) {
  if (!Program.Measure.empty())
    Measure = compilePattern(Program.Measure, "--measure");
  if (Measure && Measure->mark_count() == 0)
    fail<UsageError>(
        "--measure needs a group around the number, as in 'time: ([0-9.]+)'");
  for (const std::string &Pattern : Program.Ignore)
    Ignored.push_back(compilePattern(Pattern, "--ignore"));
}

std::string OutputFilter::apply(std::string_view Text) const {
  if ((!Measure && Ignored.empty()) || Text.find('\0') != Text.npos)
    return std::string(Text);
  std::string Left;
  for (const std::string_view Whole : splitLines(Text)) {
    std::string Line(Whole.substr(0, MostMatchedBytes));
    std::smatch Match;
    if (Measure && std::regex_search(Line, Match, *Measure) && Match[1].matched)
      // In this form it counts as a time.
      Line.replace(Match.position(1), Match.length(1), "0 s ");
    bool IsDropped = false;
    for (const std::regex &Pattern : Ignored) {
      if (!std::regex_search(Line, Match, Pattern))
        continue;
      // A match with no digit only names its line.
      IsDropped |= std::none_of(Match[0].first, Match[0].second, isDigit);
      Line = std::regex_replace(Line, Pattern, "");
    }
    if (!IsDropped)
      Left.append(Line).append(
          Whole.substr(std::min(MostMatchedBytes, Whole.size())));
    Left += '\n';
  }
  return Left;
}

std::optional<double> OutputFilter::measure(std::string_view Text) const {
  std::optional<double> Last;
  for (const std::string_view Whole : Measure ? splitLines(Text) : Views()) {
    const std::string Line(Whole.substr(0, MostMatchedBytes));
    for (std::sregex_iterator Match(Line.begin(), Line.end(), *Measure), End;
         Match != End; ++Match)
      if (const Views Words = splitWords(std::string_view(Line).substr(
              Match->position(1), Match->length(1)));
          (*Match)[1].matched && !Words.empty() &&
          std::isfinite(valueOf(Words[0])))
        Last = valueOf(Words[0]);
  }
  return Last;
}

ExpectedOutput::ExpectedOutput(std::vector<std::string_view> Given,
                               const WholeProgram &Program, Config Defaults)
    : Texts(std::move(Given)), Program(Program), Defaults(std::move(Defaults)),
      IsBinary(Texts[0].find('\0') != std::string_view::npos) {
  if (IsBinary)
    return;
  const auto Read = [&](bool Sorts) {
    IsUnordered = Sorts;
    Runs.clear();
    std::size_t Differences = 0;
    for (const std::string_view Text : Texts) {
      Runs.push_back(linesOf(Text));
      Differences += countDifferences(Runs.back(), Runs[0]);
    }
    return Differences;
  };
  if (const std::size_t InOrder = Read(false);
      InOrder > 1 && Read(true) >= InOrder)
    Read(false);

  const std::size_t Length = Runs[0].size(),
                    Least = std::ranges::min(Runs, {}, &Lines::size).size();
  HasGap = std::ranges::any_of(
      Runs, [&](const Lines &Run) { return Run.size() != Length; });
  const auto IsCommon = [&](const auto &LineOf) {
    return std::ranges::all_of(Runs, [&](const Lines &Run) {
      return differOnlyInNumbers(LineOf(Run), LineOf(Runs[0]));
    });
  };
  // Results come last, so the end has the first claim.
  while (HasGap && Tail < Least &&
         IsCommon([&](const Lines &Run) { return Run[Run.size() - 1 - Tail]; }))
    ++Tail;
  while (Head + Tail < Least &&
         (!HasGap || IsCommon([&](const Lines &Run) { return Run[Head]; })))
    ++Head;
}

ExpectedOutput::Lines ExpectedOutput::linesOf(std::string_view Text) const {
  Lines All = splitLines(Text);
  std::erase_if(All, [](std::string_view Line) {
    return Line.find_first_not_of(" \t\r") == Line.npos;
  });
  if (IsUnordered)
    std::ranges::sort(All);
  return All;
}

bool ExpectedOutput::isCompared(std::size_t Index) const {
  return Index < Head || Index + Tail >= Runs[0].size();
}

std::string_view ExpectedOutput::counterpart(const Lines &Run,
                                             std::size_t Index) const {
  return Run[Index < Head ? Index : Run.size() - (Runs[0].size() - Index)];
}

ExpectedOutput::Pattern ExpectedOutput::patternOf(std::size_t Index) const {
  Pattern P{splitWords(Runs[0][Index])};
  for (std::size_t I = 0; I < P.Words.size(); ++I)
    P.Compared.push_back(!isTime(P.Words, I));
  for (const Lines &Run : Runs) {
    if (counterpart(Run, Index) == Runs[0][Index])
      continue;
    const Views Other = splitWords(counterpart(Run, Index));
    P.IsShapeless |= Other.size() != P.Words.size();
    for (std::size_t I = 0; I < P.Words.size(); ++I)
      if (P.Compared[I] && (P.IsShapeless || !agree(P.Words[I], Other[I]))) {
        P.Compared[I] = false;
        P.IsUnstable = true;
      }
  }
  return P;
}

bool ExpectedOutput::agree(std::string_view Wanted,
                           std::string_view Given) const {
  if (Wanted == Given)
    return true;
  if (!isNumber(Wanted) || !isNumber(Given) ||
      (Wanted.find_first_of(".eE") == Wanted.npos &&
       Given.find_first_of(".eE") == Given.npos))
    return Wanted.find_first_not_of("-0") == Wanted.npos &&
           Given.find_first_not_of("-0") == Given.npos && isNumber(Wanted) &&
           isNumber(Given);
  const double A = valueOf(Wanted), B = valueOf(Given),
               Digit = lastDigitOf(Wanted);
  // Rounding does not make one whole number of another, unless they are as
  // large as their type can tell apart.
  const bool MayBeFloats =
      static_cast<float>(A) == A && static_cast<float>(B) == B;
  if (Digit < 0.01 && A == std::floor(A) && B == std::floor(B) &&
      std::abs(A) < (MayBeFloats ? 0x1p20 : 0x1p44))
    return std::abs(A - B) <= Program.AbsoluteTolerance;
  return std::abs(A - B) <= std::max(Program.RelativeTolerance * std::abs(A) +
                                         Program.AbsoluteTolerance,
                                     1.01 * Digit);
}

static bool namesBlockSize(std::string_view Text) {
  static const std::regex Label(
      "(block|group|wg|tile)[ _-]?(size|dim)|threads[ _]?(per|/)",
      std::regex::icase);
  constexpr std::size_t MostBytes = 200;
  Text = Text.substr(0, MostBytes);
  return std::regex_search(Text.begin(), Text.end(), Label);
}

bool ExpectedOutput::matches(std::size_t Index, std::string_view Line,
                             const Config &Values) const {
  if (Line == Runs[0][Index])
    return true;
  const Pattern P = patternOf(Index);
  const Views Words = splitWords(Line);
  if (P.IsShapeless || Words.size() != P.Words.size())
    return P.IsShapeless;
  for (std::size_t I = 0; I < Words.size(); ++I) {
    // A program may print a tunable's value after its name, or as a size.
    const auto IsEchoed = [&](const auto &Entry) {
      const auto &[Name, V] = Entry;
      const std::size_t Label =
          I - 1 - (I > 1 && (Words[I - 1] == "=" || Words[I - 1] == ":"));
      return I > 0 &&
             (strcasecmp(Name.c_str(), std::string(Words[Label]).c_str()) ==
                  0 ||
              namesBlockSize(Line.substr(0, Words[I].data() - Line.data()))) &&
             agree(P.Words[I], toString(Defaults.at(Name))) &&
             agree(Words[I], toString(V));
    };
    if (P.Compared[I] && !agree(P.Words[I], Words[I]) &&
        std::ranges::none_of(Values, IsEchoed))
      return false;
  }
  return true;
}

std::string
ExpectedOutput::findBinaryDifference(std::string_view Actual) const {
  const std::string_view Wanted = Texts[0];
  if (std::ranges::count(Texts, Wanted.size(), &std::string_view::size) !=
      std::ssize(Texts))
    return "";
  if (Actual.size() != Wanted.size())
    return fmt::format("has {}, and should have {}",
                       plural(Actual.size(), "byte"), Wanted.size());
  // A number that varies may do so in only some of its bytes.
  constexpr std::size_t WordBytes = 8;
  for (std::size_t At = 0; At < Wanted.size(); ++At)
    if (const std::size_t Word = At - At % WordBytes;
        Actual[At] != Wanted[At] &&
        std::ranges::all_of(Texts, [&](std::string_view Run) {
          return Run.substr(Word, WordBytes) == Wanted.substr(Word, WordBytes);
        }))
      return fmt::format("differs at byte {}", At);
  return "";
}

std::string ExpectedOutput::findDifference(std::string_view Actual,
                                           const Config &Values) const {
  if (Actual == Texts[0])
    return "";
  if (IsBinary)
    return findBinaryDifference(Actual);
  const Lines Given = linesOf(Actual);
  const auto NumberOf = [&](std::string_view Line) {
    return 1 + std::ranges::count(Actual.substr(0, Line.data() - Actual.data()),
                                  '\n');
  };
  for (std::size_t I = 0; I < Runs[0].size(); ++I) {
    if (!isCompared(I))
      continue;
    if (I < Head ? I >= Given.size() : Given.size() < Head + Tail)
      return fmt::format("ends before the line {}", excerpt(Runs[0][I]));
    if (const std::string_view Line = counterpart(Given, I);
        !matches(I, Line, Values)) {
      const std::size_t Near =
          std::ranges::mismatch(Line, Runs[0][I]).in1 - Line.begin();
      return fmt::format("has {} in line {}, expected {}", excerpt(Line, Near),
                         NumberOf(Line), excerpt(Runs[0][I], Near));
    }
  }
  if (!HasGap && Given.size() > Head)
    return fmt::format("goes on with {} in line {}", excerpt(Given[Head]),
                       NumberOf(Given[Head]));
  return "";
}

bool ExpectedOutput::checksAnything() const {
  if (IsBinary)
    return !findBinaryDifference("").empty();
  for (std::size_t I = 0; I < Runs[0].size(); ++I) {
    if (!isCompared(I))
      continue;
    // The words around a time are no result.
    const Pattern P = patternOf(I);
    const bool IsWhole = std::ranges::count(P.Compared, false) == 0;
    for (std::size_t Word = 0; Word < P.Words.size(); ++Word)
      if (P.Compared[Word] && (IsWhole || isNumber(P.Words[Word])))
        return true;
  }
  return false;
}

std::string ExpectedOutput::firstUnstable() const {
  if (std::ranges::count(Texts, Texts[0]) == std::ssize(Texts))
    return "";
  if (IsBinary)
    return "some bytes";
  for (std::size_t I = 0; I < Runs[0].size(); ++I)
    if (!isCompared(I) || patternOf(I).IsUnstable)
      return excerpt(Runs[0][I]);
  return "";
}

} // namespace pragmatune

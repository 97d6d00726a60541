#include "pragmas/annotate/Sizes.h"

#include "runtime/plan/Formula.h"

#include <fmt/format.h>
#include <ranges>

namespace pragmatune {

using Kind = FormulaTerm::Kind;

void Sizes::addArgument(const std::string &Name, std::int64_t Number) {
  Values.emplace_back(Name, Number);
}

bool Sizes::followsTunable(const Terms &Formula) const {
  return llvm::any_of(Formula, [&](const FormulaTerm &T) {
    const Knob *K = knobOf(T, Found);
    return K && K->isTunable();
  });
}

std::optional<std::string> Sizes::spell(const Terms &Formula) const {
  std::string Text;
  for (const FormulaTerm &T : Formula) {
    const Knob *K = knobOf(T, Found);
    if (!Text.empty() && T.SpaceBefore)
      Text += ' ';
    if (K && K->isTunable())
      Text += T.Is == Kind::Literal && Found.Marks.at(T.Place).IsOneLess
                  ? K->Name + " - 1"
                  : K->Name;
    else if (K && T.Is != Kind::Literal)
      Text += K->How == Knob::Form::Global && !Taken.contains(T.Text)
                  ? T.Text
                  : std::to_string(K->Default);
    else if (T.Is != Kind::Unknown && !T.Text.empty())
      Text += T.Text;
    else if (Solved.contains(T.Key))
      Text += Solved.at(T.Key);
    else
      return std::nullopt;
  }
  return Text.empty() ? std::nullopt : std::optional(Text);
}

std::optional<std::int64_t> Sizes::valueOf(const Terms &Formula) const try {
  Bindings Known(Values.begin(), Values.end());
  for (const FormulaTerm &T : Formula)
    if (const Knob *K = knobOf(T, Found);
        K && (K->isTunable() || T.Is != Kind::Literal))
      Known.emplace(K->isTunable() ? K->Name : T.Text, K->Default);
  const std::optional<std::string> Text = spell(Formula);
  return Text ? std::optional(toInteger(evaluate(*Text, Known))) : std::nullopt;
} catch (const Error &) {
  return std::nullopt;
}

std::optional<std::string> Sizes::fit(const Terms &Formula, std::int64_t Wanted,
                                      std::int64_t Scale) {
  const auto Open =
      llvm::find_if(Formula, [&](const FormulaTerm &T) { return !spell({T}); });
  if (Open == Formula.end())
    return valueOf(Formula) == Wanted ? spell(Formula) : std::nullopt;

  // An argument is the likeliest value, and then the length of a buffer.
  for (const auto &[Name, Number] : Values)
    if (Solved[Open->Key] = Name;
        Number > 1 && Open->Is == Kind::Unknown && valueOf(Formula) == Wanted)
      return spell(Formula);
  const std::string Stem = Open->Is == Kind::Unknown ? Open->Text : "element";
  std::string Name = Stem;
  for (int Count = 2;
       Taken.contains(Name) ||
       std::ranges::count(Found.All, Name,
                          [](const Knob &K) {
                            return K.isTunable() || K.How == Knob::Form::Global
                                       ? K.Name
                                       : "";
                          });
       ++Count)
    Name = Stem + std::to_string(Count);
  Solved[Open->Key] = Name;
  Values.emplace_back(Name, 0);
  const auto With = [&](std::int64_t Number) {
    Values.back().second = Number;
    return valueOf(Formula);
  };
  constexpr std::int64_t Largest = std::int64_t{1} << 32;
  std::int64_t Low = 1;
  for (std::int64_t High = Largest; Low < High;)
    if (const std::int64_t Middle = (Low + High) / 2;
        With(Middle).value_or(Wanted) < Wanted)
      Low = Middle + 1;
    else
      High = Middle;
  std::vector<std::int64_t> Guesses(Lengths.begin(), Lengths.end());
  Guesses.insert(Guesses.end(), {Wanted * Scale, Low});
  if (llvm::any_of(Guesses, [&](std::int64_t Number) {
        return With(Number) == Wanted;
      })) {
    Taken.insert(Name);
    return spell(Formula);
  }
  Values.pop_back();
  Solved.erase(Open->Key);
  return std::nullopt;
}

std::string Sizes::spellNumber(std::int64_t Least, std::int64_t Most) const {
  const auto Fits = [&](double Number) {
    return Number > static_cast<double>(Least) &&
           Number <= static_cast<double>(Most);
  };
  for (const auto &[Name, Number] : Values)
    if (Number > 1 && Fits(static_cast<double>(Number)))
      return Name;
  // Small numbers have products by chance.
  constexpr std::int64_t LeastFactor = 3;
  for (const bool Squares : {false, true})
    for (const auto [I, First] : llvm::enumerate(Values))
      for (const auto &Second : llvm::ArrayRef(Values).slice(
               I + !Squares, Squares ? 1 : Values.size() - I - 1))
        if (std::min(First.second, Second.second) >= LeastFactor &&
            Fits(static_cast<double>(First.second) *
                 static_cast<double>(Second.second)))
          return First.first + " * " + Second.first;
  // A buffer may have a halo, or a few values for each item.
  constexpr std::int64_t LeastItems = 64, MostExtra = 16;
  for (const auto &[Name, Number] : Values)
    if (Least + 1 == Most && Number >= LeastItems && Most > Number) {
      if (Most - Number <= MostExtra)
        return fmt::format("{} + {}", Name, Most - Number);
      if (Most % Number == 0 && Most / Number <= MostExtra)
        return fmt::format("{} * {}", Most / Number, Name);
    }
  const auto Length = Lengths.upper_bound(Least);
  return std::to_string(Length != Lengths.end() && *Length <= Most ? *Length
                                                                   : Most);
}

} // namespace pragmatune

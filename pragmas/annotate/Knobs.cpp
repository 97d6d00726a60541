#include "pragmas/annotate/Knobs.h"

#include <bit>
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace pragmatune {
namespace {

using llvm::StringRef;
using Use = Knob::Use;

/// No block is larger, and a larger constant is most likely a size of the data.
constexpr std::int64_t MostThreads = 1024;

bool hasAny(StringRef Name, StringRef Words) {
  return llvm::any_of(llvm::split(Words, ' '), [&](StringRef Word) {
    return Name.contains_insensitive(Word);
  });
}

/// Names for what the algorithm or the hardware fixes.
bool soundsFixed(StringRef Name) {
  return hasAny(Name, "warp wave radius filter bins channels iter halo") &&
         !hasAny(Name, "warps");
}

bool isCandidate(const Knob &K, bool HasCapture) {
  if (K.Reaches == Use::None || K.IsFixed || K.Default > MostThreads ||
      (K.Default < 1 && !hasAny(K.Name, "pad")))
    return false;
  // A literal's name comes from its kernel, and says nothing.
  if (K.IsNameless || (K.How == Knob::Form::Marked && K.Literal.first.empty()))
    return K.Default > 1;
  // A capacity or a limit can shrink with no harm to one input, and then fail
  // on the next. A person reads a draft that has no capture.
  return !soundsFixed(K.Name) &&
         (K.Reaches != Use::WholeBlock || K.Default > 1) &&
         (K.Reaches >= Use::Unroll || !HasCapture ||
          (soundsTunable(K.Name) && !hasAny(K.Name, "max")));
}

std::vector<std::int64_t> plausibleValues(const Knob &K) {
  std::set<std::int64_t> Values = K.Listed;
  if (Values.size() < 2 && hasAny(K.Name, "pad")) {
    Values = {0, 1, 2 * K.Default};
  } else if (Values.size() < 2) {
    const std::int64_t Near = std::bit_floor<std::uint64_t>(K.Default);
    const bool IsWhole = K.Reaches == Use::WholeBlock;
    const std::int64_t Most =
        IsWhole ? MostThreads
                : std::clamp<std::int64_t>(Near * 4, 8, MostThreads);
    for (std::int64_t V = IsWhole && !K.OnlyDivisors
                              ? std::min<std::int64_t>(32, Near)
                              : std::max<std::int64_t>(Near / (IsWhole ? 8 : 4),
                                                       IsWhole ? 2 : 1);
         V <= Most; V *= 2)
      if ((!K.OnlyDivisors || K.Default % V == 0) &&
          (!K.NoSmaller || V > K.Default))
        Values.insert(V);
  }
  Values.insert(K.Default);
  return {Values.begin(), Values.end()};
}

/// Gives the partners of Leader the values that go with its own.
void tie(Knob &Leader, const DraftOptions &Options) {
  for (const auto [Other, IsInverse] : Leader.Partners) {
    const std::int64_t Product =
        IsInverse ? Leader.Default * Other->Default : 0;
    const auto Left = Options.Values.find(Other->Name);
    if (Other->Follows ||
        (Left != Options.Values.end() && Left->second.empty()))
      Leader.Values.clear();
    else
      Other->Follows = {Leader.Name, Product};
    std::erase_if(Leader.Values,
                  [&](std::int64_t Number) { return Product % Number != 0; });
  }
  for (const Knob::Partner &Each : Leader.Partners)
    if (Knob &Other = *Each.Other;
        Other.Follows && Other.Follows->Leader == Leader.Name) {
      Other.Values.clear();
      for (const std::int64_t Number : Leader.Values)
        Other.Values.push_back(Other.Follows->follow(Number));
      std::ranges::sort(Other.Values);
    }
}

} // namespace

bool soundsTunable(std::string_view Name) {
  return hasAny(Name, "tile block blk thread group wg local unroll items per_ "
                      "chunk vec pad stage coarse tpb");
}

std::string Knob::clause() const {
  const bool Doubles = Values.size() > 3 &&
                       std::has_single_bit<std::uint64_t>(Values[0]) &&
                       std::ranges::adjacent_find(Values, [](auto A, auto B) {
                         return B != 2 * A;
                       }) == Values.end();
  return fmt::format(
      "param({}: {}){}", Name,
      Doubles ? fmt::format("pow2({}, {})", Values.front(), Values.back())
              : fmt::format("{}", fmt::join(Values, ", ")),
      How == Form::Undefined && Hosts.empty()
          ? fmt::format(" default({})", Default)
          : "");
}

std::string Knob::restriction() const {
  const TunableTie Tie = Follows.value_or(TunableTie());
  return Tie.Product ? fmt::format("restrict({} * {} == {})", Name, Tie.Leader,
                                   Tie.Product)
                     : fmt::format("restrict({} == {})", Name, Tie.Leader);
}

Knob &Knobs::obtain(const std::string &Key, Knob New) {
  Knob *&Known = ByKey[Key];
  if (!Known)
    Known = &All.emplace_back(std::move(New));
  return *Known;
}

Knob *Knobs::find(const std::string &Key) {
  const auto Found = ByKey.find(Key);
  return Found == ByKey.end() ? nullptr : Found->second;
}

void Knobs::settle(const DraftOptions &Options, std::set<std::string> Taken) {
  std::map<std::string, int> Namesakes;
  for (Knob &K : All) {
    K.IsCandidate = isCandidate(K, Options.Launches.has_value());
    Namesakes[K.Name] += K.IsCandidate;
  }
  std::set<std::string> Given;
  const auto Name = [&](Knob &K) {
    if (K.How == Knob::Form::Local && Namesakes[K.Name] > 1)
      K.How = Knob::Form::Marked;
    if (K.How == Knob::Form::Global && Given.contains(K.Name))
      K.How = Knob::Form::Marked;
    if (K.How == Knob::Form::Marked || K.IsNameless || Given.contains(K.Name)) {
      const std::string Stem = StringRef(K.Name).upper();
      K.Name = Stem;
      for (int Count = 2; !Taken.insert(K.Name).second; ++Count)
        K.Name = fmt::format("{}_{}", Stem, Count);
    }
    Given.insert(K.Name);
  };
  for (Knob &K : All) {
    // Writing only one of two tied values would break the program.
    std::erase_if(K.Partners, [&](const Knob::Partner &Each) {
      return Each.Other->IsFixed || K.How == Knob::Form::Undefined ||
             Each.Other->How == Knob::Form::Undefined;
    });
    if (!K.IsCandidate)
      continue;
    Name(K);
    const auto Left = Options.Values.find(K.Name);
    K.Values = Left == Options.Values.end() ? plausibleValues(K) : Left->second;
  }
  // Partners are named last, so that a tie changes no other tunable's name.
  for (Knob &K : All) {
    if (!K.IsCandidate || K.Follows || !Options.Tied.contains(K.Name))
      continue;
    for (const Knob::Partner &Each : K.Partners)
      if (!std::exchange(Each.Other->IsCandidate, true)) {
        ++Namesakes[Each.Other->Name];
        Name(*Each.Other);
      }
    tie(K, Options);
  }
}

} // namespace pragmatune

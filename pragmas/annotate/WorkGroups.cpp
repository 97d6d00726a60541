#include "pragmas/annotate/WorkGroups.h"

#include "pragmas/bind/ValueSites.h"
#include "pragmas/host/Dependencies.h"
#include "runtime/support/Files.h"
#include "runtime/support/Lexer.h"
#include "runtime/support/Text.h"

#include <fmt/format.h>

namespace pragmatune {
namespace {

using Words = std::vector<std::string_view>;

/// Returns the items of the list whose first word is at Start.
std::vector<Words> listAt(const Words &All, std::size_t Start) {
  std::vector<Words> Items(1);
  for (int Depth = 0; Start < All.size(); ++Start) {
    const std::string_view Word = All[Start];
    Depth += (Word == "(" || Word == "[" || Word == "{") -
             (Word == ")" || Word == "]" || Word == "}");
    if (Depth < 0 || Word == ";")
      break;
    if (Depth == 0 && Word == ",")
      Items.emplace_back();
    else
      Items.back().push_back(Word);
  }
  return Items;
}

} // namespace

WorkGroups::WorkGroups(const std::vector<std::string> &Paths, Knobs &Found)
    : Found(Found) {
  for (const std::string &Path : Paths)
    Hosts[resolvePath(Path)] = readFile(Path);
  for (const auto &[Path, Bytes] : Hosts)
    appendStatements(All, Bytes);
}

/// Returns the argument for the local size in the calls that launch Kernel, or
/// unless OnlyOwn, in all calls where that cannot be told.
std::vector<Words> WorkGroups::localSizesOf(const std::string &Kernel,
                                            bool OnlyOwn) const {
  std::set<std::string_view> Handles;
  std::vector<Words> Own, Others;
  for (std::size_t I = 2; I + 2 < All.size(); ++I)
    if (All[I] == "clCreateKernel" && All[I - 1] == "=")
      if (const std::vector<Words> Given = listAt(All, I + 2);
          Given.size() > 1 && Given[1] == Words{stringLiteral(Kernel)})
        Handles.insert(All[I - 2]);
  for (std::size_t I = 0; I + 2 < All.size(); ++I)
    if (const bool IsC = All[I] == "clEnqueueNDRangeKernel";
        IsC || All[I] == "enqueueNDRangeKernel")
      if (const std::vector<Words> Given = listAt(All, I + 2);
          Given.size() > (IsC ? 5U : 3U))
        (Given[IsC].size() == 1 && Handles.contains(Given[IsC][0]) ? Own
                                                                   : Others)
            .push_back(Given[IsC ? 5 : 3]);
  return Own.empty() && !OnlyOwn ? Others : Own;
}

std::set<std::string>
WorkGroups::kernelsInUse(std::set<std::string> Defined) const {
  std::erase_if(Defined, [&](const std::string &Name) {
    return !llvm::is_contained(All, stringLiteral(Name));
  });
  for (std::size_t I = 0; I + 2 < All.size(); ++I)
    if (All[I] == "clCreateKernel")
      if (const std::vector<Words> Given = listAt(All, I + 2);
          Given.size() > 1 && Given[1].size() == 1 &&
          Given[1][0].starts_with('"'))
        Defined.insert(llvm::StringRef(Given[1][0]).trim('"').str());
  return Defined;
}

bool WorkGroups::mayLaunchWith(const std::string &Kernel, const Knob &K) const {
  if (K.Hosts.empty())
    return false;
  const std::vector<Words> Own = localSizesOf(Kernel, /*OnlyOwn=*/true);
  return Own.empty() || llvm::any_of(Own, [&](const Words &Local) {
           const std::set<std::string_view> Behind = wordsBehind(Local, All);
           return Behind.contains(K.Name) || (K.How == Knob::Form::Marked &&
                                              hasLiteral(Behind, K.Default));
         });
}

/// Returns whether a host rounds a number down to a multiple of K, or of a
/// variable that holds Kernel's work-group size.
bool WorkGroups::roundsDown(const std::string &Kernel, const Knob &K) const {
  std::set<std::string_view> Names{K.Name};
  for (const Words &Local : localSizesOf(Kernel))
    Names.merge(wordsBehind(Local, All));
  const auto IsSide = [&](std::size_t I) {
    I += All[I] == "(";
    return isIdentifier(All[I]) && Names.contains(All[I]);
  };
  for (std::size_t I = 4; I + 4 < All.size(); ++I) {
    const bool Divides = All[I] == "/" && IsSide(I + 1),
               Masks = All[I] == "~" && IsSide(I + 1),
               Subtracts = All[I] == "%" && IsSide(I + 1) &&
                           All[I - 2].starts_with('-') && !IsSide(I - 3);
    if (!Divides && !Masks && !Subtracts)
      continue;
    // Every way to round up adds something, or calls a function that does.
    std::size_t First = I, Last = I;
    const auto Ends = [](std::string_view Word) {
      return Word == ";" || Word == "," || Word == "{" || Word == "}";
    };
    while (First > 0 && !Ends(All[First - 1]))
      --First;
    while (Last < All.size() && !Ends(All[Last]))
      ++Last;
    if (std::none_of(All.begin() + First, All.begin() + Last,
                     [](std::string_view Word) {
                       return Word.starts_with('+') || Word.starts_with("ceil");
                     }))
      return true;
  }
  return false;
}

/// Returns whether the hosts give Name this value, and no other.
bool WorkGroups::definesAs(const std::string &Name, std::int64_t Number) const {
  std::vector<ValueSite> Sites;
  for (const auto &[Path, Bytes] : Hosts)
    llvm::append_range(Sites, findHostDefinitions(Path, Bytes, {Name}));
  return !Sites.empty() && llvm::all_of(Sites, [&](const ValueSite &Site) {
    return literalOf(Site.Text) == Value(Number);
  });
}

Terms WorkGroups::sideOf(const KernelFacts &Facts, std::size_t Axis) {
  const std::int64_t Side = Facts.Seen->Shape.Block[Axis];
  const auto Named = [&](const std::string &Name) {
    // The kernel's constant of that name is the same tunable.
    const auto Own = llvm::find_if(Found.All, [&](const Knob &K) {
      return K.Name == Name && K.Default == Side;
    });
    const std::string Key = "host " + Name;
    Own == Found.All.end()
        ? void(Found.obtain(Key, {Name, Side, Knob::Form::Undefined}))
        : Found.alias(Key, *Own);
    return Terms{{FormulaTerm::Kind::Constant, Name, Key}};
  };
  std::vector<std::string> Names;
  std::vector<std::string_view> Literals;
  for (const Words &Local : localSizesOf(Facts.Seen->Kernel)) {
    for (const std::string_view Word : wordsBehind(Local, All))
      if (isIdentifier(Word) && definesAs(std::string(Word), Side) &&
          !llvm::is_contained(Names, Word))
        Names.emplace_back(Word);
    // An element of an array has no name of its own.
    for (std::size_t I = 0; I + 6 < All.size(); ++I) {
      if (Local.empty() || All[I] != Local.back() || All[I + 1] != "[")
        continue;
      const std::size_t Equals = I + (All[I + 2] == "]" ? 3 : 4);
      const bool IsList = All[Equals + 1] == "{";
      const std::vector<Words> Items = listAt(All, Equals + 1 + IsList);
      if (const std::size_t At = IsList ? Axis : 0;
          All[Equals] == "=" &&
          (IsList || All[I + 2] == std::to_string(Axis)) && At < Items.size() &&
          Items[At].size() == 1) {
        if (literalOf(Items[At][0]) == Value(Side))
          Literals.push_back(Items[At][0]);
        else if (definesAs(std::string(Items[At][0]), Side))
          return Named(std::string(Items[At][0]));
      }
    }
  }
  if (!Literals.empty()) {
    std::string Key;
    for (const auto &[Path, Bytes] : Hosts)
      for (const std::string_view Literal : Literals)
        if (const std::size_t Offset =
                std::uintptr_t(Literal.data()) - std::uintptr_t(Bytes.data());
            Offset < Bytes.size()) {
          Key = Key.empty() ? fmt::format("{}:{}", Path, Offset) : Key;
          Knob &K = Found.obtain(Key, {Facts.Seen->Shape.Dimensions > 1
                                           ? std::string("GROUP_") + "XYZ"[Axis]
                                           : "GROUP",
                                       Side, Knob::Form::Marked});
          K.Hosts.insert(Path);
          Found.Marks.emplace(FileOffset{Path, Offset},
                              Mark{&K, Literal.size()});
        }
    return {{FormulaTerm::Kind::Constant, "", Key}};
  }
  // The size may come through a wrapper, where only its name tells.
  if (llvm::none_of(Names, soundsTunable))
    for (const std::string_view Word : std::set(All.begin(), All.end()))
      if (isIdentifier(Word) && soundsTunable(Word) &&
          definesAs(std::string(Word), Side))
        Names.emplace_back(Word);
  std::ranges::stable_partition(Names, soundsTunable);
  return Names.empty() ? Terms() : Named(Names[0]);
}

void WorkGroups::addLaunch(KernelFacts &Facts, bool IsWanted) {
  const Geometry &Shape = Facts.Seen->Shape;
  Facts.Launches.resize(1);
  LaunchFormulas &Launch = Facts.Launches[0];
  Launch.Block.resize(Shape.Dimensions);
  const std::int64_t Threads = Shape.Block[0] * Shape.Block[1] * Shape.Block[2];
  Terms Product;
  for (const auto [Axis, Side] : llvm::enumerate(Launch.Block)) {
    if (Shape.Block[Axis] < 2)
      continue;
    if (Side.empty() || Side[0].Is == FormulaTerm::Kind::Literal)
      Side = sideOf(Facts, Axis);
    if (!Product.empty())
      Product.push_back({.Text = " * "});
    llvm::append_range(Product,
                       Side.empty()
                           ? Terms{{.Text = std::to_string(Shape.Block[Axis])}}
                           : Side);
    for (const FormulaTerm &T : Side)
      if (Knob *K = knobOf(T, Found)) {
        Facts.Reached.insert(K);
        K->OnlyDivisors |= roundsDown(Facts.Seen->Kernel, *K);
        if (IsWanted)
          K->reach(Shape.Block[Axis] == Threads ? Knob::Use::WholeBlock
                                                : Knob::Use::BlockAxis);
      }
  }
  // Local memory that is a multiple of the work-group is taken to follow it.
  for (const RecordedArgument &Given : Facts.Seen->Arguments) {
    Terms &Bytes = Launch.Arguments.emplace_back();
    if (const auto Size = std::int64_t(Given.LocalBytes);
        Size > 0 && !Product.empty() && Size % Threads == 0) {
      Bytes = Product;
      Bytes.insert(Bytes.end(), {{.Text = "*", .SpaceBefore = true},
                                 {.Is = FormulaTerm::Kind::SizeOf,
                                  .Text = std::to_string(Size / Threads),
                                  .SpaceBefore = true}});
    }
  }
}

/// Marks the literals of `(n + 63) / 64 * 64`.
void WorkGroups::markRounding(Knob &K) {
  const std::string Side = std::to_string(K.Default),
                    Less = std::to_string(K.Default - 1);
  const Words Rounding{"+", Less, ")", "/", Side, "*", Side};
  for (auto At = All.begin(); (At = std::search(At, All.end(), Rounding.begin(),
                                                Rounding.end())) != All.end();
       ++At)
    for (const auto &[Path, Bytes] : Hosts)
      for (const int I : {1, 4, 6})
        if (const std::size_t Offset =
                std::uintptr_t(At[I].data()) - std::uintptr_t(Bytes.data());
            Offset < Bytes.size() && K.Hosts.contains(Path))
          Found.Marks.emplace(FileOffset{Path, Offset},
                              Mark{&K, At[I].size(), I == 1});
}

void WorkGroups::findCopies() {
  for (Knob &K : Found.All) {
    for (const auto &[Path, Bytes] : Hosts)
      if (K.isTunable() && !findHostDefinitions(Path, Bytes, {K.Name}).empty())
        K.Hosts.insert(Path);
    if (K.isTunable() && K.Reaches >= Knob::Use::BlockAxis)
      markRounding(K);
  }
}

} // namespace pragmatune

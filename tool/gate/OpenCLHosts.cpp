#include "tool/gate/OpenCLHosts.h"

#include "pragmas/host/Dependencies.h"
#include "runtime/plan/Uses.h"
#include "runtime/plan/Variant.h"
#include "runtime/store/TunedResult.h"
#include "runtime/support/Lexer.h"
#include "runtime/support/Text.h"
#include "tool/rewrite/WorkSizes.h"

namespace pragmatune {
namespace {

using Words = HostText::Words;

/// A function that queues a kernel, with the positions of its arguments.
struct Enqueuer {
  std::string_view Name;
  std::optional<std::size_t> Kernel;
  std::size_t Global, Local;
};

/// Those of the C API, the C++ bindings, Boost.Compute and PyOpenCL.
constexpr std::array<Enqueuer, 5> Enqueuers{{
    {"clEnqueueNDRangeKernel", 1, 4, 5},
    {"enqueueNDRangeKernel", 0, 2, 3},
    {"EnqueueArgs", std::nullopt, 1, 2},
    {"enqueue_1d_range_kernel", 0, 2, 3},
    {"enqueue_nd_range_kernel", 1, 2, 3},
}};

std::vector<ExprText> globalSizes(const Launch &L) {
  std::vector<ExprText> Sizes = L.Threads;
  for (std::size_t I = 0; I < L.Grid.size(); ++I)
    Sizes.push_back(fmt::format("({}) * ({})", L.Grid[I],
                                I < L.Block.size() ? L.Block[I] : "1"));
  return Sizes;
}

class OpenCLHost {
public:
  explicit OpenCLHost(const HostComparison &Both)
      : Both(Both), Host(Both.Host), L(Both.L) {
    const Words All = Host.words();
    for (const std::size_t At : Host.find({"=", "clCreateKernel", "("}))
      if (const std::vector<Words> Given = Host.listAt(At + 3);
          At > 0 && Given.size() > 1 && Given[1].size() == 1 &&
          Given[1][0] == stringLiteral(L.Kernel) && isIdentifier(All[At - 1]))
        Handles.insert(All[At - 1]);
    // Python has `name = program.kernel`.
    for (std::size_t At : Host.find({".", L.Kernel, ";"})) {
      while (At > 1 && All[At] != "=" && All[At] != ";")
        --At;
      if (At > 0 && All[At] == "=")
        Handles.insert(All[At - 1]);
    }
  }

  void compareLaunches() const {
    for (const Enqueuer &Form : Enqueuers)
      for (const std::size_t At : callsOf(Form.Name, Form.Kernel))
        compareWorkSizes(At, Form.Global, Form.Local);
    // PyOpenCL calls a kernel by its name, or by a variable that holds it.
    std::set<std::string_view> Callees = Handles;
    Callees.insert(L.Kernel);
    for (const std::string_view Callee : Callees)
      for (const std::size_t At : Host.find({Callee, "("}))
        if (Host.rangeOf(Host.words()[At]).File.ends_with(".py") && At > 0 &&
            (Callee != L.Kernel || Handles.contains(Callee) ||
             Host.words()[At - 1] == "."))
          compareWorkSizes(At, 1, 2);
  }

  void compareArguments() const {
    for (const std::size_t At : callsOf("clSetKernelArg", 0)) {
      const std::vector<Words> Given = Host.listAt(At + 2);
      const auto Index = Given.size() == 4 && Given[1].size() == 1
                             ? literalOf(Given[1][0])
                             : std::nullopt;
      if (!Index ||
          std::cmp_greater_equal(toInteger(*Index), L.Arguments.size()))
        continue;
      const Argument &Described = L.Arguments[toInteger(*Index)];
      const bool IsValue = Described.How == Passing::ByValue;
      if (const Tunable *T = Both.leftBehindIn(
              Given[Described.How == Passing::Local ? 2 : 3],
              IsValue ? Described.Fill : std::vector{Described.Count});
          T && (IsValue || grows(Described.Count)))
        Both.report(
            "host-copy", Host.words()[At],
            fmt::format("the host's {} of '{}' has the old value of '{}'",
                        IsValue ? "value" : "size", Described.Name,
                        T->Param.Name));
    }
  }

private:
  /// Returns the calls that are about our kernel, or all where that is unknown.
  std::vector<std::size_t> callsOf(std::string_view Function,
                                   std::optional<std::size_t> Kernel) const {
    const std::vector<std::size_t> All = Host.find({Function, "("});
    std::vector<std::size_t> Ours;
    for (const std::size_t At : All)
      if (const std::vector<Words> Given = Host.listAt(At + 2);
          Kernel && *Kernel < Given.size() && Given[*Kernel].size() == 1 &&
          Handles.contains(Given[*Kernel][0]))
        Ours.push_back(At);
    return Ours.empty() ? All : Ours;
  }

  bool grows(const ExprText &Count) const {
    return Both.valuesOf({Count}, Both.New) >
           Both.valuesOf({Count}, defaultConfig(Both.P));
  }

  /// Returns whether Global may be no multiple of a work-group size that has
  /// changed. Unless it follows the tunable, all that is known of it is that
  /// the old size divides it.
  bool isRoundedAsBefore(Words Global) const {
    const std::set<std::string_view> Behind = Host.behind(Global);
    return std::ranges::any_of(Both.changedIn(L.Block), [&](const Tunable *T) {
      const auto *Size = std::get_if<std::int64_t>(&Both.New.at(T->Param.Name));
      if (!Size || *Size <= 0 || toInteger(T->Param.Default) % *Size == 0)
        return false;
      if (Host.repeats(Global, *T, *Size))
        return true;
      const auto Suits = [&](std::string_view Word) {
        const std::int64_t Number =
            toInteger(literalOf(Word).value_or(std::int64_t()));
        return Word == T->Use.Identifier || Word == "<" ||
               Word.starts_with("tuned_") ||
               (Number > 0 && Number % *Size == 0);
      };
      const auto Restricts = [&](const std::string &Condition) {
        return namesIn(Condition).contains(T->Param.Name);
      };
      return hasLiteral(Behind, toInteger(T->Param.Default) - 1) ||
             (std::ranges::none_of(Behind, Suits) &&
              std::ranges::none_of(sizeRestrictions(Both.P), Restricts));
    });
  }

  void compareWorkSizes(std::size_t At, std::size_t GlobalAt,
                        std::size_t LocalAt) const {
    const std::vector<Words> Given = Host.listAt(At + 2);
    if (Given.size() <= GlobalAt)
      return;
    const Words Global = Given[GlobalAt],
                Local = LocalAt < Given.size() ? Given[LocalAt] : Words();
    constexpr std::array<std::string_view, 4> Nulls{"NULL", "nullptr",
                                                    "NullRange", "None"};
    const bool DriverChooses = Local.empty() ||
                               std::ranges::count(Nulls, Local.back()) ||
                               (Local.size() == 1 && Local[0] == "0");
    if ((DriverChooses
             ? Both.usesInKernel(L.Block)
             : !Both.follows(Local, L.Block) || isRoundedAsBefore(Global)) ||
        !Both.follows(Global, globalSizes(L)))
      Both.report("host-copy", Host.words()[At],
                  "the host has its own work sizes, but " +
                      describeWorkSizes(L, Both.New));
  }

  const HostComparison &Both;
  const HostText &Host;
  const Launch &L;
  /// The variables that hold this kernel, if the host names them plainly.
  std::set<std::string_view> Handles;
};

} // namespace

void compareOpenCLHost(const HostComparison &Both) {
  Both.findCopies("host-copy");
  const OpenCLHost Host(Both);
  Host.compareLaunches();
  Host.compareArguments();
}

} // namespace pragmatune

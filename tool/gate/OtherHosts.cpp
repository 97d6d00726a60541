#include "tool/gate/OtherHosts.h"

#include "runtime/measure/Shape.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Uses.h"
#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Lexer.h"
#include "runtime/support/Text.h"
#include "tool/gate/HostText.h"
#include "tool/rewrite/WorkSizes.h"

#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;
using Words = HostText::Words;

/// Returns the value of an integer literal, whatever its suffix.
std::optional<Value> literalOf(std::string_view Word) {
  if (Word.empty() || !std::isdigit(static_cast<unsigned char>(Word[0])))
    return std::nullopt;
  return std::strtoll(std::string(Word).c_str(), nullptr, 0);
}

/// One host, held against one launch with new values.
class HostComparison {
public:
  HostComparison(const HostText &Host, const Analysis &Source, const Plan &P,
                 const Launch &L, const TunableValues &Changes,
                 std::vector<Finding> &Found)
      : Host(Host), P(P), L(L), New(configOf(Source, P, Changes)),
        Found(Found) {
    for (const auto &[Index, V] : Changes)
      if (const Tunable &T = Source.Tunables[Index];
          T.PlanIndex && &Source.Plans[*T.PlanIndex] == &P)
        Changed.push_back(&T);
  }

  /// Finds `#define NAME 64`, `NAME = 64` and `"-DNAME=64"`.
  void findCopies(const char *Check) {
    const Words All = Host.words();
    for (const Tunable *T : Changed) {
      const std::string &Name = T->Use.Identifier;
      const Value &Wanted = New.at(T->Param.Name);
      const auto Report = [&](std::string_view Word) {
        add(Check, Word,
            fmt::format(
                "the host has its own '{}', and the kernel's would be {}", Name,
                toString(Wanted)));
      };
      bool HasNewValue = false;
      for (const std::size_t At : Host.find({Name, "="})) {
        const std::optional<Value> Copy =
            literalOf(All[At + 2 + (All[At + 2] == "(")]);
        if (!Copy)
          continue;
        if (convertLike(*Copy, Wanted) == Wanted ||
            Host.rangeOf(All[At]).File == T->Sites[0].File)
          HasNewValue = true;
        else
          Report(All[At]);
      }
      for (const std::string_view Word : All) {
        const std::string Text = replaceAll(Word, "-D ", "-D"),
                          Option = "-D" + Name + "=";
        const std::size_t At = Text.find(Option);
        if (At == Text.npos)
          continue;
        const std::size_t Start = At + Option.size();
        const std::string Given =
            Text.substr(Start, Text.find_first_of(" \"'", Start) - Start);
        // The host fills in such a value from its own definition.
        const bool IsFilledIn =
            Given.empty() || Given[0] == '%' || Given[0] == '{';
        if (IsFilledIn ? !HasNewValue : Given != spell(T->Param, Wanted))
          Report(Word);
      }
    }
  }

  void findWorkSizes() {
    const Words All = Host.words();
    // The variables that hold this kernel, if the host names them plainly.
    std::set<std::string_view> Handles;
    for (const std::size_t At : Host.find({"=", "clCreateKernel", "("}))
      if (const std::vector<Words> Given = Host.listAt(At + 3);
          At > 0 && Given.size() > 1 && Given[1].size() == 1 &&
          Given[1][0] == stringLiteral(L.Kernel) && isIdentifier(All[At - 1]))
        Handles.insert(All[At - 1]);
    const auto Compare = [&](std::size_t At, Words Global, Words Local) {
      const bool DriverChooses = Local.empty() || Local.back() == "NULL" ||
                                 Local.back() == "nullptr" ||
                                 Local.back() == "NullRange" ||
                                 (Local.size() == 1 && Local[0] == "0");
      if ((!DriverChooses && !follows(Local, L.Block)) ||
          (DriverChooses && usesInKernel(L.Block)) ||
          !follows(Global, globalSizes()))
        add("host-copy", All[At],
            "the host has its own work sizes, but " +
                describeWorkSizes(L, New));
    };
    const std::vector<std::size_t> Calls =
        Host.find({"clEnqueueNDRangeKernel", "("});
    const auto IsOurs = [&](std::size_t At) {
      const std::vector<Words> Given = Host.listAt(At + 2);
      return Given.size() > 5 && Given[1].size() == 1 &&
             Handles.contains(Given[1][0]);
    };
    const bool KnowsWhich = std::ranges::any_of(Calls, IsOurs);
    for (const std::size_t At : Calls)
      if (const std::vector<Words> Given = Host.listAt(At + 2);
          Given.size() > 5 && (!KnowsWhich || IsOurs(At)))
        Compare(At, Given[4], Given[5]);
    for (const std::size_t At : Host.find({"enqueueNDRangeKernel", "("}))
      if (const std::vector<Words> Given = Host.listAt(At + 2);
          Given.size() > 2)
        Compare(At, Given[2], Given.size() > 3 ? Given[3] : Words());
    // PyOpenCL calls a kernel by its name.
    for (const std::size_t At : Host.find({".", L.Kernel, "("}))
      if (const std::vector<Words> Given = Host.listAt(At + 3);
          Given.size() > 2 && Host.mentions("pyopencl"))
        Compare(At + 1, Given[1],
                !Given[2].empty() && Given[2][0] == "None" ? Words()
                                                           : Given[2]);
  }

  /// Returns whether the host has a `<<<` for the kernel called Name.
  bool findLaunches(std::string_view Name) {
    const std::vector<std::size_t> Launches = Host.find({Name, "<", "<", "<"});
    for (const std::size_t At : Launches) {
      const std::vector<Words> Given = Host.listAt(At + 4);
      const auto Report = [&](const char *Check, const std::string &Message) {
        add(Check, Host.words()[At],
            fmt::format("{} (with {})", Message, describe(P.Parameters, New)));
      };
      std::vector<ExprText> Grid = L.Grid.empty() ? L.Threads : L.Grid;
      for (std::size_t I = 0; I < std::min(L.Threads.size(), L.Block.size());
           ++I)
        Grid[I] = fmt::format("ceil_div({}, {})", Grid[I], L.Block[I]);
      const bool Strides = L.Code.Text.find("gridDim") != std::string::npos;
      if (Given.size() > 1 &&
          (!follows(Given[1], L.Block) ||
           (!Strides && !follows(Given[0], Grid)) ||
           (Given.size() > 2 && !follows(Given[2], {L.DynamicShared}))))
        Report("launch-mismatch", "this launch does not follow the tunables");
      if (needsOptIn(New) && !needsOptIn(defaultConfig(P)) &&
          !Host.mentions("MaxDynamicSharedMemorySize"))
        Report("shared-opt-in", "this launch has more than 48 KiB of shared "
                                "memory, and the host never asks for that");
    }
    return !Launches.empty();
  }

private:
  void add(const char *Check, std::string_view Word, std::string Message) {
    Found.push_back({Check, Host.rangeOf(Word), std::move(Message)});
  }

  /// Returns the values of Texts at each declared size, as far as they have
  /// any.
  std::vector<Value> valuesOf(const std::vector<ExprText> &Texts,
                              const Config &Values) const {
    std::vector<Value> Results;
    for (const Problem &Size : problemsOf(P, nullptr))
      for (const ExprText &Text : Texts)
        try {
          Results.push_back(evaluate(Text, merged(Values, Size)));
        } catch (const Error &) {
          continue;
        }
    return Results;
  }

  std::vector<ExprText> globalSizes() const {
    std::vector<ExprText> Sizes = L.Threads;
    for (std::size_t I = 0; I < L.Grid.size(); ++I)
      Sizes.push_back(fmt::format("({}) * ({})", L.Grid[I],
                                  I < L.Block.size() ? L.Block[I] : "1"));
    return Sizes;
  }

  bool needsOptIn(const Config &Values) const {
    return L.Dialect == Language::CUDA &&
           std::ranges::any_of(
               valuesOf({L.DynamicShared}, Values),
               [](const Value &V) { return toInteger(V) > 48 << 10; });
  }

  static bool uses(const std::vector<ExprText> &Texts, const Tunable &T) {
    return std::ranges::any_of(Texts, [&](const ExprText &Text) {
      return namesIn(Text).contains(T.Param.Name);
    });
  }

  bool usesInKernel(const std::vector<ExprText> &Texts) const {
    return std::ranges::any_of(Changed, [&](const Tunable *T) {
      return T->Use.InKernel && uses(Texts, *T);
    });
  }

  /// Returns whether Written may have the new value of Described: that is the
  /// old one, or the host names each tunable in it, or has the new number.
  bool follows(Words Written, const std::vector<ExprText> &Described) const {
    const std::vector<Value> Before = valuesOf(Described, defaultConfig(P)),
                             After = valuesOf(Described, New);
    if (!After.empty() && Before == After)
      return true;
    const std::set<std::string_view> Behind = Host.behind(Written);
    const auto Has = [&](const Value &V) {
      return std::ranges::any_of(
          Behind, [&](std::string_view Word) { return literalOf(Word) == V; });
    };
    const auto IsFollowed = [&](const Tunable *T) {
      return !uses(Described, *T) || Behind.contains(T->Use.Identifier) ||
             Has(New.at(T->Param.Name));
    };
    return Host.mentions("CL_KERNEL_COMPILE_WORK_GROUP_SIZE") ||
           std::ranges::any_of(Behind,
                               [](std::string_view Word) {
                                 return Word.starts_with("tuned_");
                               }) ||
           std::ranges::all_of(Changed, IsFollowed) ||
           (!After.empty() && std::ranges::all_of(After, Has));
  }

  const HostText &Host;
  const Plan &P;
  const Launch &L;
  Config New;
  std::vector<const Tunable *> Changed;
  std::vector<Finding> &Found;
};

/// Returns whether the host has a kernel of its own called Name.
bool defines(const HostText &Host, std::string_view Name) {
  for (const std::size_t At : Host.find({Name, "("})) {
    const std::vector<Words> Parameters = Host.listAt(At + 2);
    if (!Parameters.empty() &&
        Parameters.back().data()[Parameters.back().size() + 1] == "{")
      return true;
  }
  return false;
}

/// Returns whether File loads the OpenCL source at Path.
bool loads(const HostText &Host, const fs::path &File, const fs::path &Path,
           const std::string &Kernel) {
  const fs::path Namesake = File.parent_path() / Path.filename();
  if (File.parent_path() == Path.parent_path() &&
      Host.mentions(stringLiteral(Kernel)) && !Host.mentions(".cl\""))
    return true;
  return Host.mentions(Path.filename().native()) &&
         (Namesake == Path || !exists(Namesake));
}

} // namespace

std::vector<Finding> findInOtherHosts(const Project &Around,
                                      const Analysis &Source,
                                      const TunableValues &Changes,
                                      bool ByHeader) {
  std::vector<Finding> Found;
  for (const Plan &P : Source.Plans) {
    if (configOf(Source, P, Changes) == defaultConfig(P))
      continue;
    const bool IsOpenCL = P.Launches[0].Dialect == Language::OpenCL;
    for (const std::string &Path : P.Files)
      for (const fs::path &File : Around.hostsAround(Path, IsOpenCL)) {
        const HostText Host(Around.withHeaders(File));
        for (const Launch &L : P.Launches) {
          HostComparison Both(Host, Source, P, L, Changes, Found);
          const std::string Qualified = L.Kernel.substr(0, L.Kernel.find('<'));
          const std::string Name = Qualified.substr(Qualified.rfind(':') + 1);
          if (!IsOpenCL) {
            if (!defines(Host, Name) && Both.findLaunches(Name))
              Both.findCopies("second-definition");
          } else if (loads(Host, File, fs::canonical(Path), Name) &&
                     (!ByHeader || !Host.find({".", "options"}).empty())) {
            Both.findCopies("host-copy");
            Both.findWorkSizes();
          }
        }
      }
  }
  return Found;
}

} // namespace pragmatune

#include "pragmas/lower/Plans.h"

#include "runtime/plan/CompiledSizes.h"
#include "runtime/plan/Variant.h"
#include "runtime/support/Text.h"

#include <llvm/ADT/IntEqClasses.h>

#include <filesystem>

namespace pragmatune {
namespace {

std::vector<ExprText> column(const Plan &P, std::size_t Size,
                             std::size_t Rows) {
  std::vector<ExprText> Values;
  Values.reserve(Rows);
  for (std::size_t Row = 0; Row < Rows; ++Row)
    Values.push_back(P.Problems[Row % P.Problems.size()][Size]);
  return Values;
}

/// The problems of the launches go side by side, and a shorter list starts
/// again. A size with other values than its namesake gets the kernel's name.
void mergeSizes(Plan &Whole, Plan &Part) {
  const std::size_t Rows = Whole.Problems.size();
  std::map<std::string, Expr> Renamed;
  for (const auto [Index, Size] : llvm::enumerate(Part.Sizes)) {
    const std::vector<ExprText> Values = column(Part, Index, Rows);
    std::string Name = Size;
    std::size_t Known = 0;
    while ((Known = llvm::find(Whole.Sizes, Name) - Whole.Sizes.begin()) <
               Whole.Sizes.size() &&
           column(Whole, Known, Rows) != Values)
      Name = Part.Name.substr(0, Part.Name.find('<')) + "::" + Name;
    Renamed.emplace(Size, Expr::name(Name));
    if (const auto Compiled =
            std::ranges::find(Part.CompiledSizes, Size, &CompiledSize::Name);
        Compiled != Part.CompiledSizes.end()) {
      if (!isCompiledSize(Whole, Name))
        Whole.CompiledSizes.push_back({Name, Compiled->InSource});
      forEachSourceText(Part, [&](SourceText &Text) {
        Text = replaceAll(Text, placeholder(Size), placeholder(Name));
      });
    }
    if (Known < Whole.Sizes.size())
      continue;
    Whole.Sizes.push_back(Name);
    for (const auto [Row, Text] : llvm::zip(Whole.Problems, Values))
      Row.push_back(Expr::parse(Text).substitute(Renamed).str());
  }
  forEachExpression(Part, [&](ExprText &Text) {
    Text = Expr::parse(Text).substitute(Renamed).str();
  });
}

void addRestriction(Plan &P, const Restriction &R) {
  if (llvm::none_of(P.Restrictions, [&](const Restriction &Other) {
        return Other.Condition == R.Condition && Other.Origin == R.Origin;
      }))
    P.Restrictions.push_back(R);
}

void merge(Plan &Whole, Description &D) {
  Plan &Part = D.Alone;
  mergeSizes(Whole, Part);
  Whole.Name += (Whole.Name.empty() ? "" : "+") + Part.Name;
  for (const std::string &File : Part.Files)
    if (!llvm::is_contained(Whole.Files, File))
      Whole.Files.push_back(File);
  Whole.Launches.push_back(std::move(Part.Launches[0]));
  for (Metric &M : Part.Metrics) {
    if (std::ranges::count(Whole.Metrics, M.Name, &Metric::Name))
      M.Name = Part.Name + "::" + M.Name;
    Whole.Metrics.push_back(std::move(M));
  }
  if (Part.Objective.empty())
    return;
  if (!Whole.Objective.empty() &&
      (Whole.Objective != Part.Objective || Whole.Maximize != Part.Maximize))
    fail("{}: the kernels '{}' share a tunable, and so need the same objective",
         D.Location, Whole.Name);
  Whole.Objective = Part.Objective;
  Whole.Maximize = Part.Maximize;
}

/// Its nodes are the tunables, and then the launches.
class Grouping {
public:
  Grouping(std::vector<LoweredFile> &Files, const TunableTable &Table)
      : Files(Files), Table(Table) {
    // So that the order of the command line does not count.
    std::ranges::stable_sort(Files, {}, [](const LoweredFile &File) {
      return std::filesystem::path(File.Path).filename();
    });
    for (LoweredFile &File : Files) {
      for (Description &D : File.Launches)
        addLaunch(File, D);
      for (const Restriction &R : File.Restrictions)
        join(File, Expr::parse(R.Condition).names(), std::nullopt);
    }
  }

  Analysis analysis() {
    Analysis Result;
    std::map<unsigned, std::size_t> PlanOf;
    for (std::size_t I = 0; I < Launches.size(); ++I)
      if (PlanOf.emplace(groupOf(Table.size() + I), Result.Plans.size()).second)
        Result.Plans.push_back(planOf(groupOf(Table.size() + I)));
    for (const Description *D : Launches)
      Result.OtherInputs.insert(D->ReferenceFiles.begin(),
                                D->ReferenceFiles.end());
    for (const Plan &P : Result.Plans)
      for (const Launch &L : P.Launches) {
        for (const Argument &A : L.Arguments)
          for (const std::string &File : {A.File, A.ExpectedFile})
            if (!File.empty())
              Result.OtherInputs.insert(File);
        for (const InputFile &Input : L.DriverFiles)
          Result.OtherInputs.insert(Input.Path);
      }
    for (const auto [Index, T] : llvm::enumerate(Table)) {
      if (T.IsSize)
        continue;
      Tunable &Added = Result.Tunables.emplace_back(T);
      if (const auto Found = PlanOf.find(groupOf(Index)); Found != PlanOf.end())
        Added.PlanIndex = Found->second;
      else if (!std::ranges::count(Result.Unattached.Parameters, T.Param.Name,
                                   &Parameter::Name))
        Result.Unattached.Parameters.push_back(T.Param);
    }
    for (const LoweredFile &File : Files)
      for (const Restriction &R : File.Restrictions) {
        const std::optional<unsigned> Group = groupOf(File, R);
        if (Group ? !PlanOf.contains(*Group) : File.Launches.empty())
          addRestriction(Result.Unattached, R);
      }
    // A restriction may use sizes that its tunables' plan does not have.
    for (const Restriction &R : Result.Unattached.Restrictions)
      llvm::append_range(Result.Unattached.Sizes,
                         strangers(Result.Unattached, R));
    return Result;
  }

private:
  unsigned groupOf(unsigned Node) {
    Groups.grow(Table.size() + Launches.size());
    return Groups.findLeader(Node);
  }

  /// Joins the tunables among Names, and Node. Gives one of them.
  std::optional<unsigned> join(const LoweredFile &File,
                               const std::set<std::string> &Names,
                               std::optional<unsigned> Node) {
    Groups.grow(Table.size() + Launches.size());
    for (const BoundTunable *T : File.Tunables)
      if (const unsigned Index = T - Table.data();
          !T->IsSize && Names.contains(T->Param.Name))
        Node = Groups.join(Node.value_or(Index), Index);
    return Node;
  }

  std::optional<unsigned> groupOf(const LoweredFile &File,
                                  const Restriction &R) {
    const auto Node =
        join(File, Expr::parse(R.Condition).names(), std::nullopt);
    return Node ? std::optional(groupOf(*Node)) : std::nullopt;
  }

  /// A description in a header is one launch, whoever includes it.
  void addLaunch(const LoweredFile &File, Description &D) {
    for (Description *Earlier : Launches)
      if (Earlier->Where == D.Where && Earlier->Alone.Name == D.Alone.Name &&
          Earlier->Identity.Kernel == D.Identity.Kernel)
        return Earlier->Alone.Files.push_back(File.Path);
    Launches.push_back(&D);
    const unsigned Node = Table.size() + Launches.size() - 1;
    join(File, D.Tunables, Node);
    if (const std::string &Entry = D.Alone.Launches[0].DriverEntry;
        !Entry.empty())
      Groups.join(Node,
                  Drivers.try_emplace({File.Path, Entry}, Node).first->second);
  }

  static std::vector<std::string> strangers(const Plan &P,
                                            const Restriction &R) {
    std::vector<std::string> Names;
    for (const std::string &Name : Expr::parse(R.Condition).names())
      if (!Name.starts_with("device.") && !llvm::is_contained(P.Sizes, Name) &&
          !std::ranges::count(P.Parameters, Name, &Parameter::Name))
        Names.push_back(Name);
    return Names;
  }

  Plan planOf(unsigned Group) {
    Plan P;
    std::vector<Description *> Members;
    std::vector<LaunchIdentity> Identities;
    for (const auto [Index, D] : llvm::enumerate(Launches))
      if (groupOf(Table.size() + Index) == Group) {
        Members.push_back(D);
        Identities.push_back(D->Identity);
        P.Problems.resize(
            std::max(P.Problems.size(), D->Alone.Problems.size()));
      }
    for (Description *D : Members)
      merge(P, *D);
    P.Fingerprint = fingerprint(Identities);
    P.Definitions = definitionsDigest(Identities);
    P.InputDigests = inputDigests(Identities);

    for (const auto [Index, T] : llvm::enumerate(Table)) {
      if (groupOf(Index) != Group)
        continue;
      if (std::ranges::count(P.Parameters, T.Param.Name, &Parameter::Name))
        fail("{}: the kernels '{}' are tuned together, but have two tunables "
             "called '{}'; rename one",
             T.Location, P.Name, T.Param.Name);
      P.Parameters.emplace_back(T.Param).Unwritable = T.Sites.empty();
    }
    addRestrictions(P, Group);
    // Any other value would be written without ever having run.
    for (const Parameter &Param : P.Parameters)
      if (llvm::is_contained(Param.Values, Param.Default) &&
          llvm::any_of(Members,
                       [&](const Description *D) {
                         return D->Dormant.contains(Param.Name);
                       }) &&
          llvm::all_of(Members, [&](const Description *D) {
            return D->Dormant.contains(Param.Name) ||
                   !D->Tunables.contains(Param.Name);
          })) {
        const std::string Stays =
            Expr::apply(Op::Equal,
                        {Expr::name(Param.Name), Expr::literal(Param.Default)})
                .str();
        addRestriction(
            P, {Stays, Stays, "unused on this target", Members[0]->Location});
      }
    for (const Description *D : Members)
      for (const Restriction &R : D->Alone.Restrictions)
        addRestriction(P, R);
    std::ranges::stable_sort(P.Restrictions, [](const auto &A, const auto &B) {
      return llvm::StringRef(A.Location).compare_numeric(B.Location) < 0;
    });
    return P;
  }

  void addRestrictions(Plan &P, unsigned Group) {
    for (const LoweredFile &File : Files)
      for (Restriction R : File.Restrictions) {
        for (const BoundTunable *T : File.Tunables)
          if (T->IsSize && !llvm::is_contained(P.Sizes, T->Param.Name))
            R.Condition = Expr::parse(R.Condition)
                              .substitute({{T->Param.Name,
                                            Expr::literal(T->Param.Default)}})
                              .str();
        const std::optional<unsigned> Own = groupOf(File, R);
        if (Own ? Own != Group : !llvm::is_contained(P.Files, File.Path))
          continue;
        if (const auto Unknown = strangers(P, R); Unknown.empty())
          addRestriction(P, R);
        else if (Own)
          fail("{}: the restriction uses '{}', which is not a size of '{}'",
               R.Location, Unknown[0], P.Name);
      }
  }

  std::vector<LoweredFile> &Files;
  const TunableTable &Table;
  std::vector<Description *> Launches;
  /// A launch of each driver in each file.
  std::map<std::pair<std::string, std::string>, unsigned> Drivers;
  llvm::IntEqClasses Groups;
};

} // namespace

Analysis makePlans(std::vector<LoweredFile> Files, const TunableTable &Table) {
  return Grouping(Files, Table).analysis();
}

} // namespace pragmatune

#include "runtime/tune/Capture.h"

#include "runtime/measure/Npy.h"
#include "runtime/plan/Uses.h"
#include "runtime/plan/ValueJson.h"
#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"
#include "runtime/tune/RecordedCapture.h"

#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

/// Version 2 adds "same_buffer". A capture that has none is written as 1.
constexpr int FormatVersion = 2;

/// Sets Argument::SameAs, so that each group of buffers names its first.
void joinBuffers(Launch &L, const AliasPairs &Pairs) {
  for (const auto &[One, Other] : Pairs)
    pragmatune::joinBuffers(L.Arguments, One, Other);
}

/// Returns every pair of L's arguments that are one buffer and that matter.
AliasPairs pairsOf(const Launch &L) {
  const auto Group = [](const Argument &A) {
    return A.SameAs.empty() ? A.Name : A.SameAs;
  };
  AliasPairs Pairs;
  for (auto A = L.Arguments.begin(); A != L.Arguments.end(); ++A)
    for (auto B = std::next(A); B != L.Arguments.end(); ++B)
      if (B->SameAs == Group(*A) && !B->SameAs.empty() &&
          (A->Use != Role::In || B->Use != Role::In))
        Pairs.emplace_back(A->Name, B->Name);
  return Pairs;
}

std::string spellAliases(const AliasPairs &Pairs) {
  std::string Text;
  for (const auto &[First, Later] : Pairs)
    Text += fmt::format(" ({} is {})", First, Later);
  return Text;
}

AliasPairs parseAliases(std::string_view Text) {
  AliasPairs Pairs;
  const std::vector<std::string> Words = split(Text, ' ');
  for (std::size_t I = 1; I + 2 < Words.size(); I += 3)
    Pairs.emplace_back(Words[I].substr(1),
                       Words[I + 2].substr(0, Words[I + 2].size() - 1));
  return Pairs;
}

std::string folderName(const std::string &Kernel, const Problem &Size,
                       const AliasPairs &Pairs) {
  const std::string Title =
      Kernel + (Size.empty() ? "" : " " + toString(Size)) + spellAliases(Pairs);
  std::string Name = replaceAll(Title, " ", "-");
  const std::string Plain = Name;
  std::erase_if(Name, [](unsigned char C) {
    return !std::isalnum(C) && C != '_' && C != '-' && C != '=';
  });
  constexpr std::size_t Longest = 200;
  Name.resize(std::min(Name.size(), Longest));
  return Name == Plain ? Name : Name + "-" + digest(Title).substr(0, 8);
}

fs::path fileOf(const fs::path &Folder, const Argument &A) {
  return Folder / (A.Name + ".npy");
}

/// Returns nothing for a launch that `record` wrote.
std::optional<CapturedLaunch> readManifest(const fs::path &Folder) {
  const std::string Text = readFile(Folder / CaptureManifest);
  try {
    const Json Document = Json::parse(Text);
    if (Document.at("format") == RecordedFormat)
      return std::nullopt;
    if (Document.at("format").get<int>() > FormatVersion)
      fail("it is from a newer release of pragmatune");
    return CapturedLaunch{Document.at("kernel").get<std::string>(),
                          toBindings(Document.at("problem")), Folder,
                          Document.value("same_buffer", AliasPairs())};
  } catch (const std::exception &Failure) {
    fail("cannot use '{}': {}", (Folder / CaptureManifest).string(),
         Failure.what());
  }
}

/// Root may be one launch's folder itself.
std::vector<CapturedLaunch> listCaptures(const fs::path &Root) {
  std::vector<CapturedLaunch> All;
  for (const fs::path &Folder : captureFolders(Root))
    if (std::optional<CapturedLaunch> Found = readManifest(Folder))
      All.push_back(std::move(*Found));
  return All;
}

/// A variable keeps the value of its clause unless the folder has one.
bool isIn(const fs::path &Folder, const Plan &P, const Argument &A) {
  return A.How == Passing::Symbol ? exists(fileOf(Folder, A))
                                  : isCaptured(P, A);
}

void checkSizes(const CapturedLaunch &C, const Plan &Alone) {
  if (C.Size.size() != Alone.Sizes.size() ||
      !std::ranges::all_of(Alone.Sizes, [&](const std::string &Name) {
        return C.Size.contains(Name);
      }))
    fail("cannot use '{}': its sizes are '{}', and those of '{}' are '{}'",
         (C.Folder / CaptureManifest).string(), toString(C.Size), C.Kernel,
         fmt::join(Alone.Sizes, " "));
}

/// Checks the names in C's pairs, and puts those in their usual order.
void checkPairs(CapturedLaunch &C, Launch L) {
  try {
    joinBuffers(L, C.Pairs);
  } catch (const Error &Failure) {
    fail("cannot use '{}': {}", (C.Folder / CaptureManifest).string(),
         Failure.what());
  }
  C.Pairs = pairsOf(L);
}

std::string checkAndDigest(const Capture &C, const Plan &P,
                           const Bindings &Constants) {
  const Config Defaults = defaultConfig(P);
  std::string Digests;
  for (const Launch &L : P.Launches)
    if (const auto Found = C.Launches.find(L.Kernel); Found != C.Launches.end())
      for (const ArgumentShape &A :
           shapeOf(L, Defaults, Defaults, Constants).Arguments)
        if (const fs::path File = fileOf(Found->second.Folder, *A.Spec);
            isIn(Found->second.Folder, P, *A.Spec)) {
          checkNpy(File, *A.Type, A.Count);
          Digests += digest(readFile(File));
        }
  return digest(Digests + C.Aliases);
}

} // namespace

bool isCaptured(const Plan &P, const Argument &A) {
  const auto Tuned = [&](const ExprText &Text) {
    return followsTunable(P, Text);
  };
  if (A.IsNull || A.Types.at(0).Fields.empty())
    return false;
  if (A.How == Passing::ByValue)
    return !A.ShapesLaunch && A.Parent.empty() && sizeReceived(P, A).empty() &&
           std::ranges::none_of(A.Fill, Tuned);
  if (A.Use == Role::Out)
    return !A.Fill.empty() || !A.File.empty();
  return A.How == Passing::Buffer &&
         (A.Use != Role::Scratch || !Tuned(A.Count));
}

CapturedLaunch writeCapture(const fs::path &Root, const Plan &P,
                            const Problem &Size, const LaunchShape &Shape,
                            const std::vector<Bytes> &Contents,
                            std::string_view Aliases) {
  Launch Joined{.Kernel = P.Name};
  for (const ArgumentShape &A : Shape.Arguments)
    Joined.Arguments.push_back(*A.Spec);
  joinBuffers(Joined, parseAliases(Aliases));
  const AliasPairs Pairs = pairsOf(Joined);
  const fs::path Folder = Root / folderName(P.Name, Size, Pairs);
  createDirectories(Folder);
  std::vector<FileContents> Files;
  for (std::size_t I = 0; I < Contents.size(); ++I)
    if (const ArgumentShape &A = Shape.Arguments[I]; isCaptured(P, *A.Spec))
      Files.push_back({fileOf(Folder, *A.Spec), npyFile(*A.Type, Contents[I])});
  Json Document{{"format", Pairs.empty() ? 1 : FormatVersion},
                {"kernel", P.Name},
                {"problem", toJson(Size)}};
  if (!Pairs.empty())
    Document["same_buffer"] = Pairs;
  Files.push_back({Folder / CaptureManifest, Document.dump(2) + "\n"});
  replaceFiles(Files);
  return {P.Name, Size, Folder, Pairs};
}

void Capture::applyTo(Plan &P) const {
  for (Launch &L : P.Launches) {
    const auto Found = Launches.find(L.Kernel);
    if (Found == Launches.end())
      continue;
    const fs::path &Folder = Found->second.Folder;
    joinBuffers(L, Found->second.Pairs);
    for (Argument &A : L.Arguments) {
      A.ExpectedFill.clear();
      A.ExpectedFile.clear();
      if (const fs::path Before = Folder / (A.Name + PrecedingExtension);
          exists(Before))
        A.PrecedingFile = absolute(Before);
      if (isIn(Folder, P, A)) {
        A.File = absolute(fileOf(Folder, A));
        A.Fill.clear();
        A.Computed = {};
      }
    }
    // A captured struct has the values of its members.
    for (const Argument &Whole : std::vector(L.Arguments))
      if (isCaptured(P, Whole))
        std::erase_if(L.Arguments, [&](const Argument &Part) {
          return Part.How == Passing::ByValue && Part.Parent == Whole.Name;
        });
  }
}

std::map<Problem, Capture> readCaptures(const fs::path &Root, const Plan &P,
                                        const DeviceInfo &Target) {
  std::vector<CapturedLaunch> Own;
  for (CapturedLaunch &C : listCaptures(Root))
    if (const auto L = std::ranges::find(P.Launches, C.Kernel, &Launch::Kernel);
        L != P.Launches.end()) {
      if (!L->DriverEntry.empty())
        fail("--capture: the arguments of '{}' come from its driver", C.Kernel);
      checkSizes(C, planOfLaunch(P, L - P.Launches.begin()));
      checkPairs(C, *L);
      Own.push_back(std::move(C));
    }
  const std::vector<RecordedLaunch> Recorded = readRecordedLaunches(Root);
  for (std::size_t I = 0; I < P.Launches.size() && !Recorded.empty(); ++I)
    if (P.Launches[I].DriverEntry.empty())
      std::ranges::move(bindRecorded(Recorded, P, I, Target),
                        std::back_inserter(Own));
  // A size gets one capture. A call in place is the harder to get right.
  std::ranges::stable_sort(Own, std::greater(), [](const CapturedLaunch &C) {
    return C.Pairs.size();
  });
  std::map<Problem, Capture> All;
  for (const CapturedLaunch &First : Own) {
    Problem Size = First.Size;
    Capture Joined{.Launches = {{First.Kernel, First}},
                   .Aliases = spellAliases(First.Pairs)};
    for (const CapturedLaunch &Other : Own)
      if (compatible(Size, Other.Size) &&
          Joined.Launches.emplace(Other.Kernel, Other).second) {
        Size = merged(Size, Other.Size);
        Joined.Aliases += spellAliases(Other.Pairs);
      }
    Size = merged(Size, problemsOf(P, &Target)[0]);
    // What a recorded program never did at this size cannot be made up.
    if (All.contains(Size) || (!Recorded.empty() && !All.empty() &&
                               Joined.Launches.size() < P.Launches.size()))
      continue;
    for (const Launch &L : P.Launches)
      if (!Joined.Launches.contains(L.Kernel))
        fmt::print(stderr,
                   "note: '{}' has no capture at {}, and gets the arguments of "
                   "its clauses\n",
                   L.Kernel, toString(Size));
    Joined.Digest =
        checkAndDigest(Joined, P, merged(Size, deviceBindings(&Target)));
    All.emplace(Size, std::move(Joined));
  }
  return All;
}

} // namespace pragmatune

#include "runtime/tune/Capture.h"

#include "runtime/measure/Npy.h"
#include "runtime/plan/Uses.h"
#include "runtime/plan/ValueJson.h"
#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

/// Version 2 adds "same_buffer". A capture that has none is written as 1.
constexpr int FormatVersion = 2;
constexpr const char *Manifest = "launch.json";

/// The names of two arguments that were one buffer.
using AliasPairs = std::vector<std::pair<std::string, std::string>>;

struct Captured {
  std::string Kernel;
  Problem Size;
  fs::path Folder;
  AliasPairs Pairs;
};

/// Sets Argument::SameAs, so that each group of buffers names its first.
void joinBuffers(Launch &L, const AliasPairs &Pairs) {
  const auto FirstOfGroup = [&](const std::string &Name) {
    const auto Find = [&](const std::string &Wanted) {
      const auto Found =
          std::ranges::find(L.Arguments, Wanted, &Argument::Name);
      if (Found == L.Arguments.end() || Found->How != Passing::Buffer)
        fail("'{}' is no buffer of '{}'", Wanted, L.Kernel);
      return Found;
    };
    const auto Own = Find(Name);
    return Own->SameAs.empty() ? Own : Find(Own->SameAs);
  };
  for (const auto &[One, Other] : Pairs) {
    const auto [First, Later] =
        std::minmax({FirstOfGroup(One), FirstOfGroup(Other)});
    for (Argument &A : L.Arguments)
      if (First != Later && (A.Name == Later->Name || A.SameAs == Later->Name))
        A.SameAs = First->Name;
  }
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

Captured readManifest(const fs::path &Folder) {
  const std::string Text = readFile(Folder / Manifest);
  try {
    const Json Document = Json::parse(Text);
    if (Document.at("format").get<int>() > FormatVersion)
      fail("it is from a newer release of pragmatune");
    return {Document.at("kernel").get<std::string>(),
            toBindings(Document.at("problem")), Folder,
            Document.value("same_buffer", AliasPairs())};
  } catch (const std::exception &Failure) {
    fail("cannot use '{}': {}", (Folder / Manifest).string(), Failure.what());
  }
}

/// Root may be one launch's folder itself.
std::vector<Captured> listCaptures(const fs::path &Root) {
  if (!is_directory(Root))
    fail("--capture: '{}' is no folder", Root.string());
  std::set<fs::path> Folders(fs::directory_iterator(Root), {});
  Folders.insert(Root);
  std::vector<Captured> All;
  for (const fs::path &Folder : Folders)
    if (exists(Folder / Manifest))
      All.push_back(readManifest(Folder));
  return All;
}

void checkSizes(const Captured &C, const Plan &Alone) {
  if (C.Size.size() != Alone.Sizes.size() ||
      !std::ranges::all_of(Alone.Sizes, [&](const std::string &Name) {
        return C.Size.contains(Name);
      }))
    fail("cannot use '{}': its sizes are '{}', and those of '{}' are '{}'",
         (C.Folder / Manifest).string(), toString(C.Size), C.Kernel,
         fmt::join(Alone.Sizes, " "));
}

/// Checks the names in C's pairs, and puts those in their usual order.
void checkPairs(Captured &C, Launch L) {
  try {
    joinBuffers(L, C.Pairs);
  } catch (const Error &Failure) {
    fail("cannot use '{}': {}", (C.Folder / Manifest).string(), Failure.what());
  }
  C.Pairs = pairsOf(L);
}

std::string checkAndDigest(const Capture &C, const Plan &P,
                           const Bindings &Constants) {
  const Config Defaults = defaultConfig(P);
  std::string Digests;
  for (const Launch &L : P.Launches)
    if (const auto Found = C.Folders.find(L.Kernel); Found != C.Folders.end())
      for (const ArgumentShape &A :
           shapeOf(L, Defaults, Defaults, Constants).Arguments)
        if (isCaptured(P, *A.Spec)) {
          const fs::path File = fileOf(Found->second, *A.Spec);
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
  if (A.How == Passing::ByValue)
    return !A.ShapesLaunch && sizeReceived(P, A).empty() &&
           std::ranges::none_of(A.Fill, Tuned);
  if (A.Use == Role::Out)
    return !A.Fill.empty() || !A.File.empty();
  return A.How == Passing::Buffer &&
         (A.Use != Role::Scratch || !Tuned(A.Count));
}

fs::path writeCapture(const fs::path &Root, const Plan &P, const Problem &Size,
                      const LaunchShape &Shape,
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
  Files.push_back({Folder / Manifest, Document.dump(2) + "\n"});
  replaceFiles(Files);
  return Folder;
}

void Capture::applyTo(Plan &P) const {
  for (Launch &L : P.Launches) {
    const auto Found = Folders.find(L.Kernel);
    if (Found == Folders.end())
      continue;
    joinBuffers(L, readManifest(Found->second).Pairs);
    for (Argument &A : L.Arguments)
      if (isCaptured(P, A)) {
        A.File = absolute(fileOf(Found->second, A));
        A.Fill.clear();
      }
  }
}

std::map<Problem, Capture> readCaptures(const fs::path &Root, const Plan &P,
                                        const DeviceInfo &Target) {
  std::vector<Captured> Own;
  for (Captured &C : listCaptures(Root))
    if (const auto L = std::ranges::find(P.Launches, C.Kernel, &Launch::Kernel);
        L != P.Launches.end()) {
      if (!L->DriverEntry.empty())
        fail("--capture: the arguments of '{}' come from its driver", C.Kernel);
      checkSizes(C, planOfLaunch(P, L - P.Launches.begin()));
      checkPairs(C, *L);
      Own.push_back(std::move(C));
    }
  // A size gets one capture. A call in place is the harder to get right.
  std::ranges::stable_sort(Own, std::greater(),
                           [](const Captured &C) { return C.Pairs.size(); });
  std::map<Problem, Capture> All;
  for (const Captured &First : Own) {
    Problem Size = First.Size;
    Capture Joined{.Folders = {{First.Kernel, First.Folder}},
                   .Aliases = spellAliases(First.Pairs)};
    for (const Captured &Other : Own)
      if (compatible(Size, Other.Size) &&
          Joined.Folders.emplace(Other.Kernel, Other.Folder).second) {
        Size = merged(Size, Other.Size);
        Joined.Aliases += spellAliases(Other.Pairs);
      }
    Size = merged(Size, problemsOf(P, &Target)[0]);
    if (All.contains(Size))
      continue;
    for (const Launch &L : P.Launches)
      if (!Joined.Folders.contains(L.Kernel))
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

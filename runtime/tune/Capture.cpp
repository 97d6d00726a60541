#include "runtime/tune/Capture.h"

#include "runtime/measure/Npy.h"
#include "runtime/plan/Uses.h"
#include "runtime/plan/ValueJson.h"
#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

constexpr int FormatVersion = 1;
constexpr const char *Manifest = "launch.json";

struct Captured {
  std::string Kernel;
  Problem Size;
  fs::path Folder;
};

std::string folderName(const std::string &Kernel, const Problem &Size) {
  const std::string Title = Kernel + (Size.empty() ? "" : " " + toString(Size));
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
            toBindings(Document.at("problem")), Folder};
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
  return digest(Digests);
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
                      const std::vector<Bytes> &Contents) {
  const fs::path Folder = Root / folderName(P.Name, Size);
  createDirectories(Folder);
  std::vector<FileContents> Files;
  for (std::size_t I = 0; I < Contents.size(); ++I)
    if (const ArgumentShape &A = Shape.Arguments[I]; isCaptured(P, *A.Spec))
      Files.push_back({fileOf(Folder, *A.Spec), npyFile(*A.Type, Contents[I])});
  const Json Document{
      {"format", FormatVersion}, {"kernel", P.Name}, {"problem", toJson(Size)}};
  Files.push_back({Folder / Manifest, Document.dump(2) + "\n"});
  replaceFiles(Files);
  return Folder;
}

void Capture::applyTo(Plan &P) const {
  for (Launch &L : P.Launches)
    if (const auto Found = Folders.find(L.Kernel); Found != Folders.end())
      for (Argument &A : L.Arguments)
        if (isCaptured(P, A)) {
          A.File = absolute(fileOf(Found->second, A));
          A.Fill.clear();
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
      Own.push_back(std::move(C));
    }
  std::map<Problem, Capture> All;
  for (const Captured &First : Own) {
    Problem Size = First.Size;
    Capture Joined{.Folders = {{First.Kernel, First.Folder}}};
    for (const Captured &Other : Own)
      if (compatible(Size, Other.Size) &&
          Joined.Folders.emplace(Other.Kernel, Other.Folder).second)
        Size = merged(Size, Other.Size);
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

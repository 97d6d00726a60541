#include "pragmas/extract/Fingerprint.h"

#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {

std::string fingerprint(const std::vector<LaunchIdentity> &Launches) {
  std::vector<std::string> Digests;
  for (const LaunchIdentity &Launch : Launches) {
    std::string Text = fmt::format("{}\n{}\n", Launch.Kernel, Launch.Reference);
    // With its length, one part cannot pass for two.
    for (const std::string &Part : Launch.Description)
      Text += fmt::format("{}:{}\n", Part.size(), Part);
    for (const std::string &Path : Launch.InputFiles)
      Text += fmt::format("file {}\n", digest(readFile(Path)));
    Digests.push_back(digest(Text));
  }
  std::ranges::sort(Digests);
  return digest(fmt::to_string(fmt::join(Digests, "\n")));
}

std::string definitionsDigest(const std::vector<LaunchIdentity> &Launches) {
  std::set<std::string> Flags;
  for (const LaunchIdentity &Launch : Launches)
    Flags.insert(Launch.Definitions.begin(), Launch.Definitions.end());
  return Flags.empty() ? "" : digest(fmt::to_string(fmt::join(Flags, "\n")));
}

std::vector<FileDigest>
inputDigests(const std::vector<LaunchIdentity> &Launches) {
  std::vector<FileDigest> Digests;
  for (const LaunchIdentity &Launch : Launches)
    for (const std::string &Path : Launch.InputFiles)
      if (!std::ranges::count(Digests, Path, &FileDigest::Path))
        Digests.push_back({Path, digest(readFile(Path))});
  return Digests;
}

} // namespace pragmatune

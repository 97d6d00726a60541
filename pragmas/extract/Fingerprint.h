// Plan::Fingerprint. This header needs no Clang.

#ifndef PRAGMATUNE_PRAGMAS_EXTRACT_FINGERPRINT_H
#define PRAGMATUNE_PRAGMAS_EXTRACT_FINGERPRINT_H

#include <pragmatune/Plan.h>

#include <set>
#include <string>
#include <vector>

namespace pragmatune {

/// All that the results of one launch depend on.
struct LaunchIdentity {
  /// Extract::Digest, and ExtractedReference::Digest if there is one.
  std::string Kernel, Reference;
  /// The launch description, a token or a lowered expression each, with the
  /// values of the constants that it uses. It has no paths, no values of
  /// tunables and no list of sizes.
  std::vector<std::string> Description;
  /// The paths of its input files, whose bytes count.
  std::vector<std::string> InputFiles;
  /// The build's `-D` and `-U` flags whose macros the code or the description
  /// uses. The other members already cover their effect.
  std::set<std::string> Definitions;
};

/// The order of Launches does not count. Throws Error where an input file
/// cannot be read.
std::string fingerprint(const std::vector<LaunchIdentity> &Launches);

/// Returns Plan::Definitions, which is empty where no launch depends on a flag.
std::string definitionsDigest(const std::vector<LaunchIdentity> &Launches);

/// Returns Plan::InputDigests, with each file once. Throws as fingerprint does.
std::vector<FileDigest>
inputDigests(const std::vector<LaunchIdentity> &Launches);

} // namespace pragmatune

#endif

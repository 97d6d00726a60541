#ifndef PRAGMATUNE_TUNE_CAPTURE_H
#define PRAGMATUNE_TUNE_CAPTURE_H

// The real arguments of a launch, as a folder of .npy files and a launch.json.
// docs/online.md has the format.

#include "runtime/measure/Elements.h"
#include "runtime/measure/Shape.h"

#include <filesystem>
#include <map>

namespace pragmatune {

/// The names of two arguments that were one buffer.
using AliasPairs = std::vector<std::pair<std::string, std::string>>;

struct CapturedLaunch {
  std::string Kernel;
  Problem Size;
  std::filesystem::path Folder;
  AliasPairs Pairs;
};

/// Whether a capture holds A. The others follow from the sizes or the tunables,
/// or are only written.
bool isCaptured(const Plan &P, const Argument &A);

/// Writes a folder in Root for the one launch of P.
/// Contents has those of Shape's arguments that are captured, at their
/// positions. Their Argument::SameAs is kept, and so is each pair of Aliases,
/// which is spelled as Capture::Aliases is.
CapturedLaunch writeCapture(const std::filesystem::path &Root, const Plan &P,
                            const Problem &Size, const LaunchShape &Shape,
                            const std::vector<Bytes> &Contents,
                            std::string_view Aliases = {});

/// The captures of a plan's launches at one size.
struct Capture {
  /// By Launch::Kernel. Any other launch keeps the arguments of its clauses.
  std::map<std::string, CapturedLaunch> Launches;
  /// Covers the files' contents, and Aliases.
  std::string Digest;
  /// Each pair of arguments that were one buffer, as in " (x is y)", with the
  /// earlier argument first. Pairs of two inputs are left out.
  std::string Aliases;

  /// Makes the files the launches' arguments, and sets Argument::SameAs.
  void applyTo(Plan &P) const;
};

/// Those in Root that are of P's kernels. Throws Error for a file that does not
/// fit its argument.
std::map<Problem, Capture> readCaptures(const std::filesystem::path &Root,
                                        const Plan &P,
                                        const DeviceInfo &Target);

} // namespace pragmatune

#endif

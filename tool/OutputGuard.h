// Keeps a mistyped output option from costing the user a file. A command names
// what it has read, claims every path that it will write, and only then writes.

#ifndef PRAGMATUNE_TOOL_OUTPUTGUARD_H
#define PRAGMATUNE_TOOL_OUTPUTGUARD_H

#include "tool/SourceOptions.h"

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <string_view>

namespace pragmatune {

/// What an option writes, and how to know an earlier file of the same kind.
struct OutputKind {
  /// As in "depfile". It follows "is no" in a message.
  std::string Name;
  /// Returns whether the bytes of an existing file may be replaced.
  std::function<bool(std::string_view)> Recognizes;
  /// A source may include this output, which then counts among the files read.
  bool MayBeIncluded = false;
};

/// A kind whose files all start with Mark, after any byte order mark.
OutputKind markedOutput(std::string Name, std::string_view Mark,
                        bool MayBeIncluded = false);

/// The rewritten copy of Source, a key of Found.Contents. It bears no mark, so
/// it is known by differing from Source in the tunables' values alone, or by
/// rememberOutput. Found must outlive the result.
OutputKind rewrittenSourceOutput(const Analysis &Found, std::string Source);

/// Notes in the user's cache that Path was written with these bytes, so that
/// a claim of the same Kind may replace it until someone edits it.
void rememberOutput(const std::filesystem::path &Path, const OutputKind &Kind,
                    std::string_view Bytes);

class OutputGuard {
public:
  OutputGuard() = default;
  /// Protects the sources, and all that their analysis has read.
  OutputGuard(const SourceOptions &Options, const Analysis &Found);

  void protect(const std::filesystem::path &Input);

  /// Throws unless Path may be written. However it is spelled or linked, it
  /// must be no input, no file of results and no other output of this command.
  /// If it exists and is not empty, it must be an earlier output of this Kind.
  void claim(const std::filesystem::path &Path, const OutputKind &Kind);

private:
  std::set<std::filesystem::path> Inputs, Claimed;
};

} // namespace pragmatune

#endif

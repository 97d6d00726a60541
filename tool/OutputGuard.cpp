#include "tool/OutputGuard.h"

#include "runtime/recording/Recording.h"
#include "runtime/store/TunedFile.h"
#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <vector>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

/// Names count even where no file exists yet, since a later run would take the
/// output for results.
bool holdsResults(const fs::path &Path) {
  const std::string Name = Path.filename();
  if (Name.ends_with(".tuned.toml") || Name == "results.db" || isStore(Path))
    return true;
  for (const std::string_view Suffix : {"-journal", "-wal", "-shm"})
    if (Name.ends_with(Suffix) &&
        isStore(Path.parent_path() /
                Name.substr(0, Name.size() - Suffix.size())))
      return true;
  std::error_code Absent;
  return Path.extension() == ".npy" &&
         exists(Path.parent_path() / "launch.json", Absent);
}

fs::path recordOf(const fs::path &RealPath, const OutputKind &Kind) {
  return cacheDirectory() / "outputs" / digest(Kind.Name + RealPath.native());
}

bool isRemembered(const fs::path &RealPath, const OutputKind &Kind,
                  std::string_view Bytes) try {
  return readFile(recordOf(RealPath, Kind)) == digest(Bytes);
} catch (const Error &) {
  return false;
}

/// Returns whether Copy is Original with other text at Sites, which are in
/// order. The text of a site is one line, and an inserted definition adds one.
bool differsOnlyAt(std::string_view Copy, std::string_view Original,
                   const std::vector<EditSite> &Sites) {
  std::size_t Start = 0;
  std::ptrdiff_t LineBreaksAllowed = 0;
  for (std::size_t I = 0; I <= Sites.size(); ++I) {
    const bool IsLast = I == Sites.size();
    const std::size_t End = IsLast ? Original.size() : Sites[I].Offset;
    if (End >= Start && (End > Start || I == 0 || IsLast)) {
      const std::string_view Fixed = Original.substr(Start, End - Start);
      const std::size_t At = IsLast ? Copy.rfind(Fixed) : Copy.find(Fixed);
      if (At == Copy.npos || (I == 0 && At != 0) ||
          std::ranges::count(Copy.substr(0, At), '\n') > LineBreaksAllowed)
        return false;
      Copy.remove_prefix(At + Fixed.size());
      LineBreaksAllowed = 0;
    }
    if (!IsLast) {
      Start = std::max(Start, End + Sites[I].Length);
      LineBreaksAllowed +=
          std::ranges::count(Sites[I].Before + Sites[I].After, '\n');
    }
  }
  return Copy.empty();
}

} // namespace

OutputKind markedOutput(std::string Name, std::string_view Mark,
                        bool MayBeIncluded) {
  return {std::move(Name),
          [Mark = std::string(Mark)](std::string_view Bytes) {
            return Bytes.substr(textStart(Bytes)).starts_with(Mark);
          },
          MayBeIncluded};
}

OutputKind rewrittenSourceOutput(const Analysis &Found, std::string Source) {
  return {"unedited rewrite of this source",
          [&Found, Source = std::move(Source)](std::string_view Bytes) {
            std::vector<EditSite> Sites;
            for (const Tunable &T : Found.Tunables)
              for (const EditSite &Site : T.Sites)
                if (Site.File == Source)
                  Sites.push_back(Site);
            std::ranges::sort(Sites, {}, &EditSite::Offset);
            return differsOnlyAt(Bytes, Found.Contents.at(Source), Sites);
          }};
}

void rememberOutput(const fs::path &Path, const OutputKind &Kind,
                    std::string_view Bytes) try {
  const fs::path Record = recordOf(resolvePath(Path), Kind);
  createDirectories(Record.parent_path());
  replaceFile(Record, digest(Bytes));
} catch (const Error &) {
  // With no cache folder the output is still good, and a later claim errs on
  // the side of keeping it.
  return;
}

OutputGuard::OutputGuard(const SourceOptions &Options, const Analysis &Found) {
  for (const std::string &File : Options.Files)
    protect(File);
  for (const auto &[File, Bytes] : Found.Contents)
    protect(File);
  for (const std::string &File : Found.OtherInputs)
    protect(File);
}

void OutputGuard::protect(const fs::path &Input) {
  Inputs.insert(resolvePath(Input));
}

void OutputGuard::claim(const fs::path &Path, const OutputKind &Kind) {
  const fs::path Real = resolvePath(Path);
  if (!Claimed.insert(Real).second)
    fail<UsageError>("'{}' would be written twice; give each output a name of "
                     "its own",
                     Path.string());
  if (holdsResults(Path) || holdsResults(Real))
    fail<UsageError>("'{}' is a file of results, and is left as it is; choose "
                     "another name",
                     Path.string());
  std::error_code Absent;
  const std::string Bytes = is_regular_file(Real, Absent) ? readFile(Real) : "";
  const bool IsEarlierOutput =
      !Bytes.empty() &&
      (Kind.Recognizes(Bytes) || isRemembered(Real, Kind, Bytes));
  // A build may put an empty file in the place of a header that it has yet to
  // generate.
  const bool IsIncludedOutput =
      Kind.MayBeIncluded && (Bytes.empty() || Kind.Recognizes(Bytes));
  if (!IsIncludedOutput &&
      std::ranges::any_of(Inputs, [&](const fs::path &Input) {
        return Input == Real || equivalent(Input, Real, Absent);
      }))
    fail<UsageError>("'{}' is an input of this command, and is left as it is; "
                     "choose another name",
                     Path.string());
  if (!Bytes.empty() && !IsEarlierOutput)
    fail("'{}' is no {}, and is left as it is; choose another name, or delete "
         "it first",
         Path.string(), Kind.Name);
}

} // namespace pragmatune

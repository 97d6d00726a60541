#include "tool/build/Depfile.h"

#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <filesystem>
#include <glob.h>
#include <span>
#include <vector>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

/// To make, these turn a rule into an assignment or a pattern.
constexpr const char *NotInTargets = "=%";

/// Returns whether make would expand Path, as in "v[1]/k.cu", to other files.
bool matchesOnlyOtherFiles(const std::string &Path) {
  glob_t Matches{};
  const bool Misleads =
      glob(Path.c_str(), 0, nullptr, &Matches) == 0 &&
      !std::ranges::count(std::span(Matches.gl_pathv, Matches.gl_pathc), Path);
  globfree(&Matches);
  return Misleads;
}

std::string escaped(const std::string &Path) {
  if (const std::size_t At = Path.find_first_of("\n\r\t;|\\"); At != Path.npos)
    fail("a depfile cannot name '{}', since make and Ninja have no common way "
         "to write {}; rename it",
         Path, stringLiteral(Path.substr(At, 1)));
  if (matchesOnlyOtherFiles(Path))
    fail("a depfile cannot name '{}', which make takes for a pattern of other "
         "files; rename it",
         Path);
  std::string Result;
  for (const char Byte : Path) {
    if (Byte == ' ' || Byte == '#' || Byte == ':' || Byte == '$')
      Result += Byte == '$' ? '$' : '\\';
    Result += Byte;
  }
  return Result;
}

/// CMake translates a depfile for its generator, so make never reads it.
bool isInCMakeBuild(const fs::path &Depfile) {
  std::error_code Absent;
  for (fs::path Folder = Depfile.parent_path();
       Depfile.is_absolute() && Folder.has_relative_path();
       Folder = Folder.parent_path())
    if (exists(Folder / "CMakeCache.txt", Absent))
      return true;
  return false;
}

} // namespace

std::string depfileText(const std::string &Depfile,
                        const std::set<std::string> &Inputs) {
  if (const std::size_t At = Depfile.find_first_of(NotInTargets);
      At != Depfile.npos && !isInCMakeBuild(Depfile))
    fail("make would misread the '{}' in '{}'; give --depfile a path without "
         "it, such as a relative one",
         Depfile[At], Depfile);

  // make reads "target: a=b" as a variable of the target, unless a word with no
  // '=' comes first.
  const auto HasNoEquals = [](const std::string &Path) {
    return Path.find('=') == Path.npos;
  };
  std::vector<std::string> Ordered(Inputs.begin(), Inputs.end());
  std::ranges::stable_partition(Ordered, HasNoEquals);
  std::string Rule = escaped(Depfile) + ":";
  if (Ordered.empty() || !HasNoEquals(Ordered[0]))
    Rule += " \\\n  /dev/null";

  // An empty rule for each input lets make go on after one is deleted.
  std::string EmptyRules;
  for (const std::string &Path : Ordered) {
    const std::string Name = escaped(Path);
    Rule += " \\\n  " + Name;
    if (Path.find_first_of(NotInTargets) == Path.npos)
      EmptyRules += Name + ":\n";
  }
  return Rule + "\n" + EmptyRules;
}

bool isDepfileText(const std::string &Depfile, std::string_view Bytes) {
  const std::string_view FirstLine = Bytes.substr(0, Bytes.find('\n'));
  return FirstLine.ends_with(escaped(fs::path(Depfile).filename()) + ": \\") &&
         Bytes.substr(FirstLine.size()).starts_with("\n  ");
}

} // namespace pragmatune

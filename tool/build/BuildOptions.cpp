#include "tool/build/BuildOptions.h"

#include "runtime/store/TunedFile.h"
#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "tool/Settings.h"

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

std::string forMake(const std::string &Path) {
  std::string Result;
  for (const char Byte : Path) {
    if (Byte == ' ' || Byte == '#' || Byte == '$')
      Result += Byte == '$' ? '$' : '\\';
    Result += Byte;
  }
  return Result;
}

} // namespace

void BuildOptions::addTo(Command &C) {
  C.Options.insert(
      C.Options.end(),
      {{"--depfile", "FILE", "Write a Make rule that lists what was read",
        &Depfile},
       {"--strict", "", "Fail where results are missing or stale", &Strict}});
}

void BuildOptions::lack(const std::string &Message) const {
  if (Strict)
    throw Error(Message);
  fmt::print(stderr, "pragmatune: warning: {}\n", Message);
}

void BuildOptions::writeDepfile(const SourceOptions &Options,
                                const Analysis &Source,
                                std::set<std::string> Others) const {
  if (Depfile.empty())
    return;
  for (const auto &[Path, Bytes] : Source.Contents)
    Others.insert(Path);
  Others.insert(Source.OtherInputs.begin(), Source.OtherInputs.end());
  for (const std::string &File : Options.Files)
    for (const fs::path &Path : {tunedPath(File), settingsFor(File).Path})
      if (fs::exists(Path))
        Others.insert(fs::absolute(Path).lexically_normal());
  std::string Rule = forMake(Depfile) + ":", IfDeleted;
  for (const std::string &Path : Others) {
    Rule += " \\\n  " + forMake(Path);
    IfDeleted += forMake(Path) + ":\n";
  }
  createDirectories(fs::absolute(Depfile).parent_path());
  replaceFile(Depfile, Rule + "\n" + IfDeleted);
  fs::last_write_time(Depfile, fs::file_time_type::clock::now());
}

} // namespace pragmatune

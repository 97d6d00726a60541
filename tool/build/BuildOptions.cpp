#include "tool/build/BuildOptions.h"

#include "runtime/store/TunedFile.h"
#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "tool/Settings.h"
#include "tool/build/Depfile.h"

namespace pragmatune {

namespace fs = std::filesystem;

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

void BuildOptions::writeWithDepfile(std::vector<FileContents> Outputs,
                                    OutputGuard &Guard,
                                    const SourceOptions &Options,
                                    const Analysis &Source,
                                    std::set<std::string> Others) const {
  if (!Depfile.empty()) {
    for (const auto &[Path, Bytes] : Source.Contents)
      Others.insert(Path);
    for (const std::string &Path : Source.OtherInputs)
      Others.insert(fs::absolute(Path));
    for (const std::string &File : Options.Files)
      for (const fs::path &Path : {tunedPath(File), settingsFor(File).Path})
        if (fs::exists(Path))
          Others.insert(fs::absolute(Path).lexically_normal());
    Guard.claim(Depfile, {"depfile", std::bind_front(isDepfileText, Depfile)});
    Outputs.push_back({Depfile, depfileText(Depfile, Others)});
  }
  for (const FileContents &File : Outputs)
    createDirectories(File.Path.parent_path());
  replaceFiles(Outputs);
  if (!Depfile.empty())
    fs::last_write_time(Depfile, fs::file_time_type::clock::now());
}

} // namespace pragmatune

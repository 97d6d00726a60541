#include "tool/optimize/WorkCopy.h"

#include "runtime/program/ProjectFiles.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"
#include "tool/rewrite/Diff.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

namespace pragmatune {

namespace fs = std::filesystem;
using nlohmann::json;

static bool isOwnOutput(const fs::path &File) {
  std::error_code Missing;
  return equivalent(File, "/proc/self/fd/1", Missing) ||
         equivalent(File, "/proc/self/fd/2", Missing);
}

WorkCopy::WorkCopy(const WholeProgram &Program, const std::string &Request)
    : Program(Program), Start(fs::current_path()),
      Folder(resolvePath(cacheDirectory()) / "optimize" /
             digest(Program.Root).substr(0, 12)),
      Project(Folder / "project") {
  if (isWithin(Folder, Program.Root))
    fail("'{}' holds the cache folder, and cannot be copied into it; run this "
         "in the "
         "project's own folder, or set XDG_CACHE_HOME",
         Program.Root);
  createDirectories(Folder);
  Claim = Descriptor(open(Folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(Claim.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    fail("another 'optimize' is at work on '{}'", Program.Root);
  // A log of this command may be growing in the project.
  std::string Key = Request;
  for (const auto &[Path, File] : listFiles(Program.Root))
    if (!isOwnOutput(fs::path(Program.Root) / Path))
      Key += fmt::format("\n{} {} {}", Path, File.Size, File.ModifiedNs);
  if (exists(beside("state")))
    State = json::from_cbor(readFile(beside("state")), true,
                            /*allow_exceptions=*/false);
  if (!State.is_object() || State.value("key", "") != digest(Key)) {
    for (const fs::path &Old : fs::directory_iterator(Folder))
      remove_all(Old);
    createDirectories(Project);
    copyProject(Program, Project);
    State = {{"key", digest(Key)}, {"originals", json::object()}};
  }
  fs::current_path(Project / Program.Folder);
  write({});
}

WorkCopy::~WorkCopy() {
  std::error_code Ignored;
  fs::current_path(Start, Ignored);
  if (IsDone)
    remove_all(Folder, Ignored);
}

void WorkCopy::save() const {
  std::string Bytes;
  json::to_cbor(State, Bytes);
  replaceFile(beside("state"), Bytes);
}

std::string WorkCopy::inCopy(const std::string &Text) const {
  return relocate(Text, Program, Project);
}

std::string WorkCopy::inOriginal(const std::string &Text) const {
  return replaceAll(Text, Project.native(), Program.Root);
}

CommandResult WorkCopy::run(const std::string &Command,
                            std::vector<std::string> Environment,
                            double Seconds) const {
  return runCommand(
      {Command, Project / Program.Folder,
       relocateEnvironment(std::move(Environment), Program, Project), Seconds});
}

void WorkCopy::touchSources() const {
  for (const auto &[Path, File] : listFiles(Project))
    if (const fs::path Each = Project / Path;
        Each.filename() == "CMakeCache.txt")
      replaceFile(Each, readFile(Each) +
                            "\nCMAKE_CUDA_RUNTIME_LIBRARY:STRING=Shared\n");
    else if (isSourceName(Each))
      utimensat(AT_FDCWD, Each.c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
}

void WorkCopy::write(const std::map<std::string, std::string> &Files) {
  json &Originals = State["originals"];
  for (const auto &[Path, Bytes] : Files) {
    if (!isWithin(Path, Project))
      fail("'{}' is outside '{}', which is the folder that is copied; give one "
           "that "
           "holds it with --root",
           Path, Program.Root);
    if (!Originals.contains(Path))
      Originals[Path] = readFile(Path);
  }
  save();
  for (const auto &[Path, Bytes] : Originals.items())
    if (const std::string New =
            Files.contains(Path) ? Files.at(Path) : Bytes.get<std::string>();
        New != readFile(Path))
      writeAfresh(Path, New, fs::status(Path).permissions());
}

Rewrite WorkCopy::changes() const {
  Rewrite Result;
  for (const auto &[Path, Bytes] : State["originals"].items())
    if (const std::string Now = readFile(Path); Now != Bytes.get<std::string>())
      Result.Files.push_back(
          changeOfLines(inOriginal(Path), inOriginal(Bytes), inOriginal(Now)));
  return Result;
}

} // namespace pragmatune

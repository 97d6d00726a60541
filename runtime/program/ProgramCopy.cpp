#include "runtime/program/ProgramCopy.h"

#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include <cstring>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

Descriptor openFolder(const fs::path &Folder) {
  return Descriptor(open(Folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

fs::path keepMark(fs::path Folder) { return Folder += ".kept"; }

/// Waits until a file that is written would be newer than any that is there.
void awaitLaterTime(const fs::path &Stamp) {
  const auto Touch = [&] {
    writeAfresh(Stamp, "", fs::perms::owner_all);
    return stateOf(Stamp).ModifiedNs;
  };
  for (const std::int64_t Before = Touch(); Touch() == Before;)
    usleep(1000);
}

} // namespace

std::string editedText(const EditedFile &File,
                       const std::map<std::string, std::string> &Texts) {
  std::string Text;
  std::size_t Done = 0;
  for (const ValueEdit &Edit : File.Edits) {
    Text.append(File.Text, Done, Edit.Offset - Done);
    Text += Edit.Before + Texts.at(Edit.Name) + Edit.After;
    Done = Edit.Offset + Edit.Length;
  }
  return Text.append(File.Text, Done);
}

ProgramCopy::ProgramCopy(const WholeProgram &Program, const fs::path &Parent)
    : Program(Program), Current(Program.Files.size()) {
  // No other worker may see the new folder before it is claimed.
  const Descriptor Turn = openFolder(Parent);
  flock(Turn.get(), LOCK_EX);
  std::error_code Ignored;
  for (const fs::path &Other : fs::directory_iterator(Parent))
    if (Other.filename().native().starts_with("copy-") &&
        !fs::exists(keepMark(Other)))
      if (const Descriptor Folder = openFolder(Other);
          Folder.get() >= 0 && flock(Folder.get(), LOCK_EX | LOCK_NB) == 0)
        fs::remove_all(Other, Ignored);
  std::string Name = fs::canonical(Parent) / "copy-XXXXXX";
  if (!mkdtemp(Name.data()))
    fail("cannot create '{}': {}", Name, std::strerror(errno));
  Path = Name;
  Claim = openFolder(Path);
  flock(Claim.get(), LOCK_EX);
}

void ProgramCopy::keep() const {
  writeAfresh(keepMark(Path), "", fs::perms::owner_all);
}

CommandResult ProgramCopy::build(const std::vector<std::string> &Texts,
                                 const ProjectFacts &Facts, double Seconds) {
  awaitLaterTime(fs::path(Path) += ".stamp");
  for (std::size_t I = 0; I < Texts.size(); ++I)
    if (const fs::path File = Path / Program.Files[I].Path;
        Texts[I] != Current[I])
      writeAfresh(File, relocate(Texts[I], Program, Path),
                  fs::status(File).permissions());
  Current = Texts;
  for (const std::string &Includer : Facts.Includers)
    utimensat(AT_FDCWD, (Path / Includer).c_str(), nullptr, 0);
  return Program.Build.empty() ? CommandResult()
                               : execute(Program.Build, {}, Seconds);
}

void ProgramCopy::restore(const ProjectFacts &Facts) const {
  std::error_code Missing;
  for (const std::string &File : Facts.Written)
    if (stateOf(fs::path(Facts.Original) / File).exists())
      cloneFile(Facts.Original, Path, File);
    else
      fs::remove(Path / File, Missing);
}

CommandResult ProgramCopy::run(std::vector<std::string> Environment,
                               double Seconds) const {
  return execute(Program.Run, std::move(Environment), Seconds);
}

std::string ProgramCopy::asInOriginal(const std::string &Text) const {
  return replaceAll(Text, Path.native(), Program.Root);
}

CommandResult ProgramCopy::execute(const std::string &Text,
                                   std::vector<std::string> Environment,
                                   double Seconds) const {
  CommandResult Result = runCommand(
      {relocate(Text, Program, Path), Path / Program.Folder,
       relocateEnvironment(std::move(Environment), Program, Path), Seconds});
  Result.Output = asInOriginal(Result.Output);
  Result.Errors = asInOriginal(Result.Errors);
  return Result;
}

} // namespace pragmatune

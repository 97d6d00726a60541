#include "runtime/program/ProjectFiles.h"

#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/Lexer.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <functional>
#include <sys/stat.h>
#include <unistd.h>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

/// A larger file is data, and is not searched for paths.
constexpr std::uintmax_t MostRelocatedBytes = 64 << 20;

/// The store changes all the time, and temporary folders may be inside a
/// project.
bool isOurs(const fs::path &Folder) {
  return Folder.filename() == ".pragmatune" || isTemporaryDirectory(Folder);
}

/// Calls Visit with each entry below Root and its relative path, a folder
/// before what it holds. Links are not followed.
void walk(const fs::path &Root,
          const std::function<void(const fs::directory_entry &,
                                   const std::string &)> &Visit) {
  const std::size_t Prefix = (Root / "").native().size();
  std::size_t Count = 0;
  for (fs::recursive_directory_iterator
           Entry(Root, fs::directory_options::skip_permission_denied),
       End;
       Entry != End; ++Entry) {
    if (++Count > MostProjectFiles)
      fail("'{}' has over {} files; give a smaller folder with --root",
           Root.string(), MostProjectFiles);
    if (!Entry->is_symlink() && Entry->is_directory() && isOurs(Entry->path()))
      Entry.disable_recursion_pending();
    else
      Visit(*Entry, Entry->path().native().substr(Prefix));
  }
}

bool isNameCharacter(char C) {
  return std::isalnum(static_cast<unsigned char>(C)) || C == '_' || C == '-' ||
         C == '.' || C == '+';
}

/// Returns whether the characters from Start to End are a path of their own, or
/// an option's value as in `-I/src`.
bool standsAlone(std::string_view Text, std::size_t Start, std::size_t End) {
  std::size_t Word = Start;
  while (Word > 0 && isNameCharacter(Text[Word - 1]))
    --Word;
  return !Text.substr(End).starts_with("/../") &&
         (End == Text.size() || !isNameCharacter(Text[End])) &&
         (Word == Start ||
          (Text[Word] == '-' && (Word == 0 || Text[Word - 1] != '/')));
}

/// Tools and libraries are found by where they are, and no run writes them.
bool isInstalled(const fs::path &Target) {
  constexpr std::array Folders{"/usr", "/opt",   "/bin", "/sbin",
                               "/lib", "/lib64", "/etc", "/nix",
                               "/dev", "/proc",  "/sys"};
  return std::ranges::any_of(
             Folders,
             [&](const char *Folder) { return isWithin(Target, Folder); }) ||
         (fs::is_regular_file(Target) &&
          (fs::status(Target).permissions() & fs::perms::owner_exec) !=
              fs::perms::none);
}

class ProjectCopier {
public:
  ProjectCopier(const WholeProgram &Program, const fs::path &Copy)
      : Program(Program), Copy(Copy) {}

  void copyFolder(const fs::path &From, const fs::path &To) {
    Copies.emplace_back(From, To);
    fs::create_directories(To);
    walk(From, [&](const fs::directory_entry &Entry, const std::string &Path) {
      if (Entry.is_symlink())
        copyLink(Entry.path(), To / Path);
      else if (Entry.is_directory())
        fs::create_directory(To / Path);
      else if (Entry.is_regular_file())
        copyFile(Entry.path(), To / Path);
    });
  }

  PathSet Relocated;

private:
  void copyFile(const fs::path &From, const fs::path &To) {
    if (access(From.c_str(), R_OK) != 0)
      return;
    // A file from the future would never be built again.
    const fs::file_time_type Modified =
        std::min(fs::last_write_time(From), Started);
    if (fs::file_size(From) > MostRelocatedBytes) {
      fs::copy_file(From, To);
      fs::last_write_time(To, Modified);
      return;
    }
    const std::string Bytes = readFile(From);
    const fs::perms Mode = fs::status(From).permissions();
    if (const std::string Moved = Bytes.find('\0') == Bytes.npos
                                      ? relocate(Bytes, Program, Copy)
                                      : Bytes;
        Moved != Bytes) {
      writeAfresh(To, Moved, Mode, Started);
      Relocated.insert(To.lexically_relative(Copy));
    } else {
      writeAfresh(To, Bytes, Mode, Modified);
    }
  }

  /// A link out of the project is replaced by a copy, so that nothing is
  /// written through it.
  void copyLink(const fs::path &From, const fs::path &To) {
    std::error_code Loops;
    fs::path Target = fs::weakly_canonical(
        From.parent_path() / fs::read_symlink(From), Loops);
    if (Loops)
      return;
    for (const auto &[Original, Own] : Copies)
      if (isWithin(Target, Original))
        return fs::create_symlink(
            (Own / Target.lexically_relative(Original)).lexically_normal(), To);
    if (isInstalled(Target) || isWithin(Program.Root, Target))
      fs::create_symlink(Target, To);
    else if (fs::is_directory(Target))
      copyFolder(Target, To);
    else if (fs::is_regular_file(Target))
      copyFile(Target, To);
  }

  const WholeProgram &Program;
  const fs::path &Copy;
  const fs::file_time_type Started = fs::file_time_type::clock::now();
  /// Each folder that is copied, with its copy.
  std::vector<std::pair<fs::path, fs::path>> Copies;
};

} // namespace

FileState stateOf(const fs::path &File) {
  struct stat Info{};
  if (stat(File.c_str(), &Info) != 0 || !S_ISREG(Info.st_mode))
    return {};
  return {Info.st_size,
          Info.st_mtim.tv_sec * 1'000'000'000 + Info.st_mtim.tv_nsec};
}

FileStates listFiles(const fs::path &Root) {
  FileStates Files;
  walk(Root, [&](const fs::directory_entry &Entry, const std::string &Path) {
    if (!Entry.is_symlink() && Entry.is_regular_file())
      Files[Path] = stateOf(Entry.path());
  });
  return Files;
}

PathSet changedFiles(const FileStates &Before, const FileStates &After) {
  PathSet Changed;
  for (const auto &[Path, State] : After)
    if (const auto Old = Before.find(Path);
        Old == Before.end() || Old->second != State)
      Changed.insert(Path);
  for (const auto &[Path, State] : Before)
    if (!After.contains(Path))
      Changed.insert(Path);
  return Changed;
}

PathSet findIncluders(const fs::path &Root, const FileStates &All,
                      const PathSet &Files) {
  // The include path is unknown, so only the names are matched.
  std::multimap<std::string, std::string> ByIncluded;
  for (const auto &[Path, State] : All)
    if (isSourceName(Path)) {
      const std::string Text = readFile(Root / Path);
      for (const IncludeLine &Line : findIncludes(Text))
        ByIncluded.emplace(fs::path(Line.name()).filename(), Path);
    }
  PathSet Found;
  for (std::vector<std::string> Pending(Files.begin(), Files.end());
       !Pending.empty();) {
    const auto [First, Last] =
        ByIncluded.equal_range(fs::path(Pending.back()).filename());
    Pending.pop_back();
    for (auto Each = First; Each != Last; ++Each)
      if (Found.insert(Each->second).second)
        Pending.push_back(Each->second);
  }
  return Found;
}

std::string relocate(std::string Text, const WholeProgram &Program,
                     const std::string &To) {
  std::vector<std::string> Spellings = Program.RootAliases;
  Spellings.push_back(Program.Root);
  // Make and shells escape a space in one way, and Ninja in another.
  for (const std::string &Plain : std::vector(Spellings))
    if (Plain.find(' ') != Plain.npos)
      Spellings.insert(Spellings.end(), {replaceAll(Plain, " ", "\\ "),
                                         replaceAll(Plain, " ", "$ ")});
  for (const std::string &From : Spellings) {
    std::string Moved;
    std::size_t Done = 0;
    for (std::size_t At = Text.find(From); At != Text.npos;
         At = Text.find(From, At + From.size()))
      if (standsAlone(Text, At, At + From.size()) &&
          Text.compare(At, To.size(), To) != 0) {
        Moved.append(Text, Done, At - Done).append(To);
        Done = At + From.size();
      }
    if (Done > 0)
      Text = Moved + Text.substr(Done);
  }
  return Text;
}

std::vector<std::string> relocateEnvironment(std::vector<std::string> Additions,
                                             const WholeProgram &Program,
                                             const std::string &To) {
  for (char **Entry = environ; *Entry; ++Entry)
    if (std::string Moved = relocate(*Entry, Program, To);
        Moved != *Entry && !Moved.starts_with("TMPDIR="))
      Additions.push_back(std::move(Moved));
  return Additions;
}

PathSet copyProject(const WholeProgram &Program, const fs::path &To) {
  ProjectCopier Copier(Program, To);
  Copier.copyFolder(Program.Root, To);
  return std::move(Copier.Relocated);
}

void cloneFile(const fs::path &From, const fs::path &To,
               const std::string &Path) {
  const fs::path Original = From / Path;
  writeAfresh(
      To / Path, replaceAll(readFile(Original), From.native(), To.native()),
      fs::status(Original).permissions(), fs::last_write_time(Original));
}

void cloneProject(const fs::path &From, const fs::path &To,
                  const PathSet &Shared) {
  walk(From, [&](const fs::directory_entry &Entry, const std::string &Path) {
    if (Entry.is_symlink())
      fs::create_symlink(replaceAll(fs::read_symlink(Entry).native(),
                                    From.native(), To.native()),
                         To / Path);
    else if (Entry.is_directory())
      fs::create_directory(To / Path);
    else if (Shared.contains(Path))
      fs::create_hard_link(Entry, To / Path);
    else if (Entry.is_regular_file())
      cloneFile(From, To, Path);
  });
}

void writeAfresh(const fs::path &File, std::string_view Bytes, fs::perms Mode,
                 std::optional<fs::file_time_type> Modified) {
  unlink(File.c_str());
  {
    const Descriptor Out(
        open(File.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
             static_cast<mode_t>(Mode | fs::perms::owner_read)));
    do {
      const ssize_t Count =
          Out.get() < 0 ? -1 : write(Out.get(), Bytes.data(), Bytes.size());
      if (Count < 0)
        fail("cannot write '{}': {}; TMPDIR chooses where a program is copied",
             File.string(), std::strerror(errno));
      Bytes.remove_prefix(Count);
    } while (!Bytes.empty());
  }
  if (Modified)
    fs::last_write_time(File, *Modified);
}

} // namespace pragmatune

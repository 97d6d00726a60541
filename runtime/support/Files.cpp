#include "runtime/support/Files.h"

#include "runtime/support/Error.h"
#include "runtime/support/ProcessIdentity.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <fcntl.h>
#include <list>
#include <mutex>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace pragmatune {
namespace {

/// The limit of the kernel's own path look-up.
constexpr int MostLinks = 40;

constexpr std::string_view TemporaryPrefix = "pragmatune-";
/// The text of this link in a temporary folder names the process that owns it.
constexpr std::string_view OwnerLink = ".owner";

[[noreturn]] void failOn(std::string_view Action, const fs::path &Path) {
  fail("cannot {} '{}': {}", Action, Path.string(), std::strerror(errno));
}

/// New contents beside the file that they will replace.
class StagedFile {
public:
  explicit StagedFile(const fs::path &Path) : Named(Path), Target(Path) {
    std::error_code Failure;
    for (int Links = 0; Links < MostLinks && fs::is_symlink(Target, Failure);
         ++Links)
      Target = Target.parent_path() / fs::read_symlink(Target);
  }
  StagedFile(const StagedFile &) = delete;
  StagedFile &operator=(const StagedFile &) = delete;
  ~StagedFile() {
    if (!Staged.empty())
      unlink(Staged.c_str());
  }

  void write(std::string_view Bytes) {
    const mode_t Mode = modeToKeep();
    std::string Name = Target.parent_path() / ".pragmatune-XXXXXX";
    const Descriptor File(mkostemp(Name.data(), O_CLOEXEC));
    if (File.get() < 0)
      failOn("write", Named);
    Staged = Name;
    while (!Bytes.empty()) {
      const ssize_t Written = ::write(File.get(), Bytes.data(), Bytes.size());
      if (Written < 0 && errno != EINTR)
        failOn("write", Named);
      Bytes.remove_prefix(std::max<ssize_t>(Written, 0));
    }
    if (fchmod(File.get(), Mode) != 0 || fsync(File.get()) != 0)
      failOn("write", Named);
  }

  void commit() {
    if (rename(Staged.c_str(), Target.c_str()) != 0)
      failOn("write", Named);
    Staged.clear();
  }

private:
  mode_t modeToKeep() const {
    struct stat Old{};
    if (stat(Target.c_str(), &Old) != 0) {
      const mode_t Mask = umask(0);
      umask(Mask);
      return 0666 & ~Mask;
    }
    if (!S_ISREG(Old.st_mode))
      fail("cannot write '{}': it is not a regular file", Named.string());
    // A rename needs no permission on the file, and root needs none at all.
    if (!(Old.st_mode & 0222) || access(Target.c_str(), W_OK) != 0)
      fail("cannot write '{}': it is read-only", Named.string());
    return Old.st_mode & 07777;
  }

  fs::path Named, Target, Staged;
};

bool hasBytes(const FileContents &File) {
  std::error_code Failure;
  return fs::file_size(File.Path, Failure) == File.Bytes.size() &&
         readFile(File.Path) == File.Bytes;
}

/// Follows Rest from Real, a path with no links in it.
fs::path walk(fs::path Real, const fs::path &Rest, int &LinksLeft) {
  for (const fs::path &Part : Rest) {
    if (Part == "..")
      Real = Real.parent_path();
    else if (!Part.empty() && Part != ".")
      Real /= Part;
    if (std::error_code Absent; is_symlink(Real, Absent) && LinksLeft-- > 0)
      Real = walk(Real.parent_path(), read_symlink(Real), LinksLeft);
  }
  return Real;
}

} // namespace

fs::path resolvePath(const fs::path &Path) {
  int LinksLeft = MostLinks;
  return walk({}, absolute(Path), LinksLeft);
}

std::string readFile(const fs::path &Path) {
  // Without O_NONBLOCK, opening a named pipe waits for a writer.
  const Descriptor File(open(Path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat Info{};
  if (File.get() < 0 || fstat(File.get(), &Info) != 0)
    failOn("read", Path);
  if (!S_ISREG(Info.st_mode))
    fail("cannot read '{}': it is not a regular file", Path.string());
  return File.readAll();
}

void replaceFiles(const std::vector<FileContents> &Files) {
  std::list<StagedFile> Staged;
  for (const FileContents &File : Files)
    if (!hasBytes(File))
      Staged.emplace_back(File.Path).write(File.Bytes);
  for (StagedFile &File : Staged)
    File.commit();
}

void replaceFile(const fs::path &Path, std::string Bytes) {
  replaceFiles({{Path, std::move(Bytes)}});
}

void createDirectories(const fs::path &Path) {
  std::error_code Failure;
  if (!Path.empty())
    fs::create_directories(Path, Failure);
  if (Failure)
    fail("cannot create '{}': {}", Path.string(), Failure.message());
}

fs::path cacheDirectory() {
  fs::path Base;
  if (const char *Cache = std::getenv("XDG_CACHE_HOME"); Cache && *Cache)
    Base = Cache;
  else if (const char *Home = std::getenv("HOME"); Home && *Home)
    Base = fs::path(Home) / ".cache";
  else
    fail("there is no cache folder: set XDG_CACHE_HOME or HOME");
  createDirectories(Base / "pragmatune");
  return Base / "pragmatune";
}

void removeAbandonedTemporaries(const fs::path &Base) {
  std::error_code Failure, Ignored;
  for (fs::directory_iterator Entry(Base, Failure);
       !Failure && Entry != fs::directory_iterator();
       Entry.increment(Failure)) {
    const fs::path &Folder = Entry->path();
    struct stat Info{};
    if (Folder.filename().native().starts_with(TemporaryPrefix) &&
        lstat(Folder.c_str(), &Info) == 0 && S_ISDIR(Info.st_mode) &&
        Info.st_uid == geteuid() &&
        hasEnded(read_symlink(Folder / OwnerLink, Ignored)))
      remove_all(Folder, Ignored);
  }
}

bool isSourceName(const fs::path &Path) {
  constexpr std::array Extensions{
      ".c",   ".cc",  ".cpp", ".cxx", ".C",   ".h",   ".hh", ".hpp",
      ".hxx", ".inc", ".inl", ".cu",  ".cuh", ".hip", ".cl", ".opencl"};
  return std::ranges::count(Extensions, Path.extension().native()) > 0;
}

bool isWithin(const fs::path &Path, const fs::path &Folder) {
  return std::ranges::mismatch(Folder, Path).in1 == Folder.end();
}

bool isTemporaryDirectory(const fs::path &Folder) {
  std::error_code Ignored;
  return Folder.filename().native().starts_with(TemporaryPrefix) &&
         is_symlink(Folder / OwnerLink, Ignored);
}

TemporaryDirectory::TemporaryDirectory() {
  const char *Given = std::getenv("TMPDIR");
  const fs::path Base = fs::absolute(Given && *Given ? Given : "/tmp");
  static std::once_flag Swept;
  std::call_once(Swept, removeAbandonedTemporaries, Base);
  std::string Name = Base / (std::string(TemporaryPrefix) + "XXXXXX");
  if (!mkdtemp(Name.data()))
    failOn("create", Name);
  Path = Name;
  // Where links cannot be made, the folder merely stays after a kill.
  std::error_code Ignored;
  create_symlink(processIdentity(), Path / OwnerLink, Ignored);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code Ignored;
  fs::remove_all(Path, Ignored);
}

Descriptor::~Descriptor() {
  if (Number >= 0)
    close(Number);
}

std::string Descriptor::readAll() const {
  std::string Bytes;
  std::array<char, 1 << 16> Chunk;
  while (const ssize_t Count = read(Number, Chunk.data(), Chunk.size())) {
    if (Count > 0)
      Bytes.append(Chunk.data(), Count);
    else if (errno != EINTR)
      fail("cannot read: {}", std::strerror(errno));
  }
  return Bytes;
}

} // namespace pragmatune

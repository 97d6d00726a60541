#include "runtime/support/ProcessIdentity.h"

#include "runtime/support/Text.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fmt/format.h>
#include <fstream>
#include <sstream>
#include <unistd.h>

namespace pragmatune {
namespace {

constexpr std::string_view Unknown = "?";

struct Identity {
  std::string Machine;
  pid_t Pid = 0;
  std::string StartTime, PidNamespace, Boot;
};

std::string orUnknown(const std::string &Word) {
  return Word.empty() ? std::string(Unknown) : replaceAll(Word, " ", "_");
}

std::string firstLineOf(const std::string &Path) {
  std::string Line;
  std::ifstream File(Path);
  std::getline(File, Line);
  return Line;
}

/// Returns the fields of /proc/PROCESS/stat from the state on, or none.
std::vector<std::string> statusOf(const std::string &Process) {
  const std::string Line = firstLineOf("/proc/" + Process + "/stat");
  const std::size_t NameEnd = Line.rfind(") ");
  return NameEnd == Line.npos ? std::vector<std::string>()
                              : split(Line.substr(NameEnd + 2), ' ');
}

constexpr std::size_t StartTimeField = 19;

Identity ownIdentity() {
  std::array<char, 256> Host{};
  gethostname(Host.data(), Host.size() - 1);
  const std::vector<std::string> Status = statusOf("self");
  std::error_code Absent;
  return {
      // Host names such as "localhost" are shared by unrelated machines.
      orUnknown(fmt::format("{}:{:.8}", Host.data(),
                            digest(firstLineOf("/etc/machine-id")))),
      getpid(),
      orUnknown(Status.size() > StartTimeField ? Status[StartTimeField] : ""),
      orUnknown(std::filesystem::read_symlink("/proc/self/ns/pid", Absent)),
      orUnknown(firstLineOf("/proc/sys/kernel/random/boot_id"))};
}

} // namespace

std::string processIdentity() {
  const Identity Own = ownIdentity();
  return fmt::format("{} {} {} {} {}", Own.Machine, Own.Pid, Own.StartTime,
                     Own.PidNamespace, Own.Boot);
}

bool hasEnded(const std::string &Text) {
  const Identity Own = ownIdentity();
  Identity Other;
  if (!(std::istringstream(Text) >> Other.Machine >> Other.Pid >>
        Other.StartTime >> Other.PidNamespace >> Other.Boot) ||
      Other.Pid <= 0 || Other.Machine != Own.Machine || Other.Boot == Unknown ||
      Own.Boot == Unknown)
    return false;
  if (Other.Boot != Own.Boot)
    return true;
  if (Other.PidNamespace != Own.PidNamespace || Own.PidNamespace == Unknown)
    return false;
  if (kill(Other.Pid, 0) != 0 && errno == ESRCH)
    return true;
  // The ID may belong to a zombie, or have gone to a newer process.
  const std::vector<std::string> Status = statusOf(std::to_string(Other.Pid));
  return Status.size() > StartTimeField &&
         (Status[0] == "Z" || Status[StartTimeField] != Other.StartTime);
}

} // namespace pragmatune

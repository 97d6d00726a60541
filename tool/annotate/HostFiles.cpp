#include "tool/annotate/HostFiles.h"

#include "runtime/program/ProjectFiles.h"
#include "runtime/support/Files.h"

#include <algorithm>

namespace fs = std::filesystem;

namespace pragmatune {

std::vector<std::string> findHosts(const std::vector<std::string> &Kernels) {
  constexpr std::size_t MostHosts = 256;
  constexpr std::int64_t MostBytes = 1 << 20;
  std::vector<std::string> Hosts;
  for (const auto &[Path, State] : listFiles("."))
    if (isSourceName(Path) && !Path.ends_with(".cl") &&
        !Path.ends_with(".cu") && Path.find("CMakeFiles/") == Path.npos &&
        State.Size < MostBytes && Hosts.size() < MostHosts)
      Hosts.push_back(Path);
  const auto LoadsOthers = [&](const std::string &Host) {
    const std::string Text = readFile(Host);
    return Text.find(".cl\"") != Text.npos &&
           std::ranges::none_of(Kernels, [&](const fs::path &File) {
             return Text.find(File.filename().native()) != Text.npos;
           });
  };
  // One folder may hold several programs.
  std::erase_if(Hosts, [&](const std::string &Host) {
    return LoadsOthers(Host) ||
           std::ranges::any_of(Kernels, [&](const std::string &File) {
             return fs::equivalent(File, Host);
           });
  });
  return Hosts;
}

} // namespace pragmatune

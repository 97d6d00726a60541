#include "runtime/support/Toml.h"

#include "runtime/support/Error.h"
#include "runtime/support/Files.h"

#include <algorithm>

namespace pragmatune {
namespace {

constexpr std::size_t MaxTomlBytes = 64 << 20;

[[noreturn]] void failAt(const toml::source_region &Place,
                         std::string_view Message) {
  fail("{}:{}:{}: {}", Place.path ? *Place.path : "", Place.begin.line,
       Place.begin.column, Message);
}

} // namespace

toml::table readToml(const std::filesystem::path &Path) {
  std::error_code Missing;
  if (std::filesystem::file_size(Path, Missing) > MaxTomlBytes && !Missing)
    fail("'{}' is larger than {} MiB", Path.string(), MaxTomlBytes >> 20);
  return parseToml(readFile(Path), Path);
}

toml::table parseToml(const std::string &Text,
                      const std::filesystem::path &Path) {
  if (const std::size_t At = ("\n" + Text).find("\n<<<<<<<"); At != Text.npos)
    fail("{}:{}: the file has merge-conflict markers; resolve the conflict "
         "first",
         Path.string(), 1 + std::count(Text.begin(), Text.begin() + At, '\n'));
  try {
    return toml::parse(Text, Path.string());
  } catch (const toml::parse_error &Failure) {
    failAt(Failure.source(), Failure.description());
  }
}

void failAt(const toml::node &Node, std::string_view Message) {
  failAt(Node.source(), Message);
}

} // namespace pragmatune

#include "runtime/plan/LibraryHeaders.h"

#include "runtime/support/IncludeGraph.h"
#include "runtime/support/Lexer.h"
#include "runtime/support/Process.h"
#include "runtime/support/Text.h"

#include <mutex>

namespace pragmatune {

std::string libraryHeadersDigest(const Source &Code, bool SystemToo) {
  std::vector<std::filesystem::path> Folders = includeFolders(Code.Flags);
  for (const char *Name : {"CPATH", "CPLUS_INCLUDE_PATH"})
    for (const std::string &Folder : split(environmentVariable(Name), ':'))
      if (!Folder.empty())
        Folders.emplace_back(Folder);
  if (SystemToo)
    Folders.insert(Folders.end(), {"/usr/local/include", "/usr/include"});
  std::string Lines;
  for (const IncludeLine &Line : findIncludes(Code.Text))
    Lines += std::string(Line.Directive) + '\n';

  static std::mutex Lock;
  static std::map<std::pair<std::string, decltype(Folders)>, std::string> Known;
  const std::scoped_lock Held(Lock);
  const auto [Entry, IsNew] = Known.try_emplace({Lines, Folders});
  if (!IsNew)
    return Entry->second;
  IncludeGraph Graph(Folders);
  Graph.addIncludesOf(Lines);
  std::string Digests;
  for (const auto &[Path, File] : Graph.files())
    Digests += digest(File.Bytes);
  return Entry->second = Digests.empty() ? "" : digest(Digests);
}

} // namespace pragmatune

#include "tool/record/CaptureWriter.h"

#include "pragmas/KernelSource.h"
#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/Lexer.h"
#include "runtime/support/Text.h"

#include <algorithm>

namespace pragmatune {

namespace fs = std::filesystem;

constexpr std::string_view IgnoreAll = "# Written by 'pragmatune record'.\n*\n";

CaptureWriter::CaptureWriter(fs::path Folder, std::uint64_t MostBytes)
    : Root(std::move(Folder)), Room(MostBytes) {
  createDirectories(Root);
  const fs::path Mark = Root / ".gitignore";
  if (!is_empty(Root) && (!exists(Mark) || readFile(Mark) != IgnoreAll))
    fail("'{}' holds files that 'record' did not write; name a new folder",
         Root.string());
  for (const fs::path &Old : captureFolders(Root))
    if (fs::remove(Old / CaptureManifest) && is_empty(Old))
      fs::remove(Old);
  remove_all(Root / "buffers");
  replaceFile(Mark, std::string(IgnoreAll));
}

void CaptureWriter::write(RecordedLaunch Launch,
                          std::vector<std::string> Contents) {
  std::string Name = KernelName{Launch.Kernel}.bare().substr(0, 100);
  std::erase_if(Name, std::not_fn(isWordCharacter));
  Launch.Folder = Root / fmt::format("{}-{:03}", Name, Launches.size() + 1);
  std::vector<FileContents> Files;
  std::set<std::string> Added;
  std::uint64_t Bytes = 0;
  for (std::size_t I = 0; I < Contents.size(); ++I) {
    const std::string Digest = digest(Contents[I]);
    Launch.Buffers[I].Size = Contents[I].size();
    Launch.Buffers[I].File = Root / "buffers" / Digest;
    if (Buffers.contains(Digest) || !Added.insert(Digest).second)
      continue;
    Bytes += Contents[I].size();
    Files.push_back({Launch.Buffers[I].File, std::move(Contents[I])});
  }
  // The manifest comes last, so that a crash leaves none without its buffers.
  Files.push_back({Launch.Folder / CaptureManifest, manifestOf(Launch)});
  const std::string Identity = digest(Files.back().Bytes);
  if (Launches.contains(Identity))
    return;
  if (Bytes > Room)
    fail("the captures would be larger than --capture-limit");
  createDirectories(Root / "buffers");
  createDirectories(Launch.Folder);
  replaceFiles(Files);
  Room -= Bytes;
  Buffers.merge(Added);
  Launches.insert(Identity);
}

} // namespace pragmatune

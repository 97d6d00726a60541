#include "runtime/plan/RecordedLaunch.h"

#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/Json.h"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

RecordedLaunch parseManifest(const Json &Document, const fs::path &Folder) {
  RecordedLaunch Launch{.Kernel = Document.at("kernel"),
                        .Signature = Document.at("signature"),
                        .Shape = {Document.at("grid"), Document.at("block"),
                                  Document.at("dimensions"),
                                  Document.at("shared")},
                        .Flags = Document.at("flags"),
                        .Folder = Folder};
  if (Launch.Shape.Dimensions - 1 >= Launch.Shape.Grid.size())
    fail("a launch has 1 to 3 dimensions");
  for (const Json &Argument : Document.at("arguments")) {
    const std::vector<std::uint8_t> Bytes = Argument.at("bytes");
    Launch.Arguments.push_back({{Bytes.begin(), Bytes.end()},
                                Argument.value("local", std::size_t{0})});
  }
  for (const Json &Entry : Document.at("buffers")) {
    const RecordedBuffer &Buffer = Launch.Buffers.emplace_back(RecordedBuffer{
        Entry.value("variable", ""), Entry.at("address"), Entry.at("size"),
        Entry.at("changed"), Folder / Entry.at("file").get<std::string>()});
    if (std::error_code Missing;
        fs::file_size(Buffer.File, Missing) != Buffer.Size)
      fail("'{}' is missing or truncated",
           Buffer.File.lexically_normal().string());
  }
  return Launch;
}

} // namespace

std::string RecordedBuffer::read(std::uint64_t Offset,
                                 std::uint64_t Count) const {
  std::string Bytes(Count, '\0');
  if (!std::ifstream(File, std::ios::binary)
           .seekg(static_cast<std::streamoff>(Offset))
           .read(Bytes.data(), std::ssize(Bytes)))
    fail("cannot read '{}'", File.string());
  return Bytes;
}

const RecordedBuffer *RecordedLaunch::holderOf(std::uint64_t Address) const {
  // OpenCL's handles lie inside what would be the ranges of others.
  const RecordedBuffer *Nearest = nullptr;
  for (const RecordedBuffer &Each : Buffers)
    if (Each.Variable.empty() && Address - Each.Address < Each.Size &&
        (!Nearest || Each.Address > Nearest->Address))
      Nearest = &Each;
  return Nearest;
}

const RecordedBuffer *RecordedLaunch::variable(std::string_view Name) const {
  const auto Found =
      std::ranges::find(Buffers, Name, &RecordedBuffer::Variable);
  return Found == Buffers.end() ? nullptr : &*Found;
}

std::uint64_t RecordedLaunch::changedBytes() const {
  std::uint64_t Total = 0;
  for (const RecordedBuffer &Each : Buffers)
    Total += Each.Changed;
  return Total;
}

std::int64_t RecordedLaunch::threads() const {
  std::int64_t Total = 1;
  for (std::size_t Axis = 0; Axis < Shape.Grid.size(); ++Axis)
    Total *= Shape.Grid[Axis] * std::max<std::int64_t>(Shape.Block[Axis], 1);
  return Total;
}

std::uint64_t pointerAt(std::string_view Bytes, std::size_t Offset) {
  std::uint64_t Address = 0;
  if (Offset + sizeof Address <= Bytes.size())
    std::memcpy(&Address, &Bytes[Offset], sizeof Address);
  return Address;
}

std::string manifestOf(const RecordedLaunch &Launch) {
  Json Arguments = Json::array(), Buffers = Json::array();
  for (const RecordedArgument &Each : Launch.Arguments) {
    Arguments.push_back({{"bytes", std::vector<std::uint8_t>(
                                       Each.Bytes.begin(), Each.Bytes.end())}});
    if (Each.LocalBytes > 0)
      Arguments.back()["local"] = Each.LocalBytes;
  }
  for (const RecordedBuffer &Each : Launch.Buffers) {
    Buffers.push_back({{"address", Each.Address},
                       {"size", Each.Size},
                       {"changed", Each.Changed},
                       {"file", Each.File.lexically_relative(Launch.Folder)}});
    if (!Each.Variable.empty())
      Buffers.back()["variable"] = Each.Variable;
  }
  return Json{{"format", RecordedFormat},
              {"kernel", Launch.Kernel},
              {"signature", Launch.Signature},
              {"grid", Launch.Shape.Grid},
              {"block", Launch.Shape.Block},
              {"dimensions", Launch.Shape.Dimensions},
              {"shared", Launch.Shape.DynamicShared},
              {"flags", Launch.Flags},
              {"arguments", Arguments},
              {"buffers", Buffers}}
             .dump(-1, ' ', false, Json::error_handler_t::replace) +
         "\n";
}

std::vector<fs::path> captureFolders(const fs::path &Root) {
  if (!is_directory(Root))
    fail("--capture: '{}' is no folder", Root.string());
  std::set<fs::path> All(fs::directory_iterator(Root), {});
  All.insert(Root);
  std::vector<fs::path> Folders;
  std::ranges::copy_if(
      All, std::back_inserter(Folders),
      [](const fs::path &Each) { return exists(Each / CaptureManifest); });
  return Folders;
}

std::vector<RecordedLaunch> readRecordedLaunches(const fs::path &Root) {
  std::vector<RecordedLaunch> All;
  for (const fs::path &Folder : captureFolders(Root))
    try {
      if (const Json Document = Json::parse(readFile(Folder / CaptureManifest));
          Document.at("format") == RecordedFormat)
        All.push_back(parseManifest(Document, Folder));
    } catch (const std::exception &Failure) {
      fail("cannot use '{}': {}", (Folder / CaptureManifest).string(),
           Failure.what());
    }
  // A repeated launch finds its results in place, and an iteration's first may
  // have only zeros to work on. Either changes little.
  std::ranges::stable_sort(All, std::greater(), &RecordedLaunch::changedBytes);
  return All;
}

} // namespace pragmatune

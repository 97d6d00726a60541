// NumPy files, read as numbers and as records.

#include "runtime/measure/Npy.h"
#include "runtime/support/Error.h"
#include "runtime/support/Files.h"

#include <cstdlib>
#include <fstream>

using namespace pragmatune;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *Data, std::size_t Size) {
  static const TemporaryDirectory Folder;
  const std::string Path = Folder.path() / "input.npy";
  std::ofstream(Path, std::ios::binary).write(Data, std::streamsize(Size));
  for (const ElementType &Type :
       {ElementType{"float", 4, {{"", Scalar::Float}}},
        ElementType{"short2", 4, {{"", Scalar::Int16, 0, 2}}},
        ElementType{"Cell", 8, {{"a", Scalar::Int32}, {"b", Scalar::Half, 4}}}})
    try {
      if (readNpy(Path, Type, 4).size() != 4 * Type.Size)
        std::abort();
    } catch (const Error &) {
      continue;
    }
  return 0;
}

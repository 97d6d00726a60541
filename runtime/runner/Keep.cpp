#include "runtime/runner/Keep.h"

#include "runtime/plan/CompiledSizes.h"
#include "runtime/plan/Variant.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <algorithm>

namespace pragmatune {

void keepVariant(const Assignment &Work, const Launch &L, const Config &Values,
                 const CompileJob &Job, const std::string &Log) {
  if (Work.KeepDirectory.empty())
    return;
  std::string Stem = L.Kernel + " " + describe(Work.Kernels.Parameters, Values);
  if (const Problem Compiled = compiledPart(Work.Kernels, Work.Size);
      !Compiled.empty())
    Stem += " " + toString(Compiled);
  // A file name has 255 bytes at most.
  constexpr std::size_t Longest = 180;
  if (Stem.size() > Longest)
    Stem = Stem.substr(0, Longest) + digest(Stem);
  std::ranges::replace_if(
      Stem,
      [](unsigned char C) {
        return !std::isalnum(C) && C != '=' && C != '.' && C != '-';
      },
      '_');
  constexpr std::array Extensions{".cl", ".cu", ".hip"};
  const std::filesystem::path Folder = Work.KeepDirectory;
  replaceFiles(
      {{Folder / (Stem + Extensions.at(static_cast<std::size_t>(Job.Dialect))),
        Job.Code.Text},
       {Folder / (Stem + ".log"), Log}});
}

} // namespace pragmatune

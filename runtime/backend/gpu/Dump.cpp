#include "runtime/backend/gpu/Dump.h"

#include "runtime/support/Files.h"
#include "runtime/support/Json.h"
#include "runtime/support/Process.h"
#include "runtime/support/Text.h"

namespace pragmatune {

std::string dumpFolder() { return environmentVariable("PRAGMATUNE_GPU_DUMP"); }

void dumpAttempt(const CompileJob &Job, const Attempt &Result) {
  const std::filesystem::path Folder = dumpFolder();
  if (Folder.empty())
    return;
  const Binary &Code = Result.Code;
  const std::string Name =
      digest(Result.Succeeded ? Code.Image : Job.Code.Text);
  createDirectories(Folder);
  const Json Facts{{"file", Job.Code.Name},
                   {"language", Job.Dialect == Language::HIP ? "hip" : "cuda"},
                   {"flags", Job.Code.Flags},
                   {"entry", Job.Entry},
                   {"symbols", Job.Symbols},
                   {"compiler", Result.Compiler},
                   {"names", Code.Names},
                   {"log", Code.Log}};
  replaceFile(Folder / (Name + ".cu"), Job.Code.Text);
  replaceFile(Folder / (Name + ".json"),
              Facts.dump(2, ' ', false, Json::error_handler_t::replace));
  if (Result.Succeeded)
    replaceFile(Folder / (Name + ".bin"), Code.Image);
}

} // namespace pragmatune

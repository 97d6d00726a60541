// The Python expressions of T1 files, as a condition and as a list of values.

#include "tool/t1/PythonMeaning.h"

using namespace pragmatune;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *Data, std::size_t Size) {
  PythonScope Scope;
  Scope.define("n", {.Scalar = Term::variable(
                         {.Name = "n", .Values = {-1, 8}, .Default = 8})});
  for (const bool AsList : {false, true})
    try {
      if (AsList)
        Scope.constants({Data, Size}, "input");
      else
        Scope.scalar({Data, Size}, "input");
    } catch (const Error &) {
      continue;
    }
  return 0;
}

#include "runtime/exec/MachineFaults.h"

#include <algorithm>

namespace pragmatune {
namespace {

bool failsWith(const Measurement &Result,
               std::initializer_list<std::string_view> Phrases) {
  return !Result.ok() &&
         std::ranges::any_of(Phrases, [&](std::string_view Phrase) {
           return Result.Message.find(Phrase) != std::string::npos;
         });
}

} // namespace

bool blamesMachine(const Measurement &Failure) {
  return failsWith(Failure,
                   {"No space left on device", "Disk quota exceeded",
                    "File too large", "Read-only file system",
                    "Input/output error", "Stale file handle",
                    "Too many open files", "Resource temporarily unavailable",
                    "cannot execute", "error while loading shared libraries"});
}

bool mayBePassing(const Measurement &Failure) {
  return failsWith(Failure, {"signal 9 ", "Killed", "Cannot allocate memory",
                             "virtual memory exhausted"});
}

} // namespace pragmatune

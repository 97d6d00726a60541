// T1, the format in which tuners exchange a tuning problem.

#ifndef PRAGMATUNE_TOOL_T1_T1_H
#define PRAGMATUNE_TOOL_T1_T1_H

#include "runtime/backend/Backend.h"
#include "runtime/plan/ValueJson.h"
#include "runtime/space/Space.h"
#include "tool/SourceOptions.h"

#include <filesystem>

namespace pragmatune {

struct T1Draft {
  /// The kernel's file with the pragmas, or else the pragmas alone.
  std::string Bytes;
  /// The kernel's file and how to compile it.
  SourceOptions Source;
  /// Why Bytes does not have the kernel, or "".
  std::string WhyAlone;
  /// The pragmas have a placeholder.
  bool IsIncomplete = false;
  /// For `tune`, from the file's budget.
  std::vector<std::string> Options;
  SpaceSize Valid;
  long double Cartesian = 0;
  std::vector<std::string> Warnings;
};

/// Throws Error, with the file and the place of a mistake.
T1Draft importT1(const std::filesystem::path &Path);

/// Device may be null. Throws Error where T1 cannot say what P does.
Json exportT1(const Plan &P, const Problem &Size, const DeviceInfo *Device,
              const std::string &KernelFile);

/// Returns whether a text starts as the files of `export --format t1` do.
bool isExportedT1(std::string_view Text);

} // namespace pragmatune

#endif

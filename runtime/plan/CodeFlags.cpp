#include "runtime/plan/CodeFlags.h"

#include "runtime/support/Text.h"

#include <fmt/format.h>

#include <cstdlib>
#include <regex>

namespace pragmatune {
namespace {

bool changesCode(const std::string &Flag) {
  static const std::regex Changes(
      "--?(G|O[01sg]|Ofast|cl-.*|use_fast_math|restrict|mcumode|"
      "(fmad|ftz|prec-div|prec-sqrt|maxrregcount|ptxas-options|ffp-).*|"
      "extra-device-vectorization|ffast-math|munsafe-fp-atomics|"
      "mwavefrontsize64|f(gpu|cuda)-flush-denormals-to-zero)");
  static const std::regex OnlyReports(
      "-cl-std=.*|-cl-kernel-arg-info|-cl-nv-verbose|"
      "--ptxas-options=(,?(-v|--verbose|--?warn-[a-z-]*))*");
  return std::regex_match(Flag, Changes) &&
         !std::regex_match(Flag, OnlyReports);
}

} // namespace

std::string flagsFromEnvironment(Language Dialect) {
  const std::vector OpenCL{"POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_BUILD_OPTIONS",
                           "AMD_OCL_BUILD_OPTIONS_APPEND"};
  const std::vector Others{
      "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "HIPCC_COMPILE_FLAGS_APPEND",
      "HIPRTC_COMPILE_OPTIONS_APPEND", "HIPRTC_LINK_OPTIONS_APPEND"};
  std::string Text;
  for (const char *Name : Dialect == Language::OpenCL ? OpenCL : Others)
    if (const char *Flags = std::getenv(Name); Flags && *Flags)
      Text += fmt::format(" {}={}", Name, Flags);
  return Text;
}

std::set<std::string> codeFlags(const Plan &P) {
  std::set<std::string> Flags;
  for (const Launch &L : P.Launches) {
    for (const std::string &Flag : L.Code.Flags)
      if (changesCode(Flag))
        Flags.insert(Flag);
    for (std::string Word : split(flagsFromEnvironment(L.Dialect), ' ')) {
      if (!Word.starts_with('-'))
        Word.erase(0, Word.find('=') + 1);
      // The front end never sees a macro that is defined in this way.
      if (changesCode(Word) || Word.starts_with("-D"))
        Flags.insert(Word);
    }
  }
  return Flags;
}

} // namespace pragmatune

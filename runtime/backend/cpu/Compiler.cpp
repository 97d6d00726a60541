#include "runtime/backend/cpu/Compiler.h"

#include "runtime/backend/cpu/Translate.h"
#include "runtime/backend/cpu/Unit.h"
#include "runtime/support/BuiltInHeaders.h"
#include "runtime/support/Files.h"
#include "runtime/support/Process.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <fcntl.h>
#include <fstream>
#include <sys/file.h>

namespace pragmatune {

namespace {

using Arguments = std::vector<std::string>;
namespace fs = std::filesystem;

void append(Arguments &To, const Arguments &More) {
  To.insert(To.end(), More.begin(), More.end());
}

/// GPUs fuse a product and a sum, so a variant does where the host can.
bool hasFma() {
#ifdef __x86_64__
  return __builtin_cpu_supports("fma");
#else
  return false;
#endif
}

/// A scratch file, which needs none of replaceFile's care for a crash.
void writeScratch(const fs::path &Path, std::string_view Text) {
  std::ofstream Out(Path, std::ios::binary);
  if (!(Out << Text).flush())
    fail("cannot write '{}'", Path.string());
}

Arguments hookFlags(const CpuUnit &Unit, bool IsClang) {
  Arguments Flags = {"-fsanitize=thread", "-fno-optimize-sibling-calls"};
  if (IsClang) {
    for (const char *Option :
         {"-tsan-distinguish-volatile", "-tsan-instrument-func-entry-exit=0",
          "-tsan-instrument-read-before-write", "-disable-block-placement"})
      append(Flags, {"-mllvm", Option});
    return Flags;
  }
  // A load that is moved out of its condition would look like a race.
  append(Flags, {"--param=tsan-distinguish-volatile=1",
                 "--param=tsan-instrument-func-entry-exit=0",
                 "-fno-tree-loop-im", "-fno-tree-pre", "-fno-code-hoisting",
                 "-fno-hoist-adjacent-loads", "-fno-tree-cselim"});
  // Lanes at volatile accesses go on in the order of the code.
  if (Unit.HasVolatile)
    append(Flags, {"-fno-reorder-blocks", "-fno-reorder-blocks-and-partition",
                   "-fno-thread-jumps", "-fno-tree-dominator-opts",
                   "-fno-tree-tail-merge", "-fno-crossjumping"});
  return Flags;
}

/// What the precompiled prelude, the preprocessor and the compiler agree on.
Arguments commonFlags(const CpuUnit &Unit, const CpuTarget &Target) {
  // Kernels read arrays through vector types as a matter of course. Dropping
  // unused sections leaves the shared memory that the kernel uses.
  Arguments Flags = {Unit.Standard,
                     "-w",
                     "-Wno-narrowing",
                     "-fPIC",
                     "-O2",
                     "-fno-strict-aliasing",
                     "-fsigned-char",
                     "-fno-math-errno",
                     "-ffp-contract=fast",
                     "-U_FORTIFY_SOURCE",
                     "-pipe",
                     "-fvisibility=hidden",
                     "-fstack-clash-protection",
                     "-ffunction-sections",
                     "-fdata-sections",
                     "-fsanitize=integer-divide-by-zero"};
  if (hasFma())
    Flags.push_back("-mfma");
  if (Unit.HasHooks)
    append(Flags, hookFlags(Unit, Target.isClang()));
  if (Target.Sanitize)
    Flags.push_back(Target.isClang()
                        ? "-fsanitize=array-bounds,alignment,object-size"
                        : "-fsanitize=bounds,alignment,object-size");
  append(Flags, {"-gdwarf-4", Unit.Debug ? "-g2" : "-g1"});
  if (Unit.Debug)
    Flags.push_back("-O0");
  // A unique symbol would keep the variant loaded for ever. Kernels walk a
  // whole tile through its first row.
  if (!Target.isClang())
    append(Flags, {"-fpermissive", "-fno-gnu-unique",
                   "-fno-aggressive-loop-optimizations"});
  return Flags;
}

Arguments linkFlags(const CpuUnit &Unit) {
  // The C++ library is in the process already, and is slow to link.
  // A harness that is built with a sanitizer has hooks of the same names.
  Arguments Flags = {"-shared",
                     "-Wl,-Bsymbolic,--gc-sections,--wrap=__assert_fail",
                     "-nodefaultlibs",
                     "-lm",
                     "-lc",
                     "-lgcc"};
  if (Unit.HasHooks)
    Flags.push_back("-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset");
  return Flags;
}

std::string runCompiler(std::initializer_list<Arguments> Parts) {
  Arguments Command = hostCompiler();
  for (const Arguments &Part : Parts)
    append(Command, Part);
  ProgramResult Result = runProgram(Command);
  if (!Result.Succeeded)
    throw VariantFailure(Status::CompileFailed, Result.Output.empty()
                                                    ? "the host compiler failed"
                                                    : Result.Output);
  return Result.Output;
}

/// Puts Header and the files that it includes in the cache, and gives its path.
/// GCC also finds it precompiled there, which halves a small variant's time.
/// Clang cannot carry a precompiled header through `-E`.
fs::path cachePrelude(const std::string &Header, const Arguments &Flags,
                      const CpuTarget &Target) {
  std::string Key = Target.Compiler + Header;
  for (const std::string &Flag : Flags)
    Key += Flag;
  for (const EmbeddedFile &File : cpuPrelude())
    Key += File.Text;
  fs::path Folder = cacheDirectory() / CpuPreludeFolder / digest(Key),
           Path = Folder / "Prelude.h", Precompiled = Folder / "Prelude.h.gch";
  createDirectories(Folder);

  // Workers start together, and one can do this for all.
  Descriptor Lock(open(Folder.c_str(), O_RDONLY | O_CLOEXEC));
  // Where the file system has no locks, they only repeat each other's work.
  flock(Lock.get(), LOCK_EX);
  std::vector<FileContents> Files = {{Path, Header}};
  for (const EmbeddedFile &File : cpuPrelude())
    Files.push_back({Folder / File.Name, std::string(File.Text)});
  replaceFiles(Files);
  if (!Target.isClang() && !fs::exists(Precompiled)) {
    TemporaryDirectory Scratch;
    std::string Output = Scratch.path() / "Prelude.h.gch";
    runCompiler({Flags, {"-x", "c++-header", Path, "-o", Output}});
    replaceFile(Precompiled, readFile(Output));
  }
  return Path;
}

} // namespace

std::string describeHostCompiler() {
  Arguments Command = hostCompiler();
  Command.push_back("--version");
  ProgramResult Result = runProgram(Command);
  if (!Result.Succeeded)
    fail("the host compiler '{}' does not run; set CXX to a C++ compiler",
         Command.front());
  return Result.Output.substr(0, Result.Output.find('\n')) +
         (hasFma() ? ", FMA" : "");
}

CpuBinary compileForCpu(const CompileJob &Job, const CpuTarget &Target) {
  TemporaryDirectory Scratch;
  // For checking, a variable is further from the next than any is long.
  // Otherwise it is aligned as swizzled tiles need.
  std::size_t Alignment = Target.IsChecked ? 128 * 1024 : 1024;
  CpuUnit Unit = composeCpuUnit(Job, Target, Alignment);
  std::string Input = Scratch.path() / "variant.cpp",
              Expanded = Scratch.path() / "variant.ii",
              Output = Scratch.path() / "variant.so";
  Arguments Common = commonFlags(Unit, Target);
  writeScratch(Input, Unit.Text);
  Arguments Preprocess = {
      "-E",     Input,      "-o",
      Expanded, "-include", cachePrelude(Unit.Header, Common, Target)};
  if (!Target.isClang())
    Preprocess.push_back("-fpch-preprocess");
  std::string Log = runCompiler({Common, Unit.SearchPath, Preprocess});
  writeScratch(Expanded, translateForHost(readFile(Expanded), Job, Alignment));
  Log += runCompiler({Common, {Expanded, "-o", Output}, linkFlags(Unit)});
  return {readFile(Output), Log};
}

bool isLibrarySource(std::string_view Path) {
  return Path.find(CpuPreludeFolder) != Path.npos ||
         Path.find("/include/c++/") != Path.npos ||
         Path.starts_with("/usr/include/");
}

} // namespace pragmatune

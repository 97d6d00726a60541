// A Plan is everything needed to tune one kernel, or several that share a
// tunable, as plain data. `pragmatune harness` writes one out as C++.
//
// Members of type ExprText hold an expression as docs/harness.md describes it,
// over the parameters, the problem sizes and `device.*`. An empty one is
// absent. In members of type SourceText, `@{NAME}` stands for the value of the
// parameter or the compiled size NAME.
//
// Harnesses use designated initialisers: add members, but never rename or
// reorder them.

#ifndef PRAGMATUNE_PLAN_H
#define PRAGMATUNE_PLAN_H

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace pragmatune {

/// The value of a tunable. A string is the name of a type.
using Value = std::variant<std::int64_t, double, bool, std::string>;
using ExprText = std::string;
using SourceText = std::string;

struct Parameter {
  /// The bare name, or the qualified one where two tunables share it.
  std::string Name;
  /// As in `launch::Items`. Empty at file scope.
  std::string QualifiedName;
  /// Distinct, and of the same kind as Default.
  std::vector<Value> Values;
  /// The value in the source, which need not be among Values.
  Value Default;
  /// The source writes 1 and 0 for true and false.
  bool BoolAsNumber = false;
  /// The source has no place for another value, so only a configuration that
  /// keeps Default can be baked into it.
  bool Unwritable = false;
};

struct Restriction {
  ExprText Condition;
  /// The condition as the user wrote it.
  std::string Text;
  /// "restrict", "static_assert", "#error", "__launch_bounds__" and so on.
  std::string Origin;
  /// As in "gemm.cu:12".
  std::string Location;
};

/// Host is only that of a whole program, which needs no particular device.
enum class Language { OpenCL, CUDA, HIP, Host };

/// One self-contained translation unit: the user's headers are inlined.
struct Source {
  /// The file name that compiler messages use.
  std::string Name;
  SourceText Text;
  /// The flags of the user's build, one argument each.
  std::vector<std::string> Flags;
  /// For CUDA and HIP device code: the names that it takes from the toolkit or
  /// from a library, sorted. With none, any name in Text may be one.
  std::vector<std::string> LibraryNames;
  /// The configurations in which its kernel waits for the whole grid, and so
  /// needs a cooperative launch.
  ExprText SynchronizesGrid;
};

enum class Scalar {
  Bool,
  Int8,
  UInt8,
  Int16,
  UInt16,
  Int32,
  UInt32,
  Int64,
  UInt64,
  Half,
  BFloat16,
  Float,
  Double
};

/// A run of adjacent scalars in an element, each of which is a lane.
struct Field {
  /// As in "pos" or "cell.mass". Empty where the element is no struct.
  std::string Name;
  Scalar Kind = Scalar::Float;
  std::size_t Offset = 0;
  std::size_t Lanes = 1;
};

/// A type as the device lays it out. Bytes in no field are padding.
struct ElementType {
  std::string Name;
  std::size_t Size = 0;
  std::vector<Field> Fields;
  /// The configurations in which an argument has this type.
  ExprText When;
};

enum class Passing {
  ByValue,
  /// A pointer to device memory.
  Buffer,
  /// An OpenCL `__local` pointer, which has a size and no contents.
  Local,
  /// A `__constant__` variable, which is no parameter of the kernel.
  Symbol,
  /// Only a driver passes these: an image or texture that is only read, one
  /// that may be written, and an OpenCL sampler.
  Texture,
  Surface,
  Sampler
};

enum class Role {
  /// Never written.
  In,
  /// Restored before each run, and compared.
  InOut,
  /// Poisoned before a check, and compared.
  Out,
  /// Restored before each run, and not compared.
  Scratch
};

/// A value that a function of the source computes on the host.
struct HostValue {
  /// The name of an `extern "C" void (const long long *, const double *, void
  /// *)` in Code. That gets each of Operands both as an integer and as a real,
  /// and stores the value.
  std::string Entry;
  Source Code;
  std::vector<ExprText> Operands;
};

struct Argument {
  /// For a Symbol, its qualified name. Inside another argument, as in "s.data".
  std::string Name;
  Passing How = Passing::ByValue;
  Role Use = Role::In;
  /// The type of the value or the pointee. Where a tunable changes it, the
  /// first whose When is true or absent applies.
  std::vector<ElementType> Types;
  /// The number of elements; absent for a value.
  ExprText Count;
  /// One expression for every lane, or one for each lane of the default
  /// configuration's type. Each may use the element index `i`, or be
  /// `random(LO, HI)`. With none, and no File, lanes are random.
  std::vector<ExprText> Fill;
  /// A .npy file with the contents.
  std::string File;
  /// For a value: counts or the geometry were worked out from its Fill.
  bool ShapesLaunch = false;
  /// For a buffer: the name of an earlier argument that is the same buffer.
  std::string SameAs;
  /// For a buffer: the kernel's code stores results in it, so a check in which
  /// it stays as it was has tested nothing of them.
  bool GetsResults = false;
  /// For a buffer: the pointer is null, and Count is 0.
  bool IsNull = false;
  /// The name of an earlier argument, if this one is part of that and no
  /// parameter. Its value, or for a buffer its address, goes Offset bytes into
  /// that argument's contents.
  std::string Parent;
  std::size_t Offset = 0;
  /// For a value, in place of Fill.
  HostValue Computed;
  /// For a buffer: its right contents after the launch, as Fill and File are.
  std::vector<ExprText> ExpectedFill;
  std::string ExpectedFile;
  /// For a buffer that is the end of an allocation: a file with the bytes just
  /// before it, which the kernel may read.
  std::string PrecedingFile;
};

/// What gives the right answer. With no Entry, the default configuration does.
struct Reference {
  /// For a host function, the name of an `extern "C" void (void **)` that calls
  /// it. That gets one pointer for each of the launch's Arguments: to the
  /// value, to the first element, or null for a Local. For a kernel, as
  /// Launch::Entry.
  SourceText Entry;
  bool OnHost = false;
  /// For a host function with no Text, Entry is exported by this program.
  Source Code;
  /// Its own arguments, if it does not take the launch's. Each is SameAs one of
  /// the launch's, or is null, or is a value with a Fill.
  std::vector<Argument> Arguments;
  /// A kernel's own geometry, as in Launch. With no Block it has the launch's.
  std::vector<ExprText> Block, Grid, Threads;
  ExprText DynamicShared;
};

struct InputFile {
  /// As the driver writes it.
  std::string Name;
  std::string Path;
};

struct Launch {
  /// The name in results: qualified, with template arguments as written.
  std::string Kernel;
  /// The kernel as a compiler resolves it. In OpenCL, its name. In CUDA and
  /// HIP, an expression for its address that is valid at the end of Code, as in
  /// `&blas::scale<float, @{ITEMS}>`.
  SourceText Entry;
  Language Dialect = Language::OpenCL;
  Source Code;
  std::vector<ExprText> Block;
  /// Either the number of blocks, or the number of threads.
  std::vector<ExprText> Grid, Threads;
  /// Bytes of shared memory: given at launch, and at least declared in Code.
  ExprText DynamicShared, StaticShared;
  /// The kernel's parameters in order, then the symbols, then what is inside
  /// those.
  std::vector<Argument> Arguments;
  Reference Answer;
  ExprText RelativeTolerance, AbsoluteTolerance;
  ExprText Flops, Bytes;
  /// The name of an `extern "C" void (Driver &)` in DriverCode, if one makes
  /// the launches. It then gives the values and the buffers among Arguments,
  /// and serves every Launch that names it.
  std::string DriverEntry;
  Source DriverCode;
  /// What it may ask Driver::path for.
  std::vector<InputFile> DriverFiles;
  /// The blocks in one cluster, where the kernel has `__cluster_dims__`.
  ExprText ClusterBlocks;
};

struct Metric {
  std::string Name;
  /// May use `time_ms`, `energy_j` and `power_w`.

  ExprText Formula;
};

/// A file that fills an argument or that a driver reads, as it was when the
/// plan's fingerprint was taken.
struct FileDigest {
  std::string Path, Digest;
};

/// A problem size that is compiled in, through its placeholder.
struct CompiledSize {
  std::string Name;
  /// The value that the source gives it, if it defines it.
  ExprText InSource;
};

/// A place where a parameter's value is written, between Before and After.
struct ValueEdit {
  std::string Name;
  std::size_t Offset = 0, Length = 0;
  std::string Before, After;
};

struct EditedFile {
  /// Relative to WholeProgram::Root.
  std::string Path;
  std::string Text;
  /// In the order of their offsets.
  std::vector<ValueEdit> Edits;
};

/// A program that is tuned through its own build and run, in place of launches.
struct WholeProgram {
  /// Shell commands. Only Build may be empty.
  std::string Build, Run;
  /// The user's folder, by its real path, and other ways in which that may be
  /// written.
  std::string Root;
  std::vector<std::string> RootAliases;
  /// Where the commands run, and the files that a run writes for comparing.
  /// They are relative to Root.
  std::string Folder;
  std::vector<std::string> Compare;
  /// Regular expressions.
  std::string Measure;
  std::vector<std::string> Ignore;
  double RelativeTolerance = 0, AbsoluteTolerance = 0;
  std::vector<EditedFile> Files;
  Language Dialect = Language::Host;
  /// A run sees only the GPU that it is measured for.
  bool HidesOtherGpus = false;
  /// Of what the measurements depend on beside the fingerprint.
  std::string Digest;
};

struct Plan {
  /// The kernel's name, or the kernels' names joined by '+'.
  std::string Name;
  /// Changes whenever results of this plan stop being valid.
  std::string Fingerprint;
  /// The annotated files. Results go to FILE.tuned.toml for each.
  std::vector<std::string> Files;
  std::vector<Parameter> Parameters;
  std::vector<Restriction> Restrictions;
  /// The names of the problem sizes, and one row of values for each problem.
  std::vector<std::string> Sizes;
  std::vector<std::vector<ExprText>> Problems;
  std::vector<Launch> Launches;
  std::vector<Metric> Metrics;
  /// As Metric::Formula. It is `time_ms` when absent.
  ExprText Objective;
  bool Maximize = false;
  /// A digest of the `-D` and `-U` flags that Fingerprint covers, or empty
  /// where it covers none. It tells another build of the same code from older
  /// code.
  std::string Definitions;
  std::vector<FileDigest> InputDigests;
  std::vector<CompiledSize> CompiledSizes;
  WholeProgram Program;
};

} // namespace pragmatune

#endif

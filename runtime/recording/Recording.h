// Measurements that were made earlier: Kernel Tuner caches, T4 files and our
// own store, in one form.

#ifndef PRAGMATUNE_RUNTIME_RECORDING_RECORDING_H
#define PRAGMATUNE_RUNTIME_RECORDING_RECORDING_H

#include "runtime/measure/Measurement.h"
#include "runtime/search/Prior.h"

#include <filesystem>

namespace pragmatune {

/// One kernel on one device at one problem size.
struct Recording {
  std::string Kernel;
  /// The file's name without extensions, where the file names no device.
  std::string Device;
  /// As in "n=1024". May be empty.
  std::string Size;
  /// Values are in the file's order where it lists them, and otherwise sorted.
  std::vector<Parameter> Parameters;
  /// Distinct, with a result for each.
  std::vector<Point> Points;
  std::vector<Measurement> Results;
  /// The file ends early, as after a kill. What is complete in it was read.
  bool CutOff = false;

  /// As in "gemm on NVIDIA A100, n=1024".
  std::string title() const;
  /// The least time, unless everything failed.
  std::optional<double> optimumMs() const;
  /// Its times as a prior.
  Prior prior(std::string Origin) const;
};

/// Collects results whose parameters' values are not known beforehand.
class RecordingBuilder {
public:
  explicit RecordingBuilder(std::vector<std::string> Names);

  const std::vector<std::string> &names() const { return Names; }
  /// Fixes the order of a parameter's values. Call it before add.
  void declare(std::size_t Parameter, const std::vector<Value> &Values);
  /// Takes a value for each name. A later result replaces an earlier one.
  void add(const std::vector<Value> &Values, Measurement Result);
  /// Integers among reals become reals, and any other mixture becomes text.
  Recording finish() &&;

private:
  struct Column {
    std::map<Value, std::uint32_t> Positions;
    std::vector<Value> Values;
    bool Declared = false;

    std::uint32_t intern(const Value &V);
  };

  std::vector<std::string> Names;
  std::vector<Column> Columns;
  std::vector<std::pair<Point, Measurement>> Rows;
};

/// The recordings in a file, of which a store or a .tuned.toml may have
/// several. Throws Error, naming the file, where it is damaged or has no valid
/// time.
std::vector<Recording> readRecordings(const std::filesystem::path &Path);

/// The files of `--prior`, in their order. Of a file with several recordings it
/// keeps those that overlap Domain. Throws Error as readRecordings does, and
/// where nothing in a file overlaps.
std::vector<Prior> readPriors(const std::vector<std::string> &Paths,
                              const Space &Domain);

} // namespace pragmatune

#endif

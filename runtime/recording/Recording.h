// Measurements that were made earlier: Kernel Tuner caches, T4 files and our
// own store, in one form.

#ifndef PRAGMATUNE_RUNTIME_RECORDING_RECORDING_H
#define PRAGMATUNE_RUNTIME_RECORDING_RECORDING_H

#include "runtime/measure/Measurement.h"
#include "runtime/search/Prior.h"
#include "runtime/store/SpaceNotes.h"
#include "runtime/support/Error.h"

#include <filesystem>

namespace pragmatune {

/// One kernel on one device at one problem size.
struct Recording {
  std::string Kernel;
  /// The file's name without extensions, where the file names no device.
  std::string Device;
  Problem Size;
  /// Of our own results.
  std::string Fingerprint;
  /// Of another tuner's, as in "T4 file gemm.json".
  std::string Origin;
  /// Values are in the order of Notes, and those that it lacks follow, sorted.
  std::vector<Parameter> Parameters;
  /// Distinct, with a result for each.
  std::vector<Point> Points;
  std::vector<Measurement> Results;
  /// The file ends early, as after a kill. What is complete in it was read.
  bool CutOff = false;
  /// It is from a tuned file, and so has only the best few.
  bool OnlyFinalists = false;
  /// It has an entry for each of Parameters, with values of the same kind.
  SpaceNotes Notes;
  /// See Store::finals. Some of these may not be among Points.
  std::map<Config, std::vector<double>> Finals;

  Config config(const Point &P) const;

  /// As in "gemm on NVIDIA A100, n=1024".
  std::string title() const;
  /// The same without the kernel.
  std::string setting() const;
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
  /// Takes a value for each name. A later result replaces an earlier one.
  void add(const std::vector<Value> &Values, Measurement Result);
  /// That of an earlier call of add.
  Measurement &result(std::size_t Row) { return Made.Results[Row]; }
  /// Integers among reals become reals, and any other mixture becomes text.
  Recording finish(SpaceNotes Notes) &&;

private:
  struct Column {
    std::map<Value, std::uint32_t> Positions;
    std::vector<Value> Values;

    std::uint32_t intern(const Value &V);
  };

  void orderValues(std::size_t Index, Parameter &Declared);
  void dropRepeats();

  std::vector<std::string> Names;
  std::vector<Column> Columns;
  Recording Made;
};

/// A file that was to hold results describes a tuning problem instead.
class T1Found : public Error {
public:
  using Error::Error;
};

bool isStore(const std::filesystem::path &Path);

/// The recordings in a file, of which a store or a .tuned.toml may have
/// several, the newest first. Throws Error, naming the file, where it is
/// damaged.
std::vector<Recording> readAllRecordings(const std::filesystem::path &Path);

/// Those of them that have a valid time. Throws Error where none has.
std::vector<Recording> readRecordings(const std::filesystem::path &Path);

/// The files of `--prior`, in their order. Of a file with several recordings it
/// keeps those that overlap Domain. Throws Error as readRecordings does, and
/// where nothing in a file overlaps.
std::vector<Prior> readPriors(const std::vector<std::string> &Paths,
                              const Space &Domain);

} // namespace pragmatune

#endif

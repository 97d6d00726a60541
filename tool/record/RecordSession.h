// Answers the libraries that are loaded into a program, for as long as it runs.

#ifndef PRAGMATUNE_TOOL_RECORD_RECORDSESSION_H
#define PRAGMATUNE_TOOL_RECORD_RECORDSESSION_H

#include "runtime/support/Files.h"
#include "runtime/support/Stopwatch.h"
#include "tool/record/CaptureWriter.h"
#include "tool/record/KernelSources.h"

#include <nlohmann/json.hpp>
#include <thread>

namespace pragmatune {

constexpr std::uint64_t DefaultCaptureMiB = 4096;

struct RecordOptions {
  SourceOptions Source;
  bool IsOnCpu = false;
  /// With none, nothing is captured.
  std::filesystem::path Output;
  std::uint64_t MostBytes = 0;
  /// After so many seconds, a kernel that has run twice is no longer run, so
  /// that the program reaches its other kernels. Its results are then wrong.
  std::optional<double> SkipAfter;
};

struct RecordedKernel {
  std::string Name;
  std::uint64_t Launches = 0;
  /// An estimate for all launches, from those that were timed.
  double Milliseconds = 0;
  /// Those of the size that took longest. Grid counts blocks, unless an OpenCL
  /// driver chose Block, which is then 0.
  Extent Grid{}, Block{};
  /// The grid and the block of each size.
  std::set<std::pair<Extent, Extent>> Shapes;
  std::size_t Captures = 0;
  /// Why a launch was not captured.
  std::string Obstacle;
  /// As KernelSource::File, where that was looked up.
  std::string File;
};

struct RecordSummary {
  /// The one that took longest comes first.
  std::vector<RecordedKernel> Kernels;
  /// The calls of nvcc and hipcc, as in compile_commands.json.
  nlohmann::json Compilations = nlohmann::json::array();
  /// Why the program was ended, or why none of its launches could be seen.
  std::string Refusal;
  /// Whether RecordOptions::SkipAfter took effect.
  bool HasSkipped = false;
};

class RecordSession {
public:
  explicit RecordSession(const RecordOptions &Options);
  ~RecordSession();

  /// Returns what to add to the environment of the program.
  std::vector<std::string> environment() const;
  /// Comes once the program has ended.
  RecordSummary finish();

private:
  struct LaunchSize {
    std::string Symbol;
    Extent Grid, Block;
    std::vector<double> Times;
  };

  void serve();
  void stop();
  nlohmann::json answer(const nlohmann::json &Request, int Socket);
  nlohmann::json describeKernel(const std::string &Symbol, bool IsOpenCL);
  nlohmann::json capture(const nlohmann::json &Request, int Socket);
  Geometry geometryOf(const nlohmann::json &Request) const;

  const RecordOptions Options;
  const Stopwatch Clock;
  const TemporaryDirectory Scratch;
  KernelSources Sources;
  std::optional<CaptureWriter> Writer;
  /// By symbol.
  std::map<std::string, RecordedKernel> Kernels;
  std::set<std::string> OpenCLKernels, Programs;
  /// By counter.
  std::vector<LaunchSize> Sizes;
  RecordSummary Summary;
  std::string Channel;
  Descriptor Listener;
  std::thread Server;
};

/// Returns a table of the kernels by their share of the time.
std::string formatRanking(const std::vector<RecordedKernel> &Kernels);

} // namespace pragmatune

#endif

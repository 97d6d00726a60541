// How plans, devices and measurements travel between processes of one release.
// Each list names every member of its struct, which WireTest.cpp checks.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_SERIALIZATION_H
#define PRAGMATUNE_RUNTIME_RUNNER_SERIALIZATION_H

#include "runtime/runner/Protocol.h"

#include <nlohmann/json.hpp>

namespace nlohmann {

template <typename T> struct adl_serializer<std::optional<T>> {
  // NOLINTBEGIN(readability-identifier-naming)
  static void to_json(json &To, const std::optional<T> &From) {
    To = From ? json(*From) : json();
  }
  static void from_json(const json &From, std::optional<T> &To) {
    To = From.is_null() ? std::nullopt : std::optional(From.get<T>());
  }
  // NOLINTEND(readability-identifier-naming)
};

template <> struct adl_serializer<pragmatune::Value> {
  // NOLINTBEGIN(readability-identifier-naming)
  static void to_json(json &To, const pragmatune::Value &From) {
    std::visit([&](const auto &Held) { To = Held; }, From);
  }
  static void from_json(const json &From, pragmatune::Value &To) {
    if (From.is_number_integer())
      To = From.get<std::int64_t>();
    else if (From.is_number())
      To = From.get<double>();
    else if (From.is_boolean())
      To = From.get<bool>();
    else
      To = From.get<std::string>();
  }
  // NOLINTEND(readability-identifier-naming)
};

} // namespace nlohmann

namespace pragmatune {

#define MEMBERS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE
MEMBERS(Restriction, Condition, Text, Origin, Location)
MEMBERS(Metric, Name, Formula)
MEMBERS(Parameter, Name, QualifiedName, Values, Default, BoolAsNumber,
        Unwritable)
MEMBERS(Source, Name, Text, Flags, LibraryNames, SynchronizesGrid)
MEMBERS(Field, Name, Kind, Offset, Lanes)
MEMBERS(ElementType, Name, Size, Fields, When)
MEMBERS(HostValue, Entry, Code, Operands)
MEMBERS(Argument, Name, How, Use, Types, Count, Fill, File, ShapesLaunch,
        SameAs, GetsResults, IsNull, Parent, Offset, Computed, ExpectedFill,
        ExpectedFile, PrecedingFile)
MEMBERS(InputFile, Name, Path)
MEMBERS(Reference, Entry, OnHost, Code, Arguments, Block, Grid, Threads,
        DynamicShared)
MEMBERS(Launch, Kernel, Entry, Dialect, Code, Block, Grid, Threads,
        DynamicShared, StaticShared, Arguments, Answer, RelativeTolerance,
        AbsoluteTolerance, Flops, Bytes, DriverEntry, DriverCode, DriverFiles,
        ClusterBlocks)
MEMBERS(FileDigest, Path, Digest)
MEMBERS(CompiledSize, Name, InSource)
MEMBERS(ValueEdit, Name, Offset, Length, Before, After)
MEMBERS(EditedFile, Path, Text, Edits)
MEMBERS(WholeProgram, Build, Run, Root, RootAliases, Folder, Compare, Measure,
        Ignore, RelativeTolerance, AbsoluteTolerance, Files, Dialect,
        HidesOtherGpus, Digest)
MEMBERS(Plan, Name, Fingerprint, Files, Parameters, Restrictions, Sizes,
        Problems, Launches, Metrics, Objective, Maximize, Definitions,
        InputDigests, CompiledSizes, Program)
MEMBERS(DeviceInfo, Id, Name, Architecture, Driver, Languages, IsCpu, WarpSize,
        ComputeUnits, MaxThreadsPerBlock, SharedMemoryPerBlock, MaxBlock,
        MemoryBytes, MaxBufferBytes, HasEnergyCounter, Location, Extensions,
        SearchCompiler, ShippingCompiler)
MEMBERS(DeviceOptions, Compiler, ColdCache, Sanitize, Level)
MEMBERS(Resources, Registers, SharedBytes, SpillBytes)
MEMBERS(Estimate, Median, Low, High)
MEMBERS(Measurement, Outcome, Message, Vacuous, TimeMs, Samples, Rough, Usage,
        ClockMhz, EnergyJ, TimeoutSeconds, CompileSeconds, VerifySeconds,
        RunSeconds, SearchSeconds, Flops, Bytes, Printed)
MEMBERS(Assignment, Kernels, Size, Target, Options, AnswerPath, KeepDirectory,
        CompileSeconds, Precise, MeasuresEnergy, AsShipped, CopiesFolder,
        ComparesOutputs, ShowsPrinted, InputsPath, RecallsAnswer)
MEMBERS(Request, What, BackendName, Work, Values, Binaries, Ahead, Standalone,
        Verify, Time, TimeoutSeconds, RivalMs, TestsCompiler)
MEMBERS(Reply, Entered, Fatal, Result, Tainted, DiedBetweenRuns,
        CompilerCrashed, Binaries, Identity, BusyMs, Warnings, Devices)

/// CBOR carries any bytes in a string, which JSON does not.
inline std::string pack(const nlohmann::json &Message) {
  std::string Bytes;
  nlohmann::json::to_cbor(Message, Bytes);
  return Bytes;
}

} // namespace pragmatune

#endif

#include "runtime/worker/Protocol.h"

#include <nlohmann/json.hpp>

#include <sys/socket.h>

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
// A worker needs no values but the default, and no restrictions.
MEMBERS(Parameter, Name, Default, BoolAsNumber)
MEMBERS(Source, Name, Text, Flags)
MEMBERS(Field, Name, Kind, Offset, Lanes)
MEMBERS(ElementType, Name, Size, Fields, When)
MEMBERS(Argument, Name, How, Use, Types, Count, Fill, File)
MEMBERS(InputFile, Name, Path)
MEMBERS(Reference, Entry, OnHost, Code)
MEMBERS(Launch, Kernel, Entry, Dialect, Code, Block, Grid, Threads,
        DynamicShared, StaticShared, Arguments, Answer, RelativeTolerance,
        AbsoluteTolerance, DriverEntry, DriverCode, DriverFiles)
MEMBERS(Plan, Name, Parameters, Launches)
MEMBERS(DeviceInfo, Id, Name, Architecture, Driver, Languages, IsCpu, WarpSize,
        ComputeUnits, MaxThreadsPerBlock, SharedMemoryPerBlock, MaxBlock,
        MemoryBytes, MaxBufferBytes, HasEnergyCounter, Location)
MEMBERS(DeviceOptions, Compiler, ColdCache, Sanitize)
MEMBERS(Resources, Registers, SharedBytes, SpillBytes)
MEMBERS(Estimate, Median, Low, High)
MEMBERS(Measurement, Outcome, Message, TimeMs, Samples, Rough, Usage, ClockMhz,
        EnergyJ, TimeoutSeconds, CompileSeconds, VerifySeconds, RunSeconds)
MEMBERS(Assignment, Kernels, Size, Target, Options, AnswerPath, KeepDirectory,
        CompileSeconds, Precise, MeasuresEnergy)
MEMBERS(Request, What, Subject, Work, Values, Binaries, Ahead, Standalone,
        Verify, Time, TimeoutSeconds, RivalMs)
MEMBERS(Reply, Entered, Fatal, Result, Tainted, DiedBetweenRuns, Binaries,
        Identity, BusyMs, Warnings, Devices)
#undef MEMBERS

namespace {

/// Repeats Step, which is send or recv, until all of Data has passed.
template <typename Function>
bool transfer(Function Step, int Socket, std::span<char> Data) {
  while (!Data.empty()) {
    const ssize_t Done = Step(Socket, Data.data(), Data.size(), MSG_NOSIGNAL);
    if (Done == 0 || (Done < 0 && errno != EINTR))
      return false;
    Data = Data.subspan(std::max<ssize_t>(Done, 0));
  }
  return true;
}

/// CBOR carries any bytes in a string, which JSON does not.
void sendFrame(int Socket, const nlohmann::json &Message) {
  std::string Frame(sizeof(std::size_t), '\0');
  nlohmann::json::to_cbor(Message, Frame);
  const std::size_t Size = Frame.size() - sizeof Size;
  std::memcpy(Frame.data(), &Size, sizeof Size);
  transfer(send, Socket, Frame);
}

template <typename T> std::optional<T> receiveFrame(int Socket) {
  std::size_t Size = 0;
  if (!transfer(recv, Socket, {reinterpret_cast<char *>(&Size), sizeof Size}))
    return std::nullopt;
  std::string Frame(Size, '\0');
  if (!transfer(recv, Socket, Frame))
    return std::nullopt;
  // A kernel on the CPU can garble what its worker sends.
  const auto Message = nlohmann::json::from_cbor(Frame, true, false);
  return Message.is_discarded() ? std::nullopt
                                : std::optional(Message.get<T>());
}

} // namespace

void sendMessage(int Socket, const Request &Message) {
  sendFrame(Socket, Message);
}
void sendMessage(int Socket, const Reply &Message) {
  sendFrame(Socket, Message);
}
std::optional<Request> receiveRequest(int Socket) {
  return receiveFrame<Request>(Socket);
}
std::optional<Reply> receiveReply(int Socket) {
  return receiveFrame<Reply>(Socket);
}

} // namespace pragmatune

#include "runtime/cluster/MultiDeviceExecutor.h"

#include "runtime/support/Error.h"
#include "runtime/support/Interrupt.h"
#include "runtime/support/Stopwatch.h"

#include <algorithm>
#include <utility>

namespace pragmatune {

MultiDeviceExecutor::MultiDeviceExecutor(
    MessageRouter &Router, const std::vector<DeviceAssignment> &Assignments)
    : Router(Router), Tag{Router.openChannel()} {
  for (DeviceAssignment Each : Assignments) {
    Each.Slot.PrintsWarnings = Devices.empty();
    Devices[Each.Number].Name = Each.Name;
    send({Each.Number}, {.What = DeviceRequest::Open, .Slot = Each.Slot});
  }
}

MultiDeviceExecutor::~MultiDeviceExecutor() {
  ++Tag.Epoch;
  send(numbers(), {.What = DeviceRequest::Close});
}

bool MultiDeviceExecutor::isReady(std::size_t Number) const {
  return Devices.at(Number).Default.has_value();
}

bool MultiDeviceExecutor::allReady() const {
  return std::ranges::all_of(
      Devices, [&](const auto &Entry) { return isReady(Entry.first); });
}

std::vector<std::size_t> MultiDeviceExecutor::numbers() const {
  std::vector<std::size_t> All;
  All.reserve(Devices.size());
  for (const auto &[Number, Device] : Devices)
    All.push_back(Number);
  return All;
}

void MultiDeviceExecutor::send(const std::vector<std::size_t> &To,
                               DeviceRequest Message) {
  Message.Tag = Tag;
  Router.send(To, Message);
}

/// Stops using a device, and queues its outstanding work again.
void MultiDeviceExecutor::retire(std::size_t Number, const std::string &Why) {
  const DeviceState &Device = Devices.at(Number);
  if (Devices.size() == 1)
    fail("{}: {}", Device.Name, Why);
  Warnings.push_back(
      fmt::format("the others go on without {}: {}", Device.Name, Why));
  Waiting.insert(Waiting.begin(), Device.Outstanding.begin(),
                 Device.Outstanding.end());
  send({Number}, {.What = DeviceRequest::Close});
  Devices.erase(Number);
}

/// Waits briefly for a reply. Returns it if it is a configuration's outcome,
/// and otherwise notes what it says about its device.
std::optional<Completion> MultiDeviceExecutor::receive() {
  // After SIGTERM, what has arrived is still recorded.
  std::optional<DeviceReply> Next = Router.receive(Tag.Channel);
  if (!Next || !isTerminated())
    stopIfInterrupted();
  if (!Next || !Devices.contains(Next->Sender))
    return std::nullopt;
  const Measurement &Result = Next->Done.Result;
  if (Next->What == DeviceReply::Failed) {
    retire(Next->Sender, Next->Text);
  } else if (Next->Tag.Epoch != Tag.Epoch) {
    return std::nullopt;
  } else if (Next->What == DeviceReply::Completed) {
    Next->Done.Device = Next->Sender;
    return std::move(Next->Done);
  } else if (Result.ok()) {
    Devices.at(Next->Sender).Default = Result;
    Devices.at(Next->Sender).Capacity = Next->Capacity;
  } else if (Devices.size() == 1 || Use == Purpose::Tentative) {
    Refusal = Result;
  } else {
    retire(Next->Sender, fmt::format("the default configuration gives {}: {}",
                                     toString(Result.Outcome), Result.Message));
  }
  if (isReady(lead()))
    for (const std::string &Warning : std::exchange(Warnings, {}))
      fmt::print(stderr, "warning: {}\n", Warning);
  return std::nullopt;
}

Measurement MultiDeviceExecutor::select(const ProblemSetup &Setup) {
  cancel();
  Use = Setup.Use;
  MostOutstanding = Setup.MostOutstanding;
  Times = Setup.Times;
  Refusal.reset();
  const bool Searches = Use == Purpose::Search;
  CheckedOutliers = !Searches;
  for (auto &[Number, Device] : Devices)
    Device = {Device.Name};

  DeviceRequest Select{.What = DeviceRequest::Select, .Setup = Setup};
  // What waits in a queue was chosen without the results that come meanwhile.
  Select.Setup->Adaptive |= MostOutstanding < SIZE_MAX;
  const Stopwatch Clock;
  if (Searches) {
    // Each device times the default configuration for itself.
    Select.Setup->Times = {};
    send(numbers(), Select);
  }
  for (SelectedLead = SIZE_MAX; !Refusal && !isReady(lead()); receive())
    if (std::exchange(SelectedLead, lead()) != lead() && !Searches)
      send({lead()}, Select);
  // The others get as long again. One that is later still joins when it is
  // ready.
  for (const double Patience = 2 * Clock.seconds();
       Searches && !Refusal &&
       (!isReady(lead()) || (Clock.seconds() < Patience && !allReady()));)
    receive();
  SelectedLead = lead();
  return Refusal ? *Refusal : *Devices.at(lead()).Default;
}

std::size_t MultiDeviceExecutor::capacity() const {
  const std::size_t OfLead = Devices.at(lead()).Capacity;
  std::size_t Total = 0;
  for (const auto &[Number, Device] : Devices)
    Total += Device.Default ? Device.Capacity : OfLead;
  return std::min(Total,
                  std::max({MostOutstanding, OfLead, 2 * Devices.size()}));
}

/// Returns the factor that turns a device's times into the caller's. A
/// difference that the measurement's own noise explains is left alone.
double MultiDeviceExecutor::scaleOf(const DeviceState &Device) const {
  const Estimate &Own = Device.Default->TimeMs;
  const double Wanted = Times.DefaultMs.value_or(Own.Median);
  return Own.Median <= 0 || (Own.Low <= Wanted && Wanted <= Own.High)
             ? 1
             : Wanted / Own.Median;
}

void MultiDeviceExecutor::warnOfOutliers() {
  // Healthy cards of one model are within a few percent of each other.
  constexpr double Tolerated = 1.1;
  std::vector<double> Medians;
  for (const auto &[Number, Device] : Devices)
    if (Device.Default)
      Medians.push_back(Device.Default->TimeMs.Median);
  if (Medians.empty() || std::exchange(CheckedOutliers, true))
    return;
  std::ranges::sort(Medians);
  const double Usual = Medians[(Medians.size() - 1) / 2];
  for (const auto &[Number, Device] : Devices)
    if (Device.Default && (Device.Default->TimeMs.Low > Tolerated * Usual ||
                           Device.Default->TimeMs.High * Tolerated < Usual))
      fmt::print(stderr,
                 "warning: {} is an outlier: the default configuration takes "
                 "{:.3g} ms there, and {:.3g} ms on a typical device; its "
                 "times are scaled to match\n",
                 Device.Name, Device.Default->TimeMs.Median, Usual);
}

/// Gives each waiting configuration to the device that has the least to do.
void MultiDeviceExecutor::dispatch() {
  while (!Waiting.empty() && !isTerminated()) {
    std::pair<const std::size_t, DeviceState> *Idlest = nullptr;
    for (auto &Entry : Devices)
      if (const std::size_t Load = Entry.second.Outstanding.size();
          Load < Entry.second.Capacity &&
          (!Idlest || Load < Idlest->second.Outstanding.size()))
        Idlest = &Entry;
    if (!Idlest)
      return;
    auto &[Number, Device] = *Idlest;
    Device.Outstanding.push_back(std::move(Waiting.front()));
    Waiting.pop_front();
    KnownTimes Own{.DefaultMs = Device.Default->TimeMs.Median};
    if (Times.BestMs)
      Own.BestMs = *Times.BestMs / scaleOf(Device);
    send({Number}, {.What = DeviceRequest::Submit,
                    .Values = Device.Outstanding.back(),
                    .Times = Own});
  }
}

void MultiDeviceExecutor::submit(const Config &Values) {
  Waiting.push_back(Values);
  dispatch();
}

std::optional<Completion> MultiDeviceExecutor::poll() {
  if (!CheckedOutliers && allReady())
    warnOfOutliers();
  dispatch();
  std::optional<Completion> Done = receive();
  if (Refusal)
    retire(lead(), "the default configuration fails: " + Refusal->Message);
  if (!Done)
    return std::nullopt;
  DeviceState &Device = Devices.at(Done->Device);
  std::erase(Device.Outstanding, Done->Values);
  Measurement &Result = Done->Result;
  for (double *Ms :
       {&Result.TimeMs.Median, &Result.TimeMs.Low, &Result.TimeMs.High})
    *Ms *= scaleOf(Device);
  if (Result.EnergyJ && Times.DefaultJoules)
    *Result.EnergyJ *= *Times.DefaultJoules / *Device.Default->EnergyJ;
  return Done;
}

void MultiDeviceExecutor::cancel() {
  warnOfOutliers();
  ++Tag.Epoch;
  Waiting.clear();
  for (auto &[Number, Device] : Devices)
    Device.Outstanding.clear();
  send(numbers(), {.What = DeviceRequest::Cancel});
}

Completion MultiDeviceExecutor::runAlone(const Config &Values,
                                         Request::Timer Time) {
  // A search times only its default this way, and select has done that.
  if (Use == Purpose::Search && Time == Request::Timer::Estimate)
    return {Values, Devices.at(lead()).Default.value(), lead()};
  send({SelectedLead}, {.What = DeviceRequest::RunAlone,
                        .Values = Values,
                        .Time = Time,
                        .Times = Times});
  while (lead() == SelectedLead)
    if (std::optional<Completion> Done = receive())
      return std::move(*Done);
  throw LeadLost();
}

} // namespace pragmatune

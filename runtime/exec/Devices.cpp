#include "runtime/exec/Devices.h"

#include "runtime/exec/WorkerProcess.h"
#include "runtime/support/Process.h"
#include "runtime/support/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <list>
#include <sstream>

namespace pragmatune {

namespace {

/// Asks the back ends side by side, since a driver may take a second to start.
std::vector<BackendReport> ask(const std::vector<std::string> &Names) {
  std::list<WorkerProcess> Workers;
  for (const std::string &Name : Names)
    Workers.emplace_back().send(
        {.What = Request::Kind::Enumerate, .BackendName = Name});
  std::vector<BackendReport> Reports;
  for (WorkerProcess &W : Workers) {
    std::optional<Reply> Answer;
    while (!Answer)
      Answer = W.receive();
    Reports.push_back({Names[Reports.size()], Answer->Devices, Answer->Fatal});
  }
  return Reports;
}

std::vector<std::string> backendNames() {
  std::vector<std::string> Names;
  for (const Backend &B : backends())
    Names.emplace_back(B.Name);
  return Names;
}

/// The processor, on which a whole program runs if it needs no device.
DeviceInfo hostDevice() {
  DeviceInfo Host{.Id = "host",
                  .Name = "host",
                  .Languages = {Language::Host},
                  .IsCpu = true,
                  .ComputeUnits = static_cast<std::int64_t>(usableCores())};
  std::ifstream Info("/proc/cpuinfo");
  for (std::string Line; std::getline(Info, Line) && Host.Name == Host.Id;)
    if (const std::size_t Colon = Line.find(": ");
        Line.starts_with("model name") && Colon != Line.npos)
      Host.Name = Line.substr(Colon + 2);
  Host.Driver = plural(usableCores(), "core");
  return Host;
}

std::vector<DeviceInfo> devicesFor(Language Dialect) {
  if (Dialect == Language::Host)
    return {hostDevice()};
  std::vector<std::string> Names{Dialect == Language::OpenCL ? "opencl"
                                                             : "cuda"};
  if (Dialect == Language::HIP)
    Names.insert(Names.begin(), "hip");
  std::vector<DeviceInfo> Found;
  std::string Reasons;
  for (const BackendReport &Report : ask(Names)) {
    Found.insert(Found.end(), Report.Devices.begin(), Report.Devices.end());
    Reasons += fmt::format("\n  {}: {}", Report.Name, Report.Unavailable);
  }
  if (Found.empty())
    fail("no device runs {} here{}{}", toString(Dialect), Reasons,
         Dialect == Language::OpenCL
             ? ""
             : "\n  --device cpu runs the kernel on the host, which checks it "
               "but says nothing of a GPU's speed");
  return Found;
}

DeviceInfo bestDevice(Language Dialect) {
  const std::vector<DeviceInfo> Found = devicesFor(Dialect);
  // CUDA and HIP put their fastest device first; OpenCL has no order.
  return Dialect != Language::OpenCL
             ? Found[0]
             : std::ranges::max(Found, {}, [](const DeviceInfo &D) {
                 return std::pair(!D.IsCpu, D.ComputeUnits * D.WarpSize);
               });
}

/// A back end's name stands for all of its devices.
std::vector<DeviceInfo> namedDevices(const std::string &Id) {
  if (Id == "host")
    return {hostDevice()};
  const std::string Name = Id.substr(0, Id.find(':'));
  if (!std::ranges::count(backendNames(), Name))
    fail<UsageError>("unknown device '{}': write cuda:N, hip:N, opencl:N or "
                     "cpu, as `pragmatune devices` lists them",
                     Id);
  const BackendReport Report = ask({Name})[0];
  if (Report.Devices.empty())
    fail("there is no device {}: {}", Id, Report.Unavailable);
  if (Id == Name)
    return Report.Devices;
  std::vector<std::string> Known;
  for (const DeviceInfo &D : Report.Devices) {
    if (D.Id == Id)
      return {D};
    Known.push_back(fmt::format("{} ({})", D.Id, D.Name));
  }
  fail("there is no device {}, only {}", Id, fmt::join(Known, ", "));
}

} // namespace

std::vector<BackendReport> listDevices() { return ask(backendNames()); }

DeviceInfo findDevice(const std::string &Id, Language Dialect) {
  DeviceInfo Found = Id.empty() ? bestDevice(Dialect) : namedDevices(Id)[0];
  requireLanguage(Found, Dialect);
  return Found;
}

std::vector<DeviceInfo> findDevices(const std::string &Choice,
                                    Language Dialect) {
  std::vector<DeviceInfo> Found;
  if (Choice.empty() || Choice == "all") {
    Found = devicesFor(Dialect);
    if (Choice.empty() && !std::ranges::all_of(Found, &DeviceInfo::IsCpu))
      std::erase_if(Found, std::mem_fn(&DeviceInfo::IsCpu));
    return Found;
  }
  std::istringstream List(Choice);
  for (std::string Id; std::getline(List >> std::ws, Id, ',');)
    for (DeviceInfo &D : namedDevices(Id)) {
      requireLanguage(D, Dialect);
      if (std::ranges::count(Found, D.Id, &DeviceInfo::Id))
        fail<UsageError>("--device names {} twice", D.Id);
      Found.push_back(std::move(D));
    }
  if (Found.empty())
    fail<UsageError>("--device names no device");
  return Found;
}

void requireLanguage(const DeviceInfo &Target, Language Dialect) {
  if (Dialect != Language::Host &&
      !std::ranges::count(Target.Languages, Dialect))
    fail("{} cannot run {} kernels; `pragmatune devices` lists the devices",
         Target.Id, toString(Dialect));
}

std::string_view toString(Language Dialect) {
  constexpr std::array Names{"OpenCL", "CUDA", "HIP", "C++"};
  return Names.at(static_cast<std::size_t>(Dialect));
}

} // namespace pragmatune

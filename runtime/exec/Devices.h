// Finds devices. A worker asks each driver, so none is loaded here.

#ifndef PRAGMATUNE_RUNTIME_EXEC_DEVICES_H
#define PRAGMATUNE_RUNTIME_EXEC_DEVICES_H

#include "runtime/backend/Backend.h"

namespace pragmatune {

struct BackendReport {
  std::string Name;
  std::vector<DeviceInfo> Devices;
  /// Why there are no Devices.
  std::string Unavailable;
};

std::vector<BackendReport> listDevices();

/// The device that `--device` names. For "", the best one that runs Dialect,
/// which is never `cpu`. Throws Error where there is none, or it cannot run
/// Dialect.
DeviceInfo findDevice(const std::string &Id, Language Dialect);

/// The devices that a choice of several stands for: a list with commas, a back
/// end's name, or `all`. For "", the GPUs that run Dialect, or else the other
/// devices that do.
std::vector<DeviceInfo> findDevices(const std::string &Choice,
                                    Language Dialect);

/// Throws Error unless Target runs Dialect.
void requireLanguage(const DeviceInfo &Target, Language Dialect);

std::string_view toString(Language Dialect);

} // namespace pragmatune

#endif

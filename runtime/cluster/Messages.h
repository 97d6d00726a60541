// What a search and its stations say to each other. A station is a thread that
// drives one device, in this process or in another rank.

#ifndef PRAGMATUNE_CLUSTER_MESSAGES_H
#define PRAGMATUNE_CLUSTER_MESSAGES_H

#include "runtime/exec/Team.h"

namespace pragmatune {

/// A notice has the tag of the order that it answers.
struct Tag {
  /// Who is to get it.
  std::size_t Channel = 0;
  /// Tells what has been abandoned from what has not.
  std::size_t Epoch = 0;
};

struct Order {
  enum Kind {
    /// Asks for the digest of the station's own sources.
    Identify,
    /// Asks which devices Choice stands for there.
    Survey,
    /// Starts new workers for Post, or with none ends them.
    Take,
    /// To search, the station also times the default configuration.
    Enter,
    Submit,
    Warm,
    RunAlone,
    Abandon,
    Quit
  };
  Kind What = Quit;
  Tag From;
  std::string Choice;
  Language Dialect = Language::OpenCL;
  std::optional<Posting> Post;
  std::optional<SiteRequest> Where;
  /// The contents of its input files, by their paths, for another machine.
  std::map<std::string, std::string> Files;
  std::vector<Config> Configs;
  Request::Timer Time = Request::Timer::None;
  /// On the station's own device.
  std::optional<double> DefaultMs, RivalMs;
};

struct Notice {
  /// After Failed, the station has no team.
  enum Kind { Told, Entered, Measured, Failed, Left };
  Kind What = Told;
  Tag To;
  /// A digest, or why it failed.
  std::string Text;
  std::vector<DeviceInfo> Devices;
  /// Cores is equal for stations that may run on the same ones.
  std::string Host, Cores;
  Config Values;
  Measurement Result;
  /// For a search that does not adapt, and for one that does.
  std::array<std::size_t, 2> Capacity{};
  /// Filled in on arrival.
  std::size_t Station = 0;
};

/// Calls Visit with the path of each input file.
void forEachFile(Plan &P, const std::function<void(std::string &)> &Visit);

std::string encode(const Order &Message);
std::string encode(const Notice &Message);
Order decodeOrder(const std::string &Bytes);
Notice decodeNotice(const std::string &Bytes);

} // namespace pragmatune

#endif

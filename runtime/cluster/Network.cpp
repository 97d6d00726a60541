#include "runtime/cluster/Network.h"

#include "runtime/support/Interrupt.h"

#include <numeric>

namespace pragmatune {

Network::Network(std::size_t Local, const Equipment &Tools, std::size_t Remote,
                 Forwarder Forward)
    : Forward(std::move(Forward)), Lost(Local + Remote) {
  for (std::size_t I = 0; I < Local; ++I)
    Stations.emplace_back(Tools, [this, I](Notice Made) {
      Made.Station = I;
      deliver(std::move(Made));
    });
}

static Notice lossOf(std::size_t Station, std::size_t Channel) {
  return {.What = Notice::Failed,
          .To = {Channel},
          .Text = "it has stopped answering",
          .Station = Station};
}

std::size_t Network::openChannel() {
  const std::scoped_lock Held(Lock);
  std::deque<Notice> &New = Channels.emplace_back();
  for (std::size_t I = 0; I < Lost.size(); ++I)
    if (Lost[I])
      New.push_back(lossOf(I, Channels.size() - 1));
  return Channels.size() - 1;
}

void Network::send(const std::vector<std::size_t> &To, const Order &Message) {
  std::vector<std::size_t> Far;
  for (const std::size_t I : To)
    if (I < Stations.size())
      Stations[I].give(Message);
    else if (const std::scoped_lock Held(Lock); !Lost[I])
      Far.push_back(I);
  if (!Far.empty())
    Forward(Far, Message);
}

std::optional<Notice> Network::receive(std::size_t Channel) {
  std::unique_lock Held(Lock);
  std::deque<Notice> &Waiting = Channels[Channel];
  if (!Arrived.wait_for(Held,
                        std::chrono::milliseconds(isTerminated() ? 0 : 250),
                        [&] { return !Waiting.empty(); }))
    return std::nullopt;
  Notice First = std::move(Waiting.front());
  Waiting.pop_front();
  return First;
}

std::vector<Notice> Network::askAll(Order Message) {
  std::vector<std::size_t> All(size());
  std::iota(All.begin(), All.end(), 0);
  Message.From.Channel = openChannel();
  send(All, Message);
  std::map<std::size_t, Notice> Answers;
  while (Answers.size() < size())
    if (std::optional<Notice> Next = receive(Message.From.Channel))
      Answers.emplace(Next->Station, *Next);
    else
      stopIfInterrupted();
  std::vector<Notice> InOrder;
  InOrder.reserve(size());
  for (auto &[Station, Answer] : Answers)
    InOrder.push_back(std::move(Answer));
  return InOrder;
}

void Network::deliver(Notice Message) {
  const std::scoped_lock Held(Lock);
  if (!Lost[Message.Station])
    Channels.at(Message.To.Channel).push_back(std::move(Message));
  Arrived.notify_all();
}

void Network::lose(std::size_t Station) {
  const std::scoped_lock Held(Lock);
  Lost[Station] = true;
  for (std::size_t I = 0; I < Channels.size(); ++I)
    Channels[I].push_back(lossOf(Station, I));
  Arrived.notify_all();
}

} // namespace pragmatune

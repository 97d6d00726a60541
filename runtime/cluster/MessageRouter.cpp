#include "runtime/cluster/MessageRouter.h"

#include "runtime/support/Interrupt.h"

#include <numeric>

namespace pragmatune {

MessageRouter::MessageRouter(std::size_t Local, const DeviceThreadHooks &Hooks,
                             std::size_t Remote, Forwarder Forward)
    : Forward(std::move(Forward)), Lost(Local + Remote) {
  for (std::size_t I = 0; I < Local; ++I)
    Threads.emplace_back(Hooks, [this, I](DeviceReply Made) {
      Made.Sender = I;
      deliver(std::move(Made));
    });
}

static DeviceReply lossOf(std::size_t Number, std::size_t Channel) {
  return {.What = DeviceReply::Failed,
          .Tag = {Channel},
          .Text = "it has stopped answering",
          .Sender = Number};
}

std::size_t MessageRouter::openChannel() {
  const std::scoped_lock Held(Lock);
  std::deque<DeviceReply> &New = Channels.emplace_back();
  for (std::size_t I = 0; I < Lost.size(); ++I)
    if (Lost[I])
      New.push_back(lossOf(I, Channels.size() - 1));
  return Channels.size() - 1;
}

void MessageRouter::send(const std::vector<std::size_t> &To,
                         const DeviceRequest &Message) {
  std::vector<std::size_t> Remote;
  for (const std::size_t I : To)
    if (I < Threads.size())
      Threads[I].post(Message);
    else if (const std::scoped_lock Held(Lock); !Lost[I])
      Remote.push_back(I);
  if (!Remote.empty())
    Forward(Remote, Message);
}

std::optional<DeviceReply> MessageRouter::receive(std::size_t Channel) {
  std::unique_lock Held(Lock);
  std::deque<DeviceReply> &Waiting = Channels[Channel];
  if (!Arrived.wait_for(Held,
                        std::chrono::milliseconds(isTerminated() ? 0 : 250),
                        [&] { return !Waiting.empty(); }))
    return std::nullopt;
  DeviceReply First = std::move(Waiting.front());
  Waiting.pop_front();
  return First;
}

std::vector<DeviceReply> MessageRouter::askAll(DeviceRequest Message) {
  std::vector<std::size_t> All(size());
  std::iota(All.begin(), All.end(), 0);
  Message.Tag.Channel = openChannel();
  send(All, Message);
  std::map<std::size_t, DeviceReply> Answers;
  while (Answers.size() < size())
    if (std::optional<DeviceReply> Next = receive(Message.Tag.Channel))
      Answers.emplace(Next->Sender, *Next);
    else
      stopIfInterrupted();
  std::vector<DeviceReply> InOrder;
  InOrder.reserve(size());
  for (auto &[Number, Answer] : Answers)
    InOrder.push_back(std::move(Answer));
  return InOrder;
}

void MessageRouter::deliver(DeviceReply Message) {
  const std::scoped_lock Held(Lock);
  if (!Lost[Message.Sender])
    Channels.at(Message.Tag.Channel).push_back(std::move(Message));
  Arrived.notify_all();
}

void MessageRouter::lose(std::size_t Number) {
  const std::scoped_lock Held(Lock);
  Lost[Number] = true;
  for (std::size_t I = 0; I < Channels.size(); ++I)
    Channels[I].push_back(lossOf(Number, I));
  Arrived.notify_all();
}

} // namespace pragmatune

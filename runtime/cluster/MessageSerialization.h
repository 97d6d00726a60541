// How the messages between ranks travel, as runner/Serialization.h has it.

#ifndef PRAGMATUNE_RUNTIME_CLUSTER_MESSAGESERIALIZATION_H
#define PRAGMATUNE_RUNTIME_CLUSTER_MESSAGESERIALIZATION_H

#include "runtime/cluster/Messages.h"
#include "runtime/runner/Serialization.h"

namespace pragmatune {

MEMBERS(MessageTag, Channel, Epoch)
MEMBERS(DeviceSlot, Target, Jobs, Footprint, Sharers, PrintsWarnings,
        RunsProgram)
MEMBERS(KnownTimes, DefaultMs, DefaultJoules, BestMs)
MEMBERS(ProblemSetup, Work, Timeout, Use, Times, Adaptive, MostOutstanding,
        Upcoming)
MEMBERS(Completion, Values, Result, Device, Inconclusive)
MEMBERS(DeviceRequest, What, Tag, Choice, Dialect, Slot, Setup, Files, Values,
        Time, Times)
MEMBERS(DeviceReply, What, Tag, Text, Devices, Host, Cores, Done, Capacity,
        Sender)

} // namespace pragmatune

#endif

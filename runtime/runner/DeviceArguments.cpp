#include "runtime/runner/DeviceArguments.h"

#include "runtime/measure/Fill.h"

#include <algorithm>

namespace pragmatune {
namespace {

bool allAre(const std::vector<ArgumentShape> &Users, Role Use) {
  return std::ranges::all_of(
      Users, [&](const ArgumentShape &A) { return A.Spec->Use == Use; });
}

} // namespace

void DeviceArguments::fill(Slot &S) const {
  const ArgumentShape &Own = S.Users[0];
  if (Own.Spec->How != Passing::Buffer) {
    S.Value = initialContents(Own);
    return;
  }
  S.Buffer.emplace(Session.device(),
                   std::ranges::max(S.Users, {}, &ArgumentShape::bytes),
                   sharedContents(S.Users));
  if (!allAre(S.Users, Role::In))
    S.Buffer->allowWrites();
}

void DeviceArguments::allocate(const LaunchShape &Shape) {
  Session.watchdog().enter(Stage::Prepare);
  orLaunchFailure([&] {
    checkFits(Shape.Arguments, Session.work().Target);
    Slots.resize(Shape.Arguments.size());
    Passed.clear();
    for (std::size_t I = 0; I < Slots.size(); ++I) {
      const ArgumentShape &Wanted = Shape.Arguments[I];
      Slot &S = Slots[I];
      if (Slot New{usersOf(Shape, I), ownerOf(Shape, I)};
          S.Users != New.Users) {
        // The old buffers go first, to make room.
        S = {};
        if (New.Owner == I)
          fill(New);
        S = std::move(New);
      }
      if (Wanted.Spec->How == Passing::Buffer)
        Passed.push_back({.Buffer = &Slots[S.Owner].Buffer->memory()});
      else if (Wanted.Spec->How == Passing::ByValue)
        Passed.push_back({.Bytes = S.Value});
      else if (Wanted.Spec->How == Passing::Local)
        Passed.push_back(
            {.LocalBytes = std::max<std::size_t>(Wanted.bytes(), 1)});
    }
  });
}

void DeviceArguments::prepare(const CompiledVariant &V) {
  allocate(V.Shape);
  for (const Slot &S : Slots)
    if (const Argument &A = *S.Users[0].Spec;
        A.How == Passing::Symbol && std::ranges::count(V.Job.Symbols, A.Name))
      V.Binary.Code->setSymbol(A.Name, S.Value);
}

void DeviceArguments::restore(bool WriteOnlyToo) {
  for (Slot &S : Slots)
    if (S.Buffer && (WriteOnlyToo || !allAre(S.Users, Role::Out)))
      S.Buffer->restore();
}

std::string DeviceArguments::findDamage() {
  for (const auto Find :
       {&GuardedBuffer::findOverrun, &GuardedBuffer::findWriteToInput})
    for (const Slot &S : Slots)
      if (std::string Damage = S.Buffer ? (*S.Buffer.*Find)(Staging) : "";
          !Damage.empty()) {
        Slots.clear();
        return Damage;
      }
  return {};
}

std::span<const std::byte> DeviceArguments::read(std::size_t Argument) {
  const Slot &S = Slots[Argument];
  return Slots[S.Owner].Buffer->read(Staging).first(S.Users[0].bytes());
}

std::span<const std::byte>
DeviceArguments::initial(std::size_t Argument) const {
  const Slot &S = Slots[Argument];
  return Slots[S.Owner].Buffer->initial().first(S.Users[0].bytes());
}

} // namespace pragmatune

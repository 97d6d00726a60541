#include "runtime/runner/DeviceArguments.h"

#include "runtime/measure/Fill.h"

#include <algorithm>

namespace pragmatune {

DeviceArguments::Slot
DeviceArguments::makeSlot(const ArgumentShape &Shape) const {
  if (Shape.Spec->How != Passing::Buffer)
    return {Shape, initialContents(Shape)};
  Slot New{Shape, {}, GuardedBuffer(Target, Shape, initialContents(Shape))};
  if (Shape.Spec->Use != Role::In)
    New.Buffer->allowWrites();
  return New;
}

void DeviceArguments::prepare(const LaunchShape &Shape) {
  checkFits(Shape.Arguments, Info);
  Slots.resize(Shape.Arguments.size());
  Passed.clear();
  for (std::size_t I = 0; I < Slots.size(); ++I) {
    const ArgumentShape &Wanted = Shape.Arguments[I];
    Slot &S = Slots[I];
    if (S.Shape != Wanted) {
      // The old buffers go first, to make room.
      S = {};
      S = makeSlot(Wanted);
    }
    if (S.Buffer)
      Passed.push_back({.Buffer = &S.Buffer->memory()});
    else if (Wanted.Spec->How == Passing::ByValue)
      Passed.push_back({.Bytes = S.Value});
    else if (Wanted.Spec->How == Passing::Local)
      Passed.push_back(
          {.LocalBytes = std::max<std::size_t>(Wanted.bytes(), 1)});
  }
}

void DeviceArguments::setSymbols(Kernel &Code, const CompileJob &Job) const {
  for (const Slot &S : Slots)
    if (S.Shape.Spec->How == Passing::Symbol &&
        std::ranges::count(Job.Symbols, S.Shape.Spec->Name))
      Code.setSymbol(S.Shape.Spec->Name, S.Value);
}

void DeviceArguments::restore(bool WriteOnlyToo) {
  for (Slot &S : Slots)
    if (S.Buffer && (WriteOnlyToo || S.Shape.Spec->Use != Role::Out))
      S.Buffer->restore();
}

std::string DeviceArguments::findDamage() {
  for (const auto Find :
       {&GuardedBuffer::findOverrun, &GuardedBuffer::findWriteToInput})
    for (const Slot &S : Slots)
      if (std::string Damage = S.Buffer ? (*S.Buffer.*Find)(Staging) : "";
          !Damage.empty())
        return Damage;
  return {};
}

std::span<const std::byte> DeviceArguments::read(std::size_t Argument) {
  return Slots[Argument].Buffer->read(Staging);
}

} // namespace pragmatune

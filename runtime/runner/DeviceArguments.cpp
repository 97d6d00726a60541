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
  if (Own.Spec->How != Passing::Buffer || Own.Spec->IsNull) {
    S.Value = withInnerValues(initialContents(Own), S.Inner);
    return;
  }
  BufferContents Contents = Session.contentsOf(S.Users);
  if (!S.Inner.empty())
    Contents = BufferContents(withInnerValues(Contents.copy(), S.Inner));
  S.Buffer.emplace(Session,
                   std::ranges::max(S.Users, {}, &ArgumentShape::bytes),
                   std::move(Contents));
  if (!allAre(S.Users, Role::In))
    S.Buffer->allowWrites();
}

void DeviceArguments::allocate(const LaunchShape &Shape, const Config &Values) {
  Session.watchdog().enter(Stage::Prepare);
  orLaunchFailure([&] {
    const double Bytes = checkFits(Shape.Arguments, Session.work().Target);
    // A driver makes its own buffers, which have no counts here.
    if (std::ranges::any_of(Shape.Arguments, [](const ArgumentShape &A) {
          return A.Spec->How == Passing::Buffer && !A.Spec->Count.empty();
        }))
      Session.expectBuffers(Bytes);
    Slots.resize(Shape.Arguments.size());
    const ArgumentContents Contents(Session.work().Kernels, Values);
    std::vector<bool> Done(Slots.size());
    // A struct needs the addresses of its buffers.
    const std::function<const Slot &(std::size_t)> Make =
        [&](std::size_t I) -> const Slot & {
      Slot &S = Slots[I];
      if (Done[I])
        return S;
      Done[I] = true;
      Slot New{usersOf(Shape, I), ownerOf(Shape, I)};
      New.Inner = Contents.innerValues(Shape, I, [&](std::size_t Part) {
        const Slot &Owner = Make(ownerOf(Shape, Part));
        if (!Owner.Buffer)
          fail("'{}' points to what holds it",
               Shape.Arguments[Part].Spec->Name);
        return Owner.Buffer->memory().address();
      });
      if (S.Users != New.Users || S.Inner != New.Inner) {
        // The old buffers go first, to make room.
        S = {};
        if (New.Owner == I)
          fill(New);
        S = std::move(New);
      }
      return S;
    };
    for (std::size_t I = 0; I < Slots.size(); ++I)
      Make(I);

    Passed.clear();
    for (std::size_t I = 0; I < Slots.size(); ++I)
      if (const Argument &A = *Shape.Arguments[I].Spec;
          A.Parent.empty() && A.How <= Passing::Local)
        Passed.push_back(passed(I));
      else if (const Memory *Buffer = passed(I).Buffer;
               Buffer && !Passed.empty())
        Passed[0].Indirect.push_back(Buffer);
  });
}

KernelArgument DeviceArguments::passed(std::size_t Index) const {
  const Slot &S = Slots[Index];
  const ArgumentShape &A = S.Users[0];
  if (A.Spec->IsNull)
    return {.Bytes = NullPointer};
  if (A.Spec->How == Passing::Buffer)
    return {.Buffer = &Slots[S.Owner].Buffer->memory(),
            .PrecedingBytes = Slots[S.Owner].Buffer->precedingBytes()};
  if (A.Spec->How == Passing::Local)
    return {.LocalBytes = std::max<std::size_t>(A.bytes(), 1)};
  return {.Bytes = S.Value};
}

void DeviceArguments::varyGuards(bool Varied) {
  for (Slot &S : Slots)
    if (S.Buffer)
      S.Buffer->varyGuards(Varied);
}

void DeviceArguments::prepare(const CompiledVariant &V) {
  allocate(V.Shape, V.Values);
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
  std::vector<GuardedBuffer *> Buffers;
  for (Slot &S : Slots)
    if (S.Buffer)
      Buffers.push_back(&*S.Buffer);
  std::string Damage = GuardedBuffer::findDamage(Buffers);
  if (!Damage.empty())
    Slots.clear();
  return Damage;
}

} // namespace pragmatune

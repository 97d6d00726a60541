#include "runtime/runner/HostReference.h"

#include "runtime/measure/Fill.h"
#include "runtime/runner/HostLibrary.h"
#include "runtime/support/Error.h"

#include <map>

namespace pragmatune {

std::vector<Bytes> runHostReference(const DeviceSession &Session,
                                    const Reference &Function,
                                    const LaunchShape &Shape,
                                    const ArgumentContents &Inside,
                                    std::span<const ArgumentShape> Own) {
  const SharedLibrary Library = loadHostCode(Function.Code, "reference");
  LaunchShape Base = Shape;
  for (ArgumentShape &A : Base.Arguments)
    A = A.base();

  // Where an input is an output's buffer too, the reference gets a copy: a
  // plain loop seldom works in place, even where the kernel does.
  const std::size_t Count = Base.Arguments.size();
  std::vector<Bytes> Contents(Count);
  std::vector<void *> Pointers(Count);
  std::map<std::size_t, std::size_t> WrittenCopies;
  for (std::size_t I = 0; I < Count; ++I) {
    const Argument &A = *Base.Arguments[I].Spec;
    const std::size_t Owner = ownerOf(Base, I);
    const std::size_t Copy =
        A.Use == Role::In ? I : WrittenCopies.emplace(Owner, I).first->second;
    if (Copy == I)
      Contents[I] = A.How == Passing::Buffer && !A.IsNull
                        ? Session.contentsOf(usersOf(Base, Owner)).copy()
                        : initialContents(Base.Arguments[I]);
    Pointers[I] =
        A.How == Passing::Local || A.IsNull ? nullptr : Contents[Copy].data();
  }
  for (std::size_t I = 0; I < Count; ++I)
    if (!Contents[I].empty())
      Contents[I] = withInnerValues(
          std::move(Contents[I]),
          Inside.innerValues(Base, I, [&](std::size_t Part) {
            return reinterpret_cast<std::uintptr_t>(Pointers[Part]);
          }));

  std::vector<Bytes> Values;
  std::vector<void *> Passed = Own.empty() ? Pointers : std::vector<void *>();
  for (const ArgumentShape &A : Own)
    Passed.push_back(A.Spec->IsNull ? nullptr
                     : A.Spec->SameAs.empty()
                         ? Values.emplace_back(initialContents(A)).data()
                         : Pointers[indexOf(Base, A.Spec->SameAs)]);

  auto *Call = Library.get<void(void **)>(Function.Entry.c_str());
  try {
    Call(Passed.data());
  } catch (const std::exception &Failure) {
    fail("the reference threw an exception: {}", Failure.what());
  }
  std::vector<Bytes> Outputs(Count);
  for (std::size_t I = Count; I-- > 0;)
    if (const ArgumentShape &A = Base.Arguments[I]; A.isCompared()) {
      const std::size_t Copy = WrittenCopies.at(ownerOf(Base, I));
      Outputs[I] = Copy == I ? std::move(Contents[I]) : Contents[Copy];
      Outputs[I].resize(A.bytes());
    }
  return Outputs;
}

} // namespace pragmatune

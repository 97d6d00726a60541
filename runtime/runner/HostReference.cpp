#include "runtime/runner/HostReference.h"

#include "runtime/support/Error.h"
#include "runtime/measure/Fill.h"
#include "runtime/runner/HostLibrary.h"

namespace pragmatune {

std::vector<Bytes> runHostReference(const Reference &Function,
                                    const LaunchShape &Shape) {
  const SharedLibrary Library = loadHostCode(Function.Code, "reference");
  std::vector<Bytes> Contents;
  std::vector<void *> Pointers;
  for (const ArgumentShape &A : Shape.Arguments) {
    Bytes &Data = Contents.emplace_back(initialContents(A.base()));
    Pointers.push_back(A.Spec->How == Passing::Local ? nullptr : Data.data());
  }
  auto *Call = Library.get<void(void **)>(Function.Entry.c_str());
  try {
    Call(Pointers.data());
  } catch (const std::exception &Failure) {
    fail("the reference threw an exception: {}", Failure.what());
  }
  for (std::size_t I = 0; I < Contents.size(); ++I)
    if (!Shape.Arguments[I].isCompared())
      Contents[I] = Bytes();
  return Contents;
}

} // namespace pragmatune

#include "runtime/support/SharedLibrary.h"

#include "runtime/support/Error.h"

#include <dlfcn.h>

namespace pragmatune {

SharedLibrary::SharedLibrary(const std::vector<std::string> &Names) {
  std::string FirstFailure;
  for (const std::string &Candidate : Names) {
    if (void *Loaded = dlopen(Candidate.empty() ? nullptr : Candidate.c_str(),
                              RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)) {
      Name = Candidate.empty() ? "this program" : Candidate;
      Handle.reset(Loaded, dlclose);
      return;
    }
    if (FirstFailure.empty())
      FirstFailure = dlerror();
  }
  throw Error(FirstFailure);
}

void *SharedLibrary::find(const char *Symbol) const {
  return dlsym(Handle.get(), Symbol);
}

void *SharedLibrary::require(const char *Symbol) const {
  void *Address = find(Symbol);
  if (!Address)
    fail("{} has no symbol '{}'", Name, Symbol);
  return Address;
}

} // namespace pragmatune

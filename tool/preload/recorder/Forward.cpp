#include "tool/preload/recorder/Forward.h"

#include <cstdio>
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>
#include <vector>

namespace pragmatune {

static void *libraryOf(const void *Function) {
  Dl_info Info{};
  dladdr(Function, &Info);
  return Info.dli_fbase;
}

void *findVendorFunction(const std::string &Name) {
  if (void *Next = dlsym(RTLD_NEXT, Name.c_str()))
    return Next;
  // Python loads its modules, and so the vendor's library, in scopes of their
  // own.
  std::vector<std::string> Libraries;
  dl_iterate_phdr(
      [](dl_phdr_info *Info, std::size_t, void *Into) {
        static_cast<decltype(Libraries) *>(Into)->emplace_back(Info->dlpi_name);
        return 0;
      },
      &Libraries);
  for (const std::string &Path : Libraries)
    if (void *Library = dlopen(Path.c_str(), RTLD_LAZY | RTLD_NOLOAD))
      if (void *Found = dlsym(Library, Name.c_str());
          Found &&
          libraryOf(Found) != libraryOf(reinterpret_cast<void *>(libraryOf)))
        return Found;
  std::fprintf(stderr, "pragmatune: error: no loaded library has '%s'\n",
               Name.c_str());
  _exit(127);
}

} // namespace pragmatune

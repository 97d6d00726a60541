// Finds the vendor's function that one of ours stands in front of.

#ifndef PRAGMATUNE_TOOL_PRELOAD_RECORDER_FORWARD_H
#define PRAGMATUNE_TOOL_PRELOAD_RECORDER_FORWARD_H

#include <string>

namespace pragmatune {

/// Ends the program if no loaded library has the function.
void *findVendorFunction(const std::string &Name);

/// Calls a vendor's function that returns a status.
template <typename... Arguments>
int callVendor(const std::string &Name, Arguments... Given) {
  return reinterpret_cast<int (*)(Arguments...)>(findVendorFunction(Name))(
      Given...);
}

} // namespace pragmatune

/// The function that the enclosing one hides. It is looked up once.
#define PRAGMATUNE_NEXT(Name)                                                  \
  [] {                                                                         \
    static void *const Found = pragmatune::findVendorFunction(#Name);          \
    return reinterpret_cast<decltype(&(Name))>(Found);                         \
  }()

#endif

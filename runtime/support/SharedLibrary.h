#ifndef PRAGMATUNE_RUNTIME_SUPPORT_SHAREDLIBRARY_H
#define PRAGMATUNE_RUNTIME_SUPPORT_SHAREDLIBRARY_H

#include <memory>
#include <string>
#include <vector>

namespace pragmatune {

/// A library loaded at run time. It stays mapped after its handle is closed,
/// since drivers leave threads and exit handlers behind.
class SharedLibrary {
public:
  /// Loads the first of Names that loads; "" is this program. Throws Error with
  /// the loader's message for the first name if none does.
  explicit SharedLibrary(const std::vector<std::string> &Names);

  /// Null where there is no such symbol.
  void *find(const char *Symbol) const;

  /// Throws Error where there is no such symbol.
  template <typename Function> Function *get(const char *Symbol) const {
    return reinterpret_cast<Function *>(require(Symbol));
  }

private:
  void *require(const char *Symbol) const;

  std::string Name;
  std::shared_ptr<void> Handle;
};

} // namespace pragmatune

#endif

// The names in a binary, as the source spells them.

#ifndef PRAGMATUNE_RUNTIME_SUPPORT_SYMBOLS_H
#define PRAGMATUNE_RUNTIME_SUPPORT_SYMBOLS_H

#include <cstdlib>
#include <cxxabi.h>
#include <memory>
#include <string>

namespace pragmatune {

/// Returns Symbol itself if it is not mangled.
inline std::string demangle(const std::string &Symbol) {
  const std::unique_ptr<char, void (*)(void *)> Plain(
      Symbol.starts_with("_Z")
          ? abi::__cxa_demangle(Symbol.c_str(), nullptr, nullptr, nullptr)
          : nullptr,
      std::free);
  return Plain ? Plain.get() : Symbol;
}

/// Returns the name of a variable, without its scopes.
inline std::string nameInSource(std::string_view Symbol) {
  const std::string Name = demangle(std::string(Symbol));
  return Name.substr(Name.rfind(':') + 1);
}

} // namespace pragmatune

#endif

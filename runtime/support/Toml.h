#ifndef PRAGMATUNE_RUNTIME_SUPPORT_TOML_H
#define PRAGMATUNE_RUNTIME_SUPPORT_TOML_H

#include <filesystem>
#include <toml++/toml.h>

namespace pragmatune {

/// Throws Error, with the line, where the file is no TOML or has merge
/// conflicts.
toml::table readToml(const std::filesystem::path &Path);
toml::table parseToml(const std::string &Text,
                      const std::filesystem::path &Path);

/// Throws Error with Message at the place where Node was read.
[[noreturn]] void failAt(const toml::node &Node, std::string_view Message);

} // namespace pragmatune

#endif

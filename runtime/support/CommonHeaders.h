// The precompiled header of the runtime and the tool. Files still include what
// they use.

#ifndef PRAGMATUNE_RUNTIME_SUPPORT_COMMONHEADERS_H
#define PRAGMATUNE_RUNTIME_SUPPORT_COMMONHEADERS_H

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#endif

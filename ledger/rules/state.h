#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "ledger/log/event.h"

namespace settled::rules {

// Which built-in kinds a tenant has besides those that every tenant has.
enum class Catalog : std::uint8_t { none, platform };

// What is stored under one key.
struct Resource {
  Seq revision = 0;         // The event that last changed it, a delete included; 0 for none.
  std::string_view config;  // Canonical JSON; empty when nothing is stored.
  std::shared_ptr<const void> owner;  // Keeps `config` alive.

  bool exists() const { return !config.empty(); }

  // 32 hex digits that change with every revision, even back to an earlier config.
  std::string hash() const;
};

// One tenant's settings at one moment: all that the rules may know.
class State {
 public:
  virtual ~State() = default;

  virtual Catalog catalog() const = 0;
  virtual Resource find(std::string_view key) const = 0;

  // Visits, in byte order and until the visitor returns false, the stored resources whose keys
  // start with `prefix` and are not less than `from`. Requires `from` to start with `prefix`.
  using Visitor = std::function<bool(std::string_view key, const Resource&)>;
  virtual void scan(std::string_view prefix, std::string_view from, const Visitor& visit) const = 0;

  // Visits every resource of a kind that has ids.
  void each(std::string_view kind,
            const std::function<void(std::string_view key, const Resource&)>& visit) const;
};

// A key is `<kind>/<id>`, or `<kind>` for a singleton, whose id is empty.
std::string key_of(std::string_view kind, std::string_view id);
std::string_view kind_of(std::string_view key);
std::string_view id_of(std::string_view key);

}  // namespace settled::rules

template <>
inline constexpr auto settled::names<settled::rules::Catalog> = words("none", "platform");

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "ledger/log/event.h"

namespace settled::rules {

// Which built-in kinds a tenant has besides those that every tenant has.
enum class Catalog : std::uint8_t { none, platform };

// What is stored under one key.
struct Resource {
  Seq revision = 0;         // The event that last changed it, a delete included; 0 for none.
  std::string_view config;  // Canonical JSON, secrets masked; empty when nothing is stored.
  std::shared_ptr<const void> owner;  // Keeps `config` alive.

  // After a run of changes that nobody approved: the revision that the run started from.
  Seq baseline = 0;

  bool exists() const { return !config.empty(); }

  // 32 hex digits that change with every revision, even back to an earlier config.
  std::string hash() const;
};

// One tenant's settings at one moment: all that the rules may know.
class State {
 public:
  virtual ~State() = default;

  virtual Catalog catalog() const = 0;
  virtual bool runs_deployment() const { return false; }
  virtual Resource find(std::string_view key) const = 0;

  // Visits, in byte order and until the visitor returns false, the stored resources whose keys
  // start with `prefix` and are not less than `from`. Requires `from` to start with `prefix`.
  using Visitor = std::function<bool(std::string_view key, const Resource&)>;
  virtual void scan(std::string_view prefix, std::string_view from, const Visitor& visit) const = 0;

  // What the event `revision` made of the key.
  virtual Resource find_revision(std::string_view /*key*/, Seq /*revision*/) const { return {}; }

  // Higher for a project that was reported later.
  virtual std::uint64_t project_rank(std::string_view /*id*/) const { return 0; }

  // The sealed text behind the `ref` of a stored mask, or of one from a saved plan.
  virtual std::optional<std::string> unseal(std::string_view /*key*/,
                                            std::string_view /*ref*/) const {
    return {};
  }
  virtual std::optional<std::string> open_parcel(std::string_view /*key*/,
                                                 std::string_view /*pointer*/,
                                                 std::string_view /*ref*/) const {
    return {};
  }

  // Visits every resource below a kind that has ids, or below the first parts of a key.
  void each(std::string_view kind,
            const std::function<void(std::string_view key, const Resource&)>& visit) const;
};

// Begins the `ref` of a mask that carries its secret along, sealed.
inline constexpr std::string_view parcel_prefix = "sealed:";

// A key is `<kind>/<id>`, or `<kind>` for a singleton, whose id is empty.
std::string key_of(std::string_view kind, std::string_view id);
std::string_view kind_of(std::string_view key);
std::string_view id_of(std::string_view key);

}  // namespace settled::rules

template <>
inline constexpr auto settled::names<settled::rules::Catalog> = words("none", "platform");

#include "projections/secrets.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "ledger/json/pointer.h"
#include "ledger/json/write.h"

namespace settled::projections {
namespace {

std::string secret_context(const View& view, std::string_view key, std::string_view ref) {
  return fmt::format("secret {:08x} {} {}", view.tenant(), ref, key);
}

std::string parcel_context(const View& view, std::string_view key, std::string_view pointer) {
  return fmt::format("parcel {:08x} {} {} {}", view.tenant(), key.size(), key, pointer);
}

Result<std::string> open_secret_part(const View& view, std::string_view key, std::string_view ref) {
  Seq seq = 0;
  std::size_t number = 0;
  const char* dot = std::from_chars(ref.begin(), ref.end(), seq).ptr;
  std::from_chars(std::min(dot + 1, ref.end()), ref.end(), number);
  const auto record = seq == 0 ? nullptr : view.kept_record(seq);
  if (!record) return fail("its event cannot be read");

  const ledger::Event& event = record->event();
  const auto change = std::ranges::find(event.changes, key, &ledger::Change::key);
  const std::size_t index = change == event.changes.end() ? SIZE_MAX : change->config + number - 1;
  if (index >= event.parts.size() || event.parts[index].type != PartType::secret) {
    return fail("its event has no such part");
  }
  const ledger::Part& part = event.parts[index];
  return view.keys().unseal({std::string(part.content), std::string(part.wrapped_key)},
                            secret_context(view, key, ref));
}

}  // namespace

void seal_secrets(const View& view, rules::Plan& plan) {
  const bool whole = plan.ok();
  for (rules::PlannedChange& change : plan.changes) {
    if (change.new_secrets.empty() || !(whole || change.stands)) continue;
    json::Value& masked = change.masked_after.value();
    for (const auto& [pointer, text] : change.new_secrets) {
      const std::string ref = fmt::format("{}.{}", view.seq() + 1, change.sealed.size() + 1);
      json::find(masked, pointer)->as_object()["ref"] = ref;
      change.sealed.push_back(view.keys().seal(text, secret_context(view, change.key, ref)));
    }
    change.config = json::canonical(masked);
  }
}

std::optional<std::string> unseal_secret(const View& view, std::string_view key,
                                         std::string_view ref) {
  auto text = open_secret_part(view, key, ref);
  if (text) return std::move(*text);
  view.or_fault<void>(fail("cannot open the secret {} of {}: {}", ref, key, text.error().message));
  return std::nullopt;
}

json::Value config_with_parcels(const View& view, const rules::PlannedChange& change) {
  json::Value config = change.masked_after.value();
  for (const auto& [pointer, text] : change.new_secrets) {
    const ledger::Sealed sealed = view.keys().seal(text, parcel_context(view, change.key, pointer));
    *json::find(config, pointer) = {
        {"masked", true},
        {"ref", std::string(rules::parcel_prefix) +
                    ledger::to_base64(sealed.wrapped_key + sealed.ciphertext)}};
  }
  return config;
}

std::optional<std::string> open_parcel(const View& view, std::string_view key,
                                       std::string_view pointer, std::string_view ref) {
  const auto bytes = ledger::from_base64(ref.substr(rules::parcel_prefix.size()));
  if (!bytes || bytes->size() < ledger::wrapped_key_size) return std::nullopt;
  auto text = view.keys().unseal({.ciphertext = bytes->substr(ledger::wrapped_key_size),
                                  .wrapped_key = bytes->substr(0, ledger::wrapped_key_size)},
                                 parcel_context(view, key, pointer));
  if (!text) return std::nullopt;
  return std::move(*text);
}

}  // namespace settled::projections

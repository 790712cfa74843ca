#include "ledger/rules/secret_addresses.h"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>

#include "ledger/json/pointer.h"

namespace settled::rules {
namespace {

bool is_address(std::string_view name, std::string_view text) {
  static const RE2 url(R"(^\s*[[:alpha:]][\w+.:-]*://)");
  static const RE2 address_name(
      "(?i)(host|host[_-]?name|server|endpoint|url|uri|domain|addr|address|broker|proxy|dsn|"
      "origin|gateway|node)(e?s)?$|(?-i:(^|[^[:alpha:]])ip|I[Pp])s?$");
  static const RE2 host(R"(([\w-]+\.)+[a-z]{2,}\.?(:\d+)?(/\S*)?|(\d+\.){3}\d+(:\d+)?(/\S*)?|)"
                        R"([[:alpha:]][\w.-]*:\d{2,5}|\[[[:xdigit:]:.]+\](:\d+)?)");
  // Endings that no top-level domain has.
  static const RE2 file(R"([^/]*\.(log|json|ya?ml|toml|txt|csv|xml|html|conf|ini|pem|crt|key|)"
                        R"(png|jpe?g|svg|ico|js|css|sql|db|sock|pid))");
  if (text.empty()) return false;
  if (RE2::PartialMatch(name, address_name)) return true;
  if (text.find_first_of(".:") == std::string_view::npos) return false;
  return RE2::PartialMatch(text, url) ||
         (RE2::FullMatch(text, host) && !RE2::FullMatch(text, file));
}

// Changing the password in a URL sends nothing elsewhere.
ledger::Hash identity_of(std::string_view place, std::string_view address) {
  static const RE2 password(R"(^[[:alpha:]][\w+.:-]*://[^\s/\\?#@:]*:([^\s/\\?#@]+)@)");
  const std::string_view separator("\0", 1);
  re2::StringPiece found;
  if (!address.contains('@') || !RE2::PartialMatch(address, password, &found)) {
    return ledger::sha256({place, separator, address});
  }
  return ledger::sha256(
      {place, separator, {address.begin(), found.begin()}, {found.end(), address.end()}});
}

}  // namespace

SecretAddresses::SecretAddresses(const json::Value& config) : config_(config) {
  std::string place;
  Holder outside;
  collect(config, "", place, outside);
}

void SecretAddresses::collect(const json::Value& value, std::string_view name, std::string& place,
                              Holder& holder) {
  if (value.is_string() && is_address(name, value.get_string())) {
    addresses_.push_back(identity_of(place, value.get_string()));
    holder.direct.push_back(addresses_.back());
  } else if (value.is_array()) {
    for (const json::Value& element : value.get_array()) collect(element, name, place, holder);
  } else if (value.is_object()) {
    Holder own{.first = addresses_.size()};
    const std::size_t length = place.size();
    for (const auto& member : value.get_object()) {
      json::append_token(place, member.key());
      collect(member.value(), member.key(), place, own);
      place.resize(length);
    }
    own.last = addresses_.size();
    if (own.first != own.last) holders_.emplace(&value, std::move(own));
  }
}

std::vector<const SecretAddresses::Ring*> SecretAddresses::rings_around(std::string_view pointer) {
  std::vector<const Holder*> around;
  const json::Value* value = &config_;
  for (const std::string& token : json::tokens_of(pointer)) {
    if (const auto found = holders_.find(value); found != holders_.end()) {
      around.push_back(&found->second);
    }
    value = json::child(value, token);
  }

  std::vector<const Ring*> rings;
  for (const Holder* holder : around) {
    const bool nearest = holder == around.back();
    if (!nearest && holder->direct.empty()) continue;
    const auto [entry, is_new] = rings_.try_emplace({holder, nearest});
    Ring& ring = entry->second;
    rings.push_back(&ring);
    if (!is_new) continue;
    const auto members =
        nearest ? std::span(addresses_).subspan(holder->first, holder->last - holder->first)
                : std::span<const ledger::Hash>(holder->direct);
    ring.addresses.assign(members.begin(), members.end());
    std::ranges::sort(ring.addresses);
    ring.addresses.erase(std::ranges::unique(ring.addresses).begin(), ring.addresses.end());
    std::string joined;
    for (const ledger::Hash& address : ring.addresses) joined += ledger::bytes_of(address);
    ring.digest = ledger::sha256({joined});
  }
  return rings;
}

std::string SecretAddresses::digest_beside(std::string_view pointer) {
  std::string joined;
  for (const Ring* ring : rings_around(pointer)) joined += ledger::bytes_of(ring->digest);
  return joined.empty() ? "" : ledger::to_base64(ledger::bytes_of(ledger::sha256({joined})));
}

bool SecretAddresses::stood_before(std::string_view pointer, SecretAddresses& old,
                                   std::string_view old_pointer) {
  const std::vector<const Ring*> old_rings = old.rings_around(old_pointer);
  return std::ranges::all_of(rings_around(pointer), [&](const Ring* ring) {
    return std::ranges::any_of(old_rings, [&](const Ring* old_ring) {
      const auto [known, is_new] = inclusions_.try_emplace({ring, old_ring});
      if (is_new) {
        known->second = std::ranges::all_of(ring->addresses, [&](const ledger::Hash& address) {
          return std::ranges::binary_search(old_ring->addresses, address);
        });
      }
      return known->second;
    });
  });
}

}  // namespace settled::rules

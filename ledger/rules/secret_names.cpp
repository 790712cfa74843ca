#include "ledger/rules/secret_names.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>

#include "ledger/check.h"
#include "ledger/rules/secrets.h"

namespace settled::rules {
namespace {

constexpr std::size_t max_plain_name_units = 256;
constexpr std::size_t max_plain_name_bytes = 3 * max_plain_name_units;

// Lowercase text with the set of its letters. Every name is compared with some fifty words, and
// the sets rule out nearly all of them in one instruction each.
class NameWord {
 public:
  consteval NameWord(const char* text) : NameWord(std::string_view(text)) {}  // NOLINT(*explicit*)
  constexpr explicit NameWord(std::string_view text) : text_(text) {
    for (const unsigned char c : text) letters_ |= 1U << (c % 32U);
  }

  bool is(const NameWord& word) const { return letters_ == word.letters_ && text_ == word.text_; }
  bool contains(const NameWord& word) const {
    return (word.letters_ & ~letters_) == 0 && text_.contains(word.text_);
  }
  bool ends_with(std::string_view suffix) const { return text_.ends_with(suffix); }

  bool is_any(std::span<const NameWord> words) const {
    return std::ranges::any_of(words, [this](const NameWord& word) { return is(word); });
  }
  bool contains_any(std::span<const NameWord> words) const {
    return std::ranges::any_of(words, [this](const NameWord& word) { return contains(word); });
  }

 private:
  std::string_view text_;
  std::uint32_t letters_ = 0;
};

// clang-format off
constexpr auto secret_name_parts = std::to_array<NameWord>({
    "password", "passwd", "secret", "apikey", "privatekey", "credential", "totp", "backupcode",
    "subscriptionkey"});

constexpr auto secret_whole_names = std::to_array<NameWord>({
    "pwd", "pass", "passphrase", "cookie", "setcookie", "cookievalue", "auth", "authorization",
    "proxyauthorization", "bearer", "jwt", "otp", "pin", "cvv", "cvc", "sid", "sessionid", "salt",
    "iv", "nonce", "hmac", "signature", "encryptionkey", "decryptionkey", "symmetrickey",
    "asymmetrickey", "token", "idtoken", "accesstoken", "refreshtoken", "sessiontoken",
    "oauthtoken", "authtoken", "bearertoken"});

// These speak of a language model's tokens.
constexpr auto model_token_name_parts = std::to_array<NameWord>({
    "tokenizer", "tokencount", "tokenusage", "tokenlimit", "tokentype", "tokensdetails",
    "tokensused", "tokensleft", "tokensremaining"});
// clang-format on

// For each byte, its lowercase form, or zero if names are compared without it.
constexpr auto folded_name_bytes = [] {
  std::array<char, 256> folded{};
  for (int c = 0; c < 256; ++c) {
    folded[c] = static_cast<char>('A' <= c && c <= 'Z' ? c - 'A' + 'a' : c);
  }
  for (const unsigned char c : std::string_view("-_. \t\n\v\f\r")) folded[c] = 0;
  return folded;
}();

NameMeaning meaning_of_folded_name(const NameWord& name) {
  const bool has_token = name.contains("token");
  if (has_token && (name.ends_with("tokens") || name.contains_any(model_token_name_parts))) {
    return NameMeaning::nothing;
  }
  if (name.contains_any(secret_name_parts) || name.is_any(secret_whole_names)) {
    return NameMeaning::secret;
  }
  if (has_token) return NameMeaning::secret_if_string;
  return name.is("accesskey") ? NameMeaning::access_key : NameMeaning::nothing;
}

// `DB_PASS` and `signing-key`, by their last words. nginx's `proxy_pass` is an address.
bool ends_in_secret_words(std::string_view name) {
  static const RE2 ending(
      "(?i)(?:[_.-](?:pass|pwd|passphrase)|(?:^|[_.-])(?:app|signing|master|account|encryption)[_.-"
      "]?key)$");
  static const RE2 nginx("(?i)(?:proxy|fastcgi|uwsgi|grpc)_pass");
  return RE2::PartialMatch(name, ending) && !RE2::FullMatch(name, nginx);
}

std::size_t name_code_units(std::string_view name) {
  std::size_t units = 0;
  for (const unsigned char c : name) {
    if (c < 0x80 || c >= 0xC0) ++units;  // Begins a character,
    if (c >= 0xF0) ++units;              // which needs a surrogate pair.
  }
  return units;
}

}  // namespace

bool is_named_like_credential(std::string_view name) {
  if (name.size() > max_plain_name_units && name_code_units(name) > max_plain_name_units) {
    return true;
  }
  return secret_in_text(name).has_value();
}

NameMeaning meaning_of_name(std::string_view name) {
  SETTLED_CHECK(name.size() <= max_plain_name_bytes);
  std::array<char, max_plain_name_bytes> buffer;
  std::size_t size = 0;
  unsigned all_bits = 0;
  for (const unsigned char c : name) {
    buffer[size] = folded_name_bytes[c];
    size += folded_name_bytes[c] != 0 ? 1 : 0;
    all_bits |= c;
  }
  const std::string_view folded(buffer.data(), size);
  if (all_bits < 0x80) {
    const NameMeaning meaning = meaning_of_folded_name(NameWord(folded));
    const bool may_end_so = folded.ends_with("key") || folded.ends_with("pass") ||
                            folded.ends_with("pwd") || folded.ends_with("phrase");
    return meaning == NameMeaning::nothing && may_end_so && ends_in_secret_words(name)
               ? NameMeaning::secret_if_string
               : meaning;
  }

  static const RE2 unicode_space(R"([\pZ\x{FEFF}])");
  std::string without_spaces(folded);
  RE2::GlobalReplace(&without_spaces, unicode_space, "");
  return meaning_of_folded_name(NameWord(without_spaces));
}

}  // namespace settled::rules

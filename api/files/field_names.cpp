#include "api/files/field_names.h"

#include <re2/re2.h>

#include "ledger/rules/secret_names.h"
#include "ledger/rules/secrets.h"

namespace settled::files {
namespace {

rules::NameMeaning meaning_of_field(std::string_view name) {
  return is_unfit_to_show(name) ? rules::NameMeaning::secret : rules::meaning_of_name(name);
}

}  // namespace

bool names_a_version(std::string_view name) {
  static const RE2 version("(?:^|[^a-zA-Z])(?i:version)|Version");
  return RE2::PartialMatch(name, version);
}

bool names_a_quantity(std::string_view name) {
  static const RE2 quantity(
      "(?i)price|cost|amount|fee|tax|budget|rate|ratio|factor|multiplier|weight|scale|percent|"
      "threshold|limit|conversion|temperature|delay|duration|cpu|memory|width|height|latitude|"
      "longitude");
  return !names_a_version(name) && (RE2::PartialMatch(name, quantity) || names_a_measure(name));
}

bool names_a_secret(std::string_view name) {
  return meaning_of_field(name) == rules::NameMeaning::secret;
}

bool names_a_secret_text(std::string_view name) {
  const rules::NameMeaning meaning = meaning_of_field(name);
  return meaning == rules::NameMeaning::secret || meaning == rules::NameMeaning::secret_if_string;
}

bool names_a_measure(std::string_view name) {
  static const RE2 measure(
      "(?i)(?:length|size|count|ttl|timeout|interval|lifetime|expiry|max[_. -]?age|attempts|"
      "retries|rounds|iterations|seconds|minutes|hours|days)$");
  static const RE2 account("(?i)account$");
  return RE2::PartialMatch(name, measure) && !RE2::PartialMatch(name, account);
}

bool is_unfit_to_show(std::string_view name) {
  constexpr std::size_t longest_name = 256;
  return name.size() > longest_name || rules::secret_in_text(name).has_value();
}

}  // namespace settled::files

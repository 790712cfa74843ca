#include "ledger/rules/ids.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <boost/url/encode.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <ranges>

#include "ledger/json/trim.h"

namespace settled::rules {
namespace {

std::vector<std::string_view> segments_of(std::string_view id) {
  std::vector<std::string_view> segments;
  for (const auto segment : std::views::split(id, '/')) {
    segments.emplace_back(segment.begin(), segment.end());
  }
  return segments;
}

// Such an id is safe as it stands in a URL path, a file name and a terminal.
bool is_path_id(std::string_view id) {
  if (id.front() == ' ' || id.back() == ' ') return false;
  for (const auto segment : std::views::split(id, '/')) {
    const std::string_view name(segment.begin(), segment.end());
    if (name.empty() || name == "." || name == "..") return false;
  }
  if (std::ranges::all_of(id, [](char c) { return c >= ' ' && c <= '~'; })) return true;
  static const RE2 invisible(R"([\p{Cc}\p{Cf}\p{Zl}\p{Zp}])");
  return !RE2::PartialMatch(id, invisible);
}

// As ECMAScript's encodeURIComponent.
std::string uri_component(std::string_view text) {
  return boost::urls::encode(
      text, boost::urls::unreserved_chars + boost::urls::grammar::lut_chars("!*'()"));
}

// What a part of this form must be, if `text` is not that.
std::optional<std::string_view> part_fault(IdPart::Form form, std::string_view text) {
  static const RE2 slug("[a-z0-9]+(-[a-z0-9]+)*");
  static const RE2 word(R"([^/\\ \x00-\x1f\x7f]{1,128})");
  constexpr std::size_t longest_slug = 64;
  if (form == IdPart::Form::slug && (text.size() > longest_slug || !RE2::FullMatch(text, slug))) {
    return "1 to 64 lowercase letters and digits, with single hyphens between them";
  }
  if (form == IdPart::Form::word && (!RE2::FullMatch(text, word) || !is_path_id(text))) {
    return "1 to 128 characters without `/`, `\\`, spaces or control characters";
  }
  if (form == IdPart::Form::encoded) {
    // With a slug before it, it must fit the 600 characters of an id among a call's arguments.
    constexpr std::size_t longest_encoded = 600 - longest_slug - 1;
    if (text.size() > longest_encoded) return "at most 535 characters once it is percent-encoded";
    const auto encoded = boost::urls::make_pct_string_view(text);
    const std::string name = encoded ? encoded->decode() : "";
    if (name.empty() || uri_component(name) != text || secret_in_text(name) || !is_path_id(text)) {
      return "a name as encodeURIComponent writes it, such as Team%20key";
    }
  }
  return std::nullopt;
}

Decision<> check_id_parts(const Kind& kind, std::string_view id) {
  const std::vector<std::string_view> segments = segments_of(id);
  std::string hint;
  if (segments.size() != kind.id_parts.size()) {
    hint = fmt::format("It is <{}>.",
                       fmt::join(kind.id_parts | std::views::transform(&IdPart::field), ">/<"));
  }
  for (std::size_t i = 0; hint.empty() && i < segments.size(); ++i) {
    if (const auto fault = part_fault(kind.id_parts[i].form, segments[i])) {
      hint = fmt::format("Its {} is {}.", kind.id_parts[i].field, *fault);
    }
  }
  if (hint.empty()) return {};
  Refusal refusal = invalid_id(std::move(hint));
  if (const auto code = json::text(kind.definition, "idRefusal"); !code.empty())
    refusal.code = code;
  return std::unexpected(std::move(refusal));
}

// What an id of this form must be, if `id` is not that.
std::optional<std::string_view> id_fault(IdForm form, std::string_view id) {
  static const RE2 kind_name("[a-z][a-z0-9_-]{0,63}");
  static const RE2 opaque("[A-Za-z0-9_-]{1,64}");
  if (form == IdForm::none && !id.empty()) return "There is only one of it: leave out `id`.";
  if (form == IdForm::name && !RE2::FullMatch(id, kind_name)) {
    return "A kind's name is a lowercase letter, then up to 63 lowercase letters, digits, - or _.";
  }
  if (form == IdForm::opaque && !RE2::FullMatch(id, opaque)) {
    return "Use 1 to 64 letters, digits, - or _. An id stays in the history for ever, so prefer "
           "one that names no person, such as m-042.";
  }
  if (form == IdForm::path && !is_path_id(id)) {
    return "An id has no control or invisible characters, no space at either end, and no empty, "
           "`.` or `..` part between slashes.";
  }
  return std::nullopt;
}

}  // namespace

Refusal invalid_id(std::string hint) {
  return {Category::validation, "SETTINGS_ID_INVALID", "The id does not fit this kind.",
          std::move(hint)};
}

Decision<> check_id(const Kind& kind, std::string_view id) {
  if (kind.ids != IdForm::none && id.empty()) {
    return std::unexpected(Refusal{Category::validation, "SETTINGS_ID_REQUIRED",
                                   "Resources of this kind have an id.", "Add `id`."});
  }
  if (kind.ids == IdForm::parts) return check_id_parts(kind, id);
  if (const auto fault = id_fault(kind.ids, id))
    return std::unexpected(invalid_id(std::string(*fault)));
  return {};
}

std::string carried_id(const Kind& kind, const json::Value& config) {
  if (!json::flag(kind.definition, "configNamesId")) return "";
  std::string id;
  for (const IdPart& part : kind.id_parts) {
    const bool encodes = part.form == IdPart::Form::encoded;
    const std::string_view given = json::text(config, part.field);
    const std::string_view text = encodes ? json::trimmed(given) : given;
    if (text.empty()) return "";
    if (!id.empty()) id += '/';
    // Encoding would hide a secret from the check of ids.
    id += encodes && !secret_in_text(text) ? uri_component(text) : std::string(text);
  }
  return id;
}

json::Object id_fields(const Kind& kind, std::string_view id) {
  json::Object fields;
  for (const std::string_view segment : segments_of(id)) {
    const std::string& field = kind.id_parts.at(fields.size()).field;
    fields[field] = segment;
  }
  return fields;
}

}  // namespace settled::rules

#include "ledger/json/schema_format.h"

#include <arpa/inet.h>
#include <re2/re2.h>

#include <array>
#include <chrono>
#include <string>

#include "ledger/json/ecmascript_regex.h"
#include "ledger/json/web_address.h"

namespace settled::json::schema {
namespace {

template <typename... Captures>
bool whole_match(std::string_view text, const RE2& shape, Captures*... captures) {
  return RE2::FullMatch({text.data(), text.size()}, shape, captures...);
}

bool is_address(int family, std::string_view text) {
  in6_addr address{};
  return text.size() < INET6_ADDRSTRLEN && !text.contains('\0') &&
         inet_pton(family, std::string(text).c_str(), &address) == 1;
}

bool is_ipv4(std::string_view text) { return is_address(AF_INET, text); }
bool is_ipv6(std::string_view text) { return is_address(AF_INET6, text); }

// RFC 1123.
bool is_hostname(std::string_view text) {
  static const std::string label = "[[:alnum:]](?:[[:alnum:]-]{0,61}[[:alnum:]])?";
  static const RE2 shape(label + R"((?:\.)" + label + ")*");
  return text.size() <= 253 && whole_match(text, shape);
}

// RFC 5321's mailbox, without quoted names and address literals.
bool is_email(std::string_view text) {
  static const std::string atom = "[[:alnum:]!#$%&'*+/=?^_`{|}~-]+";
  static const RE2 local_part(atom + R"((?:\.)" + atom + ")*");
  const std::size_t at = text.find('@');
  return at <= 64 && whole_match(text.substr(0, at), local_part) &&
         is_hostname(text.substr(at + 1));
}

// RFC 3986's URI, which has a scheme.
bool is_uri(std::string_view text) {
  static const RE2 shape([] {
    const auto run_with = [](const std::string& extra) {
      return "(?:[" + extra + "[:alnum:]._~!$&'()*+,;=-]|%[[:xdigit:]]{2})*";
    };
    const std::string authority =
        "(?:" + run_with(":") + R"(@)?(?:\[[[:xdigit:]:.]+\]|)" + run_with("") + R"()(?::\d*)?)";
    const std::string path = run_with(":@/");
    const std::string query = run_with(":@/?");
    const std::string after_no_authority =
        "/?(?:(?:[[:alnum:]:@._~!$&'()*+,;=-]|%[[:xdigit:]]{2})" + path + ")?";
    return "[[:alpha:]][[:alnum:]+.-]*:(?://" + authority + "(?:/" + path + ")?|" +
           after_no_authority + R"()(?:\?)" + query + ")?(?:#" + query + ")?";
  }());
  if (!whole_match(text, shape)) return false;
  const std::size_t bracket = text.find('[');
  return bracket == std::string_view::npos ||
         is_ipv6(text.substr(bracket + 1, text.find(']') - bracket - 1));
}

bool is_endpoint(std::string_view text) {
  const std::optional<WebAddress> address = WebAddress::parse(text);
  return address && (address->is_https || address->reach != Reach::internet) && is_uri(text);
}

bool is_uuid(std::string_view text) {
  static const RE2 shape("[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}");
  return whole_match(text, shape);
}

// RFC 3339's full-date.
bool is_date(std::string_view text) {
  static const RE2 shape(R"((\d{4})-(\d\d)-(\d\d))");
  int year = 0;
  int month = 0;
  int day = 0;
  return whole_match(text, shape, &year, &month, &day) &&
         (std::chrono::year(year) / month / day).ok();
}

// RFC 3339's date-time. A leap second can only be the last of a UTC day.
bool is_date_time(std::string_view text) {
  static const RE2 shape(R"([Tt]([01]\d|2[0-3]):([0-5]\d):([0-5]\d|60)(?:\.\d+)?)"
                         R"(([Zz]|[+-](?:[01]\d|2[0-3]):[0-5]\d))");
  constexpr std::size_t date_length = 10;
  constexpr int minutes_a_day = 24 * 60;
  int hour = 0;
  int minute = 0;
  int second = 0;
  std::string zone;
  if (!is_date(text.substr(0, date_length)) ||
      !whole_match(text.substr(date_length), shape, &hour, &minute, &second, &zone)) {
    return false;
  }
  if (second < 60) return true;
  const int offset =
      zone.size() == 1 ? 0 : std::stoi(zone.substr(1)) * 60 + std::stoi(zone.substr(4));
  const int utc_minute = hour * 60 + minute + (zone.front() == '-' ? offset : -offset);
  return (utc_minute + 1) % minutes_a_day == 0;
}

constexpr std::array known_formats{
    Format{"date", "a date such as 2026-01-31", is_date},
    Format{"date-time", "an RFC 3339 time such as 2026-01-31T09:30:00Z", is_date_time},
    Format{"email", "an email address such as name@example.com", is_email},
    Format{"endpoint", "an https URL, or an http URL of a private or loopback host", is_endpoint},
    Format{"hostname", "a host name such as db.example.com", is_hostname},
    Format{"ipv4", "an IPv4 address such as 192.0.2.1", is_ipv4},
    Format{"ipv6", "an IPv6 address such as 2001:db8::1", is_ipv6},
    Format{"regex", "an ECMAScript regular expression without nested repetition such as (a+)+",
           is_tame_regex},
    Format{"uri", "a URI with a scheme, such as https://example.com/path", is_uri},
    Format{"uuid", "a UUID: hex digits in groups of 8-4-4-4-12", is_uuid},
};

}  // namespace

std::span<const Format> formats() { return known_formats; }

}  // namespace settled::json::schema

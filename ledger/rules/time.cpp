#include "ledger/rules/time.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <chrono>

namespace settled::rules {

namespace chrono = std::chrono;

std::optional<Micros> parse_time(std::string_view text, DayEdge edge) {
  static const RE2 form(
      R"((\d{4})-(\d\d)-(\d\d)(?:[Tt ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d|60)(?:\.(\d{1,9}))?)?)"
      R"((?:[Zz]|([+-])([01]\d|2[0-3]):?([0-5]\d)))?)");
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  std::string hour, minute, second, fraction, sign, offset_hour, offset_minute;  // NOLINT
  if (!RE2::FullMatch(text, form, &year, &month, &day, &hour, &minute, &second, &fraction, &sign,
                      &offset_hour, &offset_minute)) {
    return std::nullopt;
  }
  const chrono::year_month_day date{chrono::year(year), chrono::month(month), chrono::day(day)};
  if (!date.ok()) return std::nullopt;

  const auto number = [](const std::string& digits) {
    return digits.empty() ? 0 : std::stoi(digits);
  };
  chrono::microseconds time = chrono::sys_days(date).time_since_epoch();
  if (hour.empty() && edge == DayEdge::end) time += chrono::days(1) - chrono::microseconds(1);
  fraction.resize(6, '0');
  time += chrono::hours(number(hour)) + chrono::minutes(number(minute)) +
          chrono::seconds(number(second)) + chrono::microseconds(number(fraction));
  const chrono::minutes offset =
      chrono::hours(number(offset_hour)) + chrono::minutes(number(offset_minute));
  return (sign == "-" ? time + offset : time - offset).count();
}

std::string format_time(Micros time) {
  const chrono::sys_time<chrono::microseconds> moment{chrono::microseconds(time)};
  const auto midnight = chrono::floor<chrono::days>(moment);
  const chrono::year_month_day date(midnight);
  const chrono::hh_mm_ss clock(moment - midnight);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     clock.subseconds().count());
}

}  // namespace settled::rules

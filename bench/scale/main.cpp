// Times reads of the past at ten thousand events and at a million. docs/performance.md has the
// method.
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <span>

#include "bench/scale/sample_ledger.h"

namespace settled::bench {
namespace {

// In `arguments`, each call has a new draw for $KEY, and for $AT, an event after all keys were
// made. $TIME is that event's time, $NEXT a point 50 events later, and $END the newest event.
struct Case {
  std::string_view name;
  std::string_view capability;
  std::string_view arguments;
  std::string_view who = "owner";
  int calls = 201;
};

// clang-format off
constexpr std::array few_key_cases{
    Case{"History: newest page", "get_history", "{}"},
    Case{"History: page at a random time", "get_history", R"({"to":"$TIME"})"},
    Case{"History: key", "get_history", R"({"key":"$KEY","limit":5})"},
    Case{"History: kind", "get_history", R"({"kind":"flag","to":$AT})"},
    Case{"History: e-mail address", "get_history", R"({"actor":"cy@example.com","to":$AT})"},
    Case{"History: outcome", "get_history", R"({"outcome":"stopped","to":$AT})"},
    Case{"History: via, risk, outcome, type", "get_history", R"({"via":"mcp","risk":"high","outcome":"applied","type":"batch","to":$AT})"},
    Case{"History: the same four, no match", "get_history", R"({"via":"mcp","risk":"low","outcome":"applied","type":"batch"})"},
    Case{"History: actor and kind, no match", "get_history", R"({"actor":"ann","kind":"flag"})"},
    Case{"History: busy key and actor, no match", "get_history", R"({"key":"service/hot","actor":"bot"})"},
    Case{"History: only the oldest match", "get_history", R"({"via":"console","risk":"critical"})"},
    Case{"History: a caller who sees only the oldest", "get_history", "{}", "narrow"},
    Case{"Past read", "get_settings", R"({"kinds":["service"],"ids":["$ID"],"at":$AT})"},
    Case{"Past read, by time", "get_settings", R"({"kinds":["service"],"ids":["$ID"],"at":"$TIME"})"},
    Case{"Past listing", "get_settings", R"({"kinds":["service"],"at":$AT})"},
    Case{"Diff over 50 events", "diff_settings", R"({"from":$AT,"to":$NEXT})"},
    Case{"Diff from a random point", "diff_settings", R"({"from":$AT})"},
    Case{"Blame, repeated", "blame_setting", R"({"key":"service/hot","at":$AT})"},
    Case{"Blame, a key's first", "blame_setting", R"({"key":"$KEY"})", "owner", 21},
    Case{"Undo one event", "plan_revert", R"({"undo":[$AT]})"},
    Case{"Activity", "get_activity", R"({"from":1,"to":$END})"},
    Case{"Activity, for an agent", "get_activity", R"({"from":1,"to":$END})", "agent"},
    Case{"Proposals: newest page", "list_proposals", "{}"},
    Case{"Proposals: pending", "list_proposals", R"({"status":"pending"})"},
    Case{"Proposals: only the oldest match", "list_proposals", R"({"status":"expired"})"},
};
constexpr std::array many_key_cases{
    Case{"Many keys: listing at a random point", "get_settings", R"({"kinds":["service"],"at":$AT})"},
    Case{"Many keys: listing at event 200", "get_settings", R"({"kinds":["service"],"at":200})"},
    Case{"Many keys: listing at event 5,000", "get_settings", R"({"kinds":["service"],"at":5000})", "owner", 21},
    Case{"Many keys: diff over 50 events", "diff_settings", R"({"from":$AT,"to":$NEXT})"},
};
// clang-format on

json::Value draw_arguments(std::string text, const SampleLedger& ledger, std::mt19937_64& random) {
  constexpr Seq first_point = 3000;
  const Seq at = first_point + (random() % (ledger.size() - first_point - 50));
  const std::string key = SampleLedger::nth_key(random() % SampleLedger::key_count);
  const auto fill = [&](std::string_view name, const auto& value) {
    if (const std::size_t place = text.find(name); place != std::string::npos)
      text.replace(place, name.size(), fmt::to_string(value));
  };
  fill("$KEY", key);
  fill("$ID", rules::id_of(key));
  fill("$AT", at);
  fill("$NEXT", at + 50);
  fill("$END", ledger.size());
  if (text.contains("$TIME")) fill("$TIME", ledger.time_of(at));
  return json::parse_trusted(text);
}

// The median microseconds for each ledger. They take turns, since a machine's speed drifts.
std::array<double, 2> measure(const Case& each, std::span<SampleLedger, 2> ledgers,
                              std::mt19937_64& random) {
  std::array<std::vector<double>, 2> times;
  for (int i = 0; i < 2 * each.calls; ++i) {
    SampleLedger& ledger = ledgers[i % 2];
    json::Value arguments = draw_arguments(std::string(each.arguments), ledger, random);
    const auto start = std::chrono::steady_clock::now();
    ledger.call(each.who, each.capability, std::move(arguments));
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    times.at(i % 2).push_back(time.count());
  }
  for (auto& list : times) std::ranges::sort(list);
  return {times[0][each.calls / 2], times[1][each.calls / 2]};
}

void compare_sizes(const std::filesystem::path& folder, Mix mix, std::span<const Case> cases) {
  std::array ledgers{SampleLedger(folder / "small", mix, 10'000),
                     SampleLedger(folder / "large", mix, 1'000'000)};
  std::mt19937_64 random(cases.size());
  std::vector<std::array<double, 2>> as_written;
  for (const Case& each : cases) as_written.push_back(measure(each, ledgers, random));
  for (SampleLedger& ledger : ledgers) ledger.restart();
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto [small, large] = measure(cases[i], ledgers, random);
    fmt::print("| {} | {:.0f} | {:.0f} | {:.1f}× | {:.0f} | {:.0f} | {:.1f}× |\n", cases[i].name,
               small, large, large / small, as_written[i][0], as_written[i][1],
               as_written[i][1] / as_written[i][0]);
  }
}

}  // namespace
}  // namespace settled::bench

// NOLINTNEXTLINE(bugprone-exception-escape): any failure ends the run.
int main(int argc, char** argv) {
  namespace bench = settled::bench;
  if (argc != 2) {
    fmt::print(stderr, "Usage: scale EMPTY-FOLDER\n");
    return 2;
  }
  spdlog::set_level(spdlog::level::warn);
  const std::filesystem::path scratch = argv[1];
  std::puts(
      "| Call, in µs | 10,000 | 1 million | Ratio | As written: 10,000 | 1 million | Ratio |");
  std::puts("|---|--:|--:|--:|--:|--:|--:|");
  bench::compare_sizes(scratch / "few", bench::Mix::few_keys, bench::few_key_cases);
  bench::compare_sizes(scratch / "many", bench::Mix::many_keys, bench::many_key_cases);
}

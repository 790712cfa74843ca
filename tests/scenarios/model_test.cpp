#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <ranges>
#include <set>

#include "tests/scenarios/deployment.h"

namespace settled::testing {
namespace {

// A config is some of these fields, each a small number.
constexpr std::array model_paths{"/a", "/b", "/in/c"};
using ModelConfig = std::map<std::string, int>;
using ModelState = std::map<std::string, ModelConfig>;

json::Value config_json(const ModelConfig& fields) {
  json::Object config{{"in", json::Object{{"fixed", 0}}}};
  for (const auto& [path, value] : fields)
    (path == "/in/c" ? config["in"].as_object()["c"] : config[path.substr(1)]) = value;
  return config;
}

template <class Map>
std::optional<typename Map::mapped_type> value_in(const Map& map, const std::string& name) {
  const auto found = map.find(name);
  return found == map.end() ? std::nullopt : std::optional(found->second);
}

template <class Map>
void put_in(Map& map, const std::string& name, std::optional<typename Map::mapped_type> value) {
  map.erase(name);
  if (value) map.emplace(name, *value);
}

struct ModelEvent {
  ModelState state;  // Afterwards.
  std::set<std::string> keys;
  std::map<std::string, std::string> facets;  // What each filter of the history must say to match.
};

// Random batches, and a model that simply keeps a copy of everything after each event. The kind
// `item` has low risk, and `vault` has high risk and is for admins.
class Model : public ::testing::TestWithParam<unsigned> {
 protected:
  static constexpr std::array keys{"item/0/a", "item/0/b", "item/1/a", "item/1/b", "vault/a"};

  void SetUp() override {
    credentials["owner"] = json::text(deployment.founded(), "ownerKey");
    const json::Value batch = json::parse_trusted(R"({"kind/item":{"schema":{}},
        "kind/vault":{"schema":{},"baseRisk":"high","read":"admin","write":"admin"},
        "member/ann":{"email":"ann@example.com","role":"admin"},
        "member/dev":{"email":"dev@example.com","role":"developer"}})");
    call("apply_settings", deployment.apply_arguments(credentials["owner"], batch.as_object()));
    add_key("ann", {{"member", "ann@example.com"}});
    add_key("dev", {{"member", "dev@example.com"}});
    add_key("narrow", {{"prefixes", json::Array{"item/0/"}}});
    first = events.size();
  }

  void add_key(const std::string& name, json::Object arguments) {
    arguments.insert({{"class", "person"}, {"name", name}});
    const json::Value answer = call("create_key", std::move(arguments));
    credentials[name] = json::text(answer, "key");
    events.resize(answer.at("seq").to_number<Seq>() + 1);
  }

  json::Value call(std::string_view capability, json::Value arguments,
                   const std::string& who = "owner") {
    return deployment.call(credentials.at(who), capability, std::move(arguments));
  }

  template <class Choices>
  std::string any_of(const Choices& choices) {
    return choices.at(random() % choices.size());
  }
  Seq any_event() { return first + (random() % (events.size() - first)); }
  std::string any_reader() { return any_of(std::array{"owner", "dev", "narrow"}); }

  static bool reads(std::string_view who, std::string_view key) {
    return who == "owner" || key.starts_with(who == "dev" ? "item/" : "item/0/");
  }

  std::optional<ModelConfig> config_at(Seq seq, const std::string& key) const {
    return value_in(events[seq].state, key);
  }

  std::optional<ModelConfig> varied(const std::string& key) {
    if (random() % 7 == 0) return std::nullopt;
    ModelConfig config = config_at(events.size() - 1, key).value_or(ModelConfig());
    const int value = static_cast<int>(random() % 4);
    if (random() % 8 != 0)
      put_in(config, any_of(model_paths), value == 0 ? std::nullopt : std::optional(value));
    return config;
  }

  void apply_random_batch() {
    const std::string who = any_of(std::array{"owner", "ann"});
    const std::string via = any_of(std::array{"rest", "cli"});
    const bool stops = random() % 6 == 0;
    ModelEvent event{.state = events.back().state};
    json::Object batch;
    for (auto left = 1 + random() % 3; left > 0; --left) event.keys.insert(any_of(keys));
    for (const std::string& key : event.keys) {
      const auto config = varied(key);
      batch[key] = config ? config_json(*config) : json::Value();
      if (!stops) put_in(event.state, key, config);
    }
    json::Object arguments = deployment.apply_arguments(credentials[who], batch);
    if (stops) arguments["expected"].at(batch.begin()->key()) = "stale";
    arguments["reason"] = fmt::format("reason {}", events.size());
    const json::Value answer =
        deployment.call(credentials[who], "apply_settings", arguments, named<Channel>(via).value());
    ASSERT_EQ(answer.at("seq").to_number<Seq>(), events.size());

    // The index is under test here, and not how a risk or a time comes about.
    const json::Value recorded = call("get_history", {{"limit", 1}}).at("events").at(0);
    times[events.size()] = json::text(recorded, "time");
    event.facets = {{"actor", who + "@example.com"},
                    {"via", via},
                    {"type", "batch"},
                    {"outcome", stops ? "stopped" : "applied"},
                    {"risk", std::string(json::text(recorded, "risk"))}};
    events.push_back(std::move(event));
  }

  // The event as a number or as its time.
  json::Value point(Seq seq) {
    return random() % 2 == 0 ? json::Value(seq) : json::Value(times[seq]);
  }

  void check_listing() {
    const Seq seq = any_event();
    const std::string who = any_reader();
    std::string expected;
    for (const auto& [key, config] : events[seq].state) {
      Seq revision = seq;
      while (config_at(revision - 1, key) == config) --revision;
      if (reads(who, key))
        expected += fmt::format("{} {} {}\n", key, revision, json::canonical(config_json(config)));
    }
    const json::Value answer =
        call("get_settings", {{"kinds", json::Array{"item", "vault"}}, {"at", point(seq)}}, who);
    std::string read;
    for (const json::Value& each : json::items(answer, "resources")) {
      read += fmt::format("{} {} {}\n", json::text(each, "key"), each.at("revision").as_int64(),
                          json::compact(each.at("config")));
    }
    EXPECT_EQ(read, expected) << who << " at " << seq;
  }

  static std::string modelled_difference(const std::optional<ModelConfig>& before,
                                         const std::optional<ModelConfig>& after) {
    if (!before || !after) return before ? "delete" : "create";
    std::string text = "update";
    for (const std::string path : model_paths) {
      const int was = value_in(*before, path).value_or(0);
      const int is = value_in(*after, path).value_or(0);
      if (was != is) text += fmt::format(" {} {} {}", path, was, is);
    }
    return text;
  }

  void check_diff() {
    const Seq from = any_event();
    const Seq to = any_event();
    const std::string who = any_reader();
    std::map<std::string, std::string> expected;
    for (const std::string key : keys) {
      if (reads(who, key) && config_at(from, key) != config_at(to, key))
        expected[key] = modelled_difference(config_at(from, key), config_at(to, key));
    }
    const json::Value answer =
        call("diff_settings", {{"from", point(from)}, {"to", point(to)}}, who);
    std::map<std::string, std::string> read;
    for (const json::Value& change : json::items(answer, "changes")) {
      std::string& text = read[std::string(json::text(change, "key"))] =
          json::text(change, "action");
      if (text != "update") continue;
      for (const json::Value& entry : json::items(change, "diff")) {
        const auto side = [&](std::string_view name) {
          return json::member(entry, name) != nullptr ? entry.at(name).as_int64() : 0;
        };
        text += fmt::format(" {} {} {}", json::text(entry, "path"), side("before"), side("after"));
      }
    }
    EXPECT_EQ(read, expected) << who << " from " << from << " to " << to;
  }

  void check_blame() {
    const Seq at = any_event();
    const std::string key = any_of(keys);
    const json::Value answer = call("blame_setting", {{"key", key}, {"at", point(at)}});
    auto config = config_at(at, key);
    if (!config) {
      EXPECT_EQ(json::text(answer, "code"), "SETTINGS_NOT_FOUND");
      return;
    }
    config->emplace("/in/fixed", 0);
    std::string expected;
    for (const auto& [path, value] : *config) {
      Seq seq = at;
      while (config_at(seq - 1, key) &&
             value_in(*config_at(seq - 1, key), path).value_or(0) == value)
        --seq;
      expected += fmt::format("{} {} {} {} reason {}\n", path, value, seq,
                              events[seq].facets["actor"], seq);
    }
    std::string read;
    for (const json::Value& field : json::items(answer, "fields")) {
      read += fmt::format("{} {} {} {} {}\n", json::text(field, "path"),
                          field.at("value").as_int64(), field.at("seq").as_int64(),
                          json::text(field.at("actor"), "email"), json::text(field, "reason"));
    }
    EXPECT_EQ(read, expected) << key << " at " << at;
  }

  static bool matches(const ModelEvent& event, const std::map<std::string, std::string>& filters,
                      std::string_view who) {
    const auto has_key = [&](std::string_view start) {
      return std::ranges::any_of(event.keys, [&](const std::string& key) {
        return key.starts_with(start) && reads(who, key);
      });
    };
    return has_key("") && std::ranges::all_of(filters, [&](const auto& filter) {
             const auto& [name, value] = filter;
             return name == "key" || name == "kind" ? has_key(value)
                                                    : event.facets.at(name) == value;
           });
  }

  void check_history() {
    const std::string who = any_reader();
    std::map<std::string, std::string> filters = events[any_event()].facets;
    for (auto& [name, value] : filters) value = events[any_event()].facets[name];
    filters["kind"] = any_of(std::array{"item", "vault"});
    if (const std::string key = any_of(keys); reads(who, key)) filters["key"] = key;
    std::erase_if(filters, [&](const auto& /*filter*/) { return random() % 3 != 0; });
    const Seq from = random() % 2 == 0 ? first : any_event();
    const Seq to = random() % 2 == 0 ? events.size() - 1 : any_event();
    std::vector<Seq> expected;
    for (Seq seq = to; seq >= from; --seq) {
      if (matches(events[seq], filters, who)) expected.push_back(seq);
    }
    json::Object arguments{{"from", point(from)}, {"to", point(to)}, {"limit", 20}};
    for (const auto& [name, value] : filters) arguments[name] = value;
    std::vector<Seq> read;
    do {
      const json::Value page = call("get_history", arguments, who);
      for (const json::Value& event : page.at("events").as_array())
        read.push_back(event.at("seq").to_number<Seq>());
      arguments["cursor"] = page.at("nextCursor");
    } while (!arguments["cursor"].is_null());
    EXPECT_EQ(read, expected) << who << " " << json::compact(arguments);
  }

  void check_activity() {
    const Seq from = any_event();
    const Seq to = std::max(from, any_event());
    const std::string who = any_of(std::array{"owner", "dev"});
    std::array<std::int64_t, 2> expected{};  // Low and high.
    for (Seq seq = from; seq <= to; ++seq) {
      const auto alters = [&](const std::string& key) {
        return reads(who, key) && config_at(seq, key) != config_at(seq - 1, key);
      };
      if (std::ranges::any_of(keys, alters)) ++expected.at(alters("vault/a") ? 1 : 0);
    }
    const json::Value answer =
        call("get_activity", {{"from", point(from)}, {"to", point(to)}, {"buckets", 3}}, who);
    std::array<std::int64_t, 2> read{};
    for (const json::Value& bucket : json::items(answer, "buckets")) {
      read[0] += bucket.at("low").as_int64();
      read[1] += bucket.at("high").as_int64();
    }
    EXPECT_EQ(read, expected) << who << " from " << from << " to " << to;
  }

  // Undoes one key's part of the events. `taken` has the fields that are no longer theirs.
  void model_undo(const std::string& key, const std::set<Seq>& undone, bool overwrite,
                  ModelState& state, std::set<std::string>& conflicts) const {
    std::set<std::string> taken;
    for (const Seq seq : undone | std::views::reverse) {
      const auto before = config_at(seq - 1, key);
      const auto after = config_at(seq, key);
      const auto now = value_in(state, key);
      const auto is_free = [&](const std::string& path, bool is_blocked, const auto& was,
                               const auto& became, const auto& is) {
        if (was == became) return false;
        if (overwrite || (is == became && !is_blocked)) return true;
        taken.insert(path);
        if (is != was) conflicts.insert(key + path);
        return false;
      };
      if (!before || !after || !now) {
        if (is_free("", !taken.empty(), before, after, now)) put_in(state, key, before);
        continue;
      }
      for (const std::string path : model_paths) {
        if (is_free(path, taken.contains("") || taken.contains(path), value_in(*before, path),
                    value_in(*after, path), value_in(*now, path)))
          put_in(state[key], path, value_in(*before, path));
      }
    }
  }

  void expect_revert(const json::Object& arguments, const ModelState& wanted,
                     const std::set<std::string>& conflicts) {
    SCOPED_TRACE(json::compact(arguments));
    std::string expected;
    for (const std::string key : keys) {
      const auto config = value_in(wanted, key);
      if (config != config_at(events.size() - 1, key))
        expected +=
            fmt::format("{} {}\n", key, config ? json::canonical(config_json(*config)) : "");
    }
    const json::Value answer = call("plan_revert", arguments);
    std::string read;
    for (const json::Value& change : json::items(answer, "changes")) {
      const json::Value* config = json::member(change, "config");
      read += fmt::format("{}/{} {}\n", json::text(change, "kind"), json::text(change, "id"),
                          config != nullptr ? json::canonical(*config) : "");
    }
    EXPECT_EQ(read, expected);
    std::set<std::string> reported;
    for (const json::Value& conflict : json::items(answer, "conflicts")) {
      if (json::text(conflict, "code") == "NOTHING_TO_UNDO") continue;
      reported.insert(
          fmt::format("{}{}", json::text(conflict, "key"), json::text(conflict, "path")));
    }
    EXPECT_EQ(reported, conflicts);
    EXPECT_TRUE(json::flag(answer.at("plan"), "ok"));
  }

  void check_reverts() {
    const Seq to = any_event();
    expect_revert({{"to", point(to)}}, events[to].state, {});

    const Seq since = std::max(any_event(), any_event());
    const bool by_credential = random() % 2 == 0;
    const bool overwrite = random() % 4 == 0;
    std::set<Seq> undone;
    for (Seq seq = since; seq < events.size(); ++seq) {
      if (by_credential ? events[seq].facets["actor"] == "ann@example.com"
                        : seq == since || random() % 3 != 0)
        undone.insert(seq);
    }
    ModelState wanted = events.back().state;
    std::set<std::string> conflicts;
    for (const std::string key : keys) model_undo(key, undone, overwrite, wanted, conflicts);
    json::Object arguments{{"undo", json::Array(undone.begin(), undone.end())}};
    if (by_credential) arguments = {{"credential", "ann"}, {"since", point(since)}};
    arguments["overwrite"] = overwrite;
    expect_revert(arguments, wanted, conflicts);
  }

  // Whatever happened since, undoing all of it is the same as returning to the point before.
  void check_undoing_everything() {
    const Seq since = any_event();
    json::Array all;
    for (Seq seq = since; seq < events.size(); ++seq) all.emplace_back(seq);
    expect_revert({{"undo", all}}, events[since - 1].state, {});
  }

  Deployment deployment;
  std::map<std::string, std::string> credentials;
  std::mt19937 random{GetParam()};
  std::vector<ModelEvent> events;  // By seq.
  std::map<Seq, std::string> times;
  Seq first = 0;  // The first random batch.
};

TEST_P(Model, AgreesOnEveryWayToReadThePast) {
  for (int step = 1; step <= 150 && !HasFailure(); ++step) {
    apply_random_batch();
    // Each restart ends a tail, so that lists span memory and several files.
    if (step == 50) deployment.restart_without_projections();
    if (step % 20 == 0) deployment.restart();
    check_listing();
    check_diff();
    check_blame();
    check_history();
    check_history();
    check_activity();
    check_reverts();
    check_undoing_everything();
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Model, ::testing::Values(1, 2, 3));

}  // namespace
}  // namespace settled::testing

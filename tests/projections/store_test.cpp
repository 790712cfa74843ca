#include "projections/store/store.h"

#include <gtest/gtest.h>

#include <random>
#include <set>
#include <thread>

#include "tests/projections/open_store.h"
#include "tests/support/scratch_ledger.h"

namespace settled::projections {
namespace {

using testing::must;
using Listing = std::vector<std::pair<std::string, std::string>>;

// Each key's row is the seq that last named it. Its terms are itself and its first letter, which
// after `#` is counted.
void put_keys(const ledger::Event& event, RowWriter& rows) {
  for (const ledger::Change& change : event.changes) {
    rows.put(change.key, std::to_string(event.seq));
    rows.post(change.key, event.seq);
    rows.post(change.key.substr(0, 1), event.seq);
    rows.post_counted(fmt::format("#{}", change.key.front()), event.seq);
  }
}

// The same, but every seventh event erases its rows.
void fold_keys(const ledger::Event& event, RowWriter& rows) {
  put_keys(event, rows);
  if (event.seq % 7 != 0) return;
  for (const ledger::Change& change : event.changes) rows.erase(change.key);
}

ledger::Record record_naming(const std::vector<std::string>& keys, ledger::Frontier& tree) {
  ledger::Event event{.tenant = 7, .seq = tree.size() + 1};
  for (const std::string& key : keys) {
    event.changes.push_back({.key = key, .action = Action::remove});
  }
  return ledger::Record::make(event, event.seq, tree);
}

Listing list_rows(const Rows& rows, std::string_view prefix, std::string_view from,
                  std::size_t limit) {
  Listing listing;
  must(rows.scan(prefix, from, [&](std::string_view key, const Row& row) {
    listing.emplace_back(key, *row);
    return listing.size() < limit;
  }));
  return listing;
}

struct NaiveStore final : RowWriter {
  void put(std::string_view key, std::string value) override { rows[std::string(key)] = value; }
  void erase(std::string_view key) override { rows.erase(std::string(key)); }
  void post(std::string_view term, Seq seq) override { lists[std::string(term)].insert(seq); }

  Listing list(std::string_view prefix, std::string_view from, std::size_t limit) const {
    Listing listing;
    for (const auto& row : rows) {
      if (row.first.starts_with(prefix) && row.first >= from && listing.size() < limit) {
        listing.emplace_back(row);
      }
    }
    return listing;
  }

  Seq latest(const std::string& term, Seq at) {
    Seq found = 0;
    for (const Seq seq : lists[term]) found = seq <= at ? seq : found;
    return found;
  }

  std::map<std::string, std::string> rows;
  std::map<std::string, std::set<Seq>> lists;
};

// The parameter is the seed, and the events in a tail. The largest tails span several pages of a
// scan and several chunks of a list.
class StoreProperty : public ::testing::TestWithParam<std::size_t> {};

TEST_P(StoreProperty, AnswersAsANaiveModelDoes) {
  std::mt19937_64 random(GetParam());
  const auto any_key = [&] { return fmt::format("{}{}", "ab"[random() % 2], random() % 400); };
  const testing::ScratchFolder folder;
  const Store::Options options{.fold = fold_keys, .tail_events = GetParam(), .cache_bytes = 8000};
  std::optional<Store> store(must(open_store(folder.path(), options)));
  NaiveStore model;
  ledger::Frontier tree;

  const Seq events = std::min<Seq>(60 * GetParam(), 1500);
  for (Seq seq = 1; seq <= events; ++seq) {
    SCOPED_TRACE(seq);
    std::vector<std::string> keys(random() % 8);
    std::ranges::generate(keys, any_key);
    const std::string key = any_key();
    if (random() % 2 == 0) keys.push_back(key);
    must(store->get(key));  // Caches what the fold may outdate.
    const ledger::Record record = record_naming(keys, tree);
    must(store->fold({&record, 1}));
    fold_keys(record.event(), model);
    if (seq == events * 2 / 3) {
      store.reset();
      store.emplace(must(open_store(folder.path(), options)));
    }

    ASSERT_EQ(store->folded(7).seq, seq);
    for (const std::string& wanted : {key, any_key()}) {
      const Row row = must(store->get(wanted));
      ASSERT_EQ(row ? *row : "", model.rows.contains(wanted) ? model.rows.at(wanted) : "");
    }
    for (const std::string& term : {key, key.substr(0, 1)}) {
      const Seq at = random() % (seq + 2);
      ASSERT_EQ(must(store->latest(term, at)), model.latest(term, at)) << term << " at " << at;
      const std::vector<Seq> run = must(store->latest_run(term, at));
      const auto end = model.lists[term].upper_bound(at);
      ASSERT_EQ(run.empty(), end == model.lists[term].begin());
      ASSERT_TRUE(std::equal(run.rbegin(), run.rend(), std::reverse_iterator(end)));
    }
    const std::set<Seq>& counted = model.lists["#a"];
    const Seq until = random() % (seq + 1);
    ASSERT_EQ(must(store->count("#a", until)),
              std::distance(counted.begin(), counted.upper_bound(until)));
    if (seq % 5 != 0) continue;
    const std::string prefix = key.substr(0, random() % 3);
    const std::string from = random() % 2 == 0 ? prefix : key;
    const std::size_t limit = 1 + random() % 900;
    ASSERT_EQ(list_rows(*store, prefix, from, limit), model.list(prefix, from, limit));
  }
}

INSTANTIATE_TEST_SUITE_P(Tails, StoreProperty, ::testing::Values(1, 3, 40, 450));

TEST(Store, ReadersNeverSeeLessThanWasFolded) {
  constexpr Seq key_count = 150;
  const auto key_of = [](Seq seq) { return fmt::format("k{}", seq % key_count); };
  const testing::ScratchFolder folder;
  Store store = must(open_store(folder.path(), {.fold = put_keys, .tail_events = 20}));
  ledger::Frontier tree;
  const auto fold_until = [&](Seq size) {
    while (tree.size() < size) {
      const ledger::Record record = record_naming({key_of(tree.size() + 1)}, tree);
      must(store.fold({&record, 1}));
    }
  };
  fold_until(key_count);

  const auto read = [&](const std::stop_token& stop) {
    for (Seq round = 0; round == 0 || !stop.stop_requested(); ++round) {
      const Seq folded = store.folded(7).seq;
      const Seq seq = folded - round % key_count;
      ASSERT_GE(std::stoull(*must(store.get(key_of(seq)))), seq);
      ASSERT_EQ(must(store.latest(key_of(seq), folded)), seq);
      if (round % 16 != 0) continue;
      const Listing listing = list_rows(store, "k", "k", 2 * key_count);
      ASSERT_EQ(listing.size(), key_count);
      for (const auto& row : listing) ASSERT_GT(std::stoull(row.second) + key_count, folded);
    }
  };
  const std::jthread first(read);
  const std::jthread second(read);
  fold_until(2000);
}

TEST(Tail, RetractingHidesOnlyWhatAnOlderTailMayHave) {
  Tail tail;
  tail.put("here", "1");
  tail.retract("here");
  tail.retract("older");
  EXPECT_EQ(tail.keys(), Tail::Keys{"older"});
  EXPECT_EQ(*tail.find("older"), nullptr);
}

TEST(Store, RefusesRowsOfAnotherLayout) {
  const testing::ScratchFolder folder;
  ledger::Frontier tree;
  const ledger::Record record = record_naming({"a"}, tree);
  must(must(open_store(folder.path(), {.layout = 1, .fold = fold_keys})).fold({&record, 1}));
  EXPECT_EQ(testing::error_of(open_store(folder.path(), {.layout = 2, .fold = fold_keys})),
            "projections: they were written by another release");
}

}  // namespace
}  // namespace settled::projections

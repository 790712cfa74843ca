#include "api/capabilities/announcements.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/capabilities/event_members.h"
#include "api/capabilities/proposal_view.h"
#include "api/capabilities/wire.h"
#include "ledger/rules/masks.h"
#include "ledger/rules/time.h"

namespace settled::api {
namespace {

using projections::View;

// What one revision of a webhook wants to be told.
struct Interest {
  Seq revision = 0;
  std::vector<std::string> types;  // None while it is disabled.
  std::vector<std::string> prefixes;

  void update(const View& then, std::string_view webhook_key) {
    const rules::Resource stored = then.find(webhook_key);
    if (stored.revision == revision) return;
    *this = {.revision = stored.revision};
    if (!stored.exists()) return;
    const json::Value config = rules::open_config(then, webhook_key, stored).clear;
    if (json::flag(config, "enabled")) types = json::texts(config, "events");
    prefixes = json::texts(config, "prefixes");
  }

  // Empty if it is not told of the event.
  std::string_view type_for(const ledger::Event& event) const {
    const auto wanted = [&](std::string_view type) {
      return std::ranges::count(types, type) > 0 ? type : "";
    };
    if (event.type == EventType::proposal) return wanted("proposal.created");
    if (event.type == EventType::decision) return wanted("proposal.decided");
    const std::string_view special = event.break_glass ? wanted("break_glass.applied") : "";
    return special.empty() ? wanted("batch.applied") : special;
  }

  bool covers(std::string_view key) const {
    return prefixes.empty() || rules::has_prefix(prefixes, key);
  }
};

bool is_news(const ledger::Event& event, const ledger::Change& change) {
  if (event.type == EventType::proposal || event.type == EventType::decision)
    return change.action != Action::unchanged;
  return change.alters() || (event.type == EventType::outcome && change.action == Action::act &&
                             change.outcome == Outcome::applied);
}

// The proposal or break-glass apply that the event is, or follows from.
std::optional<projections::Proposal> proposal_behind(const View& view, const ledger::Event& event) {
  if (event.type == EventType::proposal || event.break_glass)
    return projections::find_proposal(view, event.seq);
  const auto intent = event.type == EventType::outcome ? view.record(event.cause) : nullptr;
  return projections::find_proposal(view, intent ? intent->event().cause : event.cause);
}

void write_proposal_link(json::Writer& out, const View& view,
                         const rules::OperatorRules& operator_rules, const ledger::Event& event) {
  const auto proposal = proposal_behind(view, event);
  if (!proposal) return;
  const Seq seq = proposal->event().seq;
  out.key("proposal").string(proposal_id(seq));
  out.key("url").string(proposal_url(operator_rules, view, seq));
  if (event.break_glass) out.key("breakGlass").boolean(true);
  if (event.verdict != Verdict::none) out.key("decision").string(name_of(event.verdict));
  if (const auto& hold = event.hold) {
    out.key("approvalsNeeded").number(hold->approvals);
    out.key("someoneElse").boolean(hold->someone_else);
    write_text_or_null(out, "notBefore",
                       hold->not_before != 0 ? rules::format_time(hold->not_before) : "");
    out.key("expires").string(rules::format_time(hold->expires));
  }
}

void write_announced_changes(json::Writer& out, std::span<const ledger::Change* const> changes) {
  Risk risk = Risk::low;
  out.key("changes").begin_array();
  for (const ledger::Change* change : changes) {
    out.begin_object().key("key").string(change->key).key("action").string(name_of(change->action));
    write_effects(out, change->effects, change->risk);
    out.end_object();
    risk = std::max(risk, change->risk);
  }
  out.end_array().key("risk").string(name_of(risk));
}

class Announcer {
 public:
  Announcer(const View& view, const rules::OperatorRules& operator_rules,
            std::string_view webhook_key)
      : view_(view), operator_rules_(operator_rules), webhook_key_(webhook_key) {}

  std::optional<Announcement> announce(const ledger::Event& event) {
    interest_.update(View(view_, event.seq - 1), webhook_key_);
    const std::string_view type = interest_.type_for(event);
    if (type.empty()) return std::nullopt;
    std::vector<const ledger::Change*> changes;
    for (const ledger::Change& change : event.changes) {
      if (is_news(event, change) && interest_.covers(change.key)) changes.push_back(&change);
    }
    if (changes.empty()) return std::nullopt;
    return Announcement{event.seq, event.time, message_id(event.seq), body(event, type, changes)};
  }

 private:
  // Two webhooks with one receiver may be told different parts of an event, so their ids differ.
  std::string message_id(Seq seq) const {
    const ledger::Hash source =
        ledger::sha256({ledger::origin(view_.tenant(), view_.profile().epoch), webhook_key_});
    return fmt::format("msg_{}_{}", ledger::to_hex(ledger::bytes_of(source).substr(0, 8)), seq);
  }

  std::string body(const ledger::Event& event, std::string_view type,
                   std::span<const ledger::Change* const> changes) const {
    json::Writer out;
    out.begin_object().key("type").string(type);
    out.key("timestamp").string(rules::format_time(event.time)).key("data").begin_object();
    out.key("tenant").string(view_.profile().name).key("seq").number(event.seq);
    write_actor(out, view_, event);
    out.key("via").string(name_of(event.via));
    write_note(out, event.content(PartType::note));
    write_proposal_link(out, view_, operator_rules_, event);
    write_announced_changes(out, changes);
    return out.end_object().end_object().take();
  }

  const View& view_;
  const rules::OperatorRules& operator_rules_;
  std::string_view webhook_key_;
  Interest interest_;
};

}  // namespace

Announcements announcements_after(const View& view, const rules::OperatorRules& operator_rules,
                                  std::string_view webhook_key, Seq after) {
  constexpr Seq most_events = 128;
  Announcements found{.through = std::min(view.seq(), after + most_events)};
  Announcer announcer(view, operator_rules, webhook_key);
  const auto visit = [&](const ledger::Record& record) -> Result<> {
    if (auto news = announcer.announce(record.event())) found.waiting.push_back(std::move(*news));
    return {};
  };
  view.or_fault(view.log().scan(view.tenant(), after + 1, found.through, visit));
  return found;
}

}  // namespace settled::api

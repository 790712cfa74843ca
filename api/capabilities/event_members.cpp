#include "api/capabilities/event_members.h"

#include "api/capabilities/wire.h"
#include "ledger/json/parse.h"
#include "ledger/rules/masks.h"
#include "ledger/rules/members.h"
#include "ledger/rules/plan.h"

namespace settled::api {

void write_actor(json::Writer& out, const projections::View& now, const ledger::Event& event) {
  const ledger::Actor& actor = event.actor;
  if (actor.member.empty()) {
    out.key("actor").null();
    return;
  }
  // The address that they had then: changing it later must not change who did what.
  const auto member = rules::find_member(projections::View(now, event.seq - 1), actor.member);
  out.key("actor").begin_object().key("id").string(actor.member);
  write_text_or_null(out, "email", member ? member->email : "");
  out.key("role").string(name_of(actor.role)).key("class").string(name_of(actor.credential_class));
  out.key("credential").string(actor.credential).end_object();
}

void write_note(json::Writer& out, std::string_view note) {
  const json::Value members = note.empty() ? json::Value() : json::parse_trusted(note);
  for (const std::string_view name : {"reason", "ticket", "client"}) {
    write_text_or_null(out, name, json::text(members, name));
  }
  if (const auto comment = json::text(members, "comment"); !comment.empty())
    out.key("comment").string(comment);
}

void write_revision_diff(json::Writer& out, const projections::View& now, std::string_view key,
                         const rules::Resource& before, const rules::Resource& after,
                         std::size_t max_entries) {
  const auto shown = [&](const rules::Resource& revision) {
    const rules::Resource masked = rules::as_shown(now, key, revision);
    return masked.exists() ? std::make_unique<json::Value>(json::parse_trusted(masked.config))
                           : nullptr;
  };
  write_diff(out, rules::diff_configs(shown(before).get(), shown(after).get(), max_entries));
}

}  // namespace settled::api

#include <algorithm>
#include <deque>
#include <set>

#include "api/capabilities/gate.h"
#include "api/capabilities/handlers.h"
#include "api/capabilities/wire.h"
#include "ledger/json/pointer.h"
#include "ledger/rules/access.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/masks.h"

namespace settled::api {
namespace {

using rules::Category;
using rules::Decision;

// The resource, which need not exist, if the key is well-formed and the caller may read it.
Decision<rules::Resource> readable_resource(const Turn& turn, std::string_view key,
                                            std::string_view argument) {
  if (const auto label = rules::secret_in_text(key)) {
    return std::unexpected(
        rules::secret_refused({{rules::SecretPlace{"", std::string(*label)}}}, argument));
  }
  const auto kind = rules::find_kind(turn.view, rules::kind_of(key));
  if (!kind) return std::unexpected(rules::kind_unavailable());
  SETTLED_TRY(kind->shape_of(rules::id_of(key)));
  SETTLED_TRY(rules::check_read(turn.view, turn.call.caller(), *kind, key));
  return turn.view.find(key);
}

// Adds the objects that are missing on the way.
Decision<> put_at(json::Value& config, std::string_view pointer, const json::Value& secret) {
  json::Value* value = &config;
  for (const std::string& token : json::tokens_of(pointer)) {
    if (value->is_null()) value->emplace_object();
    if (rules::is_mask(*value)) {
      return invalid_argument("/path", "invalid_value",
                              "This leads into a secret. Set that one whole.");
    }
    std::string step;
    json::append_token(step, token);
    value = value->is_object() ? &value->get_object()[token] : json::find(*value, step);
    if (value == nullptr) {
      return invalid_argument(
          "/path", "invalid_value",
          "This leads past the end of an array, or into a value that has no members.");
    }
  }
  *value = secret;
  return {};
}

// A secret that has no shape to know it by is still known here, so it is kept out of the note.
Decision<> check_note_omits(const Call& call, std::string_view secret) {
  constexpr std::size_t shortest_telling = 8;
  for (const std::string name : {"reason", "ticket"}) {
    if (secret.size() < shortest_telling || !call.text(name).contains(secret)) continue;
    return std::unexpected(
        rules::secret_refused({{rules::SecretPlace{name, "the secret being set"}}}, "/"));
  }
  return {};
}

class Revelation {
 public:
  explicit Revelation(const Turn& turn) : turn_(turn) {
    event_.type = EventType::reveal;
    out_.begin_object().key("resources").begin_array();
  }

  void add(std::string_view key, std::string_view argument) {
    constexpr std::size_t most_bytes = 16 << 20;
    ledger::Change change{.action = Action::reveal, .risk = Risk::high};
    auto resource = readable_resource(turn_, key, argument);
    if (resource || resource.error().category == Category::permission) change.key = key;
    if (resource && !rules::has_prefix(turn_.call.principal.reveals, key)) {
      resource = std::unexpected(rules::Refusal{
          Category::permission, "FORBIDDEN",
          "This credential may not see the secrets of every key asked for.",
          "It takes an app's key whose `reveal` covers them. An admin makes one with create_key."});
    }
    if (resource && out_.size() > most_bytes) {
      resource = std::unexpected(rules::Refusal{Category::too_large,
                                                "SETTINGS_TOO_LARGE",
                                                "These resources hold over 16 MiB together.",
                                                "Ask for fewer keys at a time.",
                                                {{"maxBytes", most_bytes}}});
    }
    if (!resource) {
      change.outcome = Outcome::failed;
      change.refusal = refusals_.emplace_back(std::move(resource.error())).code;
    } else if (resource->exists() && refusals_.empty()) {
      change.previous = resource->revision;
      const std::string clear =
          json::canonical(rules::open_config(turn_.view, key, *resource).clear);
      write_resource(out_, key, {resource->revision, clear}, resource->hash());
    }
    event_.changes.push_back(change);
  }

  // All or nothing, and recorded either way.
  Decision<Answer> conclude(Turn& turn) {
    for (ledger::Change& change : event_.changes) {
      if (!refusals_.empty() && change.outcome == Outcome::applied)
        change.outcome = Outcome::skipped;
    }
    turn.record(std::move(event_));
    if (!refusals_.empty()) return std::unexpected(refusals_.front());
    return Answer{out_.end_array().key("seq").number(turn.next_seq()).end_object().take()};
  }

 private:
  const Turn& turn_;
  ledger::Event event_;
  std::deque<rules::Refusal> refusals_;  // The event points into them.
  json::Writer out_;
};

}  // namespace

Decision<Decide> set_secret(Call& call, const projections::View& /*view*/) {
  SETTLED_TRY(check_note_omits(call, call.text("value")));
  auto made = Submission::of(call);
  SETTLED_TRY(made);
  return [submission = std::move(*made)](Turn& turn) -> Decision<Answer> {
    if (auto first = submission.first_answer(turn.view)) return std::move(*first);
    const std::string_view key = turn.call.text("key");
    const auto stored = readable_resource(turn, key, "/key");
    SETTLED_TRY(stored);
    if (!stored->exists()) return std::unexpected(rules::nothing_stored());
    rules::ChangeRequest request{.kind = std::string(rules::kind_of(key)),
                                 .id = std::string(rules::id_of(key)),
                                 .config = json::parse_trusted(stored->config),
                                 .declared_secret = std::string(turn.call.text("path"))};
    SETTLED_TRY(put_at(request.config, request.declared_secret, turn.call.arguments.at("value")));
    rules::Plan plan =
        rules::plan(turn.view, turn.call.caller(), {std::move(request)}, turn.call.operator_rules);
    return gate_and_conclude(turn, plan, submission);
  };
}

Decision<Decide> reveal_settings(Call& /*call*/, const projections::View& /*view*/) {
  return [](Turn& turn) {
    Revelation revelation(turn);
    std::set<std::string_view> seen;
    const json::Array& keys = json::items(turn.call.arguments, "keys");
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const std::string_view key = keys[i].as_string();
      if (seen.insert(key).second) revelation.add(key, "/keys/" + std::to_string(i));
    }
    return revelation.conclude(turn);
  };
}

}  // namespace settled::api

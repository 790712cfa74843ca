#include <fmt/core.h>

#include "api/capabilities/handlers.h"
#include "ledger/rules/catalog.h"

namespace settled::api {
namespace {

constexpr std::string_view settings_topic =
#include "api/capabilities/topics/settings.md.inc"
    ;
constexpr std::string_view history_topic =
#include "api/capabilities/topics/history.md.inc"
    ;

// Users' text goes in as JSON on one indented line, where it cannot pass for these docs' own.
void describe_shape(std::string& docs, const json::Value& definition) {
  json::Object shown;
  for (const std::string_view name : {"description", "schema", "effects"}) {
    if (const json::Value* value = json::member(definition, name)) shown[name] = *value;
  }
  docs += fmt::format("\n    {}\n", json::compact(shown));
}

void describe_kind(std::string& docs, const rules::NamedKind& named_kind) {
  const auto& [name, kind] = named_kind;
  std::string ops;
  for (const rules::Op op : kind->ops) ops.append(ops.empty() ? "" : ", ").append(name_of(op));
  docs += fmt::format(
      "\n### {}\n\n{}. Ops: {}. Base risk: {}. Read: {}. Write: {}{}.\n", name,
      kind->ids == rules::IdForm::none ? "Takes no id" : "Takes an id", ops.empty() ? "none" : ops,
      name_of(kind->base_risk), kind->policies.empty() ? name_of(kind->read) : "by policy",
      name_of(kind->write), kind->people_only ? ", and only a person, never an agent" : "");
  describe_shape(docs, kind->definition);
  for (const auto& [id, shape] : kind->policies) {
    docs += fmt::format("\n#### {}/{}\n\nRead: {}.\n", name, id, name_of(shape.read));
    describe_shape(docs, kind->definition.at("policies").at(id));
  }
}

}  // namespace

rules::Decision<std::string> get_docs(const Call& call, const projections::View& view) {
  const bool of_history = call.text("topic") == "history";
  std::string docs(of_history ? history_topic : settings_topic);
  if (!of_history) {
    for (const rules::NamedKind& each : rules::list_kinds(view)) {
      if (call.caller().reaches_into(each.name)) describe_kind(docs, each);
    }
  }
  return json::Writer().begin_object().key("docs").string(docs).end_object().take();
}

}  // namespace settled::api

#include "api/capabilities/handlers.h"
#include "api/capabilities/wire.h"
#include "ledger/rules/access.h"
#include "ledger/rules/catalog.h"

namespace settled::api {
namespace {

// What a kind and a policy have in common.
void write_shape(json::Writer& out, const json::Value& definition) {
  out.key("description").string(json::text(definition, "description"));
  if (const json::Value* schema = json::member(definition, "schema"))
    out.key("schema").value(*schema);
  out.key("effects").value(json::items(definition, "effects"));
}

void write_ids(json::Writer& out, const rules::Kind& kind) {
  out.key("ids").string(name_of(kind.ids)).key("idParts").begin_array();
  for (const rules::IdPart& part : kind.id_parts) {
    out.begin_object().key("field").string(part.field);
    out.key("form").string(name_of(part.form)).end_object();
  }
  out.end_array().key("configNamesId").boolean(json::flag(kind.definition, "configNamesId"));
}

void write_readable_policies(json::Writer& out, const rules::State& state,
                             const rules::Caller& caller, const rules::NamedKind& named_kind) {
  const auto& [name, kind] = named_kind;
  out.key("policies").begin_array();
  for (const auto& [id, shape] : kind->policies) {
    if (!rules::check_read(state, caller, *kind, rules::key_of(name, id))) continue;
    write_shape(out.begin_object().key("id").string(id), kind->definition.at("policies").at(id));
    out.end_object();
  }
  out.end_array();
}

}  // namespace

rules::Decision<std::string> get_kind(const Call& call, const projections::View& view) {
  const std::string name(call.text("kind"));
  const rules::NamedKind named_kind{name, rules::find_kind(view, name)};
  if (!named_kind.kind) return std::unexpected(invalid_arguments({unknown_kind(view, "/kind")}));
  SETTLED_TRY(rules::check_read_kind(call.caller(), named_kind));
  const rules::Kind& kind = *named_kind.kind;

  json::Writer out;
  write_shape(out.begin_object().key("kind").string(name), kind.definition);
  write_ids(out, kind);
  out.key("ops").begin_array();
  for (const rules::Op op : kind.ops) out.string(name_of(op));
  out.end_array().key("acts").value(json::items(kind.definition, "acts"));
  out.key("baseRisk").string(name_of(kind.base_risk));
  out.key("takesSecrets").boolean(kind.takes_secrets);
  out.key("write").boolean(!kind.ops.empty() &&
                           rules::check_write(view, call.caller(), kind, call.operator_rules));
  write_readable_policies(out, view, call.caller(), named_kind);
  return out.end_object().take();
}

}  // namespace settled::api

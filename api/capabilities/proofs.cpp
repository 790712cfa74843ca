#include <fmt/core.h>

#include "api/capabilities/handlers.h"
#include "api/capabilities/visibility.h"
#include "ledger/log/checkpoint.h"
#include "ledger/log/stored_tree.h"

namespace settled::api {
namespace {

using projections::View;

std::string log_origin_of(const View& view) {
  return ledger::origin(view.tenant(), view.profile().epoch);
}

ledger::StoredTree tree_of(const View& view) { return {view.log(), view.tenant(), view.seq()}; }

// Signs only what can be neither lost nor misread; otherwise the view has a fault.
std::string signed_checkpoint(const Call& call, const View& view) {
  const ledger::Frontier tree = view.or_fault(tree_of(view).frontier());
  const std::string origin = log_origin_of(view);
  view.or_fault(view.log().sync_head());
  if (view.fault()) return "";
  return ledger::sign_checkpoint(origin, {tree.size(), tree.root()}, call.keys);
}

}  // namespace

rules::Decision<std::string> get_checkpoint(const Call& call, const View& view) {
  json::Writer out;
  out.begin_object().key("checkpoint").string(signed_checkpoint(call, view));
  out.key("verifierKey").string(ledger::verifier_key(log_origin_of(view), call.keys.public_key()));
  return out.end_object().take();
}

rules::Decision<std::string> get_proof(const Call& call, const View& view) {
  const json::Object& arguments = call.arguments.as_object();
  if (arguments.size() != 1)
    return invalid_argument("/seq", "required", "Give either `seq` or `fromSize`.");
  const auto& [name, value] = *arguments.begin();
  const auto seq = value.to_number<Seq>();
  if (seq > view.seq()) {
    return invalid_argument("/" + std::string(name), "too_big",
                            fmt::format("The log has {} events.", view.seq()));
  }

  json::Writer out;
  out.begin_object();
  if (name == "fromSize") {
    out.key("consistency").begin_array();
    for (const ledger::Hash& hash : view.or_fault(tree_of(view).prove_consistency(seq))) {
      out.string(ledger::to_base64(ledger::bytes_of(hash)));
    }
    return out.end_array()
        .key("checkpoint")
        .string(signed_checkpoint(call, view))
        .end_object()
        .take();
  }

  const auto record = view.record(seq);
  if (!record || !sees_whole_event(view, call.caller(), record->event())) {
    return std::unexpected(rules::Refusal{rules::Category::permission, "FORBIDDEN",
                                          "This event names keys that you may not read.",
                                          "An admin or an auditor can fetch its proof."});
  }
  const auto proof = view.or_fault(tree_of(view).prove_inclusion(seq));
  out.key("envelope").string(ledger::to_base64(record->envelope()));
  out.key("receipt").string(ledger::format_receipt(seq - 1, proof, signed_checkpoint(call, view)));
  return out.end_object().take();
}

}  // namespace settled::api

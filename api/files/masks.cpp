#include "api/files/masks.h"

#include "ledger/rules/secrets.h"

namespace settled::files {
namespace {

void strip_masks_within(json::Value& value, bool in_array) {
  if (rules::is_mask(value)) {
    value.get_object().erase("preview");
    if (!in_array) value.get_object().erase("ref");
  } else if (json::Object* object = value.if_object()) {
    for (auto& member : *object) strip_masks_within(member.value(), in_array);
  } else if (json::Array* array = value.if_array()) {
    for (json::Value& element : *array) strip_masks_within(element, true);
  }
}

}  // namespace

void strip_masks(json::Value& config) { strip_masks_within(config, false); }

}  // namespace settled::files

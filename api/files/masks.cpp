#include "api/files/masks.h"

#include <algorithm>

namespace settled::files {
namespace {

void strip_masks_within(json::Value& value, bool in_array) {
  if (is_mask(value)) {
    value.get_object().erase("preview");
    if (!in_array) value.get_object().erase("ref");
  } else if (json::Object* object = value.if_object()) {
    for (auto& member : *object) strip_masks_within(member.value(), in_array);
  } else if (json::Array* array = value.if_array()) {
    for (json::Value& element : *array) strip_masks_within(element, true);
  }
}

}  // namespace

bool is_mask(const json::Value& value) {
  return json::flag(value, "masked") &&
         std::ranges::all_of(value.get_object(), [](const auto& member) {
           const std::string_view name = member.key();
           return name == "masked" ||
                  ((name == "preview" || name == "ref") && member.value().is_string());
         });
}

void strip_masks(json::Value& config) { strip_masks_within(config, false); }

}  // namespace settled::files

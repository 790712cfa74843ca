#include <array>

#include "ledger/json/parse.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/named_checks.h"
#include "ledger/rules/references.h"

namespace settled::rules {
namespace {

constexpr std::string_view branding_kind = "branding";
constexpr std::array image_fields{"logoFilename", "faviconLightFilename", "faviconDarkFilename"};

Decision<> check_images_exist(const Batch& batch, PlannedChange& change) {
  for (const char* field : image_fields) {
    const std::string_view name = json::text(change.request.config, field);
    if (name.empty() || batch.after.find(key_of(image_kind, name)).exists()) continue;
    return std::unexpected(
        Refusal{Category::validation,
                "BRANDING_IMAGE_UNKNOWN",
                "No image of that name has been uploaded.",
                "Name one that the kind branding-image lists, or leave the field "
                "empty. A person adds one with upload_branding_image.",
                {{"field", field}}});
  }
  return {};
}

void check_images_unused(const Batch& batch, std::span<PlannedChange* const> changes) {
  const Resource stored = batch.after.find(branding_kind);
  if (!stored.exists()) return;
  const json::Value branding = json::parse_trusted(stored.config);
  for (PlannedChange* change : changes) {
    const auto names_it = [&](const char* field) {
      return json::text(branding, field) == change->request.id;
    };
    if (change->action != Action::remove || std::ranges::none_of(image_fields, names_it)) continue;
    Dependents dependents;
    dependents.add(batch, branding_kind);
    dependents.refuse_if_any(*change);
  }
}

}  // namespace

std::span<const NamedCheck> branding_checks() {
  static constexpr std::array checks{NamedCheck{.name = "branding", .each = check_images_exist},
                                     NamedCheck{.name = "image", .all = check_images_unused}};
  return checks;
}

}  // namespace settled::rules

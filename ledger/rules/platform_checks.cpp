#include "ledger/rules/named_checks.h"

namespace settled::rules {

Decision<> check_branding_images(const Batch& batch, PlannedChange& change) {
  for (const char* field : {"logoFilename", "faviconLightFilename", "faviconDarkFilename"}) {
    const std::string_view name = json::text(change.request.config, field);
    if (name.empty() || batch.after.find(key_of("branding-image", name)).exists()) continue;
    return std::unexpected(Refusal{Category::validation,
                                   "BRANDING_IMAGE_UNKNOWN",
                                   "No image of that name has been uploaded.",
                                   "Leave the field in data.field out, or empty.",
                                   {{"field", field}}});
  }
  return {};
}

}  // namespace settled::rules

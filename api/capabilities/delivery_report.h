#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "api/engine/group.h"
#include "api/outbound/signed_post.h"

namespace settled::api {

// What one delivery event says of a run of announcements.
struct DeliveryReport {
  enum class Fate : std::uint8_t { delivered, retrying, abandoned };

  // Appends the event, unless the webhook has been deleted or created anew since the run.
  void append_to(Group& group, TenantId tenant, std::string_view webhook_key) const;

  Fate fate = Fate::delivered;
  Seq from = 0;  // The run's first and last event.
  Seq to = 0;
  std::uint64_t count = 0;             // Of announcements among those.
  Seq through = 0;                     // No event up to this one is to be sent again.
  std::optional<PostFailure> failure;  // The last one.
};

}  // namespace settled::api

template <>
inline constexpr auto settled::names<settled::api::DeliveryReport::Fate> =
    words("delivered", "retrying", "abandoned");

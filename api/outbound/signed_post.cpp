#include "api/outbound/signed_post.h"

#include <fmt/core.h>

#include <ctime>

#include "api/outbound/http_client.h"
#include "ledger/log/crypto.h"

namespace settled::api {
namespace {

OutboundRequest signed_request(const SignedPost& post) {
  const std::string timestamp = std::to_string(std::time(nullptr));
  const ledger::Hash signature =
      ledger::hmac_sha256(post.signing_key, fmt::format("{}.{}.{}", post.id, timestamp, post.body));
  return {
      .url = std::string(post.url),
      .headers = {{"Content-Type", "application/json"},
                  {"webhook-id", std::string(post.id)},
                  {"webhook-timestamp", timestamp},
                  {"webhook-signature", "v1," + ledger::to_base64(ledger::bytes_of(signature))}},
      .body = std::string(post.body),
      .timeout = std::chrono::seconds(15),
      .permits = post.permits};
}

}  // namespace

std::expected<void, PostFailure> send_signed(const SignedPost& post, const std::stop_token& stop) {
  int status = 0;
  // Only the status counts, so an answer is abandoned where its body begins.
  const auto note_status = [&](const ResponseHead& head, std::string_view /*piece*/) {
    status = head.status;
    return false;
  };
  auto head = HttpClient().stream(signed_request(post), note_status, stop);
  if (head) status = head->status;
  if (status / 100 == 2) return {};
  if (head || status != 0) return std::unexpected(PostFailure{.cause = "status", .status = status});
  OutboundError& error = head.error();
  std::erase_if(error.message, [](char c) { return c < ' ' || c > '~'; });
  return std::unexpected(
      PostFailure{error.barred ? "barred" : "unreachable", std::move(error.message)});
}

}  // namespace settled::api

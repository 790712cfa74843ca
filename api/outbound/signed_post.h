#pragma once

#include <expected>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

// One attempt at a webhook's request, as the Standard Webhooks specification has it.
namespace settled::api {

struct SignedPost {
  std::string_view url;
  std::string_view signing_key;  // Raw bytes.
  std::string_view id;           // The same in every attempt.
  std::string_view body;         // JSON.
  std::function<bool(std::string_view raw_ip)> permits;
};

// Says nothing of the answer's headers or body.
struct PostFailure {
  std::string_view cause;  // barred, unreachable or status.
  std::string detail;      // Printable ASCII. It may name the host.
  int status = 0;
};

// Succeeds on a status of 2xx within 15 seconds.
std::expected<void, PostFailure> send_signed(const SignedPost& post, const std::stop_token& stop);

}  // namespace settled::api

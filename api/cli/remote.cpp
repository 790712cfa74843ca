#include "api/cli/remote.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdlib>

#include "ledger/error.h"
#include "ledger/json/parse.h"
#include "ledger/json/write.h"
#include "ledger/rules/secrets.h"

namespace settled::api {
namespace {

// Trimmed, as a value pasted or read from a file often brings its line ending.
std::string environment_text(const char* name) {
  constexpr std::string_view blanks = " \t\r\n";
  const char* value = std::getenv(name);
  std::string text = value != nullptr ? value : "";
  text.erase(text.find_last_not_of(blanks) + 1);
  text.erase(0, text.find_first_not_of(blanks));
  return text;
}

}  // namespace

CommandResult<RemoteAddress> RemoteAddress::from_environment() {
  RemoteAddress address{.url = environment_text("SETTLED_URL"),
                        .key = environment_text("SETTLED_KEY")};
  if (address.url.empty()) address.url = "http://127.0.0.1:7411";
  if (!address.url.starts_with("http://") && !address.url.starts_with("https://")) {
    return give_up(ExitStatus::wrong_usage,
                   "SETTLED_URL must start with http:// or https://, as in http://127.0.0.1:7411");
  }
  address.url.erase(address.url.find_last_not_of('/') + 1);
  if (address.key.empty()) {
    return give_up(ExitStatus::wrong_usage,
                   "SETTLED_KEY is not set. Set it to a key that `settled init` printed; "
                   "`settled recover` replaces a lost one.");
  }
  if (!std::ranges::all_of(address.key, [](char c) { return c > ' ' && c <= '~'; })) {
    return give_up(ExitStatus::wrong_usage, "SETTLED_KEY holds characters that no key has");
  }
  return address;
}

OutboundRequest RemoteAddress::get(std::string_view target) const {
  return {.method = "GET",
          .url = fmt::format("{}{}", url, target),
          .headers = {{"Authorization", "Bearer " + key}}};
}

OutboundRequest RemoteAddress::post(std::string_view path, std::string body) const {
  return {.url = fmt::format("{}{}", url, path),
          .headers = {{"Authorization", "Bearer " + key}, {"Content-Type", "application/json"}},
          .body = std::move(body)};
}

std::string_view RemoteAddress::name() const {
  return rules::secret_in_text(url) ? std::string_view("the server") : url;
}

std::string RemoteAddress::explain(const OutboundError& error) const {
  if (error.request_sent) {
    return fmt::format(
        "no complete answer from {}: {}. If the request was a change, it may have been made: "
        "look at the history.",
        name(), error.message);
  }
  return fmt::format("cannot reach {}: {}. Start `settled serve`, or set SETTLED_URL.", name(),
                     error.message);
}

std::string RemoteAddress::explain_foreign_answer(int status) const {
  return fmt::format("{} answered HTTP {}, and not as settled does. Check SETTLED_URL.", name(),
                     status);
}

CommandResult<Remote> Remote::from_environment() {
  auto address = RemoteAddress::from_environment();
  SETTLED_TRY(address);
  return Remote(std::move(*address));
}

CommandResult<json::Value> Remote::call(std::string_view capability, const json::Value& arguments) {
  OutboundRequest request =
      address_.post(fmt::format("/v1/{}", capability), json::compact(arguments));
  request.headers.push_back({"Settled-Via", "cli"});
  const auto response = client_.send(request);
  if (!response) return give_up(ExitStatus::unreachable, "{}", address_.explain(response.error()));

  auto answer = json::parse(response->body);
  if (answer && !json::text(*answer, "error").empty() && !json::text(*answer, "code").empty()) {
    const bool held = json::text(*answer, "code") == "APPROVAL_REQUIRED";
    return std::unexpected(CommandFailure{.status = held ? ExitStatus::held : ExitStatus::refused,
                                          .refusal = std::move(*answer)});
  }
  if (!answer || !answer->is_object() || response->head.status != 200) {
    return give_up(ExitStatus::unreachable, "{}",
                   address_.explain_foreign_answer(response->head.status));
  }
  return std::move(*answer);
}

json::Value point_argument(std::string_view typed) {
  std::int64_t seq = 0;
  const auto [stop, error] = std::from_chars(typed.begin(), typed.end(), seq);
  if (error == std::errc() && stop == typed.end()) return seq;
  return boost::json::string(typed);
}

}  // namespace settled::api

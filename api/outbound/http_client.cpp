#include "api/outbound/http_client.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstddef>
#include <optional>
#include <utility>

#include "ledger/check.h"

namespace settled::api {
namespace {

template <class T, auto Release>
using CurlOwner = std::unique_ptr<T, decltype([](T* owned) { Release(owned); })>;

using CurlUrl = CurlOwner<CURLU, curl_url_cleanup>;
using CurlHeaders = CurlOwner<curl_slist, curl_slist_free_all>;

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return lowered;
}

// libcurl has normalised numeric hosts by now: 127.1 arrives as 127.0.0.1.
bool names_loopback(CURLU* url) {
  char* part = nullptr;
  SETTLED_CHECK(curl_url_get(url, CURLUPART_HOST, &part, 0) == CURLUE_OK);
  std::string host = lower_case(part);
  curl_free(part);
  if (host.ends_with('.')) host.pop_back();
  if (host == "localhost" || host.ends_with(".localhost")) return true;
  if (host == "[::1]" || host.starts_with("[::ffff:127.")) return true;
  in_addr address{};
  return inet_pton(AF_INET, host.c_str(), &address) == 1 &&
         (host.starts_with("127.") || address.s_addr == INADDR_ANY);
}

std::expected<CurlUrl, OutboundError> parse_http_url(const std::string& text) {
  const std::string lowered = lower_case(text);
  if (!lowered.starts_with("http://") && !lowered.starts_with("https://")) {
    return std::unexpected(OutboundError{"the address must start with http:// or https://"});
  }
  CurlUrl url(curl_url());
  if (const CURLUcode code = curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0)) {
    return std::unexpected(OutboundError{curl_url_strerror(code)});
  }
  return url;
}

std::expected<CurlHeaders, OutboundError> header_list(const std::vector<HttpHeader>& headers) {
  constexpr std::string_view line_breakers("\r\n\0", 3);
  // Without this, libcurl waits for a 100 Continue before it sends a large body.
  CurlHeaders list(curl_slist_append(nullptr, "Expect:"));
  for (const auto& [name, value] : headers) {
    const std::string line = value.empty() ? name + ";" : fmt::format("{}: {}", name, value);
    if (line.find_first_of(line_breakers) != std::string::npos) {
      return std::unexpected(OutboundError{fmt::format("the {} header holds a line break", name)});
    }
    SETTLED_CHECK(curl_slist_append(list.get(), line.c_str()) != nullptr);
  }
  return list;
}

ResponseHead head_of(CURL* transfer) {
  long status = 0;
  const char* content_type = nullptr;
  curl_easy_getinfo(transfer, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(transfer, CURLINFO_CONTENT_TYPE, &content_type);
  const std::string_view type = content_type != nullptr ? content_type : "";
  curl_header* session = nullptr;
  const bool has_session =
      curl_easy_header(transfer, "Mcp-Session-Id", 0, CURLH_HEADER, -1, &session) == CURLHE_OK;
  return {.status = static_cast<int>(status),
          .media_type = lower_case(type.substr(0, type.find_first_of("; "))),
          .mcp_session_id = has_session ? session->value : ""};
}

struct BodyDelivery {
  CURL* transfer;
  const HttpClient::BodySink* sink;
  std::optional<ResponseHead> head;
};

std::size_t deliver_piece(const char* bytes, std::size_t /*one*/, std::size_t size, void* context) {
  auto& delivery = *static_cast<BodyDelivery*>(context);
  if (!delivery.head) delivery.head = head_of(delivery.transfer);
  return (*delivery.sink)(*delivery.head, {bytes, size}) ? size : CURL_WRITEFUNC_ERROR;
}

// Checks the very addresses that are connected to, so no DNS answer can change after the check.
struct AddressGate {
  const OutboundRequest* request;
  bool refused_some = false;
  bool passed_some = false;
};

// Empty for a family other than IPv4 and IPv6.
std::string_view raw_ip_of(const curl_sockaddr& peer) {
  const char* bytes = reinterpret_cast<const char*>(&peer.addr);
  if (peer.family == AF_INET) return {bytes + offsetof(sockaddr_in, sin_addr), sizeof(in_addr)};
  if (peer.family == AF_INET6) return {bytes + offsetof(sockaddr_in6, sin6_addr), sizeof(in6_addr)};
  return {};
}

curl_socket_t open_permitted_socket(void* context, curlsocktype /*purpose*/, curl_sockaddr* peer) {
  auto& gate = *static_cast<AddressGate*>(context);
  const std::string_view ip = raw_ip_of(*peer);
  if (ip.empty() || !gate.request->permits(ip)) {
    gate.refused_some = true;
    return CURL_SOCKET_BAD;
  }
  gate.passed_some = true;
  return socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
}

// A proxy, or a connection that another request opened, would lead past the gate.
void connect_through(CURL* transfer, AddressGate& gate) {
  curl_easy_setopt(transfer, CURLOPT_OPENSOCKETFUNCTION, open_permitted_socket);
  curl_easy_setopt(transfer, CURLOPT_OPENSOCKETDATA, &gate);
  curl_easy_setopt(transfer, CURLOPT_PROXY, "");
  curl_easy_setopt(transfer, CURLOPT_FRESH_CONNECT, 1L);
  curl_easy_setopt(transfer, CURLOPT_FORBID_REUSE, 1L);
}

void describe_request(CURL* transfer, const OutboundRequest& request) {
  curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
  // Otherwise a name lookup that hangs would outlast both the timeout and a stop.
  curl_easy_setopt(transfer, CURLOPT_QUICK_EXIT, 1L);
  curl_easy_setopt(transfer, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(transfer, CURLOPT_USERAGENT, "settled/" SETTLED_VERSION);
  curl_easy_setopt(transfer, CURLOPT_CONNECTTIMEOUT_MS, long{request.connect_timeout.count()});
  curl_easy_setopt(transfer, CURLOPT_TIMEOUT_MS, long{request.timeout.count()});
  curl_easy_setopt(transfer, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  if (request.method == "HEAD") {
    curl_easy_setopt(transfer, CURLOPT_NOBODY, 1L);
  } else if (request.method != "GET") {
    curl_easy_setopt(transfer, CURLOPT_POSTFIELDSIZE_LARGE,
                     static_cast<curl_off_t>(request.body.size()));
    curl_easy_setopt(transfer, CURLOPT_POSTFIELDS, request.body.data());
  }
}

// The multi interface, because only its wait can be interrupted from another thread.
CURLcode run_transfer(CURLM* multi, CURL* transfer, const std::stop_token& stop) {
  constexpr int longest_wait_ms = 1000;
  const std::stop_callback wake(stop, [multi] { curl_multi_wakeup(multi); });
  SETTLED_CHECK(curl_multi_add_handle(multi, transfer) == CURLM_OK);
  CURLcode outcome = CURLE_ABORTED_BY_CALLBACK;
  while (!stop.stop_requested()) {
    int count = 0;
    SETTLED_CHECK(curl_multi_perform(multi, &count) == CURLM_OK);
    if (const CURLMsg* finished = curl_multi_info_read(multi, &count)) {
      outcome = finished->data.result;
      break;
    }
    curl_multi_poll(multi, nullptr, 0, longest_wait_ms, nullptr);
  }
  curl_multi_remove_handle(multi, transfer);
  return outcome;
}

}  // namespace

struct HttpClient::Pool {
  CURLM* const multi = curl_multi_init();

  Pool() { SETTLED_CHECK(multi != nullptr); }
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() { curl_multi_cleanup(multi); }
};

HttpClient::HttpClient() {
  static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  SETTLED_CHECK(initialised == CURLE_OK);
  pool_ = std::make_unique<Pool>();
}

HttpClient::HttpClient(HttpClient&&) noexcept = default;
HttpClient& HttpClient::operator=(HttpClient&&) noexcept = default;
HttpClient::~HttpClient() = default;

std::expected<OutboundResponse, OutboundError> HttpClient::send(const OutboundRequest& request,
                                                                const std::stop_token& stop) {
  std::string body;
  bool too_large = false;
  const auto collect = [&](const ResponseHead& /*head*/, std::string_view piece) {
    too_large = body.size() + piece.size() > request.max_response_bytes;
    if (!too_large) body += piece;
    return !too_large;
  };
  auto head = stream(request, collect, stop);
  if (too_large) {
    return std::unexpected(OutboundError{
        .message = fmt::format("the response exceeds {} bytes", request.max_response_bytes),
        .request_sent = true,
        .too_large = true});
  }
  if (!head) return std::unexpected(std::move(head.error()));
  return OutboundResponse{.head = std::move(*head), .body = std::move(body)};
}

std::expected<ResponseHead, OutboundError> HttpClient::stream(const OutboundRequest& request,
                                                              const BodySink& sink,
                                                              const std::stop_token& stop) {
  const auto url = parse_http_url(request.url);
  if (!url) return std::unexpected(url.error());
  const auto headers = header_list(request.headers);
  if (!headers) return std::unexpected(headers.error());

  std::array<char, CURL_ERROR_SIZE> detail{};
  const CurlOwner<CURL, curl_easy_cleanup> owner(curl_easy_init());
  CURL* transfer = owner.get();
  SETTLED_CHECK(transfer != nullptr);
  BodyDelivery delivery{.transfer = transfer, .sink = &sink};
  describe_request(transfer, request);
  curl_easy_setopt(transfer, CURLOPT_CURLU, url->get());
  curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, headers->get());
  curl_easy_setopt(transfer, CURLOPT_ERRORBUFFER, detail.data());
  curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, deliver_piece);
  curl_easy_setopt(transfer, CURLOPT_WRITEDATA, &delivery);
  if (names_loopback(url->get())) curl_easy_setopt(transfer, CURLOPT_PROXY, "");
  AddressGate gate{.request = &request};
  if (request.permits) connect_through(transfer, gate);

  const CURLcode outcome = run_transfer(pool_->multi, transfer, stop);
  if (outcome == CURLE_OK) return head_of(transfer);
  if (gate.refused_some && !gate.passed_some) {
    return std::unexpected(
        OutboundError{.message = "the host's address is barred", .barred = true});
  }
  long bytes_sent = 0;
  curl_easy_getinfo(transfer, CURLINFO_REQUEST_SIZE, &bytes_sent);
  return std::unexpected(
      OutboundError{.message = detail.front() != '\0' ? detail.data() : curl_easy_strerror(outcome),
                    .request_sent = bytes_sent > 0});
}

}  // namespace settled::api

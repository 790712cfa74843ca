#include "bench/compare/settled_server.h"

#include <fmt/compile.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <fstream>

namespace settled::bench {
namespace {

constexpr std::size_t hash_digits = 32;

// What follows `marker`, up to `size` characters; empty if it is not there.
std::string_view text_after(std::string_view text, std::string_view marker, std::size_t size) {
  const std::size_t found = text.find(marker);
  return found == std::string_view::npos ? "" : text.substr(found + marker.size(), size);
}

}  // namespace

class SettledServer::HttpLink final : public Link {
 public:
  HttpLink(SettledServer& server, Work work, Via via)
      : server_(server),
        work_(work),
        via_(via),
        socket_(connect_to(server.port_)),
        headers_(fmt::format("Host: 127.0.0.1:{}\r\nAuthorization: Bearer {}\r\n", server.port_,
                             via == Via::mcp ? server.agent_key_ : server.owner_key_)) {}
  HttpLink(const HttpLink&) = delete;
  HttpLink& operator=(const HttpLink&) = delete;
  ~HttpLink() override { close(socket_); }

  int socket() const override { return socket_; }

  void send(std::size_t client, std::size_t key, Random& random) override {
    client_ = client;
    key_ = key;
    send_all(socket_, work_ == Work::write ? write_request(random) : read_request(random));
  }

  void receive(std::vector<std::size_t>& answered) override {
    const ssize_t size = recv(socket_, buffer_.data() + received_, buffer_.size() - received_, 0);
    require(size > 0, "settled hung up");
    received_ += static_cast<std::size_t>(size);
    const std::string_view response(buffer_.data(), received_);
    const std::size_t headers_end = response.find("\r\n\r\n");
    if (headers_end == std::string_view::npos) return;
    const std::string_view digits = text_after(response, "Content-Length: ", 10);
    std::size_t length = 0;
    std::from_chars(digits.begin(), digits.end(), length);
    const std::string_view body = response.substr(headers_end + 4);
    if (body.size() < length) return;

    // Only a success has a member of this name.
    const std::string_view hash =
        text_after(body, via_ == Via::mcp ? R"(\"hash\":\")" : R"("hash":")", hash_digits);
    require(response.starts_with("HTTP/1.1 200") && !hash.empty(), response);
    if (work_ == Work::write) {
      server_.hashes_[key_] = hash;
      ++server_.writes_;
    }
    received_ = 0;
    answered.push_back(client_);
  }

 private:
  std::string write_request(Random& random) const {
    const std::string arguments =
        apply_arguments(key_, random_config(random), server_.hashes_[key_],
                        server_.reasons_ == Reasons::none ? "" : random_reason(random));
    if (via_ == Via::rest) return post("/v1/apply_settings", "", arguments);
    return post(
        "/mcp",
        "Accept: application/json, text/event-stream\r\nMCP-Protocol-Version: 2026-07-28\r\n"
        "Mcp-Method: tools/call\r\nMcp-Name: apply_settings\r\n",
        R"({"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"apply_settings","_meta":{)"
        R"("io.modelcontextprotocol/protocolVersion":"2026-07-28",)"
        R"("io.modelcontextprotocol/clientInfo":{"name":"bench","version":"1"},)"
        R"("io.modelcontextprotocol/clientCapabilities":{}},"arguments":)" +
            arguments + "}}");
  }

  std::string post(std::string_view path, std::string_view more_headers,
                   std::string_view body) const {
    return fmt::format(FMT_COMPILE("POST {} HTTP/1.1\r\n{}{}Content-Type: "
                                   "application/json\r\nContent-Length: {}\r\n\r\n{}"),
                       path, headers_, more_headers, body.size(), body);
  }

  std::string read_request(Random& random) const {
    constexpr std::uint64_t all_keys_written =
        key_count + 3;  // After genesis, the owner and the kind.
    const std::string query =
        work_ == Work::read
            ? ""
            : "?at=" + std::to_string(all_keys_written + random() % (server_.writes_ - key_count));
    return fmt::format(FMT_COMPILE("GET /v1/settings/{}{} HTTP/1.1\r\n{}\r\n"), service_key(key_),
                       query, headers_);
  }

  SettledServer& server_;
  Work work_;
  Via via_;
  int socket_;
  std::string headers_;
  std::size_t client_ = 0;
  std::size_t key_ = 0;
  std::array<char, 4096> buffer_{};
  std::size_t received_ = 0;
};

SettledServer::SettledServer(std::filesystem::path program, std::filesystem::path folder,
                             Reasons reasons)
    : program_(std::move(program)), folder_(std::move(folder)), reasons_(reasons) {
  constexpr std::size_t key_length = 60;
  std::filesystem::create_directory(folder_);
  const std::string keys =
      run({{program_, "init", "--json", "--data", folder_ / "data"}, folder_ / "command.log"});
  owner_key_ = text_after(keys, R"("ownerKey":")", key_length);
  agent_key_ = text_after(keys, R"("agentKey":")", key_length);
  start();
  apply(fmt::format(R"({{"kind": "kind", "id": "service", "op": "set", "config": {}}},
    {{"kind": "limits", "op": "set", "config": {{"agentAppliesPerMinute": 1000000000,
      "agentApplyBurst": 1000000000, "agentRequestsPerMinute": 1000000000}}}})",
                    service_definition));
  write_each_key(connect(Work::write));
}

void SettledServer::apply(std::string_view changes) const {
  std::ofstream(folder_ / "changes.json") << R"({"changes": [)" << changes << "]}";
  run({{"env", "SETTLED_KEY=" + owner_key_, fmt::format("SETTLED_URL=http://127.0.0.1:{}", port_),
        program_, "apply", "--yes", folder_ / "changes.json"},
       folder_ / "command.log"});
}

void SettledServer::start() {
  process_.emplace(Launch{{program_, "serve", "--data", folder_ / "data", "--listen",
                           fmt::format("127.0.0.1:{}", port_)},
                          folder_ / "serve.log"});
  wait_until([&] { return close(connect_to(port_)) == 0; }, "settled");
}

Connect SettledServer::connect(Work work, Via via) {
  return [=, this](std::size_t clients) {
    Links links;
    while (links.size() < clients) links.push_back(std::make_unique<HttpLink>(*this, work, via));
    return links;
  };
}

void SettledServer::run_command(const std::string& name) const {
  run({{program_, name, "--data", folder_ / "data"}, folder_ / "command.log"});
}

void SettledServer::delete_projections() const {
  std::filesystem::remove_all(folder_ / "data" / "projections");
}

std::uint64_t SettledServer::bytes_on_disk() const {
  std::uint64_t bytes = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_ / "data")) {
    if (entry.is_regular_file()) bytes += entry.file_size();
  }
  return bytes;
}

}  // namespace settled::bench

#include "bench/compare/etcd_server.h"

#include <fmt/core.h>
#include <nghttp2/nghttp2.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "bench/compare/protobuf.h"
#include "ledger/log/bytes.h"

namespace settled::bench {
namespace {

using protobuf::field;

// The tags are those of etcd's rpc.proto.
std::string txn_request(std::string_view key, std::uint64_t revision, std::string_view config) {
  constexpr std::uint64_t target_mod_revision = 2;
  const std::string compare = field(2, target_mod_revision) + field(3, key) + field(6, revision);
  const std::string put = field(1, key) + field(2, config);
  return field(1, compare) + field(2, field(2, put));
}

// Serializable: on one member that is as current as a linearizable read, and faster.
std::string range_request(std::string_view key) { return field(1, key) + field(7, 1); }

nghttp2_nv grpc_header(std::string_view name, std::string_view value) {
  const auto bytes = [](std::string_view text) {
    return reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
  };
  return {bytes(name), bytes(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE};
}

Launch etcd_launch(const std::filesystem::path& folder, std::uint16_t port) {
  std::filesystem::create_directory(folder);
  const std::string clients = fmt::format("http://127.0.0.1:{}", port);
  const std::string peers = fmt::format("http://127.0.0.1:{}", free_port());
  return {{"etcd", "--data-dir", folder / "data", "--listen-client-urls", clients,
           "--advertise-client-urls", clients, "--listen-peer-urls", peers,
           "--initial-advertise-peer-urls", peers, "--initial-cluster", "default=" + peers,
           "--quota-backend-bytes", "8000000000", "--logger", "zap", "--log-level", "error"},
          folder / "etcd.log"};
}

}  // namespace

class EtcdServer::GrpcLink final : public Link {
 public:
  GrpcLink(EtcdServer& server, Work work, std::size_t clients)
      : server_(server), work_(work), socket_(connect_to(server.port_)), calls_(clients) {
    nghttp2_session_callbacks* callbacks = nullptr;
    nghttp2_session_callbacks_new(&callbacks);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_close);
    nghttp2_session_client_new(&session_, callbacks, this);
    nghttp2_session_callbacks_del(callbacks);
    nghttp2_submit_settings(session_, NGHTTP2_FLAG_NONE, nullptr, 0);
    nghttp2_session_set_local_window_size(session_, NGHTTP2_FLAG_NONE, 0, 1 << 30);
  }
  GrpcLink(const GrpcLink&) = delete;
  GrpcLink& operator=(const GrpcLink&) = delete;
  ~GrpcLink() override {
    nghttp2_session_del(session_);
    close(socket_);
  }

  int socket() const override { return socket_; }

  void send(std::size_t client, std::size_t key, Random& random) override {
    const bool writes = work_ == Work::write;
    const std::string message =
        writes ? txn_request(service_key(key), server_.revisions_[key], random_config(random))
               : range_request(service_key(key));
    Call& call = calls_[client] = {.client = client, .key = key, .request = std::string(1, '\0')};
    ledger::append_big(call.request, static_cast<std::uint32_t>(message.size()));
    call.request += message;

    const std::array headers{
        grpc_header(":method", "POST"),
        grpc_header(":scheme", "http"),
        grpc_header(":path", writes ? "/etcdserverpb.KV/Txn" : "/etcdserverpb.KV/Range"),
        grpc_header(":authority", "127.0.0.1"),
        grpc_header("content-type", "application/grpc"),
        grpc_header("te", "trailers")};
    const nghttp2_data_provider body{.source = {.ptr = &call}, .read_callback = read_request};
    require(
        nghttp2_submit_request(session_, nullptr, headers.data(), headers.size(), &body, &call) > 0,
        "etcd takes no request");
  }

  void flush() override {
    std::string frames;
    const std::uint8_t* frame = nullptr;
    for (ssize_t size = 0; (size = nghttp2_session_mem_send(session_, &frame)) > 0;) {
      frames.append(reinterpret_cast<const char*>(frame), static_cast<std::size_t>(size));
    }
    if (!frames.empty()) send_all(socket_, frames);
  }

  void receive(std::vector<std::size_t>& answered) override {
    const ssize_t size = recv(socket_, buffer_.data(), buffer_.size(), 0);
    answered_ = &answered;
    require(size > 0 && nghttp2_session_mem_recv(session_, buffer_.data(),
                                                 static_cast<std::size_t>(size)) == size,
            "etcd hung up");
  }

 private:
  struct Call {
    std::size_t client = 0;
    std::size_t key = 0;
    std::string request;  // What is still to be sent.
    std::string response;
  };

  static Call& call_of(nghttp2_session* session, std::int32_t stream) {
    return *static_cast<Call*>(nghttp2_session_get_stream_user_data(session, stream));
  }

  static ssize_t read_request(nghttp2_session*, std::int32_t, std::uint8_t* out, std::size_t room,
                              std::uint32_t* flags, nghttp2_data_source* source, void*) {
    std::string& rest = static_cast<Call*>(source->ptr)->request;
    const std::size_t size = rest.copy(reinterpret_cast<char*>(out), room);
    if (rest.erase(0, size).empty()) *flags |= NGHTTP2_DATA_FLAG_EOF;
    return static_cast<ssize_t>(size);
  }

  static int on_data(nghttp2_session* session, std::uint8_t, std::int32_t stream,
                     const std::uint8_t* data, std::size_t size, void*) {
    call_of(session, stream).response.append(reinterpret_cast<const char*>(data), size);
    return 0;
  }

  static int on_close(nghttp2_session* session, std::int32_t stream, std::uint32_t, void* self) {
    constexpr std::size_t grpc_prefix = 5;
    GrpcLink& link = *static_cast<GrpcLink*>(self);
    const Call& call = call_of(session, stream);
    require(call.response.size() > grpc_prefix, "etcd refused a call");
    const std::string_view message = std::string_view(call.response).substr(grpc_prefix);
    // Tag 2 is `succeeded` in a TxnResponse, and the pairs found in a RangeResponse.
    require(protobuf::find(message, 2).number > 0, "an etcd call did not succeed");
    if (link.work_ == Work::write)
      link.server_.revisions_[call.key] =
          protobuf::find(protobuf::find(message, 1).bytes, 3).number;
    link.answered_->push_back(call.client);
    return 0;
  }

  EtcdServer& server_;
  Work work_;
  int socket_;
  nghttp2_session* session_ = nullptr;
  std::vector<Call> calls_;  // By client.
  std::vector<std::size_t>* answered_ = nullptr;
  std::array<std::uint8_t, 64 << 10> buffer_{};
};

EtcdServer::EtcdServer(const std::filesystem::path& folder) : process_(etcd_launch(folder, port_)) {
  wait_until([&] { return close(connect_to(port_)) == 0; }, "etcd");
  write_each_key(connect(Work::write));
}

Connect EtcdServer::connect(Work work) {
  return [=, this](std::size_t clients) {
    Links links;
    links.push_back(std::make_unique<GrpcLink>(*this, work, clients));
    return links;
  };
}

}  // namespace settled::bench

#pragma once

#include <boost/beast/core/string.hpp>
#include <boost/beast/http/basic_parser.hpp>

#include "api/http/message.h"

namespace settled::api {

// Beast's parser, filling an HttpRequest whose memory is reused from one request to the next.
class RequestParser final : public boost::beast::http::basic_parser<true> {
 public:
  explicit RequestParser(HttpRequest& request) : request_(request) {
    request.present.reset();
    request.method.clear();
    request.body.clear();
    header_limit(max_header_bytes);
    body_limit(max_body_bytes);
    eager(true);
  }

 private:
  using Text = boost::beast::string_view;
  using Code = boost::beast::error_code;

  void on_request_impl(boost::beast::http::verb /*verb*/, Text method, Text target, int version,
                       Code& /*error*/) override {
    request_.takes_chunks = version >= 11;
    request_.method = method;
    request_.target = target;
    if (request_.target.starts_with(auth_path)) body_limit(max_auth_body_bytes);
  }

  void on_field_impl(boost::beast::http::field field, Text name, Text value, Code& error) override {
    if (is_header_done()) return;  // A trailer must not add to what was screened.
    // Beast's own limit covers only the lines that it has yet to take in.
    header_bytes_ += name.size() + value.size() + std::string_view(":\r\n").size();
    if (header_bytes_ > max_header_bytes) error = boost::beast::http::error::header_limit;
    // Beast would take the body of any other coding for the next request.
    if (field == boost::beast::http::field::transfer_encoding &&
        !boost::beast::iequals(value, "chunked")) {
      error = boost::beast::http::error::bad_transfer_encoding;
    }
    for (std::size_t i = 0; i < names<Header>.size(); ++i) {
      if (name.size() != names<Header>.at(i).size() ||
          !boost::beast::iequals(name, names<Header>.at(i)))
        continue;
      std::string& stored = request_.values.at(i);
      request_.present.test(i) ? stored.append(", ").append(value) : stored.assign(value);
      request_.present.set(i);
    }
  }

  std::size_t on_body_impl(Text body, Code& /*error*/) override {
    request_.body.append(body);
    return body.size();
  }

  std::size_t on_chunk_body_impl(std::uint64_t /*remaining*/, Text body, Code& error) override {
    return on_body_impl(body, error);
  }

  void on_response_impl(int /*status*/, Text /*reason*/, int /*version*/,
                        Code& /*error*/) override {}
  void on_header_impl(Code& /*error*/) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*length*/,
                         Code& /*error*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, Text /*extensions*/, Code& /*error*/) override {
  }
  void on_finish_impl(Code& /*error*/) override {}

  HttpRequest& request_;
  std::size_t header_bytes_ = 0;
};

}  // namespace settled::api

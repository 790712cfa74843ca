#pragma once

#include <string>
#include <string_view>

#include "api/capabilities/service.h"
#include "api/http/message.h"

namespace settled::api {

// A browser shares cookies among all ports of a host, so each deployment names its own.
class SessionCookie {
 public:
  explicit SessionCookie(const Service& service);

  std::string_view read(const HttpRequest& request) const;  // Empty if there is none.
  void set(HttpResponse& response, std::string_view secret) const;
  void clear(HttpResponse& response) const { set(response, ""); }

 private:
  bool is_secure() const;
  std::string name() const;

  const Service& service_;
  std::string deployment_;
};

}  // namespace settled::api

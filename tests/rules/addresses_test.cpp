#include "ledger/rules/addresses.h"

#include <arpa/inet.h>
#include <gmock/gmock.h>

namespace settled::rules {
namespace {

using ::testing::HasSubstr;

AddressRules rules_allowing(const std::vector<std::string>& networks) {
  return AddressRules::allowing(networks).value();
}

bool permitted(const AddressRules& rules, const std::string& ip) {
  const bool is_ipv6 = ip.contains(':');
  std::string raw(is_ipv6 ? 16 : 4, '\0');
  EXPECT_EQ(inet_pton(is_ipv6 ? AF_INET6 : AF_INET, ip.c_str(), raw.data()), 1) << ip;
  return rules.permits_ip(raw);
}

std::string host_fault(const AddressRules& rules, const std::string& host) {
  return std::string(rules.endpoint_fault("https://" + host + "/v1").value_or(""));
}

TEST(Addresses, OnTheInternetArePermitted) {
  for (const char* ip : {"1.1.1.1", "9.255.255.255", "11.0.0.0", "100.63.255.255", "100.128.0.0",
                         "172.15.255.255", "172.32.0.0", "198.20.0.0", "223.255.255.255",
                         "2606:4700::1", "::ffff:1.1.1.1", "64:ff9b::1.1.1.1", "2002:101:101::"}) {
    EXPECT_TRUE(permitted({}, ip)) << ip;
  }
}

TEST(Addresses, InSpecialRangesNeedTheOperator) {
  const AddressRules everything = rules_allowing({"0.0.0.0/0", "::/0"});
  for (const char* ip : {"0.0.0.0",
                         "10.255.255.255",
                         "100.64.0.0",
                         "127.0.0.2",
                         "169.254.1.2",
                         "172.31.255.255",
                         "192.0.0.1",
                         "192.0.2.1",
                         "192.88.99.1",
                         "192.168.0.1",
                         "198.19.255.255",
                         "198.51.100.1",
                         "203.0.113.1",
                         "224.0.0.1",
                         "255.255.255.255",
                         "::",
                         "::1",
                         "fc00::1",
                         "fe80::1",
                         "fec0::1",
                         "ff02::1",
                         "2001::1",
                         "2001:db8::1",
                         "::ffff:10.0.0.1",
                         "::1.1.1.1",
                         "64:ff9b::127.0.0.1",
                         "64:ff9b:1::1.1.1.1",
                         "2002:c0a8:1::"}) {
    EXPECT_FALSE(permitted({}, ip)) << ip;
    EXPECT_TRUE(permitted(everything, ip)) << ip;
  }
}

TEST(Addresses, OfMetadataServicesAreNeverPermitted) {
  const AddressRules everything = rules_allowing({"0.0.0.0/0", "::/0", "169.254.169.254"});
  for (const char* ip :
       {"169.254.169.254", "169.254.170.2", "100.100.100.200", "168.63.129.16", "fd00:ec2::254",
        "::ffff:169.254.169.254", "::169.254.169.254", "64:ff9b::a9fe:a9fe", "2002:a9fe:a9fe::"}) {
    EXPECT_FALSE(permitted(everything, ip)) << ip;
  }
  for (const char* host : {"169.254.169.254.", "2852039166", "0xA9FEA9FE", "[::ffff:a9fe:a9fe]",
                           "Metadata.Google.Internal.", "metadata", "instance-data.ec2.internal"}) {
    EXPECT_THAT(host_fault(everything, host), HasSubstr("metadata")) << host;
  }
}

TEST(Addresses, AreAllowedByNetworkOrOneByOne) {
  const AddressRules rules = rules_allowing({"10.1.16.0/20", "127.0.0.1", "fd12::/16"});
  for (const char* ip : {"10.1.16.0", "10.1.31.255", "::ffff:10.1.16.1", "127.0.0.1", "fd12::9"}) {
    EXPECT_TRUE(permitted(rules, ip)) << ip;
  }
  for (const char* ip : {"10.1.15.255", "10.1.32.0", "127.0.0.2", "fd13::", "64:ff9b::127.0.0.1"}) {
    EXPECT_FALSE(permitted(rules, ip)) << ip;
  }
  EXPECT_FALSE(permitted(rules_allowing({"::/0"}), "10.0.0.1"));
  EXPECT_FALSE(rules.permits_ip("12345"));
}

TEST(Addresses, AMalformedNetworkIsNamed) {
  for (const std::string network :
       {"", "localhost", "10/8", "10.0.0.0/", "10.0.0.0/33", "10.0.0.1/8", "::/129", "010.0.0.1"}) {
    const auto rules = AddressRules::allowing({&network, 1});
    ASSERT_FALSE(rules) << network;
    EXPECT_THAT(rules.error().message, HasSubstr('"' + network + '"'));
  }
}

TEST(Endpoints, KnowLoopbackInEverySpelling) {
  for (const char* host : {"127.0.0.1:8080", "127.1", "2130706433", "0x7F.0.0.1", "0177.0.0.1",
                           "127.0.0.1.", "LocalHost.", "app.localhost", "[::FFFF:7f00:1]"}) {
    EXPECT_THAT(host_fault(rules_allowing({"10.0.0.0/8"}), host), HasSubstr("private")) << host;
    EXPECT_EQ(host_fault(rules_allowing({"127.0.0.1"}), host), "") << host;
  }
}

TEST(Endpoints, WithPrivateNamesPassOnceAnyNetworkIsAllowed) {
  for (const char* host : {"ollama", "ollama.", "printer.local", "LLM.corp.INTERNAL."}) {
    EXPECT_THAT(host_fault({}, host), HasSubstr("private")) << host;
    EXPECT_EQ(host_fault(rules_allowing({"10.0.0.0/8"}), host), "") << host;
  }
}

TEST(Endpoints, OnTheInternetPass) {
  for (const char* host : {"example.com", "localhost.example.com", "internal.example.com:8443",
                           "1.1.1.1", "[2606:4700::1]", "example.com/a@b"}) {
    EXPECT_EQ(host_fault({}, host), "") << host;
  }
}

TEST(Endpoints, HoldNoUserInfo) {
  for (const char* host :
       {"ann@example.com", "@example.com", "a:b@example.com", "a@b@example.com"}) {
    EXPECT_THAT(host_fault({}, host), HasSubstr("user name")) << host;
  }
}

TEST(Endpoints, WithAHostThatCouldBeMisreadAreRefused) {
  for (const char* host :
       {"", "%6cocalhost", "①.0.0.1", "127.0.0.1..", "256.1.1.1", "0x.1", "a.1", "[fe80::1%25eth0]",
        "[1.1.1.1]", "a\\@example.com", "example.com:65536"}) {
    EXPECT_THAT(host_fault({}, host), HasSubstr("well-formed")) << host;
  }
}

}  // namespace
}  // namespace settled::rules

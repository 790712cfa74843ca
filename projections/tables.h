#pragma once

#include <boost/container/small_vector.hpp>

#include <bit>
#include <cstring>
#include <string>
#include <string_view>

#include "ledger/log/event.h"

namespace settled::projections {

// The byte after the tenant in every row key and index term.
enum class Table : char {
  profile = 'p',
  setting = 's',
  credential = 'c',
  idempotency = 'i',
  project_rank = 'n',
  consequence = 'q',
  open_proposal = 'o',
  proposed_call = 'h',
  closed_proposal = 'z',
  member_email = 'a',
  time_mark = 't',
  invitation = 'v',
  invitee = 'e',
  password = 'w',
  session = 'g',
  milestone = 'm',
  failures = 'f',
  delivered = 'd',
  // Index terms.
  revisions = 'R',  // The events that altered a key.
  mentions = 'M',   // Those that named it and left it as it was.
  kind = 'K',
  type = 'T',       // All but `batch`.
  creations = 'C',  // The events that created a resource of a kind.
  // Terms that are rows too.
  by_facets = 'F',
  by_kind = 'G',
  by_actor = 'A',
  by_key = 'Y',
  activity = 'Z',
};

// A row key or an index term. Each starts with its tenant, so no read can stray into another's.
class RowKey {
 public:
  static constexpr std::size_t prefix_size = sizeof(TenantId) + sizeof(Table);

  RowKey(TenantId tenant, Table table, std::string_view rest = "")
      : bytes_(prefix_size + rest.size(), boost::container::default_init) {
    const TenantId big_endian = std::byteswap(tenant);
    std::memcpy(bytes_.data(), &big_endian, sizeof tenant);
    bytes_[sizeof tenant] = std::to_underlying(table);
    rest.copy(bytes_.data() + prefix_size, rest.size());
  }

  RowKey(TenantId tenant, Table table, std::initializer_list<std::string_view> pieces)
      : RowKey(tenant, table) {
    std::size_t size = prefix_size;
    for (const std::string_view piece : pieces) size += piece.size();
    bytes_.resize(size, boost::container::default_init);
    char* end = bytes_.data() + prefix_size;
    for (const std::string_view piece : pieces) end += piece.copy(end, piece.size());
  }

  // NOLINTNEXTLINE(google-explicit-constructor): it is text, like std::string.
  operator std::string_view() const { return {bytes_.data(), bytes_.size()}; }

 private:
  boost::container::small_vector<char, 96> bytes_;
};

// "the setting service/api of tenant 0badcafe", for messages.
std::string describe_row(std::string_view key);

}  // namespace settled::projections

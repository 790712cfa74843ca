#include "ledger/log/record.h"

#include <bit>
#include <cstring>
#include <limits>

#include "ledger/check.h"
#include "ledger/log/bytes.h"
#include "ledger/log/envelope.h"
#include "ledger/log/keyring.h"

namespace settled::ledger {
namespace {

struct RecordHeader {
  Position position;
  LeafTag tag;
  std::uint32_t envelope_size;
};
static_assert(sizeof(RecordHeader) == 16, "stored as it is, and keeps the envelope aligned");

using PartSize = std::uint32_t;
constexpr PartSize erased_part = std::numeric_limits<PartSize>::max();

RecordHeader header_of(std::string_view record) {
  RecordHeader header{};
  std::memcpy(&header, record.data(), sizeof header);
  return header;
}

std::size_t stored_nodes_size(Seq seq) {
  const auto top_level = static_cast<unsigned>(std::countr_zero(seq));
  return top_level < first_stored_level ? 0 : (top_level - first_stored_level + 1) * sizeof(Hash);
}

// Reads one part from the front of `rest`, or returns false if it is cut short.
bool take_part(std::string_view& rest, Part& part) {
  if (rest.size() < sizeof(PartSize)) return false;
  const std::size_t size = load_little<PartSize>(rest);
  rest.remove_prefix(sizeof(PartSize));
  part.erased = size == erased_part;
  if (part.erased) return true;

  const std::size_t key_size = part.type == PartType::secret ? wrapped_key_size : 0;
  if (rest.size() < salt_size + size + key_size) return false;
  part.salt = rest.substr(0, salt_size);
  part.content = rest.substr(salt_size, size);
  part.wrapped_key = rest.substr(salt_size + size, key_size);
  rest.remove_prefix(salt_size + size + key_size);
  return true;
}

}  // namespace

LeafTag tag_of(const Hash& leaf) { return load_little<LeafTag>(bytes_of(leaf)); }

Record Record::make(Event event, Position position, Frontier& tree) {
  SETTLED_CHECK(event.seq == tree.size() + 1);
  const std::string salts = random_bytes(event.parts.size() * salt_size);
  std::size_t parts_size = 0;
  for (std::size_t i = 0; i < event.parts.size(); ++i) {
    Part& part = event.parts[i];
    SETTLED_CHECK(part.wrapped_key.size() ==
                  (part.type == PartType::secret ? wrapped_key_size : 0));
    part.salt = std::string_view(salts).substr(i * salt_size, salt_size);
    parts_size += sizeof(PartSize) + salt_size + part.content.size() + part.wrapped_key.size();
  }
  const std::string_view envelope = encode_envelope(event);
  const std::span<const Hash> nodes = tree.append(leaf_hash(envelope));

  Record record;
  std::string& bytes = record.bytes_;
  bytes.reserve(sizeof(RecordHeader) + envelope.size() + stored_nodes_size(event.seq) + parts_size);
  append_little(bytes, position);
  append_little(bytes, tag_of(nodes.front()));
  append_little(bytes, static_cast<std::uint32_t>(envelope.size()));
  bytes += envelope;
  for (std::size_t level = first_stored_level; level < nodes.size(); ++level) {
    bytes += bytes_of(nodes[level]);
  }
  for (const Part& part : event.parts) {
    append_little(bytes, static_cast<PartSize>(part.content.size()));
    bytes.append(part.salt).append(part.content).append(part.wrapped_key);
  }

  // Reading it back turns the views towards the record, and proves that replay will accept it.
  record.event_ = std::move(event);
  SETTLED_CHECK(record.index().has_value());
  return record;
}

Result<> Record::load(std::string_view bytes) {
  bytes_.assign(bytes);
  return index();
}

Result<> Record::index() {
  if (bytes_.size() < sizeof(RecordHeader) ||
      bytes_.size() - sizeof(RecordHeader) < header_of(bytes_).envelope_size) {
    return fail("it ends inside its envelope");
  }
  SETTLED_TRY(decode_envelope(envelope(), event_));
  if (event_.seq == 0) return fail("it has no sequence number");

  std::string_view rest = bytes().substr(sizeof(RecordHeader) + envelope().size());
  if (rest.size() < stored_nodes_size(event_.seq)) return fail("it ends inside its tree nodes");
  rest.remove_prefix(stored_nodes_size(event_.seq));
  for (Part& part : event_.parts) {
    if (!take_part(rest, part)) return fail("it ends inside a {} part", name_of(part.type));
  }
  if (!rest.empty()) return fail("it has {} bytes after its last part", rest.size());
  return {};
}

std::string_view Record::envelope() const {
  return bytes().substr(sizeof(RecordHeader), header_of(bytes_).envelope_size);
}

Position Record::position() const { return header_of(bytes_).position; }

LeafTag Record::tag() const { return header_of(bytes_).tag; }

Hash Record::node(unsigned level) const {
  SETTLED_CHECK(level >= first_stored_level);
  const std::size_t offset = (level - first_stored_level) * sizeof(Hash);
  SETTLED_CHECK(offset < stored_nodes_size(event_.seq));
  Hash hash;
  bytes().copy(hash.data(), hash.size(), sizeof(RecordHeader) + envelope().size() + offset);
  return hash;
}

}  // namespace settled::ledger

#include "projections/store/disk.h"

#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>

#include <algorithm>

#include "ledger/log/bytes.h"
#include "projections/store/postings.h"

namespace settled::projections {
namespace {

// The first byte of a RocksDB key. An ingested file must list them in this order.
constexpr char list_space = 'l';  // Then the term, a NUL, and the chunk's first seq.
constexpr std::string_view position_key = "p";
constexpr char row_space = 'r';

constexpr std::size_t chunk_suffix_size = 1 + sizeof(Seq);
constexpr std::size_t folded_entry_size = sizeof(TenantId) + sizeof(Seq) + sizeof(ledger::LeafTag);

std::string spaced(char space, std::string_view key) {
  std::string result;
  result.reserve(1 + key.size() + chunk_suffix_size);
  result += space;
  result += key;
  return result;
}

std::string chunk_key(std::string_view term, Seq first) {
  std::string key = spaced(list_space, term);
  key += '\0';
  ledger::append_big(key, first);
  return key;
}

Seq first_of_chunk(std::string_view key) {
  return ledger::load_big<Seq>(key.substr(key.size() - sizeof(Seq)));
}

// Whether the cursor stands on a chunk of the same term as the chunk key `like`.
bool is_on_list(const rocksdb::Iterator& cursor, std::string_view like) {
  return cursor.Valid() && cursor.key().size() == like.size() &&
         cursor.key().starts_with({like.data(), like.size() - sizeof(Seq)});
}

ChunkReader chunk_at(const rocksdb::Iterator& cursor) {
  return {first_of_chunk(cursor.key().ToStringView()), cursor.value().ToStringView()};
}

Result<> checked(const rocksdb::Status& status) {
  if (status.ok()) return {};
  return fail("projections: {}", status.ToString());
}

rocksdb::Options projection_options() {
  rocksdb::Options options;
  options.create_if_missing = true;
  options.compression = rocksdb::kLZ4Compression;
  options.level_compaction_dynamic_level_bytes = true;
  options.keep_log_file_num = 3;
  options.stats_dump_period_sec = 0;

  rocksdb::BlockBasedTableOptions table;
  table.block_cache = rocksdb::NewLRUCache(64 << 20);
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

// Visits the postings up to `at` of the term's last chunk that has any.
template <class Visit>
Result<> read_chunk_until(rocksdb::DB& db, std::string_view term, Seq at, const Visit& visit) {
  const std::string target = chunk_key(term, at);
  const std::unique_ptr<rocksdb::Iterator> cursor(db.NewIterator({}));
  cursor->SeekForPrev(target);
  if (is_on_list(*cursor, target)) {
    ChunkReader chunk = chunk_at(*cursor);
    for (bool more = true; more && chunk.seq() <= at; more = chunk.next()) visit(chunk);
  }
  return checked(cursor->status());
}

Result<> write_list(rocksdb::SstFileWriter& file, std::string_view term, std::span<const Seq> rest,
                    std::uint64_t place) {
  while (!rest.empty()) {
    const auto chunk = rest.first(std::min(rest.size(), max_chunk_length));
    SETTLED_TRY(checked(file.Put(chunk_key(term, chunk.front()), encode_chunk(chunk, place))));
    rest = rest.subspan(chunk.size());
    if (place != 0) place += chunk.size();
  }
  return {};
}

Result<> write_lists(rocksdb::SstFileWriter& file, const Tail& tail, const Disk& older) {
  std::vector<std::pair<std::string_view, std::span<const Seq>>> sorted;
  sorted.reserve(tail.lists().size());
  for (const auto& [term, list] : tail.lists()) sorted.emplace_back(term, list);
  std::ranges::sort(sorted, {}, [](const auto& each) { return each.first; });
  for (const auto& [term, list] : sorted) {
    std::uint64_t place = 0;
    if (tail.is_counted(term)) {
      const auto before = older.count(term, list.front() - 1);
      SETTLED_TRY(before);
      place = *before + 1;
    }
    SETTLED_TRY(write_list(file, term, list, place));
  }
  return {};
}

// Walks a database as rows and single postings.
class EntryCursor {
 public:
  explicit EntryCursor(rocksdb::DB& db) : cursor_(db.NewIterator({})) {
    cursor_->SeekToFirst();
    settle();
  }

  bool valid() const { return cursor_->Valid(); }
  Result<> status() const { return checked(cursor_->status()); }
  std::string_view name() const { return name_; }
  bool operator==(const EntryCursor& other) const {
    return name_ == other.name_ && chunk_.seq() == other.chunk_.seq() &&
           chunk_.place() == other.chunk_.place() && value_ == other.value_;
  }

  void next() {
    if (chunk_.next()) return;
    cursor_->Next();
    settle();
  }

 private:
  void settle() {
    if (!valid()) return;
    name_ = cursor_->key().ToStringView();
    value_ = cursor_->value().ToStringView();
    chunk_ = ChunkReader(0, "");
    if (!name_.starts_with(list_space) || name_.size() <= chunk_suffix_size) return;
    chunk_ = ChunkReader(first_of_chunk(name_), std::exchange(value_, ""));
    name_.remove_suffix(chunk_suffix_size);
  }

  std::unique_ptr<rocksdb::Iterator> cursor_;
  std::string_view name_;
  std::string_view value_;
  ChunkReader chunk_{0, ""};
};

}  // namespace

struct Disk::Database {
  std::filesystem::path folder;
  std::uint32_t layout;
  rocksdb::Options options;
  std::unique_ptr<rocksdb::DB> db;
};

Disk::Disk(std::unique_ptr<Database> database) : database_(std::move(database)) {}
Disk::Disk(Disk&&) noexcept = default;
Disk::~Disk() = default;

Result<Disk> Disk::open(const std::filesystem::path& folder, Access access, std::uint32_t layout) {
  auto database = std::make_unique<Database>(Database{folder, layout, projection_options()});
  rocksdb::DB* db = nullptr;
  SETTLED_TRY(checked(access == Access::write
                          ? rocksdb::DB::Open(database->options, folder, &db)
                          : rocksdb::DB::OpenForReadOnly(database->options, folder, &db)));
  database->db.reset(db);
  return Disk(std::move(database));
}

Result<Row> Disk::get(std::string_view key) const {
  std::string value;
  const rocksdb::Status status = database_->db->Get({}, spaced(row_space, key), &value);
  if (status.IsNotFound()) return nullptr;
  SETTLED_TRY(checked(status));
  return std::make_shared<const std::string>(std::move(value));
}

Result<> Disk::scan(std::string_view prefix, std::string_view from, const Visitor& visit) const {
  const std::string wanted = spaced(row_space, prefix);
  const std::unique_ptr<rocksdb::Iterator> cursor(database_->db->NewIterator({}));
  for (cursor->Seek(spaced(row_space, from)); cursor->Valid() && cursor->key().starts_with(wanted);
       cursor->Next()) {
    const Row row = std::make_shared<const std::string>(cursor->value().ToStringView());
    if (!visit(cursor->key().ToStringView().substr(1), row)) break;
  }
  return checked(cursor->status());
}

Result<Seq> Disk::latest(std::string_view term, Seq at) const {
  Seq latest = 0;
  SETTLED_TRY(read_chunk_until(*database_->db, term, at,
                               [&](const ChunkReader& chunk) { latest = chunk.seq(); }));
  return latest;
}

Result<std::vector<Seq>> Disk::latest_run(std::string_view term, Seq at) const {
  std::vector<Seq> run;
  SETTLED_TRY(read_chunk_until(*database_->db, term, at,
                               [&](const ChunkReader& chunk) { run.push_back(chunk.seq()); }));
  return run;
}

Result<std::uint64_t> Disk::count(std::string_view term, Seq at) const {
  std::uint64_t place = 0;
  SETTLED_TRY(read_chunk_until(*database_->db, term, at,
                               [&](const ChunkReader& chunk) { place = chunk.place(); }));
  return place;
}

Result<Disk::ShortList> Disk::short_list(std::string_view term) const {
  constexpr std::size_t longest = 1024;
  const std::string start = chunk_key(term, 0);
  const std::unique_ptr<rocksdb::Iterator> cursor(database_->db->NewIterator({}));
  std::vector<Seq> list;
  for (cursor->Seek(start); is_on_list(*cursor, start); cursor->Next()) {
    ChunkReader chunk = chunk_at(*cursor);
    for (bool more = true; more; more = chunk.next()) list.push_back(chunk.seq());
    if (list.size() > longest) return std::nullopt;
  }
  SETTLED_TRY(checked(cursor->status()));
  return list;
}

Result<FoldedByTenant> Disk::folded() const {
  std::string stored;
  const rocksdb::Status status = database_->db->Get({}, position_key, &stored);
  if (status.IsNotFound()) return FoldedByTenant();
  SETTLED_TRY(checked(status));
  if (stored.size() % folded_entry_size != sizeof database_->layout ||
      ledger::load_little<std::uint32_t>(stored) != database_->layout) {
    return fail("projections: they were written by another release");
  }
  FoldedByTenant folded;
  for (std::string_view rest = std::string_view(stored).substr(sizeof database_->layout);
       !rest.empty(); rest.remove_prefix(folded_entry_size)) {
    folded[ledger::load_little<TenantId>(rest)] = {
        .seq = ledger::load_little<Seq>(rest.substr(sizeof(TenantId))),
        .tag = ledger::load_little<ledger::LeafTag>(rest.substr(sizeof(TenantId) + sizeof(Seq)))};
  }
  return folded;
}

Result<> Disk::ingest(const Tail& tail, const FoldedByTenant& folded) {
  std::string position;
  ledger::append_little(position, database_->layout);
  for (const auto& [tenant, last] : folded) {
    ledger::append_little(position, tenant);
    ledger::append_little(position, last.seq);
    ledger::append_little(position, last.tag);
  }

  // RocksDB links the file into place, so one that a crash left behind may share a live file's
  // contents, and must not be opened for writing.
  const std::string path = database_->folder / "tail.incoming";
  std::error_code ignored;
  std::filesystem::remove(path, ignored);
  rocksdb::SstFileWriter file({}, database_->options, nullptr, /*invalidate_page_cache=*/false);
  SETTLED_TRY(checked(file.Open(path)));
  SETTLED_TRY(write_lists(file, tail, *this));
  SETTLED_TRY(checked(file.Put(position_key, position)));
  for (const std::string& key : tail.keys()) {
    const Row& row = *tail.find(key);
    SETTLED_TRY(checked(row ? file.Put(spaced(row_space, key), *row)
                            : file.Delete(spaced(row_space, key))));
  }
  SETTLED_TRY(checked(file.Finish()));

  rocksdb::IngestExternalFileOptions options;
  options.move_files = true;
  options.write_global_seqno = false;
  return checked(database_->db->IngestExternalFile({path}, options));
}

Result<std::optional<std::string>> Disk::first_difference(const Disk& other) const {
  EntryCursor ours(*database_->db);
  EntryCursor theirs(*other.database_->db);
  for (; ours.valid() && theirs.valid() && ours == theirs; theirs.next()) ours.next();
  SETTLED_TRY(ours.status());
  SETTLED_TRY(theirs.status());
  if (!ours.valid() && !theirs.valid()) return std::nullopt;
  const bool ours_is_first = !theirs.valid() || (ours.valid() && ours.name() < theirs.name());
  return std::string((ours_is_first ? ours : theirs).name().substr(1));
}

}  // namespace settled::projections

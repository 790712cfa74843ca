#include "ledger/log/log.h"

#include <rocksdb/db.h>
#include <rocksdb/table.h>

#include <limits>

#include "ledger/check.h"
#include "ledger/log/bytes.h"

namespace settled::ledger {
namespace {

constexpr std::size_t event_key_size = sizeof(TenantId) + sizeof(Seq);
constexpr Seq last_possible_seq = std::numeric_limits<Seq>::max();

std::string event_key(TenantId tenant, Seq seq) {
  std::string key;
  append_big(key, tenant);
  append_big(key, seq);
  return key;
}

rocksdb::Options log_options(Log::Access access) {
  rocksdb::Options options;
  options.create_if_missing = options.error_if_exists = access == Log::Access::create;
  // A writer must not pass over damage. An inspector reads up to it, and the head tells the rest.
  options.wal_recovery_mode = access == Log::Access::inspect
                                  ? rocksdb::WALRecoveryMode::kPointInTimeRecovery
                                  : rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  options.compression = rocksdb::kLZ4Compression;
  // Events resemble each other far more than one block can show.
  options.compression_opts.max_dict_bytes = 8 << 10;
  options.compression_opts.max_dict_buffer_bytes = 1 << 20;
  options.write_buffer_size = 32 << 20;
  options.keep_log_file_num = 3;
  options.stats_dump_period_sec = 0;

  rocksdb::BlockBasedTableOptions table;

  // Reads of the log are scattered or sequential, so a cache of blocks costs more than it saves.
  table.no_block_cache = true;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

Result<> load_record(Record& record, const rocksdb::Slice& bytes, TenantId tenant, Seq seq) {
  if (const Result<> loaded = record.load(bytes.ToStringView()); !loaded) {
    return fail("{} is damaged: {}", describe_event(tenant, seq), loaded.error().message);
  }
  if (record.event().tenant != tenant || record.event().seq != seq) {
    return fail("{} is damaged: its envelope says that it is {}", describe_event(tenant, seq),
                describe_event(record.event().tenant, record.event().seq));
  }
  return {};
}

rocksdb::Status probe(rocksdb::DB& db, TenantId tenant, Seq seq) {
  rocksdb::PinnableSlice value;
  return db.Get({}, db.DefaultColumnFamily(), event_key(tenant, seq), &value);
}

// Names the tenant's first run of events that RocksDB fails to read, from `first` on. A cursor
// reads ahead in every table, so the damage that stopped it may lie later, or in another tenant.
std::unexpected<Error> unreadable_range(rocksdb::DB& db, TenantId tenant, Seq first,
                                        const rocksdb::Status& cause) {
  const auto readable = [&](Seq seq) {
    const rocksdb::Status status = probe(db, tenant, seq);
    return status.ok() || status.IsNotFound();
  };
  while (probe(db, tenant, first).ok()) ++first;
  if (readable(first)) {
    return fail("RocksDB cannot read events of a tenant next to {:08x}: {}", tenant,
                cause.ToString());
  }
  Seq bad = first;
  Seq step = 1;
  for (; !readable(bad + step); step *= 2) {
    bad += step;
    if (step > last_possible_seq / 8) {
      return fail("RocksDB cannot read the events of tenant {:08x} from {} to their end: {}",
                  tenant, first, cause.ToString());
    }
  }
  for (step /= 2; step > 0; step /= 2) {
    if (!readable(bad + step)) bad += step;
  }
  return fail("RocksDB cannot read events {} to {} of tenant {:08x}: {}", first, bad, tenant,
              cause.ToString());
}

}  // namespace

struct Log::Store {
  std::unique_ptr<rocksdb::DB> db;
  std::optional<Head> head_at_open;
  std::unique_ptr<HeadFile> head;  // Absent while inspecting.
  rocksdb::WriteBatch batch;
};

std::string describe_event(TenantId tenant, Seq seq) {
  return fmt::format("event {} of tenant {:08x}", seq, tenant);
}

Log::Log(std::unique_ptr<Store> store) : store_(std::move(store)) {}
Log::Log(Log&&) noexcept = default;

Log::~Log() {
  // Only spares the next start a replay of the write-ahead log, so a failure loses nothing.
  if (store_ && store_->head) store_->db->Flush({}).PermitUncheckedError();
}

Result<Log> Log::open(const DataFolder& folder, Access access) {
  std::error_code error;
  if (access != Access::create && !std::filesystem::exists(folder.ledger() / "CURRENT", error)) {
    if (error) return fail("cannot open {}: {}", folder.ledger().string(), error.message());
    if (std::filesystem::exists(folder.keys(), error) ||
        std::filesystem::exists(folder.head(), error)) {
      return fail("{} is missing or incomplete; restore a copy of the whole data folder",
                  folder.ledger().string());
    }
    return fail("there is no ledger in {0}; `settled init --data {0}` makes one",
                folder.root.string());
  }
  // The head is read first: beside a writer, the log can then only be ahead of it.
  auto head = read_head(folder.head());
  SETTLED_TRY(head);

  rocksdb::DB* db = nullptr;
  const rocksdb::Status status =
      access == Access::inspect
          ? rocksdb::DB::OpenForReadOnly(log_options(access), folder.ledger(), &db)
          : rocksdb::DB::Open(log_options(access), folder.ledger(), &db);
  if (status.IsIOError() && status.ToString().contains("/LOCK: Resource temporarily")) {
    return fail("{} is in use: stop the server that has it open", folder.root.string());
  }
  if (!status.ok()) return fail("cannot open {}: {}", folder.ledger().string(), status.ToString());

  Log log(std::make_unique<Store>());
  log.store_->db.reset(db);
  log.store_->head_at_open = *head;
  if (access == Access::inspect) return log;
  SETTLED_TRY(log.check_head());
  auto head_file = HeadFile::open(folder.head());
  SETTLED_TRY(head_file);
  log.store_->head = std::move(*head_file);

  // A crash between the log's sync and the head's write leaves the head behind.
  const auto sizes = log.tenants();
  SETTLED_TRY(sizes);
  Head newest;
  for (const auto [tenant, size] : *sizes) {
    const auto last = log.read(tenant, size);
    SETTLED_TRY(last);
    if (last->position() < newest.position) continue;
    newest = {last->position(), tenant, size, leaf_hash(last->envelope())};
  }
  if (newest.position > 0) {
    SETTLED_TRY(log.store_->head->write(newest));
  }
  return log;
}

Result<Record> Log::read(TenantId tenant, Seq seq) const {
  rocksdb::PinnableSlice value;

  const rocksdb::Status status =
      store_->db->Get({}, store_->db->DefaultColumnFamily(), event_key(tenant, seq), &value);
  if (status.IsNotFound()) return fail("{} is missing", describe_event(tenant, seq));
  if (!status.ok())
    return fail("cannot read {}: {}", describe_event(tenant, seq), status.ToString());
  Record record;
  SETTLED_TRY(load_record(record, value, tenant, seq));
  return record;
}

Result<> Log::scan(TenantId tenant, Seq first, Seq last, const Visitor& visit) const {
  rocksdb::ReadOptions options;

  options.readahead_size = 256 << 10;
  const std::unique_ptr<rocksdb::Iterator> cursor(store_->db->NewIterator(options));
  Record record;
  for (Seq seq = first; seq <= last; ++seq) {
    const std::string key = event_key(tenant, seq);
    seq == first ? cursor->Seek(key) : cursor->Next();
    if (!cursor->status().ok()) return unreadable_range(*store_->db, tenant, seq, cursor->status());
    if (!cursor->Valid() || cursor->key() != key) {
      return fail("{} is missing", describe_event(tenant, seq));
    }
    SETTLED_TRY(load_record(record, cursor->value(), tenant, seq));
    SETTLED_TRY(visit(record));
  }
  return {};
}

Result<std::vector<TenantSize>> Log::tenants() const {
  std::vector<TenantSize> sizes;
  const std::unique_ptr<rocksdb::Iterator> cursor(store_->db->NewIterator({}));
  for (cursor->SeekToFirst(); cursor->Valid(); cursor->Next()) {
    if (cursor->key().size() != event_key_size)
      return fail("the log holds a key that is no event's");
    const auto tenant = load_big<TenantId>(cursor->key().ToStringView());
    cursor->SeekForPrev(event_key(tenant, last_possible_seq));
    if (!cursor->Valid()) {
      SETTLED_TRY(scan(tenant, 1, last_possible_seq, [](const Record&) { return Result<>(); }));
    }
    if (cursor->key().size() != event_key_size)
      return fail("the log holds a key that is no event's");
    const auto size = load_big<Seq>(cursor->key().ToStringView().substr(sizeof tenant));
    // Callers size their work by this, so a stray key far beyond the end must not pass for it.
    if (size > 1 && probe(*store_->db, tenant, size / 2).IsNotFound() &&
        probe(*store_->db, tenant, size - 1).IsNotFound()) {
      return fail("{} stands alone: the events before it are missing",
                  describe_event(tenant, size));
    }
    sizes.push_back({tenant, size});
  }
  if (cursor->status().ok()) return sizes;
  // The keys that name the tenants may be the unreadable ones, but the head names one too.
  const std::optional<Head>& head = store_->head_at_open;
  return unreadable_range(*store_->db, head ? head->tenant : system_tenant, 1, cursor->status());
}

bool Log::has_head() const { return store_->head_at_open.has_value(); }

Result<> Log::check_head() const {
  const std::optional<Head>& head = store_->head_at_open;
  if (!head) return {};
  const auto sizes = tenants();
  SETTLED_TRY(sizes);
  Position stored = 0;
  for (const TenantSize& each : *sizes) stored += each.size;
  if (stored < head->position) {
    return fail(
        "the log is cut short: it holds {} of the {} events that were written, the last of "
        "which was {}",
        stored, head->position, describe_event(head->tenant, head->seq));
  }
  const auto record = read(head->tenant, head->seq);
  SETTLED_TRY(record);
  if (leaf_hash(record->envelope()) != head->leaf) {
    return fail("{} is not the event that the head file names",
                describe_event(head->tenant, head->seq));
  }
  return {};
}

Result<> Log::append(std::span<const Record> group) {
  SETTLED_CHECK(store_->head && !group.empty());
  rocksdb::WriteBatch& batch = store_->batch;
  batch.Clear();
  for (const Record& record : group) {
    SETTLED_CHECK(
        batch.Put(event_key(record.event().tenant, record.event().seq), record.bytes()).ok());
  }
  rocksdb::WriteOptions options;
  options.sync = true;
  if (const rocksdb::Status status = store_->db->Write(options, &batch); !status.ok()) {
    return fail("cannot write the log: {}", status.ToString());
  }
  const Record& last = group.back();
  return store_->head->write(
      {last.position(), last.event().tenant, last.event().seq, leaf_hash(last.envelope())});
}

Result<> Log::sync_head() const { return store_->head->sync(); }

}  // namespace settled::ledger

#include "api/http/watch_stream.h"

#include <boost/url/parse.hpp>
#include <chrono>
#include <ranges>

#include "api/http/responses.h"

namespace settled::api {
namespace {

struct WatchQuery {
  std::vector<std::string> kinds;
  std::optional<std::string> after;
};

rules::Decision<WatchQuery> parse_watch_query(std::string_view target) {
  const auto url = boost::urls::parse_origin_form(target);
  if (!url) return invalid_argument("/query", "invalid_format", "Percent-encode the query.");
  WatchQuery query;
  for (const auto& parameter : url->encoded_params()) {
    const std::string value = parameter.value.decode();
    if (parameter.key == "kinds") {
      for (const auto kind : std::views::split(value, ',')) {
        if (!kind.empty()) query.kinds.emplace_back(kind.begin(), kind.end());
      }
    } else if (parameter.key == "after" && !query.after) {
      query.after = value;
    } else if (!parameter.key.empty() || parameter.has_value) {
      // A misspelt `after` would otherwise skip all that happened since.
      return invalid_argument("/query", "unrecognized_key",
                              "The only parameters are `kinds` and one `after`.");
    }
  }
  return query;
}

// A watch as server-sent events: one for each batch, and an id alone for a position without one.
class WatchStream final : public Stream {
 public:
  explicit WatchStream(std::unique_ptr<Watch> watch) : watch_(std::move(watch)) {}

  Progress read(std::string& out) override {
    if (!told_) tell_position(out);
    if (owner_ && !write_rest(out)) return Progress::behind;
    const auto advanced = watch_->advance(
        [&](const Watch::Sighting& sighting) { return write_batch(out, sighting); });
    if (!advanced) {
      out.append("event: error\ndata: ").append(refuse(advanced.error(), watch_->trace()).body);
      out.append("\n\n");
      return Progress::ended;
    }
    if (owner_) return Progress::behind;
    if (told_ != watch_->position() && Clock::now() >= told_at_ + std::chrono::seconds(1))
      tell_position(out);
    return watch_->is_behind() ? Progress::behind : Progress::caught_up;
  }

  // A client drops an event that is cut off, and so asks for it again.
  void close(std::string& out) override {
    if (!owner_ && told_ != watch_->position()) tell_position(out);
  }

 private:
  using Clock = std::chrono::steady_clock;

  void tell_position(std::string& out) {
    out.append("id: ").append(watch_->cursor()).append("\n\n");
    told_ = watch_->position();
    told_at_ = Clock::now();
  }

  // Returns whether all of it fitted.
  bool write_batch(std::string& out, const Watch::Sighting& sighting) {
    const auto put = [&](std::string_view text) {
      if (rest_.empty() && out.size() + text.size() <= piece_bytes) {
        out.append(text);
      } else {
        rest_.push_back(text);
      }
    };
    put("id: ");
    put(sighting.batch.cursor);
    put("\ndata: ");
    put(sighting.batch.json_opening);
    for (const AppliedChange* change : sighting.changes) {
      put(change->json);
      put(change == sighting.changes.back() ? "]}\n\n" : ",");
    }
    told_ = sighting.batch.seq;
    if (rest_.empty()) return true;
    std::ranges::reverse(rest_);
    owner_ = sighting.owner;
    return false;
  }

  // Likewise.
  bool write_rest(std::string& out) {
    while (!rest_.empty() && out.size() < piece_bytes) {
      const std::string_view piece = rest_.back().substr(0, piece_bytes - out.size());
      out.append(piece);
      rest_.back().remove_prefix(piece.size());
      if (rest_.back().empty()) rest_.pop_back();
    }
    if (rest_.empty()) owner_.reset();
    return rest_.empty();
  }

  std::unique_ptr<Watch> watch_;
  std::optional<Seq> told_;    // The last id that was written.
  Clock::time_point told_at_;  // Of the last id that stood alone.

  // What is left of an event that did not fit, last piece first. It points into the text that all
  // watchers share, so a large batch is not copied for each.
  std::vector<std::string_view> rest_;
  std::shared_ptr<const BatchRun> owner_;
};

}  // namespace

HttpResponse get_watch(Watches& watches, const HttpRequest& request, Principal principal,
                       const Trace& trace) {
  auto query = parse_watch_query(request.target);
  if (!query) return refusal_response(query.error(), trace);
  // An EventSource that reconnects repeats its URL, and adds the header.
  if (!request[Header::last_event_id].empty()) query->after = request[Header::last_event_id];
  auto watch = watches.follow_kinds(std::move(principal), trace, std::move(query->kinds),
                                    query->after.value_or(""));
  if (!watch) return refusal_response(watch.error(), trace);
  HttpResponse response = traced_response(200, "", trace.request);
  response.stream = std::make_unique<WatchStream>(std::move(*watch));
  return response;
}

}  // namespace settled::api

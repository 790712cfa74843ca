#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "api/capabilities/gate.h"
#include "api/capabilities/handlers.h"
#include "api/capabilities/wire.h"
#include "ledger/rules/access.h"
#include "ledger/rules/catalog.h"

namespace settled::api {
namespace {

using rules::Decision;

constexpr std::size_t max_image_bytes = 2 << 20;

struct ImageType {
  std::string_view media_type;
  const char* extensions;
  const char* beginning;
};

constexpr auto image_types = std::to_array<ImageType>({
    {"image/png", "png", R"(\x89PNG\r\n\x1a\n)"},
    {"image/jpeg", "jpe?g", R"(\xff\xd8\xff)"},
    {"image/gif", "gif", "GIF8[79]a"},
    {"image/webp", "webp", "RIFF....WEBP"},
    {"image/x-icon", "ico", R"(\x00\x00\x01\x00)"},
    {"image/svg+xml", "svg",
     R"((\xef\xbb\xbf)?(\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE(\[.*?\]|[^>])*>)*<svg[\s>])"},
});

Decision<std::string_view> media_type_of(std::string_view filename, std::string_view bytes) {
  for (const ImageType& type : image_types) {
    if (!RE2::PartialMatch(bytes, RE2(std::string("(?s)^") + type.beginning, RE2::Latin1)))
      continue;
    if (RE2::PartialMatch(filename, RE2(fmt::format(R"((?i)\.{}$)", type.extensions))))
      return type.media_type;
    return invalid_argument(
        "/filename", "invalid_format",
        fmt::format("The content is {}, and the name's extension says otherwise.",
                    type.media_type));
  }
  return invalid_argument("/content", "invalid_format",
                          "Expected a PNG, JPEG, GIF, WebP, ICO or SVG image.");
}

Decision<std::string> image_bytes(const Call& call) {
  std::string base64(call.text("content"));
  std::erase_if(base64, [](char c) { return c == '\n' || c == '\r'; });
  auto bytes = ledger::from_base64(base64);
  if (!bytes)
    return invalid_argument("/content", "invalid_format", "Expected standard base64, padded.");
  if (bytes->size() > max_image_bytes) {
    return std::unexpected(rules::Refusal{rules::Category::too_large,
                                          "SETTINGS_TOO_LARGE",
                                          "An image has at most 2 MiB.",
                                          "Upload a smaller one.",
                                          {{"maxBytes", max_image_bytes}}});
  }
  if (const auto label = rules::secret_in_text(*bytes)) {
    return std::unexpected(
        rules::secret_refused({{rules::SecretPlace{"/content", std::string(*label)}}}, ""));
  }
  return std::move(*bytes);
}

Decision<std::shared_ptr<const rules::Kind>> readable_image_kind(const Call& call,
                                                                 const rules::State& state) {
  auto kind = rules::find_kind(state, rules::image_kind);
  if (state.catalog() != rules::Catalog::platform)
    return std::unexpected(rules::kind_unavailable());
  SETTLED_TRY(rules::check_read(state, call.caller(), *kind,
                                rules::key_of(rules::image_kind, call.text("filename"))));
  return kind;
}

}  // namespace

Decision<Decide> upload_branding_image(Call& call, const projections::View& /*view*/) {
  auto decoded = image_bytes(call);
  SETTLED_TRY(decoded);
  const auto media_type = media_type_of(call.text("filename"), *decoded);
  SETTLED_TRY(media_type);
  auto made = Submission::of(call);
  SETTLED_TRY(made);
  rules::ChangeRequest asked{
      .kind = std::string(rules::image_kind),
      .id = std::string(call.text("filename")),
      .config = {{"mediaType", *media_type},
                 {"bytes", std::ssize(*decoded)},
                 {"sha256", ledger::to_hex(ledger::bytes_of(ledger::sha256({*decoded})))}}};

  return [bytes = std::move(*decoded), request = std::move(asked),
          submission = std::move(*made)](Turn& turn) -> Decision<Answer> {
    const auto kind = readable_image_kind(turn.call, turn.view);
    SETTLED_TRY(kind);
    SETTLED_TRY(
        rules::check_write(turn.view, turn.call.caller(), **kind, turn.call.operator_rules));
    rules::Plan plan = rules::plan(turn.view, rules::Caller::trusted(), {request}, {});
    plan.changes.front().file = bytes;
    return gate_and_conclude(turn, plan, submission);
  };
}

Decision<std::string> get_branding_image(const Call& call, const projections::View& view) {
  SETTLED_TRY(readable_image_kind(call, view));
  const rules::Resource image = view.find(rules::key_of(rules::image_kind, call.text("filename")));
  const auto upload = image.exists() ? view.record(image.revision) : nullptr;
  if (!upload) return std::unexpected(rules::nothing_stored());
  json::Value answer = json::parse_trusted(image.config);
  answer.as_object()["content"] = ledger::to_base64(upload->event().content(PartType::file));
  return json::compact(answer);
}

}  // namespace settled::api

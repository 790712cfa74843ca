#include "api/cli/views.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <ranges>
#include <set>

#include "ledger/json/write.h"
#include "ledger/rules/secrets.h"

namespace settled::api {
namespace {

constexpr std::size_t longest_inline_value = 80;

// Makes each mask a string that starts with NUL, which no stored string does. The ref tells two
// secrets apart whose previews are alike; one that is not stored yet has none.
void word_masks(json::Value& value) {
  if (rules::is_mask(value)) {
    const std::string_view ref = json::text(value, "ref");
    const std::string_view preview = json::text(value, "preview");
    value = fmt::format("{}<{}secret{}{}{}{}>", '\0', ref.empty() ? "new " : "",
                        ref.empty() ? "" : " #", ref, preview.empty() ? "" : " ", preview);
  } else if (json::Object* object = value.if_object()) {
    for (auto& member : *object) word_masks(member.value());
  } else if (json::Array* array = value.if_array()) {
    for (json::Value& element : *array) word_masks(element);
  }
}

std::string with_worded_masks(json::Value value, std::string (*write)(const json::Value&)) {
  static const RE2 worded(R"re("\\u0000(<(?:[^"\\]|\\.)*>)")re");
  word_masks(value);
  std::string text = write(value);
  RE2::GlobalReplace(&text, worded, R"(\1)");
  return text;
}

Phrase action_sign(std::string_view action) {
  if (action == "create") return {"+ ", Tone::good};
  if (action == "delete") return {"- ", Tone::bad};
  if (action == "unchanged") return {"= ", Tone::faint};
  return {action == "act" ? "> " : "~ ", Tone::warning};
}

void show_diff_side(std::FILE* stream, std::string_view margin, std::string_view path,
                    const json::Value& value, Tone tone) {
  std::string text = shown_compact(value);
  if (text.size() > longest_inline_value) text = shown_indented(value);
  if (!path.empty()) text = fmt::format("{}: {}", printable(path), text);
  print_block(stream, margin, text, tone);
}

void show_diff(std::FILE* stream, const std::string& margin, const json::Value& change) {
  const bool deleted = json::text(change, "action") == "delete";
  for (const json::Value& entry : json::items(change, "diff")) {
    const std::string_view path = json::text(entry, "path");
    if (const json::Value* before = json::member(entry, "before")) {
      show_diff_side(stream, margin + "- ", path, *before, Tone::bad);
    }
    if (const json::Value* after = json::member(entry, "after"); after != nullptr && !deleted) {
      show_diff_side(stream, margin + "+ ", path, *after, Tone::good);
    }
  }
  if (json::flag(change, "diffTruncated")) {
    print_line(stream, {{margin}, {"... and more differences than are listed", Tone::warning}});
  }
}

void show_refusal_details(std::FILE* stream, const std::string& margin,
                          const json::Value& refusal) {
  const json::Value* data = json::member(refusal, "data");
  if (data != nullptr && data->is_object()) {
    for (const json::Value& issue : json::items(*data, "issues")) {
      const std::string path = field_text(issue, "path");
      print_line(stream, {{margin},
                          {path.empty() ? "" : path + ": ", Tone::strong},
                          {field_text(issue, "message")},
                          {fmt::format(" ({})", json::text(issue, "code")), Tone::faint}});
    }
    for (const json::Value& place : json::items(*data, "places")) {
      print_line(stream, {{margin},
                          {field_text(place, "pointer") + ": ", Tone::strong},
                          {field_text(place, "kind")}});
    }
    for (const auto& member : data->get_object()) {
      const std::string_view name = member.key();
      if (name == "issues" || name == "places" || name == "refusals") continue;
      const std::string value = member.value().is_null() ? "null" : field_text(*data, name);
      print_line(stream, {{fmt::format("{}{}: {}", margin, name, value)}});
    }
  }
  if (const std::string_view hint = json::text(refusal, "hint"); !hint.empty()) {
    print_line(stream, {{margin}, {"hint: ", Tone::faint}, {std::string(hint)}});
  }
}

void show_refused_change(std::FILE* stream, const std::string& margin, const json::Value& change,
                         const json::Value& refusal) {
  const std::string file = field_text(change, "file");
  print_line(stream, {{margin},
                      {"x ", Tone::bad},
                      {change_label(change), Tone::strong},
                      {"  refused: " + field_text(refusal, "code"), Tone::bad},
                      {file.empty() ? "" : "  in " + file}});
  print_line(stream, {{margin + "    " + field_text(refusal, "error")}});
  show_refusal_details(stream, margin + "    ", refusal);
}

}  // namespace

std::string field_text(const json::Value& value, std::string_view name) {
  const json::Value* found = json::member(value, name);
  if (found == nullptr || found->is_null()) return "";
  return found->is_string() ? std::string(json::text(value, name)) : json::compact(*found);
}

std::string comma_list(const json::Array& names) {
  std::string list;
  for (const json::Value& name : names) {
    if (!list.empty()) list += ", ";
    list += name.is_string() ? std::string(name.get_string()) : json::compact(name);
  }
  return list;
}

std::string abridged_list(std::span<const std::string> names) {
  const auto shown = names.first(std::min<std::size_t>(names.size(), 20));
  std::string list = fmt::format("{}", fmt::join(shown, ", "));
  if (shown.size() == names.size()) return list;
  return fmt::format("{} and {} more", list, names.size() - shown.size());
}

std::string shown_compact(const json::Value& value) {
  return with_worded_masks(value, json::compact);
}

std::string shown_indented(const json::Value& value) {
  return with_worded_masks(value, json::indented);
}

std::string change_label(const json::Value& change) {
  if (std::string key = field_text(change, "key"); !key.empty()) return key;
  const std::string kind = field_text(change, "kind");
  return kind.empty() ? "(malformed id)" : kind;
}

Phrase risk_phrase(std::string_view risk) {
  if (risk == "critical") return {std::string(risk), Tone::bad};
  return {std::string(risk), risk == "high" ? Tone::warning : Tone::plain};
}

std::string author_of(const json::Value& event) {
  const json::Value* actor = json::member(event, "actor");
  if (actor == nullptr || actor->is_null())
    return json::text(event, "via") == "server" ? "the server" : "the operator";
  const std::string_view email = json::text(*actor, "email");
  return fmt::format("{} ({}, via {})", email.empty() ? json::text(*actor, "id") : email,
                     json::text(*actor, "class"), json::text(event, "via"));
}

void show_notes(std::FILE* stream, const json::Value& event) {
  for (const std::string_view note : {"reason", "ticket", "comment"}) {
    if (const std::string_view text = json::text(event, note); !text.empty()) {
      print_line(stream, {{fmt::format("  {}: ", note), Tone::faint}, {std::string(text)}});
    }
  }
}

void show_decision(std::FILE* stream, const json::Value& decision) {
  const std::string comment = field_text(decision, "comment");
  print_line(stream, {{fmt::format("  {}: ", json::text(decision, "decision")), Tone::faint},
                      {author_of(decision) + (comment.empty() ? "" : ": " + comment)}});
}

void show_change(std::FILE* stream, std::string_view margin, const json::Value& change) {
  const std::string outer(margin);
  if (const json::Value* refusal = json::member(change, "refusal")) {
    show_refused_change(stream, outer, change, *refusal);
    return;
  }
  const std::string action = field_text(change, "action");
  Line heading{{outer}, action_sign(action), {change_label(change), Tone::strong}, {"  " + action}};
  if (const std::string act = field_text(change, "act"); !act.empty())
    heading.push_back({" " + act});
  if (action != "unchanged" && json::member(change, "risk") != nullptr) {
    heading.push_back({", risk "});
    heading.push_back(risk_phrase(json::text(change, "risk")));
  }
  print_line(stream, heading);
  show_diff(stream, outer + "    ", change);
  if (const json::Array& effects = json::items(change, "effects"); !effects.empty()) {
    print_line(stream, {{outer + "    "}, {"! " + comma_list(effects), Tone::warning}});
  }
  if (const json::Array& keys = json::items(change, "alsoCreates"); !keys.empty()) {
    print_line(stream, {{outer + "    "}, {"also creates " + comma_list(keys), Tone::faint}});
  }
  show_act_result(stream, outer + "    ", change);
  if (const json::Array& keys = json::items(change, "alsoDeletes"); !keys.empty()) {
    print_line(stream, {{outer + "    "}, {"! also deletes " + comma_list(keys), Tone::warning}});
  }
}

void show_act_result(std::FILE* stream, std::string_view margin, const json::Value& change) {
  const json::Value* result = json::member(change, "result");
  if (result == nullptr || json::member(*result, "models") == nullptr) return;
  print_line(stream, {{fmt::format("{}{} serves: {}", margin, change_label(change),
                                   abridged_list(json::texts(*result, "models")))}});
}

void show_skipped(std::FILE* stream, const json::Array& skipped, const json::Array& refused) {
  std::multiset<std::string> shown;
  for (const json::Value& change : refused | std::views::drop(1))
    shown.insert(change_label(change));
  for (const json::Value& change : skipped) {
    const std::string label = change_label(change);
    if (shown.extract(label).empty()) {
      print_line(stream, {{fmt::format("  . {}  skipped", label), Tone::faint}});
    }
  }
}

void show_refusal(std::FILE* stream, const json::Value& refusal) {
  print_line(stream,
             {{field_text(refusal, "code") + ": ", Tone::bad}, {field_text(refusal, "error")}});
  const json::Value* data = json::member(refusal, "data");
  const json::Array refusals = data != nullptr ? json::items(*data, "refusals") : json::Array();
  if (data != nullptr && json::text(*data, "status") == "pending") {
    print_line(stream, {{"  " + field_text(refusal, "hint")}});  // It says all that `data` does.
    return;
  }
  // A stopped batch's own hint and data repeat those of its first refusal.
  if (refusals.empty()) show_refusal_details(stream, "  ", refusal);
  for (const json::Value& refused : refusals) {
    show_refused_change(stream, "  ", refused, refused);
  }
  for (const json::Value& applied : json::items(refusal, "applied")) {
    print_line(stream, {{fmt::format("  {}  applied", change_label(applied))}});
  }
  show_skipped(stream, json::items(refusal, "skipped"), refusals);
  if (!json::items(refusal, "applied").empty()) {
    print_line(stream, {{"What was applied before the batch stopped stays so.", Tone::warning}});
  }
  if (const std::string seq = field_text(refusal, "seq"); !seq.empty()) {
    print_line(stream, {{fmt::format("The stopped batch is event {} of the history.", seq)}});
  }
}

}  // namespace settled::api

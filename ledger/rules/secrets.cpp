#include "ledger/rules/secrets.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "ledger/json/pointer.h"
#include "ledger/rules/secret_names.h"
#include "ledger/rules/secret_shapes.h"

namespace settled::rules {
namespace {

// A place in a config, as a chain of steps on the call stack. Few places ever need a pointer.
struct ScanStep {
  const ScanStep* parent = nullptr;      // None at the root.
  std::optional<std::string_view> name;  // None for an element of an array.
  std::size_t index = 0;
  std::string_view given_name;  // By a member beside it.

  void append_to(std::string& pointer) const {
    json::append_token(pointer, name ? *name : fmt::format_int(index).c_str());
  }

  std::string pointer() const {
    if (parent == nullptr) return "";
    std::string text = parent->pointer();
    append_to(text);
    return text;
  }
};

// The marks whose paths begin with one place's pointer. A step down is a binary search on that
// step's token alone, and is free once no marks are left.
class MarksInReach {
 public:
  // Requires marks sorted by path, with no path and type repeated.
  explicit MarksInReach(std::span<const json::Mark* const> marks, std::size_t pointer_size = 0)
      : marks_(marks), pointer_size_(pointer_size) {}

  MarksInReach after(const ScanStep& step) const {
    if (marks_.empty()) return *this;
    std::string token;
    step.append_to(token);
    const auto next_characters = [&](const json::Mark* mark) {
      return std::string_view(mark->path).substr(pointer_size_, token.size());
    };
    return MarksInReach(
        std::ranges::equal_range(marks_, std::string_view(token), {}, next_characters),
        pointer_size_ + token.size());
  }

  // Whether a mark of this type stands at exactly this place.
  bool say(json::Mark::Type type) const {
    for (const json::Mark* mark : marks_) {
      if (mark->path.size() != pointer_size_) return false;
      if (mark->type == type) return true;
    }
    return false;
  }

 private:
  std::span<const json::Mark* const> marks_;
  std::size_t pointer_size_;
};

std::vector<const json::Mark*> sorted_secrecy_marks(std::span<const json::Mark> marks) {
  std::vector<const json::Mark*> sorted;
  for (const json::Mark& mark : marks) {
    if (mark.type != json::Mark::Type::reference) sorted.push_back(&mark);
  }
  const auto path_and_type = [](const json::Mark* mark) {
    return std::pair(std::string_view(mark->path), mark->type);
  };
  std::ranges::sort(sorted, {}, path_and_type);
  sorted.erase(std::ranges::unique(sorted, {}, path_and_type).begin(), sorted.end());
  return sorted;
}

bool name_makes_secret(NameMeaning meaning, const json::Value& value) {
  if (meaning != NameMeaning::secret && meaning != NameMeaning::secret_if_string) return false;
  if (const auto* text = value.if_string())
    return !text->empty() && !is_only_secret_references(*text);
  const bool is_empty = value.is_array() ? value.get_array().empty()
                                         : value.is_object() && value.get_object().empty();
  return meaning == NameMeaning::secret && !is_empty;
}

// A list of variables has each as an object with a `name` and a `value`.
std::string_view name_given_to_value(const json::Object& object) {
  for (const char* member : {"name", "key"}) {
    const json::Value* name = object.if_contains(member);
    if (name != nullptr && name->is_string() && !is_named_like_credential(name->get_string()))
      return name->get_string();
  }
  return "";
}

class SecretScan {
 public:
  SecretScan(SecretNames names, std::size_t max_places) : names_(names), max_places_(max_places) {}

  void visit(const json::Value& value, const ScanStep& step, const MarksInReach& marks) {
    if (is_full() || value.is_null()) return;
    if (is_mask(value)) {
      report(step, lost_mask_label, SecretBasis::mask);
    } else if (marks.say(json::Mark::Type::secret)) {
      report(step, "a secret value", SecretBasis::place);
    } else if (!value.is_bool()) {
      visit_unmarked(value, step, marks);
    }
  }

  std::vector<SecretPlace> take() { return std::move(places_); }

 private:
  void visit_unmarked(const json::Value& value, const ScanStep& step, const MarksInReach& marks) {
    const std::string_view name =
        step.given_name.empty() ? step.name.value_or("") : step.given_name;
    const bool name_counts =
        !name.empty() && names_ == SecretNames::count && !marks.say(json::Mark::Type::not_secret);
    NameMeaning meaning = name_counts ? meaning_of_name(name) : NameMeaning::nothing;
    if (meaning == NameMeaning::access_key && !step.given_name.empty())
      meaning = NameMeaning::secret;

    if (name_makes_secret(meaning, value)) {
      report(step,
             step.given_name.empty() ? fmt::format("a secret under \"{}\"", name)
                                     : "the value of a variable named like a secret",
             SecretBasis::place);
    } else if (value.is_object()) {
      visit_members(value.get_object(), step, marks);
    } else if (value.is_array()) {
      visit_elements(value.get_array(), step, marks);
    } else if (value.is_string() && meaning == NameMeaning::access_key) {
      if (const auto label = secret_in_access_key(name, value.get_string())) report(step, *label);
    } else if (value.is_string()) {
      if (const auto label = secret_in_text(value.get_string())) report(step, *label);
    }
  }

  void visit_members(const json::Object& object, const ScanStep& step, const MarksInReach& marks) {
    const auto gives_itself_away = [](const auto& member) {
      return is_named_like_credential(member.key());
    };
    if (std::ranges::any_of(object, gives_itself_away)) {
      report(step, "a member named like a credential");
      return;
    }
    for (const auto& member : object) {
      const bool is_named_beside =
          !step.name && member.key() == "value" && member.value().is_string();
      const ScanStep next{.parent = &step,
                          .name = member.key(),
                          .given_name = is_named_beside ? name_given_to_value(object) : ""};
      visit(member.value(), next, marks.after(next));
    }
  }

  void visit_elements(const json::Array& array, const ScanStep& step, const MarksInReach& marks) {
    for (std::size_t index = 0; index < array.size(); ++index) {
      const ScanStep next{.parent = &step, .index = index};
      visit(array[index], next, marks.after(next));
    }
  }

  bool is_full() const { return places_.size() >= max_places_; }

  void report(const ScanStep& step, std::string_view label, SecretBasis basis = SecretBasis::text) {
    places_.push_back({step.pointer(), std::string(label), basis});
  }

  SecretNames names_;
  std::size_t max_places_;
  std::vector<SecretPlace> places_;
};

}  // namespace

bool is_mask(const json::Value& value) {
  if (!value.is_object() || value.get_object().size() > 3 || !json::flag(value, "masked")) {
    return false;
  }
  return std::ranges::all_of(value.get_object(), [](const auto& member) {
    const std::string_view name = member.key();
    return name == "masked" || ((name == "preview" || name == "ref") && member.value().is_string());
  });
}

std::vector<SecretPlace> find_secrets(const json::Value& config, std::span<const json::Mark> marks,
                                      SecretNames names, std::size_t max_places) {
  const std::vector<const json::Mark*> sorted = sorted_secrecy_marks(marks);
  SecretScan scan(names, max_places);
  scan.visit(config, ScanStep{}, MarksInReach(sorted));
  return scan.take();
}

}  // namespace settled::rules

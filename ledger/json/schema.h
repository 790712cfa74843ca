#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ledger/json/value.h"

namespace settled::json {

// One thing wrong with a value or a schema. The message never quotes the value.
struct Issue {
  std::string path;  // RFC 6901. A missing or unknown member is named by its own path.
  std::string code;
  std::string message;
};

// A place in a value at which its schema says `x-ref` or `x-secret`.
struct Mark {
  enum class Type : std::uint8_t { reference, secret, not_secret };
  Type type;
  std::string path;
  std::string kind;  // For a reference: the kind that `x-ref` names,
  std::string id;    // and the string that stands at `path`.
};

struct Validation {
  std::vector<Issue> issues;
  std::vector<Mark> marks;  // Sorted by path, each once. Collected for invalid values too.
};

// What minLength and maxLength count. JSON Schema counts code points; the wire contract, UTF-16.
enum class Lengths : std::uint8_t { code_points, utf16 };

// A compiled JSON Schema 2020-12. Immutable: cheap to copy, and safe to share between threads.
class Schema {
 public:
  // Refuses a malformed schema, and any keyword that validate() would not enforce. The issues'
  // paths point into `schema`.
  static std::expected<Schema, std::vector<Issue>> compile(const Value& schema,
                                                           Lengths lengths = Lengths::code_points);

  // Gives each absent property its `default` and trims each string under `x-trim`, at every depth.
  // Returns an issue if that would pass a limit on work, size or depth; `value` is then partly
  // filled and must be refused.
  std::optional<Issue> fill_defaults(Value& value) const;

  // Reports every issue, up to `max_issues`. A value that takes too much work to check gets a
  // `too_big` issue, and may lack marks. Requires max_issues > 0.
  Validation validate(const Value& value, std::size_t max_issues) const;

  // The kinds that `x-ref` names anywhere in the schema, sorted, each once.
  const std::vector<std::string>& referenced_kinds() const;

 private:
  struct Compiled;
  explicit Schema(std::shared_ptr<const Compiled> compiled) : compiled_(std::move(compiled)) {}
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace settled::json

#pragma once

#include <expected>
#include <memory>

#include "ledger/json/schema.h"
#include "ledger/json/value.h"

namespace settled::rules {

// The `when` of an effect: a test of one change to one resource. docs/kinds.md has the language.
// Immutable, and safe to share between threads.
class Condition {
 public:
  // The issue's path points into `when`.
  static std::expected<Condition, json::Issue> compile(const json::Value& when);

  // `before` is nullptr for a create, `after` for a delete.
  bool holds(const json::Value* before, const json::Value* after) const;

 private:
  struct Node;
  explicit Condition(std::shared_ptr<const Node> root) : root_(std::move(root)) {}
  std::shared_ptr<const Node> root_;
};

}  // namespace settled::rules

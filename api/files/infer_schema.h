#pragma once

#include <span>
#include <string>
#include <vector>

#include "api/files/document.h"
#include "api/files/settle.h"

namespace settled::files {

struct InferredField {
  std::string path;   // A pointer, with `*` for the elements of an array.
  json::Array types;  // Without null. Empty if any will do.
};

struct InferredSchema {
  json::Value schema;
  std::vector<InferredField> fields;  // Those that the schema describes, in order.
  std::vector<std::string> sealed;    // The paths that hold secrets, described or not.
  bool partial = false;               // Some fields were left out to keep the schema small.
};

// A schema that names the fields and types of `documents`, whose doubts are not settled yet. It
// requires nothing, forbids no other field, allows null anywhere, and holds none of their values
// and no name from inside a secret.
InferredSchema infer_schema(std::span<const Document* const> documents, SwitchWords words);

}  // namespace settled::files

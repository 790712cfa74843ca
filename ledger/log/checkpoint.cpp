#include "ledger/log/checkpoint.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <vector>

#include "ledger/check.h"

namespace settled::ledger {
namespace {

constexpr std::string_view ed25519_note_type = "\x01";
constexpr std::string_view signature_line_start = "\u2014 ";
constexpr std::string_view receipt_first_line = "c2sp.org/tlog-proof@v1\n";
constexpr std::size_t note_key_id_size = 4;
constexpr std::size_t max_note_signatures = 100;  // Bounds the work that one file can ask for.

std::string note_key_id(std::string_view name, std::string_view public_key) {
  const Hash digest = sha256({name, "\n", ed25519_note_type, public_key});
  return std::string(bytes_of(digest).substr(0, note_key_id_size));
}

// Undoes what editors and shells do to a saved text: a byte order mark, CRLF, and blanks around
// it. The result has no final newline.
std::string without_saving_marks(std::string_view saved) {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  constexpr std::string_view blanks = " \t\r\n";
  if (saved.starts_with(byte_order_mark)) saved.remove_prefix(byte_order_mark.size());
  saved.remove_prefix(std::min(saved.find_first_not_of(blanks), saved.size()));
  saved = saved.substr(0, saved.find_last_not_of(blanks) + 1);
  std::string text;
  for (std::size_t at = 0; at < saved.size(); ++at) {
    if (!saved.substr(at).starts_with("\r\n")) text += saved[at];
  }
  return text;
}

std::vector<std::string_view> note_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

struct NoteSignature {
  std::string name;
  std::string key_id;
  std::string bytes;
};

struct SignedNote {
  std::string text;  // What the signatures cover.
  std::vector<NoteSignature> signatures;
};

Result<NoteSignature> parse_note_signature(std::string_view line, std::size_t number) {
  if (!line.starts_with(signature_line_start)) {
    return fail("signature line {} does not start with an em dash (U+2014, in UTF-8) and a space",
                number);
  }
  line.remove_prefix(signature_line_start.size());
  const std::size_t space = line.find(' ');
  if (space == std::string_view::npos) {
    return fail("signature line {} needs a name, a space and a signature", number);
  }
  const auto decoded = from_base64(line.substr(space + 1));
  if (!decoded || decoded->size() <= note_key_id_size) {
    return fail("signature line {} does not end in a key id and signature in base64", number);
  }
  return NoteSignature{.name = std::string(line.substr(0, space)),
                       .key_id = decoded->substr(0, note_key_id_size),
                       .bytes = decoded->substr(note_key_id_size)};
}

Result<SignedNote> parse_signed_note(std::string_view saved) {
  if (saved.starts_with("\xFF\xFE") || saved.starts_with("\xFE\xFF")) {
    return fail("the checkpoint is saved as UTF-16: save it as UTF-8");
  }
  const std::string note = without_saving_marks(saved);
  if (note.empty()) return fail("the checkpoint is empty");
  if (note.starts_with(receipt_first_line)) {
    return fail("this is a receipt: its checkpoint is what follows the first empty line");
  }
  const std::size_t gap = note.rfind("\n\n");
  if (gap == std::string::npos && note.starts_with('{')) {
    return fail("this is JSON: the checkpoint is the text of its `checkpoint` member");
  }
  if (gap == std::string::npos) {
    return fail("the checkpoint is not signed: an empty line and a signature must follow its text");
  }

  SignedNote parsed{.text = note.substr(0, gap + 1)};
  for (const std::string_view line : note_lines(std::string_view(note).substr(gap + 2))) {
    if (parsed.signatures.size() == max_note_signatures) {
      return fail("the checkpoint has more than {} signatures", max_note_signatures);
    }
    auto signature = parse_note_signature(line, parsed.signatures.size() + 1);
    SETTLED_TRY(signature);
    parsed.signatures.push_back(std::move(*signature));
  }
  return parsed;
}

Result<> check_note_signatures(const SignedNote& note, const Verifier& verifier) {
  const std::string key_id = note_key_id(verifier.origin, verifier.public_key);
  bool key_is_named = false;
  for (const NoteSignature& signature : note.signatures) {
    if (signature.name != verifier.origin || signature.key_id != key_id) continue;
    if (verify_signature(verifier.public_key, note.text, signature.bytes)) return {};
    key_is_named = true;
  }
  if (key_is_named) {
    return fail("the signature of key {} does not match: the checkpoint was altered",
                to_hex(key_id));
  }
  return fail("the checkpoint has no signature of the verifier key {}+{}", verifier.origin,
              to_hex(key_id));
}

Result<TreeHead> parse_checkpoint_text(std::string_view text, std::string_view origin) {
  const std::vector<std::string_view> lines = note_lines(text);
  if (lines.size() != 3) {
    return fail("the checkpoint's text has {} lines, not 3: origin, tree size and root",
                lines.size());
  }
  if (lines[0] != origin) {
    return fail("the checkpoint is of the log {:?}, but the verifier key is for {:?}",
                lines[0].substr(0, 200), origin);
  }
  TreeHead tree;
  const auto parsed = std::from_chars(lines[1].begin(), lines[1].end(), tree.size);
  if (parsed.ec != std::errc() || std::to_string(tree.size) != lines[1]) {
    return fail("the checkpoint's second line is not a tree size in plain decimal");
  }
  const auto root = from_base64(lines[2]);
  if (!root || root->size() != tree.root.size()) {
    return fail("the checkpoint's third line is not a root of 32 bytes in base64");
  }
  std::ranges::copy(*root, tree.root.begin());
  return tree;
}

}  // namespace

bool is_valid_origin(std::string_view origin) {
  const auto is_forbidden = [](unsigned char c) { return c <= ' ' || c == '+' || c == 0x7F; };
  return !origin.empty() && std::ranges::none_of(origin, is_forbidden);
}

std::string verifier_key(std::string_view origin, std::string_view public_key) {
  return fmt::format("{}+{}+{}", origin, to_hex(note_key_id(origin, public_key)),
                     to_base64(std::string(ed25519_note_type).append(public_key)));
}

Result<Verifier> parse_verifier_key(std::string_view verifier) {
  const std::string text = without_saving_marks(verifier);
  const std::size_t first = text.find('+');
  const std::size_t second = text.find('+', first + 1);  // Any later one is base64's.
  if (second == std::string::npos) {
    return fail("the verifier key is not of the form <origin>+<key id>+<public key>");
  }
  const std::string origin = text.substr(0, first);
  if (!is_valid_origin(origin)) return fail("the verifier key's origin is empty or has a space");
  const auto key_id = from_hex(text.substr(first + 1, second - first - 1));
  if (!key_id || key_id->size() != note_key_id_size) {
    return fail("the verifier key's key id is not 8 hex digits");
  }
  const auto typed_key = from_base64(text.substr(second + 1));
  if (!typed_key || typed_key->size() != ed25519_note_type.size() + public_key_size ||
      !typed_key->starts_with(ed25519_note_type)) {
    return fail("the verifier key does not end in an Ed25519 public key, 44 characters of base64");
  }
  const std::string public_key = typed_key->substr(ed25519_note_type.size());
  if (*key_id != note_key_id(origin, public_key)) {
    return fail("the verifier key is mistyped: its key id does not fit its origin and public key");
  }
  return Verifier{.origin = origin, .public_key = public_key};
}

std::string sign_checkpoint(std::string_view origin, const TreeHead& tree, const Keyring& keys) {
  SETTLED_CHECK(is_valid_origin(origin));
  const std::string text =
      fmt::format("{}\n{}\n{}\n", origin, tree.size, to_base64(bytes_of(tree.root)));
  return fmt::format("{}\n{}{} {}\n", text, signature_line_start, origin,
                     to_base64(note_key_id(origin, keys.public_key()) + keys.sign(text)));
}

Result<TreeHead> open_checkpoint(std::string_view checkpoint, std::string_view verifier) {
  auto trusted = parse_verifier_key(verifier);
  SETTLED_TRY(trusted);
  auto note = parse_signed_note(checkpoint);
  SETTLED_TRY(note);
  // The text comes first, because "another log" says more than "no signature of this key".
  auto tree = parse_checkpoint_text(note->text, trusted->origin);
  SETTLED_TRY(tree);
  SETTLED_TRY(check_note_signatures(*note, *trusted));
  return tree;
}

std::string format_receipt(std::uint64_t index, std::span<const Hash> proof,
                           std::string_view checkpoint) {
  std::string receipt = fmt::format("{}index {}\n", receipt_first_line, index);
  for (const Hash& hash : proof) receipt.append(to_base64(bytes_of(hash))).append("\n");
  return receipt.append("\n").append(checkpoint);
}

}  // namespace settled::ledger

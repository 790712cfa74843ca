#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "ledger/error.h"
#include "ledger/log/keyring.h"
#include "ledger/log/merkle.h"

// Checkpoints and receipts in the C2SP formats signed-note, tlog-checkpoint and tlog-proof.
namespace settled::ledger {

// Whether a log can have this name: not empty, and without space, control character or `+`.
bool is_valid_origin(std::string_view origin);

// `<origin>+<key id>+<public key>`: all that a verifier needs to trust.
std::string verifier_key(std::string_view origin, std::string_view public_key);

struct Verifier {
  std::string origin;
  std::string public_key;
};

// The reverse of verifier_key(). Blanks around the key are ignored.
Result<Verifier> parse_verifier_key(std::string_view verifier);

// Requires a valid origin.
std::string sign_checkpoint(std::string_view origin, const TreeHead& tree, const Keyring& keys);

// The tree that `checkpoint` describes, if it has the verifier's origin and a good signature of
// that key. Signatures of other keys are ignored, and so is what saving a file does to it: a
// byte order mark, CRLF line ends, a missing or extra final newline.
Result<TreeHead> open_checkpoint(std::string_view checkpoint, std::string_view verifier);

std::string format_receipt(std::uint64_t index, std::span<const Hash> proof,
                           std::string_view checkpoint);

}  // namespace settled::ledger

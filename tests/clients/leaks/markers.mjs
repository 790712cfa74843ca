// Words that tests plant, and finding them again however they are spelt.

/** Every planted secret holds this word, beyond the four characters that a preview shows. */
export const secretWord = "zqleakmarker";

/** No secret: it must turn up wherever the test looks, or the test is blind there. */
export const controlWord = "zqcontrolmarker";

const origins = [];

// The number tells which probe a secret that is found came from.
const numbered = (origin) => `${secretWord}${String(origins.push(origin)).padStart(6, "0")}`;

/** A new secret of a known shape, which also passes for an id, a slug or a file name. */
export const shapedSecret = (origin) => ["sk", "a", numbered(origin)].join("-");

/** A new secret that only its place can give away. */
export const plainSecret = (origin) => `word${numbered(origin)}`;

function spellingsOf(word) {
  // At each of the three offsets, less the characters that depend on the neighbours.
  const base64 = ["", "x", "xx"].map((lead) =>
    Buffer.from(lead + word)
      .toString("base64")
      .slice(lead === "" ? 0 : 4, Math.floor((lead.length + word.length) / 3) * 4),
  );
  return [word, Buffer.from(word).toString("hex"), ...base64];
}

/**
 * Each place where `text` holds the word, in clear, hex or base64, with the probe that planted it.
 * @returns {string[]}
 */
export function sightings(word, text) {
  const anySpelling = new RegExp(`(?:${spellingsOf(word).join("|")})(\\d{6})?`, "gi");
  return Array.from(text.matchAll(anySpelling), (match) => {
    const around = text.slice(Math.max(0, match.index - 60), match.index + 30);
    return `${origins[match[1] - 1] ?? "some probe"}: ${JSON.stringify(around)}`;
  });
}

// Characters that hide themselves, or reorder what stands around them.

// The joiners inside an emoji are left alone.
const emojiJoiner =
  /(?<=\p{Extended_Pictographic})\uFE0F|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\uFE0F?)\u200D(?=\p{Extended_Pictographic})/u;
const hidden = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/u;
const invisible = new RegExp(`((?!${emojiJoiner.source})${hidden.source})`, "gu");

/** Visible runs at even indexes, and one invisible character at each odd one. @param {string} text */
export const splitAtInvisible = (text) => text.split(invisible);

/** Such as `U+202E`. @param {string} character */
export const codePointOf = (character) =>
  `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;

/** For places that take no markup, such as an option or a tooltip. @param {string} text */
export const spelled = (text) => text.replace(invisible, (each) => `‹${codePointOf(each)}›`);

/** Whether a text box could not show all of it. @param {string} text */
export const hidesCharacters = (text) => text.replace(/[\n\t]/g, " ").search(invisible) >= 0;

/** The same JSON, with escapes for what its strings would hide. @param {string} json */
export const escapeInvisible = (json) =>
  json.replace(invisible, (character) =>
    character === "\n"
      ? character
      : character.replace(
          /[^]/g,
          (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
        ),
  );

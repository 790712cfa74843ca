// Puts a secret at any place of a stored resource, also one that its schema does not mark.
import { call } from "./api.js";
import { input, labelled, noteControls } from "./controls.js";
import { formDialog } from "./dialog.js";
import { h } from "./dom.js";
import { passwordInput } from "./form_inputs.js";
import { unlessHeld } from "./review.js";
import { refresh } from "./router.js";
import { toast } from "./widgets.js";

/** @param {string} key */
export async function enterSecret(key) {
  let value = "";
  const place = input({ required: true, placeholder: "/database/password" });
  const { control } = passwordInput((text) => (value = text));
  control.required = true;
  const note = noteControls();
  const result = await formDialog({
    title: "Enter a secret",
    content: [
      h(
        "p",
        "It replaces what is at that place of ",
        h("code", key),
        ", and leaves the rest as it is. It is sealed, and never shown here again.",
      ),
      labelled("Place", place, "A field's name, or a JSON Pointer."),
      labelled("Secret", control),
      note.element,
    ],
    action: "Seal and store",
    submit: () =>
      unlessHeld(
        call("set_secret", {
          key,
          path: place.value.replace(/^\/?/, "/"),
          value,
          ...note.values(),
        }),
      ),
  });
  if (!result || result === "held") return;
  toast("The secret is stored.");
  refresh();
}

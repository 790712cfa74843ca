// Logos and icons. They are only ever shown by <img>, in which an SVG's scripts do not run.
import { call, readResource } from "./api.js";
import { input, labelled, noteControls } from "./controls.js";
import { formDialog } from "./dialog.js";
import { fill, h } from "./dom.js";
import { deferred } from "./loading.js";
import { unlessHeld } from "./review.js";
import { go, settingHref } from "./router.js";
import { notice, toast } from "./widgets.js";

const mostBytes = 2 << 20;

/** @param {string} src @param {string} alt */
const framed = (src, alt) => h("div.image-preview", h("img", { src, alt }));

/** @param {string} filename */
export const imagePreview = (filename) =>
  deferred(async () => {
    const { mediaType, content } = await call("get_branding_image", { filename });
    return framed(`data:${mediaType};base64,${content}`, filename);
  });

/** @param {File} file @returns {Promise<string>} */
const dataUrlOf = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });

export async function uploadImage() {
  const picker = h("input", {
    type: "file",
    accept: ".png,.jpg,.jpeg,.gif,.webp,.ico,.svg",
    required: true,
  });
  const filename = input({ required: true, maxlength: 100 });
  const preview = h("div.errors");
  const replaces = h("div.errors", { "aria-live": "polite" });
  const note = noteControls();

  async function warnIfTaken() {
    const stored =
      filename.value &&
      (await readResource("branding-image", filename.value).catch(() => undefined));
    fill(replaces, !!stored && notice("high", "This replaces the image of the same name."));
  }

  filename.addEventListener("change", warnIfTaken);
  picker.addEventListener("change", async () => {
    const file = picker.files?.[0];
    picker.setCustomValidity(file && file.size > mostBytes ? "An image has at most 2 MiB." : "");
    if (!file || !picker.reportValidity()) return fill(preview);
    filename.value = file.name.replace(/[^\w.@-]+/g, "-").replace(/^\W+/, "");
    fill(preview, framed(await dataUrlOf(file), "Preview"));
    await warnIfTaken();
  });

  const result = await formDialog({
    title: "Upload an image",
    content: [
      labelled("Image", picker, "PNG, JPEG, GIF, WebP, ICO or SVG, of up to 2 MiB."),
      preview,
      labelled("File name", filename),
      replaces,
      note.element,
    ],
    action: "Upload",
    async submit() {
      const [, content] = (await dataUrlOf(/** @type {FileList} */ (picker.files)[0])).split(",");
      return unlessHeld(
        call("upload_branding_image", { filename: filename.value, content, ...note.values() }),
      );
    },
  });
  if (!result || result === "held") return;
  toast("The image is stored.");
  go(settingHref(result.applied[0].key));
}

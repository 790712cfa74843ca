// Light or dark: the system's choice until the reader makes another.

const storageName = "settled-theme";

export function restoreTheme() {
  try {
    document.documentElement.dataset.theme = localStorage.getItem(storageName) ?? "";
  } catch {
    // A browser that blocks storage follows the system.
  }
}

/** Switching back to what the system has follows the system again. */
export function toggleTheme() {
  const { dataset } = document.documentElement;
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  dataset.theme = dataset.theme === opposite ? "" : opposite;
  try {
    localStorage.setItem(storageName, dataset.theme);
  } catch {
    // The choice then lasts as long as the page.
  }
}

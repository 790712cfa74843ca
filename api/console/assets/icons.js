// Line icons on a grid of 20.
import { svg } from "./dom.js";

/** @type {(x: number, y: number, radius: number) => string} */
const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const outlines = {
  inbox: "M3 11l2-7h10l2 7v5H3zM3 11h4l1 2h4l1-2h4",
  sliders: `M3 6h7M14 6h3M3 14h3M10 14h7${circle(12, 6, 2)}${circle(8, 14, 2)}`,
  clock: `${circle(10, 10, 7)}M10 6v4l3 2`,
  person: `${circle(10, 7, 3)}M4 17c0-3 3-4.5 6-4.5s6 1.5 6 4.5`,
  people: `${circle(8, 7, 3)}M2 17c0-3 3-4.5 6-4.5s6 1.5 6 4.5M13.5 4.5c2.5 1 2.5 4 0 5M16 13c1.3.8 2 2 2 4`,
  key: `${circle(6.5, 13.5, 3.5)}M9 11l7-7M14 6l2.5 2.5M12 8l1.5 1.5`,
  plug: "M7.5 3v3.5M12.5 3v3.5M5 6.5h10V9a5 5 0 0 1-10 0zM10 14v3.5",
  agent: "M4 7h12v9H4zM10 7V3.5M7.5 11v1M12.5 11v1M2 10.5v2M18 10.5v2",
  server: "M3 4h14v5H3zM3 11h14v5H3zM6 6.5h.1M6 13.5h.1",
  warning: "M10 3l8 14H2zM10 8.5v3.5M10 14.5v.1",
  info: `${circle(10, 10, 7)}M10 9.5v4M10 6.8v.1`,
  check: "M4 10.5l4 4 8-9",
  cross: "M5 5l10 10M15 5L5 15",
  plus: "M10 4v12M4 10h12",
  up: "M5 12.5l5-5 5 5",
  right: "M7.5 5l5 5-5 5",
  arrow: "M4 10h12M12 6l4 4-4 4",
  undo: "M7 4L3.5 7.5 7 11M3.5 7.5H12a4.25 4.25 0 0 1 0 8.5H8",
  lock: "M5 9h10v8H5zM7 9V6.5a3 3 0 0 1 6 0V9",
  copy: "M7 7h10v10H7zM13 4V3H3v10h1",
  moon: "M9 3a7 7 0 1 0 8 8 5.8 5.8 0 0 1-8-8z",
};

/** @typedef {keyof typeof outlines} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  svg(
    "svg.icon",
    { viewBox: "0 0 20 20", "aria-hidden": "true" },
    svg("path", { d: outlines[name] }),
  );

// Changes over time, stacked by risk.
import { h, svg } from "./dom.js";
import { risks } from "./effects.js";
import { fullTime, humanize } from "./words.js";
/** @import { Bucket } from "./types.js" */

const barPitch = 10;
const plotHeight = 100;

/** @param {Bucket} bucket */
const totalOf = ({ low, high, critical }) => low + high + critical;

/** A round, even number that is at least `value`. @param {number} value */
function ceilingOf(value) {
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(value)) - 1) * (value > 20 ? 5 : 1);
  return Math.max(2, Math.ceil(value / step) * step);
}

/** @param {Bucket} bucket @param {number} index @param {number} ceiling @param {string} href */
function bar(bucket, index, ceiling, href) {
  const label = `${fullTime(bucket.from)}: ${risks.map((risk) => `${bucket[risk]} ${risk}`).join(", ")}`;
  let y = plotHeight;
  return svg(
    "a",
    { href, "aria-label": label },
    svg("title", label),
    svg("rect.hit", { x: index * barPitch, y: 0, width: barPitch, height: plotHeight }),
    risks
      .filter((risk) => bucket[risk] > 0)
      .map((risk) => {
        // One critical change among thousands of others must still show.
        const height = Math.max(2, (bucket[risk] / ceiling) * plotHeight);
        y -= height;
        return svg("rect.bar", {
          "data-risk": risk,
          x: index * barPitch + 1.5,
          y,
          width: barPitch - 3,
          height,
        });
      }),
  );
}

/** @param {Bucket[]} buckets At least one. @param {(bucket: Bucket) => string} hrefOf Where its bar leads. */
export function riskChart(buckets, hrefOf) {
  const ceiling = ceilingOf(Math.max(1, ...buckets.map(totalOf)));
  const [start, end] = [Date.parse(buckets[0].from), Date.parse(buckets[buckets.length - 1].to)];
  /** @type {Intl.DateTimeFormatOptions} */
  const format =
    end - start > 2 * 86_400_000
      ? { dateStyle: "medium" }
      : { timeStyle: end - start > 600_000 ? "short" : "medium" };
  return h(
    "div.chart",
    h(
      "ul.legend",
      risks.map((risk) =>
        h(
          "li",
          { "data-risk": risk },
          h("strong", buckets.reduce((sum, bucket) => sum + bucket[risk], 0).toLocaleString("en")),
          h("span", humanize(risk)),
        ),
      ),
    ),
    h(
      "div.scale",
      { "aria-hidden": "true" },
      [ceiling, ceiling / 2, 0].map((value) => h("span", value.toLocaleString("en"))),
    ),
    svg(
      "svg",
      {
        viewBox: `0 0 ${buckets.length * barPitch} ${plotHeight}`,
        preserveAspectRatio: "none",
        role: "group",
        "aria-label": "Changes by risk",
      },
      [0, plotHeight / 2, plotHeight].map((y) =>
        svg("line", { x1: 0, x2: buckets.length * barPitch, y1: y, y2: y }),
      ),
      buckets.map(
        (bucket, index) => totalOf(bucket) > 0 && bar(bucket, index, ceiling, hrefOf(bucket)),
      ),
    ),
    h(
      "div.axis",
      [start, (start + end) / 2, end].map((time) =>
        h("span", new Date(time).toLocaleString(undefined, format)),
      ),
    ),
  );
}

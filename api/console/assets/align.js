// What two sequences have in common.

/** @typedef {{kept: string[], removed: string[], added: string[]}} Run What stays, and what then differs. */

// Beyond this, the part between the common start and end counts as replaced whole.
const mostCells = 4_000_000;

/** @param {string[]} before @param {string[]} after @returns {Run[]} */
export function align(before, after) {
  let start = 0;
  let [n, m] = [before.length, after.length];
  while (start < n && start < m && before[start] === after[start]) start++;
  while (n > start && m > start && before[n - 1] === after[m - 1]) [n, m] = [n - 1, m - 1];
  const [old, now] = [before.slice(start, n), after.slice(start, m)];

  // The length of the longest common subsequence from each pair of positions on.
  const width = now.length + 1;
  const common = old.length * width <= mostCells ? new Uint16Array((old.length + 1) * width) : null;
  for (let i = old.length - 1; common && i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      const at = i * width + j;
      common[at] =
        old[i] === now[j]
          ? common[at + width + 1] + 1
          : Math.max(common[at + width], common[at + 1]);
    }
  }

  /** @type {Run} */
  let run = { kept: before.slice(0, start), removed: [], added: [] };
  const runs = [run];
  /** @param {string} item */
  function keep(item) {
    if (run.removed.length || run.added.length)
      runs.push((run = { kept: [], removed: [], added: [] }));
    run.kept.push(item);
  }
  for (let i = 0, j = 0; i < old.length || j < now.length;) {
    const at = i * width + j;
    if (common && old[i] === now[j]) {
      keep(old[i++]);
      j++;
    } else if (
      i < old.length &&
      (j === now.length || !common || common[at + width] >= common[at + 1])
    ) {
      run.removed.push(old[i++]);
    } else {
      run.added.push(now[j++]);
    }
  }
  before.slice(n).forEach(keep);
  return runs;
}

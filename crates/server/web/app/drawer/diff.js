// Differences between two texts, and between two JSON values.

/** @typedef {{kind: 'same' | 'removed' | 'added', text: string}} Line */

/** Beyond this the table would stall the page, and the texts count as wholly different. */
const MOST_CELLS = 4_000_000;

/** Along a longest common subsequence. @param {string[]} before @param {string[]} after */
export function diffLines(before, after) {
  const shared = before.length * after.length > MOST_CELLS ? () => 0 : sharedLengths(before, after);
  /** @type {Line[]} */
  const lines = [];
  for (let i = 0, j = 0; i < before.length || j < after.length;) {
    if (before[i] === after[j]) {
      lines.push({ kind: 'same', text: after[j++] });
      i++;
    } else if (j === after.length || (i < before.length && shared(i + 1, j) >= shared(i, j + 1))) {
      lines.push({ kind: 'removed', text: before[i++] });
    } else {
      lines.push({ kind: 'added', text: after[j++] });
    }
  }
  return lines;
}

/** How many lines `before` from `i` on has in common with `after` from `j` on. @param {string[]} before @param {string[]} after */
function sharedLengths(before, after) {
  const table = Array.from({ length: before.length + 1 }, () => new Uint16Array(after.length + 1));
  for (let i = before.length - 1; i >= 0; i--) {
    for (let j = after.length - 1; j >= 0; j--) {
      table[i][j] = before[i] === after[j] ? table[i + 1][j + 1] + 1 : Math.max(table[i + 1][j], table[i][j + 1]);
    }
  }
  return (/** @type {number} */ i, /** @type {number} */ j) => table[i][j];
}

/** The leaves that differ, by dotted path. Null and an empty list count as absent. @param {unknown} before @param {unknown} after */
export function changedLeaves(before, after) {
  const [old, current] = [new Map(leaves(before)), new Map(leaves(after))];
  return [...new Set([...current.keys(), ...old.keys()])]
    .map((path) => ({ path, before: old.get(path), after: current.get(path) }))
    .filter((leaf) => leaf.before !== leaf.after);
}

/** @param {unknown} value @param {string[]} path @returns {[string, string][]} */
function leaves(value, path = []) {
  if (value === null || value === undefined) return [];
  if (Array.isArray(value)) return value.length ? [[path.join('.'), value.map(inline).join(', ')]] : [];
  if (typeof value !== 'object') return [[path.join('.'), String(value)]];
  return Object.entries(value).flatMap(([key, inner]) => leaves(inner, [...path, key]));
}

/** A list's item on one line: a condition reads `range > 300`. @param {unknown} item @returns {string} */
const inline = (item) => (item && typeof item === 'object' ? Object.values(item).map(inline).join(' ') : String(item));

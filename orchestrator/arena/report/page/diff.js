"use strict";

// Lays JSON out without parsing it, so that numbers and the order of keys stay as they were sent.
function laidOut(json) {
  let depth = 0;
  const newline = () => "\n" + "  ".repeat(Math.max(0, Math.min(depth, 40)));
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\}|\[\]|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") return depth++, token + newline();
    if (token === "}" || token === "]") return depth--, newline() + token;
    if (token === ",") return token + newline();
    return token === ":" ? ": " : token.trim();
  });
}

// Frameworks order their keys as they please, which is no difference to a model.
function comparableLines(json) {
  const byKey = ([a], [b]) => (a < b ? -1 : 1);
  const sorted = (_, value) =>
    value && typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(byKey))
      : value;
  let text = json;
  try {
    text = JSON.stringify(JSON.parse(json, sorted), null, 2);
  } catch {
    // A request that is not JSON is compared as it is.
  }
  return text.replace(/,$/gm, "").split(/\n|(?<=\\n)/);
}

const MOST_DIFF_CELLS = 16e6;

// Pairs of a sign and a line, by the longest common subsequence.
function diffLines(before, after) {
  let start = 0;
  while (start < before.length && before[start] === after[start]) start++;
  const [a, b] = [before.slice(start), after.slice(start)];
  const edits = before.slice(0, start).map((line) => [" ", line]);
  const width = b.length + 1;
  let [i, j] = [0, 0];
  if (a.length * b.length <= MOST_DIFF_CELLS) {
    const common = new Uint16Array((a.length + 1) * width);
    for (let x = a.length - 1; x >= 0; x--) {
      for (let y = b.length - 1; y >= 0; y--) {
        const at = x * width + y;
        common[at] = a[x] === b[y] ? common[at + width + 1] + 1 : Math.max(common[at + width], common[at + 1]);
      }
    }
    while (i < a.length && j < b.length) {
      if (a[i] === b[j]) edits.push([" ", a[i++]]), j++;
      else if (common[(i + 1) * width + j] >= common[i * width + j + 1]) edits.push(["-", a[i++]]);
      else edits.push(["+", b[j++]]);
    }
  }
  return edits.concat(a.slice(i).map((line) => ["-", line]), b.slice(j).map((line) => ["+", line]));
}

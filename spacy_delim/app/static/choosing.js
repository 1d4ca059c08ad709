// What is chosen in a tree: { start, end } in words, and a `level` among the nodes over just those words.
// Nodes come in post-order. Words that no node covers exactly are chosen too, and have no node.
const covers = (node, { start, end }) => node.start <= start && end <= node.end;

export function nodeOf(nodes, chosen) {
  const chain = chosen ? nodes.filter(({ start, end }) => start === chosen.start && end === chosen.end) : [];
  return chain[Math.min(chosen?.level, chain.length - 1)];
}

export const placeOf = ({ start, end, level }) => ({ start, end, level });

// From the word where choosing began to the one where it is now.
export const stretch = (anchor, head) =>
  ({ start: Math.min(anchor, head), end: Math.max(anchor, head) + 1, level: 0, anchor, head });

export const extended = (chosen, word) =>
  stretch(chosen.anchor ?? (word < chosen.start ? chosen.end - 1 : chosen.start), word);

// Where an arrow key leads, if anywhere.
export function moved({ nodes, words, is_mirrored }, chosen, key, isExtending) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key] * (is_mirrored ? -1 : 1), own = nodeOf(nodes, chosen);
  if (!chosen) return key === "ArrowUp" ? placeOf(nodes.at(-1)) : stretch(0, 0);
  if (step) {
    const edge = step > 0 ? chosen.end - 1 : chosen.start, from = isExtending ? chosen.head ?? edge : edge;
    const word = Math.min(Math.max(from + step, 0), words.length - 1);
    return isExtending ? extended(chosen, word) : stretch(word, word);
  }
  const at = nodes.indexOf(own);
  const found = key === "ArrowUp"
    ? nodes.find((node, i) => i > at && covers(node, chosen))
    : nodes.findLast((node, i) => (!own || i < at) && node.start === chosen.start && covers(chosen, node));
  return found ? placeOf(found) : chosen;
}

export const textOf = ({ words, is_spaced }, { start, end }) =>
  words.slice(start, end).map((word, i) => (i && is_spaced[start + i] ? " " : "") + word).join("");

// A tree whose nodes and words can be chosen, and the buttons that zoom it and save it.
import { extended, moved, nodeOf, placeOf, stretch } from "./choosing.js";
import { Button, html, useEffect, useRef } from "./parts.js";
import { save } from "./store.js";

const LEGIBLE = 0.7; // a wider tree scrolls instead of shrinking further, until it is told to fit
const FORMATS = { svg: "SVG", pdf: "PDF", png: "PNG", tex: "LaTeX", mrg: "Brackets" };

function wordEvents(word, chosen, onChoose) {
  return {
    onPointerDown: ({ shiftKey }) => onChoose(shiftKey && chosen ? extended(chosen, word) : stretch(word, word)),
    onPointerEnter: ({ buttons }) => buttons === 1 && chosen?.anchor !== undefined && onChoose(extended(chosen, word)),
  };
}

const isIn = (chosen, word) => Boolean(chosen) && chosen.start <= word && word < chosen.end;

export const Words = ({ drawn, chosen, onChoose, picture }) => html`
  <h2 class="words" dir="auto" onMouseDown=${event => { event.preventDefault(); picture.current.focus({ preventScroll: true }); }}>
    ${drawn.words.map((word, i) => html`${drawn.is_spaced[i] ? " " : ""}<span
      class=${isIn(chosen, i) ? "chosen" : ""} ...${wordEvents(i, chosen, onChoose)}>${word}</span>`)}
  </h2>`;

// Scrolls the picture alone, so that the page stays under the pointer.
function reveal(picture, target) {
  if (!target) return;
  const box = picture.getBoundingClientRect(), own = target.getBoundingClientRect();
  const shift = (start, end) => own[start] < box[start] || own[end] > box[end] ? own[start] - (box[start] + box[end]) / 2 : 0;
  picture.scrollBy(shift("left", "right"), shift("top", "bottom"));
}

// The server escapes the text in the SVG that it sends. The boxes over it take the pointer.
export function Picture({ drawn, chosen, onChoose, picture, onKeyDown }) {
  const { svg, width, height, nodes } = drawn, own = nodeOf(nodes, chosen), isByKey = useRef(false);
  useEffect(() => {
    const box = picture.current, target = box.querySelector("rect.node.chosen") ?? box.querySelector("rect.chosen");
    if (isByKey.current) target?.scrollIntoView({ block: "nearest", inline: "nearest" });
    else if (!box.matches(":hover")) reveal(box, target); // it was chosen in the sentence above
    isByKey.current = false;
  }, [chosen]);
  useEffect(() => reveal(picture.current, picture.current.querySelector("rect.match, rect.differs, rect.moved")), []);

  function press(event) {
    if (event.key.startsWith("Arrow") && !event.altKey) {
      isByKey.current = true;
      onChoose(moved(drawn, chosen, event.key, event.shiftKey));
    } else if (event.key === "Escape" && chosen) onChoose(null);
    else return onKeyDown?.(event);
    event.preventDefault();
  }

  const boxes = nodes.flatMap(node => node.boxes.map(({ box: [x, y, w, h], tip, is_label }) => {
    const isAmong = others => others?.some(({ label, start, end }) => label === node.category && start === node.start && end === node.end);
    const kinds = is_label
      ? { node: true, chosen: node === own, differs: isAmong(drawn.adds), moved: isAmong(drawn.moves) }
      : { word: true, chosen: isIn(chosen, node.start) };
    const events = node.is_word ? wordEvents(node.start, chosen, onChoose) : { onPointerDown: () => onChoose(placeOf(node)) };
    return html`<rect x=${x} y=${y} width=${w} height=${h} rx="4" data-node=${`${node.label} ${node.start} ${node.end}`}
      class=${Object.keys(kinds).filter(kind => kinds[kind]).join(" ")} ...${events}>${tip && html`<title>${tip}</title>`}</rect>`;
  }));
  return html`<div class="picture scroll" tabindex="0" role="application" ref=${picture} onKeyDown=${press}
    aria-label="Tree. The arrow keys choose a word or a phrase, and with Shift several words.">
    <svg width=${width} height=${height} viewBox=${`0 0 ${width} ${height}`} style=${{ "--legible": `${width * LEGIBLE}px` }}>
      <g dangerouslySetInnerHTML=${{ __html: svg }}/><g class="targets">${boxes}</g>
    </svg>
  </div>`;
}

// `asked` is the question that `drawn` answers.
export function PictureBar({ drawn, chosen, picture, asked, disabled, children }) {
  const own = nodeOf(drawn.nodes, chosen), phrase = own && !own.is_word && own !== drawn.nodes.at(-1) ? own : null;
  const what = phrase ? "phrase" : "tree";
  return html`<div class="bar">
    <span class="group">${Object.entries({ "Fit": 0, "Zoom in": 1.5, "Zoom out": 1 / 1.5 }).map(([text, factor]) =>
      html`<${Button} onClick=${() => zoom(picture.current, factor)}>${text}<//>`)}</span>
    ${children}
    <span class="group saving" role="group" aria-label="Save"><span class="place">Save ${what}</span>
      ${Object.entries(FORMATS).map(([format, text]) => html`<${Button} disabled=${disabled}
        onClick=${() => save(`${what}.${format}`, "picture", { ...asked, format, chosen: phrase && placeOf(phrase) })}>${text}<//>`)}
    </span>
  </div>`;
}

// One sentence: its tree, and all that corrects it. Every screen shows a sentence with this.
import { nodeOf, placeOf, textOf } from "./choosing.js";
import { Button, Check, html, openDialog, Result, submit, useAnswer, useEffect, useLayoutEffect, useRef, useState } from "./parts.js";
import { Picture, PictureBar, Words } from "./picture.js";
import { Readings } from "./readings.js";
import { command, setView, state } from "./store.js";

const STYLES = { functions: "Function tags", traces: "Traces", no_tags: "No word tags", baseline: "Words on one line", monochrome: "For print" };

export function StyleBar() {
  const { style } = state.view, set = changes => setView({ style: { ...style, ...changes } });
  const { error } = useAnswer("triangles", style.triangles?.trim() ? { triangles: style.triangles } : null);
  return html`
    ${Object.entries(STYLES).map(([name, label]) =>
      html`<${Check} label=${label} checked=${style[name]} onChange=${is => set({ [name]: is })}/>`)}
    <label>Triangles over <input size="8" placeholder="PP" spellcheck=${false} value=${style.triangles ?? ""}
      onInput=${({ target }) => set({ triangles: target.value })}/></label>
    ${error && html`<span class="error" role="alert">${error.message}</span>`}`;
}

export function LabelLists() {
  const { data } = useAnswer("labels", { model: state.study.model });
  return Object.entries(data ?? {}).map(([kind, labels]) => html`<datalist id=${kind}>
    ${Object.entries(labels).map(([label, meaning]) => html`<option value=${label}>${meaning}</option>`)}</datalist>`);
}

// The sentence as the page knows it. The server refuses to act on any other.
export const addressOf = sentence => ({ sentence, model: state.study.model, seen: state.study.revisions[sentence] ?? 0 });

function Derivation({ sentence }) {
  const answer = useAnswer("derivation", addressOf(sentence)), own = useRef();
  useEffect(() => own.current?.querySelector("[type=range]").focus(), [answer.data]);
  return html`<${Result} answer=${answer}>${__html => html`<div ref=${own} dangerouslySetInnerHTML=${{ __html }}/>`}<//>`;
}

function Choosing({ drawn, chosen, field, act }) {
  const node = nodeOf(drawn.nodes, chosen), [label, setLabel] = useState("");
  useLayoutEffect(() => setLabel(""), [chosen]);
  if (!chosen) return html`<span class="place choice">To correct it, click a label or drag across words; or Tab to the tree and use the arrow keys.</span>`;
  const place = placeOf(node ?? chosen), isBare = node?.is_word && nodeOf(drawn.nodes, { ...place, level: 1 }) === node;
  const add = () => act(!node || isBare ? "join" : "wrap", { ...place, label }, { ...place, level: node ? node.level + 1 : 0 });
  const relabel = () => act("relabel", { ...place, label }, place);
  return html`<form class="choice" onSubmit=${submit(node ? relabel : add)}>
    <span class="what" role="status"><strong>${node?.label}</strong> “${textOf(drawn, chosen)}”</span>
    <input ref=${field} size="12" aria-label="Label" list=${node?.is_word ? "tags" : "phrases"} autocomplete="off" spellcheck=${false}
      placeholder=${node ? "new label" : "label, if known"} value=${label} onInput=${({ target }) => setLabel(target.value)}/>
    <button class="main">${!node ? "Make a phrase" : node.is_word ? "Change the tag" : "Relabel"}</button>
    ${node && html`<${Button} onClick=${add}>${node.is_word ? "Make a phrase" : "Add a phrase above"}<//>`}
    ${node && !node.is_word && html`<${Button} onClick=${() => act("remove", place)}>Remove the phrase<//>`}
  </form>`;
}

export function Sentence({ sentence, place, mark, onAccept, takesFocus }) {
  const { style, open_readings } = state.view, address = addressOf(sentence);
  const answer = useAnswer("figure", { ...address, style, mark });
  const [chosen, onChoose] = useState(null), picture = useRef(), field = useRef();
  const isReady = answer.isCurrent && state.study.revision !== null, hasReadings = Boolean(open_readings[sentence]);
  useEffect(() => { if (takesFocus) picture.current?.focus({ preventScroll: true }); }, [Boolean(answer.data)]);

  async function act(action, details = {}, thenChosen = null) {
    const functions = style.functions || style.traces;
    if (!await command("correct", { ...answer.asked, action, functions, ...details })) return;
    onChoose(thenChosen);
    picture.current?.focus();
    if (action === "accept") onAccept?.();
  }

  const isOpening = useRef(false);
  function toggleReadings() {
    isOpening.current = !hasReadings;
    setView({ open_readings: { ...open_readings, [sentence]: !hasReadings || undefined } });
  }

  function pressAnywhere(event) {
    const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
    if (event.key === "Escape" && event.target === field.current) picture.current.focus();
    else if (key === "enter") act("accept");
    else if (["z", "y"].includes(key) && !event.target.value) act(key === "y" || event.shiftKey ? "redo" : "undo");
    else return;
    event.preventDefault();
  }

  function pressInPicture(event) {
    const node = nodeOf(answer.data.nodes, chosen);
    if (!chosen || event.ctrlKey || event.metaKey) return;
    if (["Delete", "Backspace"].includes(event.key) && node) act("remove", placeOf(node));
    if (event.key === "Enter") event.preventDefault();
    if (event.key === "Enter" || /^\S$/.test(event.key)) field.current.focus(); // the letter then lands there
  }

  return html`<section class="sentence" onKeyDown=${pressAnywhere}><${Result} answer=${answer}>${drawn => {
    const own = { drawn, chosen, onChoose, picture };
    return html`
      <p class="place">${place} ${drawn.can_undo && html`<span class="badge">corrected</span>`}</p>
      <${Words} ...${own}/>
      <div class="bar editing">
        <${Choosing} drawn=${drawn} chosen=${chosen} field=${field} act=${act}/>
        <span class="group">
          <${Button} disabled=${!drawn.can_undo} onClick=${() => act("undo")} title="Ctrl+Z">Undo<//>
          <${Button} disabled=${!drawn.can_redo} onClick=${() => act("redo")} title="Ctrl+Y">Redo<//>
          <${Button} class=${onAccept ? "main" : ""} onClick=${() => act("accept")}
            title="Keep the tree among the corrected ones (Ctrl+Enter)">It is right<//>
        </span>
      </div>
      <${PictureBar} ...${own} asked=${answer.asked} disabled=${!isReady}>
        <${Button} aria-expanded=${hasReadings} onClick=${toggleReadings}>Other readings<//>
        <${Button} onClick=${() => openDialog("Step by step", Derivation, { sentence })}>Step by step<//>
      <//>
      <${Picture} ...${own} onKeyDown=${pressInPicture}/>
      ${hasReadings && html`<${Readings} asked=${{ ...address, style }} isOpening=${isOpening} onTake=${reading => act("take", { reading })}/>`}`;
  }}<//></section>`;
}

const SentenceAlone = props => html`<div class="bar"><${StyleBar}/></div><${Sentence} ...${props}/>`;
export const openSentence = (title, props) => openDialog(title, SentenceAlone, props);

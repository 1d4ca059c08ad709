// The screen for going through the least certain sentences, and for what comes of the corrections.
import { Progress } from "./files.js";
import { Button, choose, count, html, number, openDialog, Result, useAnswer } from "./parts.js";
import { openSentence, Sentence, StyleBar } from "./sentence.js";
import { command, save, setView, state } from "./store.js";

function Corrections() {
  const answer = useAnswer("corrections", { revision: state.study.revision });
  return html`<${Result} answer=${answer}>${found => html`<ul class="corrections">
    ${!found.length && html`<li>There are none.</li>`}
    ${found.map(({ sentence, text }) => html`<li key=${sentence} class="bar"><span class="name">${text}</span>
      <${Button} onClick=${() => openSentence("A corrected tree", { sentence })}>Open<//>
      <${Button} onClick=${() => command("correct", { sentence, action: "discard" })}>Discard<//></li>`)}</ul>`}<//>`;
}

function TuningReport({ tuning: { state: stage, base, trees, message, model, before, after, held_out } }) {
  if (stage === "running") return html`<progress aria-label="Tuning"/>
    <${Button} onClick=${() => command("stop_tuning")}>Stop tuning<//>
    <span>Tuning ${base} on ${count(trees, "tree")}. ${message}</span>`;
  if (stage === "failed") return html`<span class="error">${message}</span>`;
  if (stage === "cancelled") return "Tuning was stopped.";
  if (!model) return `Tuning made ${base} worse on ${count(held_out, "held-out tree")}, so there is no new model. Correct more trees, and try again.`;
  return html`<span>${model} scores ${after.toFixed(1)} F1 on ${count(held_out, "held-out tree")}, and ${base} ${before.toFixed(1)}.</span>
    ${model !== state.study.model && html`<${Button} class="main" onClick=${() => choose({ model })}>Go on with ${model}<//>`}`;
}

function Outcome() {
  const { corrected, revision, tuning, tuned } = state.study, isRunning = tuning?.state === "running";
  return html`<div id="outcome">
    <div class="bar"><strong id="corrected">${count(corrected, "corrected tree")}</strong>
      <${Button} disabled=${!corrected} onClick=${() => openDialog("Corrected trees", Corrections)}>List them<//>
      <${Button} disabled=${!corrected || revision === null} onClick=${() => save("corrected.mrg", "corrected_trees", { revision })}>Download them<//>
      <${Button} disabled=${!corrected || isRunning} onClick=${() => command("tune")}>Tune a model from them<//>
      ${tuned.map(name => html`<${Button} onClick=${() => save(`${name}.zip`, "tuned_model", { name })}>Download ${name}<//>`)}
      <span class="place">Corrections and tuned models last until spacy-delim is closed.</span>
    </div>
    ${tuning && html`<div class="bar" id="tuning" role="status"><${TuningReport} tuning=${tuning}/></div>`}
  </div>`;
}

function Queue() {
  const { edition, essays, is_reading } = state.study, { queue } = state.view;
  const positions = queue.edition === edition ? queue.positions : []; // those that were passed on the way here
  const answer = useAnswer("least_certain", essays && !is_reading ? { edition, position: positions.at(-1) ?? 0 } : null);
  const go = positions => setView({ queue: { edition, positions } });
  if (!essays) return html`<p><a href="#essays">Add essays,</a> and their least certain sentences come first here.
    You can also correct any tree under Trees, and any that a search finds.</p>`;
  return html`<${Result} id="queue" answer=${answer}>${({ position, total, next, sentence, place, confidence }) => {
    const forward = () => go([...positions, next]);
    return html`
      <div class="bar">
        <${Button} disabled=${!positions.length} onClick=${() => go(positions.slice(0, -1))}>Previous<//>
        <${Button} disabled=${!sentence} onClick=${forward}>Next<//>
        <strong role="status">${sentence ? `${number(position + 1)} of ${number(total)}, the least certain first`
          : total ? "That was the last sentence." : "No sentence here is the parser's, or all are corrected."}</strong>
        ${sentence && html`<span class="place">The parser expects ${Math.round(100 * confidence)}% of this one's phrases to be right.</span>`}
      </div>
      ${sentence && html`<div class="bar"><${StyleBar}/></div>
        <${Sentence} key=${sentence} sentence=${sentence} place=${place} onAccept=${forward} takesFocus=${positions.length > 0}/>`}`;
  }}<//>`;
}

export const Correct = () => html`<${Outcome}/><div class="bar"><${Progress}/></div><${Queue}/>`;

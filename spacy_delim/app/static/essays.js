// The screen for a study's measures.
import { Files } from "./files.js";
import { Button, Check, Choice, count, Exact, Fault, html, meaning, openDialog, Result, setting, studyRevision, submit, typed, useState } from "./parts.js";
import { Plot } from "./plot.js";
import { save, setView, state } from "./store.js";
import { Downloads, Table, useTable } from "./tables.js";

const WORDS = [["tokens", "as tokens"], ["l2sca", "as L2SCA does"], ["spaces", "as a word processor does"]];

function question() {
  const { words, fine, patterns, exact } = state.view;
  return { revision: studyRevision(), kind: "measures", words, fine, patterns, exact };
}

function Behind({ name, essay }) {
  const answer = useTable({ ...question(), kind: "behind", count: name, essay });
  return html`<${Result} answer=${answer}>${({ total }) => html`
    <p class="place">${count(total, "row")}. Choose one to see it in its tree, and to correct that.</p>
    <${Table} answer=${answer} label="Phrases"/>`}<//>`;
}

const openBehind = (name, origin) =>
  openDialog(`${origin.name}: ${meaning(name)}`, Behind, { name, essay: origin.essay, edition: state.study.edition });

function OwnCounts({ fault }) {
  const [isOpen, setOpen] = useState(Boolean(state.view.patterns_draft));
  return html`
    <details open=${isOpen} onToggle=${({ target }) => setOpen(target.open)}><summary>Your own counts</summary>
      <form onSubmit=${submit(() => setView({ patterns: state.view.patterns_draft }))}>
        <label for="patterns">A name and a pattern, or a ratio of two counts, on each line</label>
        <textarea id="patterns" rows="3" spellcheck=${false} placeholder=${"modals = MD\nmodals_per_clause = modals / C"} ...${typed("patterns_draft")}/>
        <div class="bar"><button>Add them</button><${Exact}/></div>
      </form>
    </details>
    ${fault && html`<${Fault} tag="pre" text=${`${fault}\nThe table does without your own counts.`}/>`}`;
}

function Measures() {
  const asked = question(), answer = useTable(asked), { edition } = state.study, [point, setPoint] = useState({});
  const pointed = point.edition === edition ? point.row : null, { revision } = asked;
  const saver = (text, ...what) => html`<${Button} disabled=${!answer.isCurrent} onClick=${() => save(...what)}>${text}<//>`;
  return html`<div id="measuring">
    <div class="bar">
      <${Choice} label="Count words" options=${WORDS} ...${setting("words")}/>
      <${Check} label="Passives, clauses and modifiers" ...${setting("fine")}/>
    </div>
    <${OwnCounts} fault=${answer.isCurrent && answer.data?.fault}/>
    <div class="bar">
      <${Downloads} answer=${answer} name="measures"/>
      ${saver("Download grammar rules", "rules.csv", "table_file", { revision, kind: "rules", format: "csv" })}
      ${saver("Download trees", "trees.mrg", "treebank", { revision })}
    </div>
    <${Result} answer=${answer}>${() => html`
      <p class="place">Choose an underlined number to see the phrases behind it. Point at a column's name for its meaning.</p>
      <${Table} id="measures" label="Measures" answer=${answer} onCount=${openBehind} pointed=${pointed}/>
      <${Plot} asked=${asked} pointed=${pointed} onPoint=${row => { setPoint({ edition, row }); answer.turnTo(row); }}/>`}<//>
  </div>`;
}

export const Essays = () => html`<${Files}/>${state.study.essays > 0 && html`<${Measures}/>`}`;

// The screen for searching a study.
import { Progress } from "./files.js";
import { Button, Check, Choice, count, Exact, Fault, html, meaning, Result, Scope, setting, studyRevision, submit, useEffect, useRef } from "./parts.js";
import { setView, state } from "./store.js";
import { Downloads, Table, useTable } from "./tables.js";

const WAYS = { pattern: "a Tregex pattern", construction: "a construction", words: "words" };
const KINDS = [["matches", "each match"], ["rates", "counts for each essay"], ["frequencies", "the commonest matches"]];
const ROWS = { matches: ["match", "matches"], rates: ["row"], frequencies: ["wording"] };
const EXAMPLES = {
  "phrases with “of”": ["pattern", "PP < (IN < of)"],
  "“because” clauses": ["pattern", "SBAR < (IN < /(?i)^because$/)"],
  "modals and their verbs": ["pattern", "VP < MD=modal < (VP <# __=verb)"],
  "subjects and verbs": ["pattern", "S < NP-SBJ=subject < (VP <# __=verb)"],
  "relative clauses": ["construction", "relative_clauses"],
  "passives": ["construction", "passives"],
  "“in * of”": ["words", "in * of"],
};
const HINTS = {
  pattern: html`<code>${"A < B"}</code>: A is the parent of B. <code>${"A << B"}</code>: an ancestor. <code>A $ B</code>: a sister.
    ${" "}<code>${"!<"}</code>: is not. <code>B=name</code> gives B a column.`,
  construction: "These are the very phrases that the table under Essays counts.",
  words: "Words in a row, in any case. * stands for any letters, or for any one word.",
};

const search = (by, query) => setView({ by, queries: { ...state.view.queries, [by]: query }, search: { by, query } });

function switchTo(by) {
  const query = state.view.queries[by];
  if (query.trim()) search(by, query); else setView({ by, search: null });
}

function Query({ fault }) {
  const { by, queries } = state.view, field = useRef();
  useEffect(() => {
    if (!fault) return;
    field.current?.focus();
    field.current?.setSelectionRange(fault.column - 1, fault.column);
  }, [fault]);
  if (by === "construction") return html`<select id="construction" aria-label="Construction" value=${queries[by]}
    onChange=${({ target }) => search(by, target.value)}>
    ${state.facts.counts.map(name => html`<option value=${name}>${meaning(name)}</option>`)}</select>`;
  return html`
    <input id="pattern" aria-label=${WAYS[by]} spellcheck=${false} autocomplete="off" ref=${field} value=${queries[by]}
      onInput=${({ target }) => setView({ queries: { ...queries, [by]: target.value } })}/>
    ${fault && html`<${Fault} tag="pre" text=${`${" ".repeat(fault.column - 1)}^ ${fault.message}`}/>`}`;
}

function summary({ by, query, kind }, total) {
  const { essays } = state.study, what = by === "construction" ? meaning(query) : html`<code>${query}</code>`;
  if (!essays) return html`There are no essays to search for ${what}. <a href="#essays">Add some.</a>`;
  return html`${count(total, ...ROWS[kind])} for ${what}, in ${count(essays, "essay")}.
    ${kind === "matches" && total > 0 && html` <span class="place">Choose one to see it in its tree.</span>`}`;
}

export function Search() {
  const { by, queries, search: last, kind, functions, exact, words } = state.view;
  const answer = useTable(last && { revision: studyRevision(), ...last, kind, functions, exact, words });
  const isInPlace = answer.error?.column && last.by === by && last.query === queries[by];
  return html`
    <form id="searching" onSubmit=${submit(() => search(by, state.view.queries[by]))}>
      <div class="bar" role="radiogroup" aria-label="Search by">Search your essays for
        ${Object.entries(WAYS).map(([way, text]) => html`<label>
          <input type="radio" name="by" checked=${way === by} onChange=${() => switchTo(way)}/> ${text}</label>`)}
        <${Progress}/>
      </div>
      <${Query} fault=${isInPlace ? answer.error : null}/>
      <p class="place">${HINTS[by]}</p>
      <div class="bar">
        <button class="main">Search</button>
        <${Choice} label="Show" options=${KINDS} ...${setting("kind")}/>
        <${Scope}/>
        ${by === "pattern" && html`<${Check} label="Function tags" ...${setting("functions")}/><${Exact}/>`}
      </div>
      <div class="bar" id="examples">Examples:
        ${Object.entries(EXAMPLES).map(([text, example]) => html`<${Button} onClick=${() => search(...example)}>${text}<//>`)}
      </div>
    </form>
    ${last && !isInPlace && html`<${Result} answer=${answer}>${({ total }) => html`
      <div class="bar"><span id="found" role="status">${summary(answer.asked, total)}</span>
        ${total > 0 && html`<${Downloads} answer=${answer} name=${answer.asked.kind}/>`}</div>
      <${Table} id="matches" label="Matches" answer=${answer}/>`}<//>`}`;
}

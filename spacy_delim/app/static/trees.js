// The screen for typed text and pasted brackets.
import { Fault, html, Result, submit, typed, useAnswer } from "./parts.js";
import { Sentence, StyleBar } from "./sentence.js";
import { setView, state } from "./store.js";

export function Trees() {
  const { text, draft } = state.view, answer = useAnswer("parse", { text, model: state.study.model });
  const show = () => setView({ text: state.view.draft });
  return html`
    <form id="typing" onSubmit=${submit(show)}>
      <label for="text">Type or paste some sentences, or trees in Penn brackets</label>
      <textarea id="text" rows="3" spellcheck=${false} autocomplete="off" ...${typed("draft")}
        onKeyDown=${({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && show()}/>
      <div class="bar"><button class="main">Show trees</button><${StyleBar}/></div>
    </form>
    <p class="place">${draft === text
      ? html`A <span class="doubt">red, dashed</span> label is one that the parser doubts. Point at a label for its meaning.`
      : html`<strong>The text has changed.</strong> “Show trees” draws it.`}</p>
    <${Result} id="sentences" answer=${answer}>${({ sentences, notes }) => html`
      ${notes.length > 0 && html`<${Fault} text=${notes.join("\n")}/>`}
      ${sentences.map((own, i) => html`<${Sentence} key=${`${i} ${own.sentence}`} ...${own}/>`)}`}<//>`;
}

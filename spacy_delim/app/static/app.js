// The frame around the screens. Each stays in the page while hidden, and so keeps its zoom and its place.
import { Correct } from "./correct.js";
import { Essays } from "./essays.js";
import { takeDrops } from "./files.js";
import { Button, Choice, choose, html, Shown, useLayoutEffect, useRef, useState } from "./parts.js";
import { Search } from "./search.js";
import { LabelLists } from "./sentence.js";
import { onUpdate, start, state, update } from "./store.js";
import { Trees } from "./trees.js";

const SCREENS = { trees: ["Trees", Trees], essays: ["Essays", Essays], search: ["Search", Search], correct: ["Correct", Correct] };

const Notice = () => state.notice && html`<div id="notice" role="alert" class=${state.notice.is_error ? "error" : ""}>
  <span>${state.notice.text}</span><${Button} onClick=${() => update({ notice: null })}>Dismiss<//></div>`;

function Dialog({ dialog, depth }) {
  const own = useRef(), isTop = depth === state.dialogs.length - 1;
  useLayoutEffect(() => own.current.showModal(), []);
  return html`<dialog ref=${own} aria-label=${dialog.title} onClose=${() => update({ dialogs: state.dialogs.slice(0, depth) })}>
    <form method="dialog" class="bar"><h2>${dialog.title}</h2><button>Close</button></form>
    <${dialog.body} ...${dialog.props}/>
    ${isTop && html`<${Notice}/>`}
  </dialog>`;
}

function activity() {
  const { study, sending, working } = state;
  if (sending || study.is_reading) return "Reading files…";
  return study.tuning?.state === "running" ? "Tuning…" : working ? "Working…" : "";
}

function Page() {
  const [, setCount] = useState(0), { study, screen, dialogs } = state;
  onUpdate(() => setCount(count => count + 1));
  return html`
    <header>
      <h1>spacy-delim</h1>
      <nav aria-label="Screens">${Object.entries(SCREENS).map(([name, [text]]) =>
        html`<a href=${`#${name}`} aria-current=${name === screen ? "page" : null}>${text}</a>`)}</nav>
      <span id="activity" class=${activity() && "busy"}>${activity()}</span>
      <${Choice} id="model" label="Model" value=${study.model} options=${study.models.map(name => [name, name])}
        onChange=${model => choose({ model })}/>
    </header>
    <main>${Object.entries(SCREENS).map(([name, [, Screen]]) => html`<section id=${name} hidden=${name !== screen}>
      <${Shown.Provider} value=${name === screen}><${Screen}/><//></section>`)}</main>
    ${dialogs.map((dialog, depth) => html`<${Dialog} key=${dialog} dialog=${dialog} depth=${depth}/>`)}
    ${!dialogs.length && html`<${Notice}/>`}
    <${LabelLists}/>`;
}

function showScreen() {
  const name = location.hash.slice(1);
  update({ screen: Object.hasOwn(SCREENS, name) ? name : "trees", dialogs: [] });
  scrollTo(0, 0);
}

const place = document.getElementById("page");
try {
  await start();
  addEventListener("hashchange", showScreen);
  showScreen();
  takeDrops();
  preact.render(html`<${Page}/>`, place);
} catch (error) {
  place.textContent = error.message;
}

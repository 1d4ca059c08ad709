// What every screen is made of. Preact puts all that comes from an essay in as text, never as markup.
import { ask, command, setView, state, update, working } from "./store.js";

export const html = htm.bind(preact.h);
export const { useContext, useEffect, useLayoutEffect, useMemo, useRef, useState } = preactHooks;
export const Shown = preact.createContext(true); // what is hidden or out of date asks for nothing

export const number = n => n.toLocaleString("en");
export const count = (n, thing, things = `${thing}s`) => `${number(n)} ${n === 1 ? thing : things}`;

// The server's answer to a question. A new question cancels the last, whose answer is then never current.
export function useAnswer(path, asked) {
  const isShown = useContext(Shown), key = JSON.stringify(asked);
  const [answer, setAnswer] = useState({});
  const isCurrent = Boolean(asked) && answer.key === key;
  const isDue = isShown && Boolean(asked) && asked.revision !== null && (!isCurrent || Boolean(answer.error));
  useLayoutEffect(() => {
    if (!isDue) return;
    const request = new AbortController(), keep = found => request.signal.aborted || setAnswer({ key, asked, ...found });
    // A refusal for being out of date brings the study's new state, and with that the next question.
    working(ask(path, asked, request.signal)).then(data => keep({ data }), error => error.is_stale || keep({ error }));
    return () => request.abort();
  }, [key, isDue]);
  return { ...answer, isCurrent, error: isCurrent ? answer.error : null };
}

// An earlier answer stays, faded, so that the page keeps its place.
export function Result({ answer: { data, error, isCurrent }, children, ...rest }) {
  const isShown = useContext(Shown);
  return html`<div class="result" aria-busy=${!isCurrent} ...${rest}>
    ${error && html`<${Fault} text=${error.message}/>`}
    ${!error && data === undefined && html`<p class="place">Working…</p>`}
    <${Shown.Provider} value=${isShown && isCurrent}>${data !== undefined && children(data)}<//>
  </div>`;
}

export function Fault({ text, tag = "p" }) {
  const own = useRef();
  useEffect(() => own.current.scrollIntoView({ block: "nearest" }), [text]);
  return html`<${tag} class="error" role="alert" ref=${own}>${text}<//>`;
}

export const Check = ({ label, checked, onChange, title }) => html`<label title=${title}>
  <input type="checkbox" checked=${Boolean(checked)} onChange=${({ target }) => onChange(target.checked)}/> ${label}</label>`;

export const Choice = ({ label, value, options, onChange, ...rest }) => html`<label>${label}${" "}
  <select value=${value} onChange=${({ target }) => onChange(target.value)} ...${rest}>
    ${options.map(([own, text]) => html`<option key=${own} value=${own}>${text}</option>`)}
  </select></label>`;

export const Button = props => html`<button type="button" ...${props}/>`;

// Properties that tie a control to a setting of the view, or of the study.
export const setting = name => ({
  [typeof state.view[name] === "boolean" ? "checked" : "value"]: state.view[name],
  onChange: value => setView({ [name]: value }),
});
export const typed = name => ({ value: state.view[name], onInput: ({ target }) => setView({ [name]: target.value }) });
export const choose = changes => command("choose", changes, changes);
export const submit = work => event => { event.preventDefault(); work(); };

export const Scope = () => html`
  <${Check} label="Headings, tables and code" checked=${state.study.all_text} onChange=${all_text => choose({ all_text })}/>
  <${Check} label="Any language" checked=${state.study.any_language} onChange=${any_language => choose({ any_language })}/>`;

export const Exact = () => html`<${Check} label="Exact labels" ...${setting("exact")}
  title="As in Tregex: once a pattern sees function tags, NP no longer finds NP-SBJ"/>`;

// No table is made while files are being read, since it would be out of date at once.
export const studyRevision = () => state.study.is_reading || state.sending ? null : state.study.revision;

// `body` is a component, so that it is drawn anew from the state like all else.
export const openDialog = (title, body, props) => update({ dialogs: [...state.dialogs, { title, body, props }] });

const MEANINGS = {
  W: "words", S: "sentences", VP: "verb phrases", C: "clauses", T: "T-units", DC: "dependent clauses",
  CT: "complex T-units", CP: "coordinate phrases", CN: "complex nominals",
  MLS: "mean length of sentence", MLT: "mean length of T-unit", MLC: "mean length of clause",
  unsure: "the share of sentences that the parser is unsure of",
};

export function meaning(name) {
  const parts = name.split("/").map(part => Object.hasOwn(MEANINGS, part) && MEANINGS[part]);
  return parts.every(Boolean) ? parts.join(" over ") : name.replaceAll("_", " ");
}

export const rounded = value => String(Number(value.toFixed(2)));

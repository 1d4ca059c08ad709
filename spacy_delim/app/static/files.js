// Adding files to the study, and the list of them.
import { Button, Choice, count, html, Scope, typed, useState } from "./parts.js";
import { changed, command, send, state, tell, update } from "./store.js";

const FORMS = [["", "what it seems to be"], ["text", "plain text"], ["trees", "bracketed trees"]];
const CLUTTER = /(^|\/)(\.|~\$|__MACOSX\/|Thumbs\.db$|desktop\.ini$)/;
const MAX_LISTED = 100, FILES_PER_REFRESH = 25;
let batches = Promise.resolve();

async function sendAll(files, sending) {
  const { signal } = sending.request, { upload } = state.facts.limits, faults = [], known = [];
  for (const [i, { name, file }] of files.entries()) {
    if (signal.aborted) break;
    try {
      if (file.size > upload) throw new Error(`${name}: it is larger than ${upload / 1e6} MB`);
      const answer = await send("upload", file, { signal, query: { name, text_field: state.view.text_field.trim() } });
      if (!(await answer.json()).is_new) known.push(name);
    } catch (error) {
      if (!signal.aborted) faults.push(error.message);
    }
    sending.left--;
    if (i % FILES_PER_REFRESH === 0) await changed();
  }
  await changed();
  const again = known.length > 1 ? `${known.length} of these files were here already, and count once.` : `${known} was here already, and counts once.`;
  if (faults.length || known.length) tell([...faults, ...known.length ? [again] : []].join("\n"), faults.length > 0);
}

// Each of `files` is { name, file }, and the name has its folders.
function add(files) {
  const sending = state.sending ?? { request: new AbortController(), left: 0 };
  if (!files.length) return tell("There was no file in that.", true);
  sending.left += files.length;
  update({ sending, notice: null });
  batches = batches.then(() => sendAll(files, sending)).then(() => !sending.left && state.sending === sending && update({ sending: null }));
}

async function stopSending() {
  const { left = 0, request } = state.sending ?? {};
  request?.abort();
  update({ sending: null });
  await batches;
  return left;
}

async function cancel() {
  const left = await stopSending();
  await command("stop");
  if (left) tell(`Cancelled, with ${count(left, "file")} not yet added. Add them all again: none will count twice.`);
}

async function removeAll() {
  await stopSending();
  command("remove", { numbers: state.study.files.map(file => file.number) });
}

const inOrder = files => files.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));

function addChosen({ target }) {
  const files = [...target.files].map(file => ({ name: file.webkitRelativePath || file.name, file }));
  add(target.webkitdirectory ? inOrder(files.filter(({ name }) => !CLUTTER.test(name))) : files);
  target.value = "";
}

async function filesIn(entry) {
  const name = entry.fullPath.slice(1);
  if (CLUTTER.test(name)) return [];
  if (entry.isFile) return [{ name, file: await new Promise((done, fail) => entry.file(done, fail)) }];
  const reader = entry.createReader(), files = [];
  for (let entries; (entries = await new Promise((done, fail) => reader.readEntries(done, fail))).length;)
    for (const inner of entries) files.push(...await filesIn(inner));
  return inOrder(files);
}

export function takeDrops() {
  const hasFiles = event => event.dataTransfer.types.includes("Files");
  const light = is => document.body.classList.toggle("dropping", is);
  document.ondragover = event => { if (hasFiles(event)) { event.preventDefault(); light(true); } };
  document.ondragleave = () => light(false);
  document.ondrop = event => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    light(false);
    location.hash = "#essays";
    const found = [...event.dataTransfer.items].filter(item => item.kind === "file").map(item =>
      item.webkitGetAsEntry() ? filesIn(item.webkitGetAsEntry()) : [{ name: item.getAsFile().name, file: item.getAsFile() }]);
    Promise.all(found).then(files => add(files.flat()), error => tell(error.message, true));
  };
  addEventListener("beforeunload", event => state.sending && event.preventDefault());
}

function File({ file }) {
  const { number, name, form, text_field } = file, [column, setColumn] = useState(null);
  const readAs = changes => command("read_as", { number, form, text_field, ...changes },
    { files: state.study.files.map(own => own === file ? { ...own, ...changes } : own) });
  const said = { waiting: "waiting", reading: `${count(file.words, "token")} so far`, stopped: "cancelled, and not counted" };
  return html`<li>
    <div class="bar"><strong class="name">${name}</strong>
      <span class="place">${said[file.state] ?? `${count(file.essays, "essay")}, ${count(file.words, "token")}`}</span>
      ${file.is_table && html`<label>Column <input size="10" value=${column ?? text_field} onInput=${({ target }) => setColumn(target.value)}
        onChange=${({ target }) => { readAs({ text_field: target.value }); setColumn(null); }}/></label>`}
      <${Choice} label="Read as" value=${form} options=${FORMS} onChange=${form => readAs({ form })}/>
      <${Button} aria-label=${`Remove ${name}`} onClick=${() => command("remove", { numbers: [number] })}>Remove<//>
    </div>
    ${file.notes.map(({ text, is_error }) => html`<p class=${is_error ? "error" : "place"}>${text}</p>`)}
  </li>`;
}

function FileList({ files }) {
  const [wanted, setWanted] = useState(""), urgency = file => file.notes.some(note => note.is_error) ? 2 : Math.sign(file.notes.length);
  const found = files.filter(file => file.name.toLowerCase().includes(wanted.toLowerCase())).sort((a, b) => urgency(b) - urgency(a));
  return html`
    ${(files.length > 10 || wanted) && html`<div class="bar">
      <label>Find a file <input type="search" value=${wanted} onInput=${({ target }) => setWanted(target.value)}/></label>
      ${found.length > MAX_LISTED && html`<span class="place">The first ${MAX_LISTED} are listed. Those with a message come first.</span>`}</div>`}
    <ul id="messages" aria-label="Files">${found.slice(0, MAX_LISTED).map(file => html`<${File} key=${file.number} file=${file}/>`)}</ul>`;
}

export function Progress() {
  const { files, is_reading } = state.study, left = state.sending?.left ?? 0;
  const done = files.filter(file => file.state === "read").length, stopped = files.filter(file => file.state === "stopped").length;
  if (is_reading || state.sending) return html`
    <progress aria-label="Files read" ...${done ? { value: done, max: files.length + left } : {}}/>
    <span>Reading ${count(files.length + left - done - stopped, "file")}…</span><${Button} onClick=${cancel}>Cancel<//>`;
  return stopped > 0 && html`<span class="error">${count(stopped, "file was", "files were")} cancelled, and not counted.</span>
    <${Button} onClick=${() => command("resume")}>Go on reading<//>`;
}

export function Files() {
  const { files, essays, words } = state.study, { limits } = state.facts;
  return html`
    <div id="drop">
      <div class="bar"><strong>Drop essays, folders or a treebank here.</strong>
        <label class="button">Choose files<input id="files" type="file" multiple onChange=${addChosen}/></label>
        <label class="button">Choose a folder<input id="folder" type="file" webkitdirectory=${true} onChange=${addChosen}/></label>
        <label>Column with the essays <input id="text_field" size="10" ...${typed("text_field")}/></label>
      </div>
      ${!files.length && html`<p class="place">Text, Word, Markdown, HTML or bracketed trees; or CSV, .xlsx or JSONL with one essay a row.
        A file may have ${limits.upload / 1e6} MB, or ${limits.unpacked / 1e6} MB unpacked, and all together ${count(limits.words, "word")}.
        Nothing leaves this computer, and no essay is kept on disk.</p>`}
    </div>
    <div class="bar">
      <strong id="status" role="status">${essays ? `${count(essays, "essay")}, ${count(words, "token")}.` : "No essays yet."}</strong>
      ${files.length > 0 && html`<${Scope}/><${Button} onClick=${removeAll}>Remove all<//>`}
      <${Progress}/>
    </div>
    ${files.length > 0 && html`<${FileList} files=${files}/>`}`;
}

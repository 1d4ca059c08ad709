import { element, meaning, showPlot, showTable } from "./tables.js";

const $ = id => document.getElementById(id);
const valuesOf = form => Object.fromEntries(new FormData(form));
const count = (n, thing, things = `${thing}s`) => `${n.toLocaleString("en")} ${n === 1 ? thing : things}`;
let session, measures, reading = null;

async function send(path, body, signal) {
  const response = await fetch(`api/${path}`, { method: "POST", body, signal }).catch(error => {
    throw signal?.aborted ? error : new Error("spacy-delim does not answer. Is its window still open?");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ error: "spacy-delim failed; its window says why." }));
  throw Object.assign(new Error(refusal.error), refusal);
}

const post = (path, asked) =>
  send(path, JSON.stringify({ study: session?.study, model: $("model").value, ...asked }));
const ask = async (path, asked) => (await post(path, asked)).json();

// Do the work, and show a fault inside the form that asked for it.
async function attempt(form, work) {
  const message = form.querySelector(".error");
  message.textContent = "";
  form.ariaBusy = true;
  try {
    await work(valuesOf(form));
  } catch ({ message: cause, column }) {
    const inPlace = column && form.elements.pattern;
    message.textContent = inPlace ? `${" ".repeat(column - 1)}^ ${cause}` : cause;
    if (inPlace) {
      inPlace.focus();
      inPlace.setSelectionRange(column - 1, column);
    }
  }
  form.ariaBusy = false;
}

function drive(form, work) {
  form.onsubmit = event => { event.preventDefault(); attempt(form, work); };
  form.onchange = ({ target }) => target.matches("select, [type=checkbox]") && attempt(form, work);
  for (const button of form.querySelectorAll("[data-table]")) button.onclick = () => attempt(form, async asked => {
    const kind = button.dataset.table || asked.kind;
    download(`${kind}.${button.value}`, await (await post("table", { ...asked, kind, format: button.value })).blob());
  });
}

function showScreen() {
  const chosen = ["#essays", "#search"].includes(location.hash) ? location.hash : "#trees";
  for (const screen of document.querySelectorAll(".screen")) screen.hidden = `#${screen.id}` !== chosen;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === chosen ? "page" : null;
  scrollTo(0, 0);
}

// Trees. The server escapes the text in the figures that it sends.
function sentenceView({ html, tree }) {
  const view = element("div", { innerHTML: html }), more = element("div", { className: "more" });
  const button = (text, work) => element("button", { onclick: () => attempt($("typing"), work) }, text);
  const opener = (text, path) => button(text, async asked => {
    more.innerHTML = more.dataset.shows === path ? "" : (await ask(path, { ...asked, tree })).join("");
    more.dataset.shows = more.innerHTML && path;
  });
  const saver = format => button(format.toUpperCase(), async asked =>
    download(`tree.${format}`, await (await post("picture", { ...asked, tree, format })).blob()));
  view.querySelector(".bar").append(
    saver("pdf"), saver("png"), opener("Other readings", "alternatives"), opener("Step by step", "derivation"));
  view.append(more);
  return view;
}

drive($("typing"), async asked => $("sentences").replaceChildren(...(await ask("parse", asked)).map(sentenceView)));
$("text").onkeydown = ({ key, ctrlKey, metaKey }) =>
  void (key === "Enter" && (ctrlKey || metaKey) && $("typing").requestSubmit());

// Essays.
function showCounts({ essays, words }) {
  $("status").textContent = essays ? `${count(essays, "essay")}, ${count(words, "token")}.` : "No essays yet.";
  $("searched").textContent = essays ? `your ${count(essays, "essay")}` : "the essays that you add under Essays";
  $("clear").hidden = !essays;
  session.essays = essays;
}

const report = (text, className) => $("messages").append(element("li", { className }, text));

async function upload(file, signal) {
  if (file.size > session.upload) throw new Error(`${file.name}: it is larger than ${session.upload / 1e6} MB`);
  const query = new URLSearchParams(
    { study: session.study, model: $("model").value, name: file.name, text_field: $("text_field").value });
  if ($("any_language").checked) query.set("any_language", "on");
  const reader = (await send(`upload?${query}`, file, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", part; !(part = await reader.read()).done;) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const { error, note, ...counts } of lines.map(JSON.parse))
      if (error || note) report(error ?? note, error ? "error" : ""); else showCounts(counts);
  }
}

async function addFiles(files) {
  if (reading) return report("Wait for these files, or cancel them, before you add more.", "error");
  const { signal } = reading = new AbortController();
  Object.assign($("progress"), { hidden: false, max: files.length });
  $("cancel").hidden = false;
  for (const [done, file] of files.entries()) {
    if (files.length > 1) $("progress").value = done; else $("progress").removeAttribute("value");
    await upload(file, signal).catch(error => signal.aborted || report(error.message, "error"));
    if (signal.aborted) {
      report(`Cancelled at ${file.name}. The essays that were finished are in the table.`, "");
      break;
    }
  }
  $("progress").hidden = $("cancel").hidden = true;
  reading = null;
  await attempt($("measuring"), measure);
}

async function filesIn(entry) {
  if (entry.isFile) return entry.name.match(/^(\.|~\$)/) ? [] : [await new Promise(done => entry.file(done))];
  const reader = entry.createReader(), files = [];
  for (let entries; (entries = await new Promise(done => reader.readEntries(done))).length;)
    for (const inner of entries) files.push(...await filesIn(inner));
  return files.sort((a, b) => a.name.localeCompare(b.name));
}

async function showBehind(name, essay) {
  const table = await ask("table", { ...valuesOf($("measuring")), kind: "behind", count: name, essay });
  $("behind-title").textContent = `${measures.rows[essay][0]}: ${meaning(name)}`;
  showTable($("behind").querySelector(".table"),
    { header: table.header.slice(-3), rows: table.rows.map(row => row.slice(-3)) });
  $("behind").showModal();
}

function offer(select, names, usual) {
  const chosen = names.includes(select.value) ? select.value : usual;
  select.replaceChildren(...names.map(name => new Option(name || "nothing", name, false, name === chosen)));
}

const plot = () => showPlot($("plot"), measures, $("index").value, $("group").value);

async function measure(asked) {
  measures = await ask("table", { ...asked, kind: "measures" });
  const { header, rows, total } = measures, first = header.indexOf("W");
  const own = [...asked.patterns.matchAll(/^\s*([^\s=:]+)\s*[=:](?!\s*[\w-]+\s*\/\s*[\w-]+\s*$)/gm)];
  const listable = [...session.counts, ...own.map(match => match[1])];
  $("results").hidden = !session.essays;
  if (total > rows.length) report(`The table and the plot show the first ${rows.length}; a download has all.`, "");
  showTable($("measures"), measures,
    (name, row) => listable.includes(name) && (() => attempt($("measuring"), () => showBehind(name, row))));
  offer($("index"), header.slice(first), "MLT");
  offer($("group"), ["", ...header.slice(0, first).filter(name => name !== "row")], "");
  plot();
}

async function start() {
  if (session) await ask("end");
  session = await ask("start");
  if (!$("model").length) offer($("model"), session.models, session.models[0]);
  $("limits").textContent = `A file may have ${session.upload / 1e6} MB, or ${session.unpacked / 1e6} MB ` +
    `unpacked, and all together ${count(session.words, "word")}.`;
  $("results").hidden = $("matches").hidden = true;
  for (const id of ["messages", "found"]) $(id).replaceChildren();
  showCounts({ essays: 0 });
}

drive($("measuring"), measure);
$("index").onchange = $("group").onchange = plot;
$("files").onchange = ({ target }) => { addFiles([...target.files]); target.value = ""; };
$("cancel").onclick = () => reading?.abort();
$("clear").onclick = () => { reading?.abort(); start(); };
document.ondragover = event => { event.preventDefault(); $("drop").classList.add("over"); };
document.ondragleave = () => $("drop").classList.remove("over");
document.ondrop = async event => {
  event.preventDefault();
  $("drop").classList.remove("over");
  const items = [...event.dataTransfer.items].filter(item => item.kind === "file");
  const found = items.map(item => item.webkitGetAsEntry() ? filesIn(item.webkitGetAsEntry()) : [item.getAsFile()]);
  if (!items.length) return;
  location.hash = "#essays";
  addFiles((await Promise.all(found)).flat());
};

// Search.
drive($("searching"), async asked => {
  $("matches").hidden = true;
  $("found").textContent = "";
  const table = await ask("table", asked), { rows, total } = table;
  const said = [session.essays ? `${count(total, "row")}.` : "The pattern is sound. Add essays to search them."];
  if (total > rows.length) said.push(`The first ${rows.length} are shown; a download has all.`);
  $("found").textContent = said.join(" ");
  $("matches").hidden = !total;
  showTable($("matches"), table);
});
for (const example of $("examples").querySelectorAll("button")) example.onclick = () => {
  $("pattern").value = example.value;
  $("searching").elements.functions.checked = "functions" in example.dataset;
  $("searching").requestSubmit();
};

addEventListener("hashchange", showScreen);
addEventListener("pagehide", () => navigator.sendBeacon("api/end", JSON.stringify({ study: session.study })));
showScreen();
await start();
$("typing").requestSubmit();

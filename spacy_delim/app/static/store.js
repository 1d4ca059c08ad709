// The page's one state, and its one way to the server. All that is on the screen is drawn from it.
export const state = {
  study: null, // as the server last told it. Its revision is null while a change is on its way.
  view: { // what the user has typed and chosen. The server keeps it for the next load.
    draft: "I saw the man with the telescope.", text: "I saw the man with the telescope.",
    style: {}, open_readings: {},
    text_field: "text", words: "tokens", fine: false, patterns_draft: "", patterns: "", index: "MLT", group: "",
    by: "pattern", queries: { pattern: "PP < (IN < of)", construction: "passives", words: "" },
    search: null, kind: "matches", functions: false, exact: false,
    queue: { edition: null, positions: [] },
  },
  facts: null, screen: null,
  dialogs: [], // the last one shows, and closing it leads back. One with an `edition` closes when that passes.
  notice: null, working: 0, sending: null,
};

const KEY = "spacy-delim study", POLL_MS = 300;
const otherTabs = new BroadcastChannel(KEY);
let key, redraw = () => {}, commands = Promise.resolve(), waiting = 0, poll;

export const onUpdate = listener => { redraw = listener; };

export function update(changes) {
  Object.assign(state, changes);
  redraw();
}

export function setView(changes) {
  update({ view: { ...state.view, ...changes, time: Math.max(Date.now(), (state.view.time ?? 0) + 1) } });
  const body = JSON.stringify(state.view); // `keepalive` lets it outlast the page, but only if it is small
  fetch(address("view"), { method: "POST", body, keepalive: body.length < 15000 }).catch(() => {});
}

export const tell = (text, is_error = false) => update({ notice: { text, is_error } });
const address = (path, query) => `api/${path}?${new URLSearchParams({ study: key, ...query })}`;

export async function send(path, body, { signal, query } = {}) {
  const response = await fetch(address(path, query), { method: "POST", body, signal }).catch(error => {
    throw signal?.aborted ? error : new Error("spacy-delim does not answer. Is its window still open?");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ error: "spacy-delim failed; its window says why." }));
  if (refusal.is_stale) refresh();
  throw Object.assign(new Error(refusal.error), refusal);
}

export const ask = async (path, asked, signal) => (await send(path, JSON.stringify(asked), { signal })).json();

export async function working(promise) {
  update({ working: state.working + 1 });
  try {
    return await promise;
  } finally {
    update({ working: state.working - 1 });
  }
}

function receive(study) {
  if (waiting || study.tick < state.study?.tick) return;
  const isOutdated = state.dialogs.some(({ props }) => (props?.edition ?? study.edition) !== study.edition);
  update({ study, dialogs: isOutdated ? [] : state.dialogs });
  clearTimeout(poll);
  if (study.is_reading || study.tuning?.state === "running") poll = setTimeout(refresh, POLL_MS);
}

export const refresh = () => ask("refresh", {}).then(receive, error => tell(error.message, true));

export function changed() {
  otherTabs.postMessage("changed");
  return refresh();
}

// Commands run in the order given. `expected` shows at once, and no result is current until the answer is here.
export function command(path, asked = {}, expected = {}) {
  waiting++;
  update({ study: { ...state.study, ...expected, revision: null }, notice: null });
  return commands = working(commands.then(async () => {
    const study = await ask(path, asked).catch(error => tell(error.message, true));
    waiting--;
    otherTabs.postMessage("changed");
    if (study) receive(study); else await refresh();
    return Boolean(study);
  }));
}

// `asked` is the question whose answer is on the screen, so the file cannot differ from that.
export async function save(name, path, asked) {
  try {
    download(name, await working(send(path, JSON.stringify(asked)).then(response => response.blob())));
  } catch (error) {
    tell(error.message, true);
  }
}

export async function start() {
  const { study, status, view, ...facts } = await ask("start", { study: localStorage.getItem(KEY) });
  localStorage.setItem(KEY, key = study);
  Object.assign(state, { facts, view: { ...state.view, ...view } });
  receive(status);
  otherTabs.onmessage = refresh;
  addEventListener("pageshow", ({ persisted }) => persisted && refresh());
}

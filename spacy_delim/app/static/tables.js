// A study's table, a page at a time. The essay's name stays in view, and so do a match's words.
import { Button, html, meaning, number, rounded, useAnswer, useEffect, useMemo, useRef, useState } from "./parts.js";
import { openSentence } from "./sentence.js";
import { save, state } from "./store.js";

const shown = value => typeof value === "number" ? rounded(value) : String(value ?? "");

// Another question starts on the first page. A correction keeps the page.
export function useTable(asked) {
  const key = JSON.stringify({ ...asked, revision: state.study.edition }), [page, setPage] = useState({});
  const answer = useAnswer("table", asked && { ...asked, offset: page.key === key ? page.offset : 0 });
  return { ...answer, turnTo: row => setPage({ key, offset: row - row % state.facts.page_rows }) };
}

export const Downloads = ({ answer: { asked, data, isCurrent }, name }) =>
  Object.entries({ csv: "Download CSV", xlsx: "Download for Excel" }).map(([format, text]) => html`<${Button}
    disabled=${!isCurrent || !data} onClick=${() => save(`${name}.${format}`, "table_file", { ...asked, format })}>${text}<//>`);

// The essays' own columns go last where they would push the matches out of view.
function columnsOf({ header, first_own, origins }) {
  const all = header.map((_, i) => i), own = all.slice(first_own);
  const given = all.slice(0, first_own).filter(i => !["file", "row"].includes(header[i]));
  if (!origins[0]?.mark) return [...given, ...own];
  return header.includes("match", first_own) ? [...own, ...given] : own; // a list is of one essay
}

function Body({ data, onCount, pointed }) {
  const { header, rows, origins, first_own, listable, offset } = data, columns = columnsOf(data);
  const kinds = header.map((name, i) =>
    i < first_own ? "given" : rows.some(row => typeof row[i] === "number") ? "number" : `column-${name}`);

  function cell(value, i, origin) {
    const name = header[i], text = i < first_own ? String(value ?? "") : shown(value);
    if (i >= first_own && origin?.mark && ["match", "text"].includes(name)) {
      const { sentence, mark } = origin, place = `${origin.name}, sentence ${origin.number}`;
      return html`<${Button} title="Open its tree" onClick=${() => openSentence("A match in its tree", { sentence, mark, place })}>${text}<//>`;
    }
    if (i < first_own || !value || !listable.includes(name)) return text;
    return html`<${Button} aria-label=${`${text} ${meaning(name)}`} onClick=${() => onCount(name, origin)}>${text}<//>`;
  }

  return html`<table>
    <thead><tr>${origins.length > 0 && html`<th scope="col" class="name">essay</th>`}
      ${columns.map(i => html`<th scope="col" class=${kinds[i]} title=${i < first_own ? null : meaning(header[i])}>${header[i]}</th>`)}</tr></thead>
    <tbody>${rows.map((row, r) => html`<tr class=${offset + r === pointed ? "pointed" : ""}>
      ${origins[r] && html`<th scope="row" class="name">${origins[r].name}</th>`}
      ${columns.map(i => html`<td class=${kinds[i]}>${cell(row[i], i, origins[r])}</td>`)}</tr>`)}</tbody>
  </table>`;
}

export function Table({ answer, label, onCount, pointed, ...rest }) {
  const { data, turnTo } = answer, { offset, rows, total, notes } = data, end = offset + rows.length, own = useRef();
  const body = useMemo(() => html`<${Body} data=${data} onCount=${onCount} pointed=${pointed}/>`, [data, pointed]);
  useEffect(() => {
    const box = own.current, row = box?.querySelector(".pointed");
    box?.scrollTo({ top: row ? row.offsetTop - box.clientHeight / 2 : 0 });
  }, [offset, pointed]);
  return html`
    ${notes.length > 0 && html`<ul class="notes">${notes.map(note => html`<li class="error">${note}</li>`)}</ul>`}
    ${total > rows.length && html`<div class="bar">
      <${Button} disabled=${!offset} onClick=${() => turnTo(offset - 1)}>Earlier rows<//>
      <${Button} disabled=${end === total} onClick=${() => turnTo(end)}>Later rows<//>
      <span class="place">Rows ${number(offset + 1)} to ${number(end)} of ${number(total)}. A download has them all.</span></div>`}
    ${total > 0 && html`<div class="table" tabindex="0" role="region" aria-label=${label} ref=${own} ...${rest}>${body}</div>`}`;
}

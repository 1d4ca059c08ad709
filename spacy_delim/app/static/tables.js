// Tables and plots. All that comes from an essay goes in as text, never as markup.
const MEANINGS = {
  W: "words", S: "sentences", VP: "verb phrases", C: "clauses", T: "T-units", DC: "dependent clauses",
  CT: "complex T-units", CP: "coordinate phrases", CN: "complex nominals",
  MLS: "mean length of sentence", MLT: "mean length of T-unit", MLC: "mean length of clause",
  unsure: "the share of sentences that the parser is unsure of",
};

export function meaning(name) {
  const parts = name.split("/").map(part => MEANINGS[part]);
  return parts.every(Boolean) ? parts.join(" over ") : name.replaceAll("_", " ");
}

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const shown = value => typeof value === "number" ? String(Number(value.toFixed(2))) : String(value ?? "");

// `opener(name, row)` gives what a cell does when it is chosen, if anything.
export function showTable(place, { header, rows }, opener = () => null) {
  const kind = i => rows.some(row => typeof row[i] === "number") ? "number" : `column-${header[i]}`;
  const kinds = header.map((_, i) => kind(i));
  const cell = (value, i, row) => {
    const onclick = value ? opener(header[i], row) : null;
    const ariaLabel = `${shown(value)} ${meaning(header[i])}`;
    return element("td", { className: kinds[i] },
      onclick ? element("button", { onclick, ariaLabel }, shown(value)) : shown(value));
  };
  const names = header.map((name, i) =>
    element("th", { scope: "col", title: meaning(name), className: kinds[i] }, name));
  place.replaceChildren(element("table", {},
    element("thead", {}, element("tr", {}, ...names)),
    element("tbody", {}, ...rows.map((row, r) => element("tr", {}, ...row.map((v, i) => cell(v, i, r)))))));
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// A dot for each essay, in a strip for each group, with a bar at the group's mean.
export function showPlot(place, { header, rows }, index, group) {
  const column = header.indexOf(index), known = rows.filter(row => typeof row[column] === "number");
  if (!known.length) return place.replaceChildren("No essay has a value for this.");
  const groups = new Map();
  for (const row of known) {
    const name = group ? String(row[header.indexOf(group)] ?? "") || "blank" : "all essays";
    groups.set(name, [...groups.get(name) ?? [], row]);
  }
  const top = Math.max(...known.map(row => row[column])) || 1, unit = 10 ** Math.floor(Math.log10(top / 4));
  const step = unit * [1, 2, 5, 10].find(factor => top / (unit * factor) <= 8), end = Math.ceil(top / step) * step;
  const [left, width, strip] = [170, 900, 44], height = strip * groups.size;
  const x = value => left + value / end * (width - left - 30), parts = [];
  for (let tick = 0; tick <= end + step / 2; tick += step) parts.push(
    shape("path", { d: `M${x(tick)} 0V${height}`, stroke: "#e3e3e3" }),
    shape("text", { x: x(tick), y: height + 16, "text-anchor": "middle" }, String(Number(tick.toPrecision(3)))));
  [...groups].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true })).forEach(([name, own], g) => {
    const y = strip * (g + 0.5), mean = own.reduce((sum, row) => sum + row[column], 0) / own.length;
    const label = name.length > 20 ? `…${name.slice(-19)}` : name;
    parts.push(shape("text", { x: left - 12, y: y + 4, "text-anchor": "end" }, `${label} (${own.length})`));
    own.forEach((row, i) => parts.push(shape("circle",
      { cx: x(row[column]), cy: y + (i * 7 % 5 - 2) * 5 * (own.length > 1), r: 4.5, fill: "#14508c", opacity: 0.55 },
      shape("title", {}, `${row[0]}: ${shown(row[column])}`))));
    parts.push(shape("path", { d: `M${x(mean)} ${y - 17}v34`, stroke: "#b3261e", "stroke-width": 2 },
      shape("title", {}, `mean ${shown(mean)}`)));
  });
  const caption = `${index}: ${meaning(index)}. A dot is an essay, and the bar their mean.`;
  parts.push(shape("text", { x: x(end / 2), y: height + 38, "text-anchor": "middle" }, caption));
  place.replaceChildren(shape("svg",
    { viewBox: `0 0 ${width} ${height + 46}`, width, role: "img", "aria-label": caption }, ...parts));
}

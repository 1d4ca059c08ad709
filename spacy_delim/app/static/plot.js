// A dot for each essay, in a strip for each group, with a bar at the group's mean.
import { Button, Choice, html, meaning, Result, rounded, useAnswer, useMemo, useRef } from "./parts.js";
import { setView, state, tell } from "./store.js";

const [LEFT, WIDTH, STRIP] = [170, 900, 44], PNG_SCALE = 3, MAX_PNG_SIDE = 16000;

function Dots({ data: { index, groups }, onPoint }) {
  const top = groups.flatMap(group => group.dots).reduce((most, dot) => Math.max(most, dot.value), 0) || 1;
  const unit = 10 ** Math.floor(Math.log10(top / 4));
  const step = unit * [1, 2, 5, 10].find(factor => top / (unit * factor) <= 8), steps = Math.ceil(top / step);
  const height = STRIP * groups.length, x = value => LEFT + value / (steps * step) * (WIDTH - LEFT - 30);
  const caption = `${index}: ${meaning(index)}. A dot is an essay, and the bar their mean.`;
  const strips = groups.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true })).map(({ name, dots }, g) => {
    const y = STRIP * (g + 0.5), mean = dots.reduce((sum, dot) => sum + dot.value, 0) / dots.length;
    return html`
      <text x=${LEFT - 12} y=${y + 4} text-anchor="end">${name.length > 20 ? `…${name.slice(-19)}` : name} (${dots.length})</text>
      ${dots.map((dot, i) => html`<circle cx=${x(dot.value)} cy=${y + (i * 7 % 5 - 2) * 5 * (dots.length > 1)} r="4.5"
        fill="#14508c" opacity="0.55" data-row=${dot.row} onClick=${() => onPoint(dot.row)}>
        <title>${dot.essay}: ${rounded(dot.value)}</title></circle>`)}
      <path d=${`M${x(mean)} ${y - 17}v34`} stroke="#b3261e" stroke-width="2" pointer-events="none"/>`;
  });
  return html`<svg viewBox=${`0 0 ${WIDTH} ${height + 46}`} width=${WIDTH} height=${height + 46} role="img" aria-label=${caption}
    font-family="Helvetica, Arial, sans-serif" font-size="13" text-anchor="middle">
    <rect width="100%" height="100%" fill="#fff"/>
    ${Array.from({ length: steps + 1 }, (_, i) => html`<path d=${`M${x(i * step)} 0V${height}`} stroke="#e3e3e3"/>
      <text x=${x(i * step)} y=${height + 16}>${Number((i * step).toPrecision(3))}</text>`)}
    ${strips}
    <text x=${(LEFT + WIDTH) / 2} y=${height + 38}>${caption}</text>
  </svg>`;
}

async function savePlot(svg, format) {
  // XML has no way to write these characters, and an essay's name may hold them.
  const text = new XMLSerializer().serializeToString(svg).toWellFormed().replace(/[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g, "\ufffd");
  if (format === "svg") return download("plot.svg", text, "image/svg+xml");
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const scale = Math.min(PNG_SCALE, MAX_PNG_SIDE / image.height), canvas = new OffscreenCanvas(image.width * scale, image.height * scale);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  download("plot.png", await canvas.convertToBlob(), "image/png");
}

export function Plot({ asked, pointed, onPoint }) {
  const { index, group } = state.view, answer = useAnswer("plot", { ...asked, index, group }), { data, isCurrent } = answer;
  const own = useRef(), point = useRef();
  point.current = onPoint;
  const dots = useMemo(() => data?.groups.flatMap(strip => strip.dots).sort((a, b) => a.value - b.value), [data]);
  const picture = useMemo(() => data && html`<${Dots} data=${data} onPoint=${row => point.current(row)}/>`, [data]);
  const at = dots?.findIndex(dot => dot.row === pointed);

  function press(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    onPoint(dots[Math.min(Math.max(at + step, 0), dots.length - 1)].row);
  }

  return data && html`
    <div class="bar">
      <${Choice} id="index" label="Plot" value=${isCurrent ? data.index : index} onChange=${index => setView({ index })}
        options=${data.indices.map(name => [name, name])}/>
      <${Choice} id="group" label="by" value=${isCurrent ? data.group : group} onChange=${group => setView({ group })}
        options=${["", ...data.groupings].map(name => [name, name || "nothing"])}/>
      ${["svg", "png"].map(format => html`<${Button} disabled=${!isCurrent || !dots.length}
        onClick=${() => savePlot(own.current.querySelector("svg"), format).catch(error => tell(error.message, true))}
        >Save the plot as ${format.toUpperCase()}<//>`)}
      <span id="dot" role="status">${at >= 0 ? html`<strong>${dots[at].essay}:</strong> ${data.index} ${rounded(dots[at].value)}`
        : html`<span class="place">Choose a dot to find its essay in the table.</span>`}</span>
    </div>
    <${Result} answer=${answer}>${() => dots.length ? html`
      <div id="plot" tabindex="0" role="application" aria-label="Plot. The arrow keys go through the essays." onKeyDown=${press}
        ref=${element => { own.current = element; mark(element, pointed); }}>${picture}</div>` : "No essay has a value for this."}<//>`;
}

// By hand, since drawing thousands of dots anew would make each arrow key slow.
function mark(plot, row) {
  plot?.querySelector(".pointed")?.classList.remove("pointed");
  plot?.querySelector(`[data-row="${row}"]`)?.classList.add("pointed");
}

// A sentence's other readings, each with what sets it apart from the tree that is shown.
import { Button, html, Result, useAnswer, useEffect, useRef, useState } from "./parts.js";
import { Picture, PictureBar } from "./picture.js";

const MAX_LISTED = 6, MAX_SIDE_BY_SIDE = 700;

function chance(probability) {
  const percent = 100 * probability;
  return percent < 0.001 ? "under 0.001%" : `${Number(percent.toPrecision(percent > 99 ? 4 : 2))}%`;
}

const short = text => text.length > 60 ? `${text.slice(0, 30)}…${text.slice(-28)}` : text;

const Differences = ({ word, nodes }) => nodes.length > 0 && html`<p class="differences"><strong>${word}</strong>${" "}
  ${nodes.slice(0, MAX_LISTED).map(({ label, text }) => `${label} “${short(text)}”`).join("; ")}
  ${nodes.length > MAX_LISTED && `; and ${nodes.length - MAX_LISTED} more`}</p>`;

function Reading({ drawn, asked, disabled, onTake }) {
  const [chosen, onChoose] = useState(null), own = { drawn, chosen, onChoose, picture: useRef() };
  return html`<div class=${drawn.width > MAX_SIDE_BY_SIDE ? "reading wide" : "reading"}>
    <div class="bar"><span>Probability ${chance(drawn.probability)}</span>
      <${Button} disabled=${disabled} onClick=${onTake}>Take this reading<//></div>
    <${Differences} word="Has" nodes=${drawn.adds}/><${Differences} word="Lacks" nodes=${drawn.lacks}/>
    <${PictureBar} ...${own} asked=${asked} disabled=${disabled}/>
    <${Picture} ...${own}/>
  </div>`;
}

export function Readings({ asked, isOpening, onTake }) {
  const answer = useAnswer("readings", asked), list = useRef();
  useEffect(() => {
    if (isOpening.current) list.current?.firstElementChild?.scrollIntoView({ block: "nearest" });
    if (answer.data) isOpening.current = false;
  }, [answer.data]);
  return html`<${Result} answer=${answer}>${found => html`
    <p class="place">${found.length ? html`A <span class="differs">green</span> label is not in the tree above, and an
      ${" "}<span class="moved">orange</span> one hangs elsewhere there.` : "The parser sees no other reading."}</p>
    <div class="readings" ref=${list}>${found.map((drawn, reading) => html`<${Reading} key=${JSON.stringify([drawn.adds, drawn.lacks, drawn.probability])} drawn=${drawn}
      asked=${{ ...answer.asked, reading }} disabled=${!answer.isCurrent} onTake=${() => onTake(reading)}/>`)}</div>`}<//>`;
}

// What makes figures and derivations respond. The local page uses it too.
function download(name, content, type) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

// The point in the middle of the view stays there. A factor of 0 fits the tree to the page.
function zoom(picture, factor) {
  const svg = picture.querySelector("svg"), before = svg.getBoundingClientRect();
  const middle = (start, view, size) => (start + Math.min(view, size) / 2) / size;
  const x = middle(picture.scrollLeft, picture.clientWidth, before.width);
  const y = middle(picture.scrollTop, picture.clientHeight, before.height);
  // A shorter page could scroll by itself, and take the buttons from under the pointer.
  const page = picture.closest("dialog") ?? document.scrollingElement;
  const below = page.scrollTop ? page.scrollHeight - page.scrollTop - page.clientHeight : Infinity;
  picture.style.minHeight = `${Math.max(picture.offsetHeight - below, 0)}px`;
  const scale = before.width * factor / svg.getAttribute("width");
  picture.style.setProperty("--zoom", Math.min(Math.max(scale, 0.02), 8));
  picture.classList.toggle("zoomed", factor > 0);
  picture.classList.toggle("fitted", !factor);
  const after = svg.getBoundingClientRect();
  picture.scrollTo(x * after.width - picture.clientWidth / 2, y * after.height - picture.clientHeight / 2);
}

// A step holds only what it changes, so a page grows with the derivation, not with its square.
function showStep(section) {
  const steps = [...section.querySelectorAll("template")], stack = [];
  const shown = steps.slice(0, section.querySelector("input").valueAsNumber);
  const last = shown.at(-1)?.dataset, view = section.querySelector(".stack");
  for (const step of shown) stack.splice(step.dataset.keep, Infinity, ...step.content.children);
  view.replaceChildren(...stack.map(item => item.cloneNode(true)));
  view.scrollLeft = view.scrollWidth;
  view.scrollIntoView({ block: "nearest" });
  section.querySelector("output").textContent =
    `${shown.length} of ${steps.length}: ${last?.action ?? "start"}`;
  section.querySelectorAll("h2 span").forEach(
    (word, i) => word.classList.toggle("read", i < (last?.read ?? 0)));
}

document.addEventListener("click", ({ target }) => {
  const figure = target.closest(".figure"), { action } = target.dataset;
  if (action === "zoom") zoom(figure.querySelector(".picture"), Number(target.value));
  if (action === "svg") {
    const svg = new XMLSerializer().serializeToString(figure.querySelector("svg"));
    download("tree.svg", svg, "image/svg+xml");
  }
  if (action === "step") {
    figure.querySelector("input").stepUp(target.value);
    showStep(figure);
  }
  if (action === "brackets") {
    const shown = [...document.querySelectorAll(".figure:not([hidden])")];
    download("trees.mrg", shown.map(tree => `${tree.dataset.brackets}\n`).join(""), "text/plain");
  }
});

document.addEventListener("input", ({ target }) => {
  if (target.type === "range") showStep(target.closest(".figure"));
  if (target.id === "filter") {
    const figures = [...document.querySelectorAll(".figure")], wanted = target.value.toLowerCase();
    for (const figure of figures) {
      const texts = [...figure.querySelectorAll(".place, h2")].map(part => part.textContent);
      figure.hidden = ![...texts, figure.dataset.brackets].join("\n").toLowerCase().includes(wanted);
    }
    document.getElementById("shown").textContent =
      wanted ? `${figures.filter(figure => !figure.hidden).length} of` : "";
  }
});

const articles = [...document.querySelectorAll("article")];
const views = new Map();

// Returns the function that draws one corpus from the reader's choices.
function view(article) {
  const data = JSON.parse(article.querySelector("script").textContent);
  const controls = [...article.querySelectorAll(".controls [name]")];
  const usual = (control) => control.querySelector("option[selected]")?.value ?? "";
  const tables = [...article.querySelectorAll(".sortable")].map(sortable);
  const showComparison = comparison(article.querySelector(".comparison"), data);
  const showSentences = explorer(article.querySelector(".explorer"), data);

  article.querySelectorAll(".scroll").forEach(hintAtHiddenColumns);
  for (const image of article.querySelectorAll("figure img")) image.parentElement.querySelector("a").href = image.src;
  for (const control of controls) {
    const isPair = control.name === "a" || control.name === "b";
    // Another search starts at its first match, but another pair of systems stays with the sentence.
    const record = () => choose(control, { [control.name]: control.value, ...(isPair ? {} : { sentence: "" }) });
    control.oninput = control.type === "search" ? onceSettled(record) : record;
  }

  let last = new URLSearchParams();
  return (choices, fromLink) => {
    const values = {};
    for (const control of controls) {
      // What is being typed is not in the address yet, and must not be overwritten from there.
      if (fromLink || choices.get(control.name) !== last.get(control.name)) control.value = choices.get(control.name) ?? usual(control);
      if (control.selectedIndex === -1) control.value = usual(control); // A link from another report.
      values[control.name] = control.value;
    }
    last = choices;
    for (const option of article.querySelectorAll("option[data-text]"))
      option.textContent = option.dataset.text.replace(/\{([ab])\}/g, (_, name) => values[name]);
    for (const link of article.querySelectorAll('a[href^="#"]')) pointAt(link, link.hash.slice(1).split("?")[0], choices);
    const [a, b] = [values.a, values.b].map((name) => data.systems.findIndex((system) => system.text === name));
    for (const sort of tables) sort(choices);
    showComparison(a, b);
    showSentences(a, b, values, choices.get("sentence"));
  };
}

function draw(fromLink = false) {
  const { place, choices } = readAddress();
  const target = document.getElementById(place);
  const shown = target?.closest("article") ?? articles[0];
  document.querySelectorAll(".corpora a").forEach((link, index) => {
    articles[index].hidden = articles[index] !== shown;
    link.setAttribute("aria-current", !articles[index].hidden);
    if (!articles[index].hidden) pointAt(link, shown.id, choices); // Coming back finds it as it was left.
  });
  if (!views.has(shown)) views.set(shown, view(shown));
  views.get(shown)(choices, fromLink);
  if (fromLink) target?.scrollIntoView();
}

addEventListener("hashchange", () => draw(true));
addEventListener("click", ({ target }) => {
  explain(target.closest(".term"));
  // The browser does nothing for a link to the address that it already has.
  if (target.closest('a[href^="#"]')?.hash === location.hash) draw(true);
});
addEventListener("keydown", ({ key }) => key === "Escape" && explain(null));
draw(true);

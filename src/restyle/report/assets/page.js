"use strict";
// A corpus's text only ever enters the page through append(), which makes text nodes.
const LISTED = 100;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function markCurrent(nodes, isCurrent) {
  nodes.forEach((node, place) => (node.ariaCurrent = isCurrent(node, place) ? "true" : null));
}

function showCorpus() {
  const articles = [...document.querySelectorAll("article")];
  const target = document.getElementById(location.hash.slice(1));
  const shown = target?.closest("article") ?? articles[0];
  for (const article of articles) article.hidden = article !== shown;
  markCurrent(document.querySelectorAll(".corpora a"), (_, place) => articles[place] === shown);
  if (target === shown) scrollTo(0, 0);
  else target?.scrollIntoView();
}

// The first click puts the best on top. Blanks always go last.
function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const numeric = heading.classList.contains("number");
  const descending = heading.ariaSort ? heading.ariaSort === "ascending" : numeric && !heading.textContent.includes("↓");
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = descending ? "descending" : "ascending";
  const rows = [...body.rows].sort((first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    const order = numeric ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent);
    return !a.textContent - !b.textContent || (descending ? -order : order) || 0;
  });
  body.append(...rows);
}

// The output's words, with what lies outside a longest common subsequence of the two marked.
function changes(source, output) {
  const [before, after] = [source, output].map((text) => text.split(/\s+/).filter(Boolean));
  const common = Array.from({ length: before.length + 1 }, () => new Uint32Array(after.length + 1));
  for (let i = before.length - 1; i >= 0; i--)
    for (let j = after.length - 1; j >= 0; j--)
      common[i][j] = before[i] === after[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
  const parts = [];
  for (let i = 0, j = 0; i < before.length || j < after.length; ) {
    if (before[i] === after[j]) parts.push(after[(i++, j++)]);
    else if (j === after.length || (i < before.length && common[i + 1][j] >= common[i][j + 1]))
      parts.push(element("del", "", before[i++]));
    else parts.push(element("ins", "", after[j++]));
    parts.push(" ");
  }
  return parts;
}

function explore(explorer) {
  const { systems, rows } = JSON.parse(explorer.querySelector("script").textContent);
  const [input, count, list, body] = ["input", ".count", ".matches", "tbody"].map((name) => explorer.querySelector(name));
  const texts = rows.map(([source, , outputs]) => [source, ...outputs].join("\n").toLowerCase());

  const line = (name, origin, words) =>
    element("tr", origin, element("th", "", name), element("td", "origin", origin), element("td", "", ...words));

  function show([source, direction, outputs, missed], button) {
    markCurrent(list.querySelectorAll("button"), (other) => other === button);
    body.replaceChildren(line(direction, "", [source]));
    systems.forEach(([name, origin], place) => {
      if (outputs[place] !== null)
        body.append(line(name + (missed.includes(name) ? " ✗" : ""), origin, changes(source, outputs[place])));
    });
  }

  function search() {
    const words = input.value.toLowerCase().split(/\s+/);
    const has = (text) => words.every((word) => text.includes(word));
    // Those that match in the source come first.
    const found = rows.filter((_, place) => has(texts[place]));
    found.sort((a, b) => has(b[0].toLowerCase()) - has(a[0].toLowerCase()));
    count.textContent = `${found.length} of ${rows.length} sentences` + (found.length > LISTED ? `, the first ${LISTED} listed` : "");
    list.replaceChildren();
    body.replaceChildren();
    for (const row of found.slice(0, LISTED)) {
      const button = element("button", "", row[0]);
      button.onclick = () => show(row, button);
      list.append(element("li", "", button));
    }
    list.querySelector("button")?.click();
  }

  input.oninput = search;
  search();
}

for (const heading of document.querySelectorAll(".sortable thead th")) heading.onclick = () => sortBy(heading);
document.querySelectorAll(".explorer").forEach(explore);
addEventListener("hashchange", showCorpus);
showCorpus();

// A table's order is the choice sort.TABLE, such as acc.descending. Returns the function that applies it.
function sortable(table) {
  const choice = `sort.${table.closest("[data-table]").dataset.table}`;
  const [body, rows, headings] = [table.tBodies[0], [...table.tBodies[0].rows], [...table.querySelectorAll("[data-key]")]];
  const isNumeric = (heading) => heading.classList.contains("number");

  // The first click puts the best on top, the second the worst, and the third undoes them.
  for (const heading of headings) {
    const highestFirst = isNumeric(heading) && !/↓|^ms$/.test(heading.textContent.trim());
    const turns = highestFirst ? ["descending", "ascending"] : ["ascending", "descending"];
    heading.querySelector(".sort").onclick = () => {
      const next = turns[turns.indexOf(heading.getAttribute("aria-sort")) + 1];
      choose(heading, { [choice]: next && `${heading.dataset.key}.${next}` });
    };
  }

  let applied = null;
  return (choices) => {
    if (applied === choices.get(choice)) return;
    applied = choices.get(choice);
    const [, key, way] = applied?.match(/^(.*)\.(ascending|descending)$/) ?? [];
    const chosen = headings.find((heading) => heading.dataset.key === key);
    for (const heading of headings) heading.removeAttribute("aria-sort");
    chosen?.setAttribute("aria-sort", way);
    const order = (first, second) => {
      const [a, b] = [first, second].map((row) => row.cells[chosen.cellIndex]);
      const rising = isNumeric(chosen) ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent);
      return !a.textContent - !b.textContent || (way === "descending" ? -rising : rising) || 0; // Blanks go last.
    };
    body.append(...(chosen ? [...rows].sort(order) : rows));
  };
}

// A phone shows no scroll bar, so a table that is wider than the screen says so.
function hintAtHiddenColumns(box) {
  const hint = element("p", "note more", "Scroll the table sideways for more columns →");
  box.before(hint);
  const observer = new ResizeObserver(() => (hint.hidden = box.scrollWidth <= box.clientWidth + 1));
  for (const part of [box, box.firstElementChild]) observer.observe(part);
}

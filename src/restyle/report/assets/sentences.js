const wordsOf = (text) => text.split(/\s+/).filter(Boolean);
const evened = (text) => wordsOf(text.toLowerCase()).join(" ");

// The output's words, with what lies outside a longest common subsequence of the two marked.
// Removed words are drawn by the style sheet, so that no selection can hold them.
function changes(source, output) {
  const [before, after] = [source, output].map(wordsOf);
  const common = Array.from({ length: before.length + 1 }, () => new Uint32Array(after.length + 1));
  for (let i = before.length - 1; i >= 0; i--)
    for (let j = after.length - 1; j >= 0; j--)
      common[i][j] = before[i] === after[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
  const parts = [];
  for (let i = 0, j = 0; i < before.length || j < after.length; ) {
    if (before[i] !== after[j] && (j === after.length || (i < before.length && common[i + 1][j] >= common[i][j + 1]))) {
      if (parts.at(-1)?.localName === "del") parts.at(-1).dataset.words += ` ${before[i++]}`;
      else {
        parts.push(element("del", j === after.length ? "last" : ""));
        parts.at(-1).dataset.words = before[i++];
      }
      continue;
    }
    parts.push(before[i] === after[j] ? before[i++] : element("ins", "", after[j]));
    if (++j < after.length) parts.push(" ");
  }
  return parts;
}

// Whether an evened text has all the query's words, and its phrases in quotes, which a phone's keyboard curls.
function matcher(query) {
  const found = [...query.matchAll(/["“”]([^"“”]*)["“”]?|\S+/g)];
  const terms = found.map(([word, phrase]) => evened(phrase ?? word));
  return (text) => text !== null && terms.every((each) => text.includes(each));
}

// The sentences to list, as [place, what they are sorted by].
function matches(data, texts, a, b, { q, in: within, show, direction, by, order }) {
  const has = matcher(q);
  const filter = {
    differ: ([, , outputs]) => outputs[a] !== null && outputs[b] !== null && outputs[a] !== outputs[b],
    "a-only": ([, , outputs, missed]) => outputs[a] !== null && !missed.includes(a) && missed.includes(b),
    "b-only": ([, , outputs, missed]) => outputs[b] !== null && !missed.includes(b) && missed.includes(a),
    unchanged: ([source, , outputs]) => outputs[a] === source,
  }[show];
  const places = [...data.rows.keys()].filter((place) => {
    const [row, [source, ...outputs]] = [data.rows[place], texts[place]];
    const searched = { source: [source], a: [outputs[a]] }[within] ?? texts[place];
    return (!direction || row[1] === direction) && (filter?.(row) ?? true) && searched.some(has);
  });
  // Unsorted, those that match in the source come first.
  if (!by) return places.sort((x, y) => has(texts[y][0]) - has(texts[x][0])).map((place) => [place, NaN]);
  const score = (system, place) => data.systems[system].sentences[by]?.[place] ?? NaN;
  const isGap = order === "above" || order === "below";
  const sign = order === "high" || order === "above" ? -1 : 1;
  const scored = places.map((place) => [place, score(a, place) - (isGap ? score(b, place) : 0)]);
  return scored.sort(([, x], [, y]) => isNaN(x) - isNaN(y) || sign * (x - y) || 0);
}

async function copy(button, text, node) {
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    // A page that is served without HTTPS has no clipboard.
    getSelection().selectAllChildren(node);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

// The source, then the two chosen systems, then any that the search found where the source has no match, then the others.
function outputsOf(data, place, a, b, { q, by }) {
  const [source, direction, outputs, missed] = data.rows[place];
  const columns = [...new Set([...data.sortable.slice(0, 4), by])];
  const line = (className, name, facts, text, words) => {
    const [node, button] = [element("p", "text", ...words), element("button", "copy", "Copy")];
    button.onclick = () => copy(button, text, node);
    return element("div", className, element("span", "name", ...name), node, element("span", "facts", facts), button);
  };
  const [has, present] = [matcher(q), (system) => outputs[system] !== null];
  const all = [...data.systems.keys()].filter(present);
  const found = has(evened(source)) ? [] : all.filter((system) => has(evened(outputs[system])));
  const systems = [...new Set([a, b, ...found, ...all])].filter(present);
  return [
    line("source", ["source"], `${direction}, sentence ${place + 1}`, source, [source]),
    ...systems.map((system) => {
      const { text, about, origin, sentences } = data.systems[system];
      const scored = columns.filter((column) => (sentences[column]?.[place] ?? null) !== null);
      const facts = scored.map((column) => `${column}\u00a0${sentences[column][place]}`);
      if (found.includes(system)) facts.push("matches the search");
      const name = [term(text, about), missed.includes(system) ? " ✗" : ""];
      const className = origin + (system === a || system === b ? " chosen" : "");
      return line(className, name, facts.join(" · "), outputs[system], changes(source, outputs[system]));
    }),
  ];
}

// Returns the function that shows what the controls' values ask for.
function explorer(section, data) {
  const [count, list, outputs] = [".count", ".matches", ".outputs"].map((name) => section.querySelector(name));
  const texts = data.rows.map(([source, , all]) => [source, ...all].map((text) => (text === null ? null : evened(text))));
  const current = () => list.querySelector("[aria-current]");
  let listed, shown;

  const open = (button) => choose(section, { sentence: button.value });
  const openOnceSettled = onceSettled(open);
  list.onclick = ({ target }) => target.closest("button") && open(target.closest("button"));
  // The list is one stop for Tab, however long it is, and the arrows move within it.
  list.onkeydown = (event) => {
    const item = event.target.closest("li");
    const next = { ArrowDown: item?.nextElementSibling, ArrowUp: item?.previousElementSibling }[event.key];
    if (!next) return;
    event.preventDefault();
    next.firstChild.focus();
    openOnceSettled(next.firstChild);
  };

  function fillList(found) {
    count.textContent = `${found.length.toLocaleString("en")} of ${data.rows.length.toLocaleString("en")} sentences`;
    list.replaceChildren();
    list.scrollTop = 0;
    for (const [place, score] of found) {
      const badge = isNaN(score) ? [] : [element("span", "score", String(score).replace("-", "−"))];
      const button = Object.assign(element("button", "", ...badge, data.rows[place][0]), { value: place + 1, tabIndex: -1 });
      list.append(element("li", "", button));
    }
  }

  return (a, b, values, sentence) => {
    const search = JSON.stringify(values);
    if (listed !== search) fillList(matches(data, texts, a, b, values));
    if (listed === search && shown === sentence) return;
    [listed, shown] = [search, sentence];
    section.querySelector("[name=order]").disabled = !values.by;
    current()?.setAttribute("tabindex", -1);
    current()?.removeAttribute("aria-current");
    const button = list.querySelector(`[value="${Number(sentence)}"]`) ?? list.querySelector("button");
    outputs.replaceChildren(...(button ? outputsOf(data, button.value - 1, a, b, values) : []));
    if (!button) return;
    button.setAttribute("aria-current", "true");
    button.tabIndex = 0;
    const top = button.parentElement.offsetTop;
    if (top < list.scrollTop || top > list.scrollTop + list.clientHeight) list.scrollTop = top;
  };
}

// A corpus's text only ever enters the page through append() and attributes, so it is never read as markup.
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function term(text, title) {
  return title ? Object.assign(element("button", "term", text), { title }) : text;
}

// Beside the word. A touch screen never shows a title.
function explain(word) {
  const box = document.getElementById("explanation");
  box.hidden = !word;
  if (!word) return;
  box.replaceChildren(element("strong", "", word.dataset.name ?? word.textContent), " ", word.title);
  box.style.left = 0;
  const { left, top, bottom } = word.getBoundingClientRect();
  const fitsBelow = bottom + box.offsetHeight + 8 < innerHeight;
  box.style.left = `${scrollX + Math.max(8, Math.min(left, document.documentElement.clientWidth - box.offsetWidth - 8))}px`;
  box.style.top = `${scrollY + (fitsBelow ? bottom + 4 : top - box.offsetHeight - 4)}px`;
}

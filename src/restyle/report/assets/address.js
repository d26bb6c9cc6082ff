// All that the reader chooses is in the address, as #CORPUS.SECTION?NAME=VALUE&..., and the page is drawn from there.
function readAddress() {
  const [, place, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return { place, choices: new URLSearchParams(query) };
}

function addressOf(place, choices) {
  const query = String(choices);
  return `#${place}${query && "?"}${query}`;
}

// Setting `link.hash` would make the link absolute, and then nothing that looks for links within the page would find it.
function pointAt(link, place, choices) {
  link.setAttribute("href", addressOf(place, choices));
}

// An empty value is the usual one, and is left out. A shared link opens at the section where `control` is.
function choose(control, changes) {
  const { choices } = readAddress();
  for (const [name, value] of Object.entries(changes)) {
    if (value) choices.set(name, value);
    else choices.delete(name);
  }
  history.replaceState(null, "", addressOf(control.closest("section").id, choices));
  draw();
}

// Safari throws where the address changes over 100 times in a short while, so typing and held keys must settle first.
function onceSettled(action) {
  let timer;
  return (...values) => {
    clearTimeout(timer);
    timer = setTimeout(action, 200, ...values);
  };
}

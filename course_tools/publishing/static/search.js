// Lists the SECTIONS (see search.py) that hold every word typed, best first.
const MOST_RESULTS = 40;
const box = document.querySelector("input[name=q]");

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

const literal = (word) => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
const count = (text, word) => text.toLowerCase().split(word).length - 1;

function score(section, words) {
  const weigh = (word) =>
    10 * count(section.heading, word) +
    Math.min(count(section.text, word), 6) +
    Math.min(count(section.code, word), 2) / 2;
  if (!words.every(weigh)) return 0;
  return words.reduce((total, word) => total + weigh(word), 3 * weigh(words.join(" ")));
}

function excerpt(section, words) {
  const pattern = new RegExp(`(${words.map(literal).join("|")})`, "i");
  const text = [section.text, section.code].find((part) => pattern.test(part)) ?? section.text;
  const start = text.lastIndexOf(" ", text.search(pattern) - 70) + 1;
  const end = text.indexOf(" ", start + 200);
  const shown = (start ? "… " : "") + (end < 0 ? text.slice(start) : `${text.slice(start, end)} …`);
  return shown.split(pattern).map((part, index) => (index % 2 ? element("mark", {}, part) : part));
}

function search() {
  const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  const found = (words.length ? SECTIONS : [])
    .map((section) => ({ ...section, score: score(section, words) }))
    .filter((section) => section.score)
    .sort((a, b) => b.score - a.score);
  const items = found.slice(0, MOST_RESULTS).map((section) =>
    element(
      "li",
      {},
      element("span", { className: "label" }, section.page),
      element("a", { href: section.url }, section.heading),
      element("p", {}, ...excerpt(section, words)),
    ),
  );
  document.getElementById("results").replaceChildren(...items);

  let message = `Sections that mention “${box.value.trim()}”: ${found.length}.`;
  if (found.length > MOST_RESULTS) message += ` Here are the best ${MOST_RESULTS}.`;
  if (!found.length) message = `Nothing mentions “${box.value.trim()}”. Try fewer or shorter words.`;
  if (!words.length) message = "Type in the box above to search the lessons and guides.";
  document.getElementById("count").textContent = message;
}

box.value = new URLSearchParams(location.search).get("q") ?? "";
box.addEventListener("input", search);
box.focus();
search();

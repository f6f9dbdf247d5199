// Shows one slide at a time. The address holds its number, so a reload keeps the place.
const SMALLEST_FONT = 16;
const stage = document.querySelector("main");
const slides = [...document.querySelectorAll(".slide")];
const panel = document.querySelector(".speaker");
const help = document.querySelector("dialog");
let current = 0;
let speakerWindow = null;

// Fonts differ between machines, so only the browser can tell how large the type may be.
function fit(slide) {
  const body = slide.querySelector(".body");
  const tooWide = (box) => box.scrollWidth > box.clientWidth + 1;
  const tooTall = (box) => box.scrollHeight > box.clientHeight + 1;
  const shrink = (box, property, overflows) => {
    box.style.removeProperty(property);
    let size = Math.floor(parseFloat(getComputedStyle(box).fontSize));
    while (size > SMALLEST_FONT && overflows(box)) box.style.setProperty(property, `${--size}px`);
  };
  body.style.fontSize = "";
  for (const listing of body.querySelectorAll("pre")) shrink(listing, "--widest", tooWide);
  shrink(body, "font-size", (box) => tooWide(box) || tooTall(box));
}

function writeNotes() {
  const next = slides[current + 1]?.querySelector(".body");
  const picture = next?.querySelector("img")?.alt;
  const words = next && [...next.children].map((part) => part.textContent).join(" ");
  const coming = (picture ?? words ?? "The end.").trim().replace(/\s+/g, " ");
  panel.innerHTML = `<p class="label">Slide ${current + 1} of ${slides.length}</p>
    ${slides[current].querySelector(".notes").innerHTML}<p class="label">Next</p><p></p>`;
  panel.lastChild.textContent = coming.length > 140 ? `${coming.slice(0, 140)}…` : coming;
  panel.scrollTop = 0;
  if (speakerWindow && !speakerWindow.closed) {
    speakerWindow.document.body.innerHTML = `<div class="speaker">${panel.innerHTML}</div>`;
  }
}

function show(index, revealed = false) {
  slides[current].classList.remove("current");
  current = Math.max(0, Math.min(index, slides.length - 1));
  const slide = slides[current];
  slide.classList.add("current");
  for (const step of slide.querySelectorAll(".step")) step.classList.toggle("shown", revealed);
  fit(slide);
  writeNotes();
  history.replaceState(null, "", `#${current + 1}`);
}

function forward() {
  const step = slides[current].querySelector(".step:not(.shown)");
  if (step) step.classList.add("shown");
  else if (current < slides.length - 1) show(current + 1);
}

function back() {
  const step = [...slides[current].querySelectorAll(".step.shown")].pop();
  if (step) step.classList.remove("shown");
  else if (current > 0) show(current - 1, true);
}

function openSpeakerWindow() {
  if (speakerWindow && !speakerWindow.closed) return speakerWindow.focus();
  speakerWindow = open("", "", "width=720,height=800");
  if (!speakerWindow) return (panel.hidden = false); // the browser blocks pop-ups
  speakerWindow.document.head.innerHTML = document.querySelector("style").outerHTML;
  speakerWindow.document.title = "Speaker notes";
  speakerWindow.addEventListener("keydown", onKey);
  writeNotes();
}

const actions = {
  ArrowRight: forward,
  ArrowDown: forward,
  PageDown: forward,
  " ": forward,
  ArrowLeft: back,
  ArrowUp: back,
  PageUp: back,
  Home: () => show(0),
  End: () => show(slides.length - 1),
  n: () => (panel.hidden = !panel.hidden),
  s: openSpeakerWindow,
  f: () =>
    document.fullscreenElement
      ? document.exitFullscreen()
      : document.documentElement.requestFullscreen(),
  "?": () => help.showModal(),
};

function onKey(event) {
  const action = actions[event.key] ?? actions[event.key.toLowerCase()];
  const pressesButton = event.key === " " && event.target.matches("button:focus-visible");
  const scrollsNotes = event.target === panel && ["ArrowUp", "ArrowDown"].includes(event.key);
  const shortcut = event.ctrlKey || event.metaKey || event.altKey;
  if (!action || pressesButton || scrollsNotes || shortcut || help.open) return;
  event.preventDefault();
  action();
}

for (const item of document.querySelectorAll(".list_of_text .body > * > li + li")) {
  item.classList.add("step");
}
for (const heading of document.querySelectorAll(".body h2")) {
  const link = document.createElement("a");
  link.href = `#${slides.indexOf(heading.closest(".slide")) + 1}`;
  link.textContent = heading.textContent;
  link.addEventListener("click", () => help.close());
  help.querySelector("ol").appendChild(document.createElement("li")).append(link);
}
for (const button of document.querySelectorAll(".controls button")) {
  button.addEventListener("click", (event) => {
    if (event.detail) button.blur(); // after a click, Space should still move on
    actions[button.dataset.key]();
  });
}

let resting;
addEventListener("pointermove", () => {
  document.body.classList.add("pointing");
  clearTimeout(resting);
  resting = setTimeout(() => document.body.classList.remove("pointing"), 2000);
});
const followAddress = () => show((parseInt(location.hash.slice(1)) || 1) - 1);
addEventListener("hashchange", followAddress);
addEventListener("keydown", onKey);
addEventListener("pagehide", () => speakerWindow?.close());
addEventListener("beforeprint", () => {
  for (const slide of slides) {
    slide.classList.add("current");
    fit(slide);
    slide.classList.toggle("current", slide === slides[current]);
  }
});
new ResizeObserver(() => {
  stage.style.setProperty("--scale", Math.min(stage.clientWidth / 1280, stage.clientHeight / 720));
}).observe(stage);
followAddress();

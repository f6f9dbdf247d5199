// Runs in an explorer's stand-in, which is the output before its widget. It shows one of the two,
// and gives the widget what ipywidgets cannot: names and values for screen readers.
// JupyterLab runs no script in an untrusted notebook, but there it shows no widget either.
(() => {
  const PATIENCE = 3000; // milliseconds that a move may go unanswered before we say so
  const standIn = document.currentScript.closest(".jp-OutputArea-child");
  if (!standIn) return; // opened in another viewer, which is left with the picture
  const outputs = standIn.parentElement;
  const note = standIn.querySelector(".course-card");
  const still = standIn.querySelector(".course-still");
  const live = () =>
    standIn.nextElementSibling?.querySelector(".course-explorer:not(.jupyter-widgets-disconnected)");
  const all = (selector) => [...(live()?.querySelectorAll(selector) ?? [])];
  const show = (element, shown) => element && (element.style.display = shown ? "" : "none");

  // Python replaces this element whenever it answers a move.
  const lastAnswer = () => all(".course-readout .mathjax_ignore")[0];
  let stuckAt = null;

  function swap() {
    const awake = Boolean(live());
    show(standIn, !awake || stuckAt === lastAnswer());
    show(still, !awake);
    show(standIn.nextElementSibling, awake);
  }

  function label() {
    const name = (control) => control.querySelector(".widget-label").textContent;
    for (const slider of all(".widget-slider")) {
      const handle = slider.querySelector(".noUi-handle");
      const readout = slider.querySelector(".widget-readout");
      handle.ariaLabel = name(slider);
      handle.ariaValueText = readout.textContent; // over a list, it would be the position
      if (readout.contentEditable === "true") {
        Object.assign(readout, { role: "textbox", ariaLabel: `${name(slider)}, typed` });
      }
    }
    for (const group of all(".widget-toggle-buttons")) {
      Object.assign(group, { role: "group", ariaLabel: name(group) });
    }
    for (const button of all("button")) button.ariaPressed = button.matches(".mod-active");
    for (const readout of all(".course-readout")) readout.role = "status";
    for (const error of all(".course-error")) error.role = "alert";
    for (const picture of all("img")) picture.alt = still.querySelector("img").alt;
  }

  // A kernel that is killed with its server cannot say goodbye: only its silence tells.
  function expectAnswer() {
    const setting = () =>
      all(".noUi-origin, button, input").map((c) => [c.style.transform, c.ariaPressed, c.checked]);
    const [before, answer] = [String(setting()), lastAnswer()];
    setTimeout(() => {
      if (String(setting()) !== before && lastAnswer() === answer) stuckAt = answer;
      swap();
    }, PATIENCE);
  }

  function keepInView(event) {
    if (event.target.matches(":focus-visible")) live().scrollIntoView({ block: "nearest" });
  }

  function refresh() {
    if (!outputs.contains(standIn)) return stop(); // the cell was run again
    swap();
    label();
  }

  const listening = new AbortController();
  const observer = new MutationObserver(refresh);
  const stop = () => (observer.disconnect(), listening.abort());
  const on = (type, action) =>
    outputs.addEventListener(type, (event) => live()?.contains(event.target) && action(event), {
      capture: true,
      signal: listening.signal,
    });

  observer.observe(outputs, { subtree: true, childList: true, attributeFilter: ["class"] });
  on("keydown", expectAnswer);
  on("pointerdown", expectAnswer);
  on("focusin", keepInView);
  on("keyup", keepInView);
  note.animate({ opacity: [0, 0] }, 1000); // a new widget takes a moment to arrive
  refresh();
})();

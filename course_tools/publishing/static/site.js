// The contents are open in the HTML, so that they work without scripts. Fold them when narrow.
{
  const contents = document.querySelector(".contents");
  const narrow = matchMedia("(max-width: 70rem)");
  const fold = () => (contents.firstElementChild.open = !narrow.matches);
  narrow.addEventListener("change", fold);
  fold();
  const current = contents.querySelector("[aria-current]");
  if (current) contents.scrollTop = current.offsetTop - contents.clientHeight / 3;
}

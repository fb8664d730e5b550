// Turns the slides of a deck. The address holds the slide's number.

const slides = [...document.querySelectorAll("main > section")];
const closeUp = document.querySelector("#close-up");
let current = 0;
let notesWindow = null;

function show(index) {
  closeUp.close();
  current = Math.max(0, Math.min(slides.length - 1, index));
  slides.forEach((slide, i) => slide.classList.toggle("current", i === current));
  document.querySelector("body > nav output").value = `${current + 1} / ${slides.length}`;
  history.replaceState(null, "", `#${current + 1}`);
  if (notesWindow && !notesWindow.closed) showNotes();
}

// The notes have a window of their own, which stays on the laptop while the slides are projected.
function openNotes() {
  notesWindow = open("", "notes", "popup,width=640,height=480");
  notesWindow.document.title = "Speaker's notes";
  notesWindow.document.body.style.cssText = "font: 22px/1.5 system-ui; margin: 1.5em";
  notesWindow.onkeydown = onKey;
  showNotes();
}

function showNotes() {
  const heading = (slide) => slide?.querySelector("h1, h2")?.innerHTML ?? "the end";
  notesWindow.document.body.innerHTML = `
    <style>mjx-assistive-mml { display: none }</style>
    <h3>${current + 1}. ${heading(slides[current])}</h3>
    ${slides[current].lastElementChild.innerHTML}
    <hr><small>Next: ${heading(slides[current + 1])}</small>`;
}

function enlarge(figure) {
  if (!figure) return;
  closeUp.replaceChildren(figure.cloneNode());
  closeUp.showModal();
  closeUp.scrollTop = 0;
}

function toggleCloseUp() {
  if (closeUp.open) closeUp.close();
  else enlarge(slides[current].querySelector(":scope > img.figure"));
}

const STEPS = { ArrowRight: 1, ArrowDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1, Home: -Infinity, End: Infinity };
const CLICKER = { PageDown: 1, PageUp: -1 }; // these work even when a widget has the focus
const COMMANDS = { f: () => document.documentElement.requestFullscreen(), n: openNotes, z: toggleCloseUp };

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const inWidget = event.target.closest(".cnnlab-widget");
  if (closeUp.open && ["ArrowUp", "ArrowDown"].includes(event.key)) {
    event.preventDefault();
    closeUp.scrollBy(0, (STEPS[event.key] * innerHeight) / 2);
    return;
  }
  const step = CLICKER[event.key] ?? (inWidget ? 0 : STEPS[event.key]);
  if (step) {
    event.preventDefault();
    event.stopPropagation();
    document.activeElement.blur();
    show(current + step);
  } else if (!inWidget) {
    COMMANDS[event.key]?.();
  }
}

function fitToWindow() {
  document.body.style.setProperty("--scale", Math.min(innerWidth / 1280, innerHeight / 720));
}

function followAddress() {
  show((Number(location.hash.slice(1)) || 1) - 1);
}

document.querySelector("#previous").onclick = () => show(current - 1);
document.querySelector("#next").onclick = () => show(current + 1);
document.querySelector("#notes").onclick = openNotes;
for (const figure of document.querySelectorAll("section > img.figure")) figure.onclick = () => enlarge(figure);
closeUp.onclick = toggleCloseUp;
addEventListener("keydown", onKey, true);
addEventListener("resize", fitToWindow);
addEventListener("hashchange", followAddress);
fitToWindow();
followAddress();

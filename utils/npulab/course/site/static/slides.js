// Shows one slide at a time. The address holds its number, so a reload keeps the place.
const slides = [...document.querySelectorAll(".slide")];
const modes = document.body.classList;
const within = (number) => Math.min(Math.max(Math.trunc(number) || 1, 1), slides.length);
let current = within(Number(location.hash.slice(1)));
// The speaker's window and the audience's each hold the other.
let partner = location.search === "?notes" ? opener : null;
let isFollowing = false;

const onSlide = (selector) => [...slides[current - 1].querySelectorAll(selector)];

function tell() {
  if (isFollowing) return;
  partner?.postMessage({
    number: current,
    black: modes.contains("black"),
    answers: onSlide(".answer > button").map((button) => button.getAttribute("aria-expanded")),
    inputs: onSlide("input").map(({ value, checked }) => ({ value, checked })),
  }, "*");
}

function follow({ number, black, answers, inputs }) {
  isFollowing = true;
  show(number);
  modes.toggle("black", black);
  onSlide(".answer > button").forEach((button, i) => button.setAttribute("aria-expanded", answers[i]));
  onSlide("input").forEach((input, i) => Object.assign(input, inputs[i]));
  onSlide("input").forEach((input) => input.dispatchEvent(new Event("input")));
  isFollowing = false;
}

function scale() {
  const height = innerHeight * (modes.contains("with-notes") ? 0.6 : 1);
  document.body.style.setProperty("--scale", Math.min(innerWidth / 1280, height / 720));
}

function show(number) {
  current = within(number);
  history.replaceState(null, "", `#${current}`);
  slides.forEach((slide, index) => {
    slide.classList.toggle("current", index + 1 === current);
    slide.firstElementChild.inert = index + 1 !== current || modes.contains("overview");
  });
  const twin = document.getElementById("twin");
  if (twin) twin.hash = current;
  if (modes.contains("overview")) slides[current - 1].scrollIntoView({ block: "nearest" });
  scale();
  tell();
}

function setMode(name, on) {
  modes.toggle(name, on);
  show(current);
}

function next() {
  const [answer] = onSlide(".answer > [aria-expanded=false], .n-choice:has(.n-good) input:not(:checked)");
  if (answer && !modes.contains("overview")) answer.click();
  else show(current + 1);
}

const ACTIONS = {
  next,
  previous: () => show(current - 1),
  first: () => show(1),
  last: () => show(slides.length),
  overview: () => setMode("overview"),
  close: () => setMode("overview", false),
  notes: () => setMode("with-notes"),
  black: () => setMode("black"),
  speaker: () => (partner = open(`?notes#${current}`, "notes", "popup,width=960,height=860")),
  screen: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
  print: () => print(),
};
const KEYS = {
  ArrowRight: "next", ArrowDown: "next", PageDown: "next", " ": "next",
  ArrowLeft: "previous", ArrowUp: "previous", PageUp: "previous",
  Home: "first", End: "last", Escape: "close",
  o: "overview", n: "notes", s: "speaker", f: "screen", b: "black", ".": "black",
};

// Keys are taken on their way down, so that no slider, answer or button can keep a clicker's.
addEventListener("keydown", (event) => {
  const opensSlide = event.key === "Enter" && modes.contains("overview") && !event.target.closest("footer");
  const action = opensSlide ? "close" : KEYS[event.key];
  if (!action || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  event.stopPropagation();
  // Else the space bar's release would press the button that has the focus.
  if (event.key === " ") document.activeElement.blur();
  if (modes.contains("black") && action !== "black") setMode("black", false);
  else ACTIONS[action]();
}, true);

addEventListener("click", ({ target }) => {
  const answer = target.closest(".answer > button");
  answer?.setAttribute("aria-expanded", answer.getAttribute("aria-expanded") === "false");
  ACTIONS[target.closest("[data-action]")?.dataset.action]?.();
  if (modes.contains("overview") && target.closest(".slide")) {
    current = slides.indexOf(target.closest(".slide")) + 1;
    ACTIONS.close();
  }
  tell();
});
addEventListener("input", tell);
addEventListener("message", (event) => partner && event.source === partner && follow(event.data));
addEventListener("hashchange", () => show(Number(location.hash.slice(1))));
addEventListener("resize", scale);

// The bar of buttons shows at first and whenever the pointer moves, then leaves the slide alone.
let resting;
function wake() {
  modes.add("awake");
  clearTimeout(resting);
  resting = setTimeout(() => modes.remove("awake"), 2500);
}
addEventListener("pointermove", wake);
addEventListener("pointerdown", wake);

modes.toggle("with-notes", location.search === "?notes");
wake();
isFollowing = true;
show(current);
isFollowing = false;

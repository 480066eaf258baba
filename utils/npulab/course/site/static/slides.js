// Shows one slide at a time. The address holds its number, so a reload keeps the place.
const sheets = [...document.querySelectorAll(".sheet")];
const STEPS = { ArrowRight: 1, PageDown: 1, " ": 1, ArrowLeft: -1, PageUp: -1 };
const within = (number) => Math.min(Math.max(number || 1, 1), sheets.length);
const current = () => within(Number(location.hash.slice(1)));
const move = (step) => location.replace(`#${within(current() + step)}`);

function show() {
  sheets.forEach((sheet, index) => (sheet.hidden = index + 1 !== current()));
  document.getElementById("position").value = `${current()} / ${sheets.length}`;
  // A slide that is too tall shrinks to fit, down to a size that can still be read.
  const sheet = sheets[current() - 1];
  sheet.style.zoom = 1;
  sheet.style.zoom = Math.max(0.7, Math.min(1, innerHeight / sheet.offsetHeight));
  scrollTo(0, 0);
}

addEventListener("hashchange", show);
addEventListener("resize", show);
addEventListener("keydown", (event) => {
  // Sliders keep their arrow keys, and buttons their space bar.
  const owner = event.key === " " ? "button, summary, input, select" : "input, select";
  const isTaken = event.target.closest(owner) && !event.key.startsWith("Page");
  if (event.key in STEPS && !isTaken && !event.altKey && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    move(STEPS[event.key]);
  }
});
document.getElementById("previous").onclick = () => move(-1);
document.getElementById("next").onclick = () => move(1);
show();

// The error index's box: shows the entries of the log that is pasted into it.
document.addEventListener("DOMContentLoaded", () => {
  const box = document.querySelector(".log-box");
  const [field, status, answer] = ["textarea", "[role=status]", ".log-entries"].map((part) => box.querySelector(part));
  const QUOTED = 240;

  const card = ({id, seen, column}) => {
    const card = box.querySelector("template").content.firstElementChild.cloneNode(true);
    const entry = document.getElementById(`error-${id}`).closest("section");
    const start = seen.length > QUOTED ? Math.max(column - QUOTED / 4, 0) : 0;
    const link = card.querySelector("a");
    link.href = `#error-${id}`;
    link.textContent = entry.querySelector("h3").textContent.replace(/#$/, "");
    card.querySelector("samp").textContent = (start ? "…" : "") + seen.slice(start, start + QUOTED);
    card.append(...[...entry.querySelectorAll(":scope > p")].map((part) => part.cloneNode(true)));
    return card;
  };

  const show = (log) => {
    const tooLong = log.length > FAULT_TABLE.longestLog;
    const found = tooLong ? [] : Faults.lookUp(log);
    answer.replaceChildren(...found.map(card));
    const verdict = tooLong ? "tooLong" : found.length ? "found" : "unknown";
    status.textContent = tooLong || log.trim() ? status.dataset[verdict] : "";
  };

  // Refused before the browser lays it out, which would take far longer than reading it.
  field.addEventListener("beforeinput", (event) => {
    if (event.data?.length > FAULT_TABLE.longestLog) {
      event.preventDefault();
      show(event.data);
    }
  });
  // A paste of many lines can arrive as many events, so they are answered once.
  let waiting;
  field.addEventListener("input", () => {
    clearTimeout(waiting);
    waiting = setTimeout(() => show(field.value));
  });
  box.hidden = false;
});

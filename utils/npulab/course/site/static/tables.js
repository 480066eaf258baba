// A table that its place is too narrow for is shown a row at a time, each value under its heading.
document.addEventListener("DOMContentLoaded", () => {
  const article = document.querySelector("article.bd-article");
  if (!article) return;
  // In characters, of which a Chinese one counts as two; and in pixels.
  const [SHORT, SENTENCE, NARROWEST_PROSE] = [22, 44, 120];
  const length = (cell) => cell.textContent.trim().replace(/[^\0-\u2fff]/g, "..").length;

  const isCramped = (table) =>
    table.offsetWidth > table.parentNode.clientWidth + 1 || table.scrollWidth > table.clientWidth + 1 ||
    (article.clientWidth < 560 &&
      [...table.querySelectorAll("td")].some((cell) => cell.offsetWidth < NARROWEST_PROSE && length(cell) > SENTENCE));

  const stack = (table) => {
    const headings = [...table.tHead.rows[0].cells];
    const rows = [...table.tBodies[0].rows];
    headings.forEach((heading, column) => {
      const cells = rows.map((row) => row.cells[column]).filter(Boolean);
      const isLong = cells.some((cell) => length(cell) > SHORT);
      for (const cell of cells) {
        cell.dataset.heading = heading.textContent.trim();
        cell.classList.toggle("long", isLong);
      }
    });
    table.classList.remove("tight");
    table.classList.add("stacked");
  };

  const widths = new WeakMap();
  const places = new ResizeObserver((changes) => {
    const resized = changes.filter(({target, contentRect}) => widths.get(target) !== contentRect.width);
    resized.forEach(({target, contentRect}) => widths.set(target, contentRect.width));
    // A frame later, as an observer must not resize what it observes.
    if (resized.length) requestAnimationFrame(() => fit(resized.flatMap(({target}) => tablesIn(target))));
  });
  const tablesIn = (element) => [...element.querySelectorAll("table:has(> thead):has(> tbody)")];
  const fit = (tables) => {
    tables.forEach((table) => table.classList.remove("stacked", "tight"));
    const cramped = tables.filter((table) => table.offsetWidth && isCramped(table));
    // Columns of figures are worth keeping, if smaller type is all that it takes.
    cramped.forEach((table) => table.classList.toggle("tight", table.matches(".npulab table")));
    cramped.filter(isCramped).forEach(stack);
  };
  fit(tablesIn(article));
  tablesIn(article).forEach((table) => places.observe(table.parentNode));
});

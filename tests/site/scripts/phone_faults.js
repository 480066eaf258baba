// What a reader could not read on this page, with every fold open and at every slider position.
async (smallest) => {
  const article = document.querySelector("article.bd-article, .bd-search-container");
  const faults = new Set();
  const frames = () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const say = (what, element, text = element.innerText ?? element.textContent) => {
    const heading = element.closest("section")?.querySelector("h1, h2, h3").textContent;
    faults.add(`${what}, under ${heading} ${text.trim().replace(/\s+/g, " ").slice(0, 50)}`);
  };
  // Listings scroll, as their lines must not be broken.
  const exempt = ".highlight pre, .n-scroll:has(> .n-mono), .n-spoken, .visually-hidden, style, script, textarea, title";
  const range = document.createRange();

  const inspect = (root) => {
    for (const box of root.querySelectorAll("div, table, span.n-clip")) {
      const isOver = box.clientWidth && box.scrollWidth > box.clientWidth + 1 && box.textContent.trim();
      if (isOver && getComputedStyle(box).overflowX !== "visible" && !box.closest(exempt)) say("cut off", box);
    }
    for (const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT); texts.nextNode(); ) {
      const [text, parent] = [texts.currentNode, texts.currentNode.parentNode];
      if (!text.data.trim() || !parent.closest(".cell_output, table, math") || parent.closest(exempt)) continue;
      range.selectNode(text);
      const box = range.getBoundingClientRect();
      if (!box.width) continue;
      const frame = (parent.closest(".n-figure svg, .npulab") ?? article).getBoundingClientRect();
      if (box.left < frame.left - 4 || box.right > frame.right + 4) say("outside its frame", parent);
      // An index or an exponent is small beside its base, in print too.
      const whole = parent.closest("math, svg text") ?? parent;
      const matrix = whole.getScreenCTM?.();
      const sizes = [whole, parent].map((each) => parseFloat(getComputedStyle(each).fontSize));
      const isScript = parent.matches("tspan") && [...whole.children].some((each) => each.style.fontSize !== parent.style.fontSize);
      const size = (parent.matches("tspan") ? sizes[1] : sizes[0]) * (matrix ? Math.hypot(matrix.a, matrix.b) : 1);
      if (size < smallest && !isScript) say(`${size.toFixed(1)} px`, parent);
    }
    for (const figure of root.querySelectorAll(".n-figure svg")) {
      const labels = [...figure.querySelectorAll("text")].filter((label) => label.textContent.trim())
        .filter((label) => Math.abs(label.getCTM()?.a * label.getCTM()?.b) < 0.01)
        .map((label) => [label, label.getBoundingClientRect()]);
      labels.forEach(([label, a], i) => labels.slice(0, i).forEach(([other, b]) => {
        const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
        const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
        if (across > 2 && down > 5) say("labels overlap", label, `${label.textContent} / ${other.textContent}`);
      }));
    }
  };

  article.querySelectorAll("details").forEach((fold) => (fold.open = true));
  article.querySelectorAll(".n-quiz input").forEach((choice) => (choice.checked = true));
  article.querySelectorAll(".sd-tab-content").forEach((tab) => (tab.style.display = "block"));
  await document.fonts.ready;
  await frames();
  inspect(article);
  for (const explorer of article.querySelectorAll(".n-explorer")) {
    const sliders = [...explorer.querySelectorAll("input[type=range]")];
    const stops = (slider) => [...Array(+slider.max + 1).keys()];
    const positions = sliders.reduce((all, slider) => all.flatMap((at) => stops(slider).map((i) => [...at, i])), [[]]);
    for (const position of positions) {
      sliders.forEach((slider, axis) => (slider.value = position[axis]));
      sliders[0].dispatchEvent(new Event("input"));
      inspect(explorer);
    }
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.add("the page scrolls sideways");
  return [...faults];
}

// What is wrong with the open deck, at every position of its sliders and with every answer open.
async () => {
  await fitted;
  const faults = new Set();

  function inspect(sheet, report) {
    const content = sheet.querySelector(".content");
    const excess = content.scrollHeight - content.clientHeight;
    if (excess > 1) report("too tall", `by ${excess} px`);
    const edge = content.getBoundingClientRect();
    const texts = document.createTreeWalker(sheet, NodeFilter.SHOW_TEXT);
    const parents = new Set();
    while (texts.nextNode()) if (texts.currentNode.data.trim()) parents.add(texts.currentNode.parentElement);
    for (const element of parents) {
      const box = element.getBoundingClientRect();
      if (!box.width || element.closest(".n-spoken")) continue;
      const matrix = element.getScreenCTM?.();
      const scale = matrix ? Math.hypot(matrix.a, matrix.b) : element.currentCSSZoom;
      const size = parseFloat(getComputedStyle(element).fontSize) * scale;
      const words = element.textContent.slice(0, 30);
      if (size < 15.99) report("small text", `${size.toFixed(1)} px: ${words}`);
      if (content.contains(element) && (box.right > edge.right + 2 || box.left < edge.left - 2)) report("cut off", words);
    }
    for (const box of [content, ...content.querySelectorAll("div, pre")]) {
      const isClipped = box.scrollWidth > box.clientWidth + 1 && getComputedStyle(box).overflowX !== "visible";
      if (isClipped && !box.matches(".n-spoken, .n-track")) report("too wide", box.className);
    }
    for (const figure of sheet.querySelectorAll("figure")) {
      const badges = [...figure.querySelectorAll(".n-badge")];
      if (badges.length && !badges.some((badge) => badge.offsetWidth)) report("no provenance", "");
      if (figure.matches(".uncut")) report("the piece asked for is missing", "");
    }
  }

  document.querySelectorAll(".sheet").forEach((sheet, index) => {
    show(index + 1);
    const seen = new Set();
    const look = (state) =>
      inspect(sheet, (kind, detail) => {
        if (!seen.has(kind)) faults.add(`#${index + 1} ${state} ${kind} ${detail}`);
        seen.add(kind);
      });
    sheet.querySelector(".answer > button")?.click();
    const sliders = [...sheet.querySelectorAll("[type=range]")];
    const slide = ([slider, ...others]) => {
      if (!slider) return look(sliders.map((each) => each.value).join());
      for (let value = 0; value <= slider.max; value++) {
        slider.value = value;
        if (!others.length) slider.dispatchEvent(new Event("input"));
        slide(others);
      }
    };
    slide(sliders);
    sheet.querySelectorAll("[type=radio]").forEach((choice, number) => {
      choice.click();
      look(`choice ${number + 1}`);
    });
  });
  return [...faults];
}

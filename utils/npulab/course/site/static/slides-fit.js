// Makes each slide's content as large as its sheet allows, and never smaller than can be read.
// A sheet is always 1280 × 720, so this is done once, whatever the window.

// slides.css gives a view no text under 13 px, and the prose 24 px.
const FIGURE_ZOOM = [1.24, 2.1];
const TEXT_ZOOM = [0.8, 1.3];
const LAYOUTS = ["below", "pair", "aside", "below wrapped", "pair wrapped", "aside wrapped"];

function overflows(content) {
  const boxes = [content, ...content.querySelectorAll(".figures, figure, .n-scroll, .n-strip, .n-code, .text")];
  const isTooTall = content.scrollHeight > content.clientHeight + 1;
  return isTooTall || boxes.some((box) => box.scrollWidth > box.clientWidth + 1);
}

// The largest zoom that fits, or 0.
function largestZoom(content, [low, high]) {
  const fitsAt = (zoom) => (content.style.setProperty("--zoom", zoom), !overflows(content));
  if (fitsAt(high)) return high;
  if (!fitsAt(low)) return 0;
  while (high - low > 0.04) {
    const middle = (low + high) / 2;
    if (fitsAt(middle)) low = middle;
    else high = middle;
  }
  return low;
}

function fit(content) {
  const figures = content.querySelectorAll("figure").length;
  const range = figures ? FIGURE_ZOOM : TEXT_ZOOM;
  const hasText = content.querySelector(".text");
  const layouts = LAYOUTS.filter((name) =>
    name.includes("pair") ? figures > 1 : !name.includes("aside") || (figures && hasText));
  let best = { layout: figures ? "below wrapped" : "below", zoom: 0 };
  // Room is kept for the longest explanation of a question's answers.
  const reasons = [...content.querySelectorAll(".n-why")];
  const longest = reasons.sort((a, b) => b.textContent.length - a.textContent.length)[0];
  longest?.classList.add("measured");
  // Sliders take the least zoom, which leaves the most room for their other positions.
  for (const layout of content.querySelector(".n-explorer") ? [] : layouts) {
    // A plainer layout is kept unless another is clearly larger. Code wraps only if it must.
    if (best.zoom * 1.15 > range[1] || (best.zoom && layout.includes("wrapped"))) break;
    content.dataset.layout = layout;
    const zoom = largestZoom(content, layout.includes("wrapped") ? [range[0], range[0] * 1.2] : range);
    if (zoom > best.zoom * 1.15) best = { layout, zoom };
  }
  longest?.classList.remove("measured");
  content.dataset.layout = best.layout;
  content.style.setProperty("--zoom", best.zoom || range[0]);
}

const fitted = document.fonts.load('1em "STIX Two Math"').finally(() => {
  document.querySelectorAll(".content").forEach(fit);
});

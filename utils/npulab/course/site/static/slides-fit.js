// Makes each slide's content as large as its sheet allows, and never smaller than can be read.
// A sheet is always 1280 × 720, so this is done once, whatever the window.

// The least zooms make 13 px in a view, and the small parts of a formula, 16 px.
const FIGURE_ZOOM = [1.24, 2.1];
const TEXT_ZOOM = [0.8, 1.25];
const SLIDER_ZOOM = [1.24, 1.6];

function overflows(content) {
  const boxes = [content, ...content.querySelectorAll(".text, .n-scroll, .n-strip, .n-code, .n-squares")];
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

function atEveryPosition([slider, ...others], visit) {
  if (!slider) return visit();
  const start = slider.value;
  const moveTo = (value) => Object.assign(slider, { value }).dispatchEvent(new Event("input"));
  for (let value = 0; value <= slider.max; value++) {
    moveTo(value);
    atEveryPosition(others, visit);
  }
  moveTo(start);
}

// One zoom for all positions, so that nothing jumps while a slider is dragged.
function forSliders(content, sliders) {
  let [least, zoom] = SLIDER_ZOOM;
  content.dataset.layout = "below";
  atEveryPosition(sliders, () => (zoom = largestZoom(content, [least, zoom]) || least));
  return { layout: "below", zoom };
}

// The plainest layout, unless another is clearly larger. Code wraps only if it must.
function forFigures(content) {
  const [least, most] = FIGURE_ZOOM;
  const layouts = ["below"];
  if (content.querySelector("figure + figure")) layouts.push("pair");
  if (content.querySelector(".text") && !content.querySelector(".answer")) layouts.push("aside");
  let best = { layout: "below wrapped", zoom: 0 };
  const attempt = (layout, range) => {
    if (best.zoom * 1.15 > range[1]) return;
    content.dataset.layout = layout;
    const zoom = largestZoom(content, range);
    if (zoom > best.zoom * 1.15) best = { layout, zoom };
  };
  layouts.forEach((layout) => attempt(layout, [least, most]));
  layouts.forEach((layout) => attempt(`${layout} wrapped`, [least, 1.7]));
  return { ...best, zoom: best.zoom || least };
}

function choose(content) {
  const sliders = [...content.querySelectorAll("[type=range]")];
  if (sliders.length) return forSliders(content, sliders);
  if (content.querySelector("figure")) return forFigures(content);
  return { layout: "below", zoom: largestZoom(content, TEXT_ZOOM) || TEXT_ZOOM[0] };
}

function fit(content) {
  // A question keeps room for the tallest of its explanations.
  const reasons = [...content.querySelectorAll(".n-why")];
  const choices = (reasons.length ? reasons : [null]).map((reason) => {
    reason?.classList.add("measured");
    const choice = choose(content);
    reason?.classList.remove("measured");
    return choice;
  });
  const [{ layout, zoom }] = choices.sort((a, b) => a.zoom - b.zoom);
  content.dataset.layout = layout;
  content.style.setProperty("--zoom", zoom);
}

const fitted = document.fonts.load('1em "STIX Two Math"').finally(() => {
  document.querySelectorAll(".content").forEach(fit);
});

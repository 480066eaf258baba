/* Shows the precomputed view for the sliders' position. Lines are joined: end each with ; or a brace. */
document.querySelectorAll(".n-explorer:not([data-ready])").forEach((root) => {
  const {labels, pieces, views} = JSON.parse(root.querySelector("script[type='application/json']").text);
  const sliders = [...root.querySelectorAll("input")];
  const name = (slider, axis) => {
    slider.nextSibling.textContent = labels[axis][slider.value];
    slider.setAttribute("aria-valuetext", labels[axis][slider.value]);
  };
  root.dataset.ready = "";
  root.querySelector(".n-still").remove();
  sliders.forEach((slider, axis) => {
    slider.disabled = false;
    name(slider, axis);
    slider.addEventListener("input", () => {
      const [numbers, alt] = views[sliders.map((each) => each.value).join()];
      name(slider, axis);
      root.querySelector(".n-position").innerHTML = numbers.map((number) => pieces[number]).join("<");
      root.querySelector(".n-spoken").textContent = alt;
      root.parentNode.setAttribute("aria-label", alt);
    });
    /* The book turns the page on an arrow key. */
    slider.addEventListener("keydown", (event) => event.key.startsWith("Arrow") && event.stopPropagation());
  });
});

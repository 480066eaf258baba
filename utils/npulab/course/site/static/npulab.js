// On every page: the language switch, long queries, the words searched for, and downloads from disk.
document.addEventListener("DOMContentLoaded", () => {
  const header = document.querySelector(".header-links");

  // The switch leads to the section that is being read, or to the same search.
  const twin = header.querySelector("[hreflang]");
  const place = () => {
    if (document.getElementById("search-results")) return location.search + location.hash;
    const line = innerHeight / 3;
    const top = (element) => element.getBoundingClientRect().top;
    // The last sections of a page cannot be scrolled to its top, so the one that was asked for wins.
    const asked = document.querySelector(":target");
    const marks = [...document.querySelectorAll("article span[id^='section-']")];
    if (asked && top(asked) >= 0 && top(asked) < innerHeight) {
      const mark = asked.matches("tr") ? asked : marks.find((each) => each.parentNode === asked.closest("section"));
      if (mark && mark !== marks[0]) return `#${mark.id}`;
    }
    const mark = scrollY > 0 && marks.slice(1).findLast((each) => top(each) < line);
    return mark ? `#${mark.id}` : "";
  };
  const page = twin?.getAttribute("href");
  for (const event of ["pointerdown", "focus", "click"]) {
    twin?.addEventListener(event, () => twin.setAttribute("href", page + place()));
  }

  // A server refuses a long address, but never sees what follows the #.
  const [LONGEST_SENT, LONGEST_QUERY] = [2000, 100000];
  for (const form of document.querySelectorAll("form.bd-search")) {
    form.q.addEventListener("input", () =>
      form.q.setCustomValidity(form.q.value.length > LONGEST_QUERY ? header.dataset.tooLong : ""));
    form.addEventListener("submit", (event) => {
      const query = new URLSearchParams({q: form.q.value}).toString();
      if (query.length > LONGEST_SENT) {
        event.preventDefault();
        form.closest("dialog")?.close();
        location.assign(new URL(`#${query}`, form.action));
      }
    });
  }

  const words = new URLSearchParams(location.search).get("mark")?.split(" ").filter(Boolean) ?? [];
  const found = words.length && document.getElementById(location.hash.slice(1))?.closest("tr, section");
  if (found) {
    const ranges = [];
    for (const texts = document.createTreeWalker(found, NodeFilter.SHOW_TEXT); texts.nextNode(); ) {
      const node = texts.currentNode;
      const text = node.parentNode.closest(".cell_output") ? "" : node.data.toLowerCase();
      for (const word of words) {
        for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length)) {
          if (/^[a-z]{2}/.test((text[at - 1] ?? " ") + word)) continue;
          ranges.push(new StaticRange({startContainer: node, startOffset: at, endContainer: node, endOffset: at + word.length}));
        }
      }
    }
    CSS.highlights?.set("searched", new Highlight(...ranges));
  }

  // From disk a browser will not save a link's file, so the notebook comes as a script that calls this.
  const download = document.querySelector(".page-links [download]");
  if (download && location.protocol === "file:") {
    window.saveNotebook = (text) => Object.assign(document.createElement("a"), {
      href: URL.createObjectURL(new Blob([text], {type: "application/x-ipynb+json"})),
      download: download.getAttribute("href"),
    }).click();
    download.addEventListener("click", (event) => {
      event.preventDefault();
      document.head.append(Object.assign(document.createElement("script"), {src: `${download.href}.js`}));
    });
  }
});

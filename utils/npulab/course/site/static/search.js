// The search page. Results come in this order: the faults that the query shows as a log; what it
// names exactly; the sections that define it; the others, by BM25; and last of all, the solutions.
const BookSearch = (() => {
  const HAN = /\p{Script=Han}/u;
  const IDLE_WORDS = new Set(("a an and are as at be by can do does for from how i in is it me mean means " +
    "my of on or should so that the this to use what when where which why with").split(" "));
  const IDLE_HAN = /是什么意思|什么意思|什么时候|什么是|是什么|为什么|怎么办|怎么样|怎么|怎样|如何|什么|[的吗呢了]/g;
  const [MOST_TERMS, LONGEST_WORD] = [40, 60];
  const WEIGHTS = {title: 5, defines: 3, page: 1.5, text: 1, code: 0.3};

  const entries = SEARCH_INDEX.flatMap((page) => page.entries.map((entry) => ({
    ...entry,
    page,
    fields: Object.entries({
      title: [entry.title, ...(entry.names ?? [])].join("\n"),
      defines: (entry.defines ?? []).join("\n"),
      page: /reference\//.test(page.name) ? "" : page.title,
      text: entry.text,
      code: entry.code ?? "",
    }).map(([field, text]) => [field, text.toLowerCase()]),
  })));
  const usualLength = entries.reduce((sum, entry) => sum + entry.text.length, 0) / entries.length;

  const wordsOf = (text) => {
    const split = (text) => text.normalize("NFKC").toLowerCase().match(/\p{Script=Han}+|\w+/gu) ?? [];
    const kept = split(text.replace(IDLE_HAN, " ")).filter((word) => !IDLE_WORDS.has(word));
    return kept.length ? kept : split(text);
  };
  const telling = (query) => wordsOf(query).slice(0, MOST_TERMS).map((word) => word.slice(0, LONGEST_WORD));
  const stem = (word) => word.replace(/(?<=^[a-z]{4,}?)(?:ations?|ing|ed|es|e|s)$|(?<=^[a-z]{3})s$/, "");
  const keyOf = (text) => wordsOf(text).map(stem).join("");
  const pattern = (word) => HAN.test(word) ? word :
    `(?<![a-z0-9])${stem(word)}${stem(word).length > 3 ? "[a-z]*" : "s?(?![a-z0-9])"}`;
  // Chinese has no spaces, so a run of it is looked for in overlapping pairs of characters.
  const pairs = (run) => [...run].slice(1).map((last, i) => [...run][i] + last);
  const termsOf = (words) =>
    [...new Set(words.flatMap((word) => (HAN.test(word) && word.length > 2 ? pairs(word) : [word])))];

  const frequency = (entry, expression) => entry.fields.reduce((sum, [field, text]) => {
    const length = field === "text" ? 0.6 + 0.4 * text.length / usualLength : 1;
    const count = text.match(expression)?.length ?? 0;
    return sum + WEIGHTS[field] * (field === "text" ? count : Math.min(count, field === "code" ? 4 : 1)) / length;
  }, 0);

  const scores = (words) => {
    const terms = termsOf(words).slice(0, MOST_TERMS).map(pattern);
    const phrase = terms.length > 1 && terms.length < MOST_TERMS ? [words.map(pattern).join("[^a-z0-9]{0,3}")] : [];
    const columns = [...terms, ...phrase].map((source) => {
      const expression = new RegExp(source, "g");
      const counts = entries.map((entry) => frequency(entry, expression));
      const holders = counts.filter(Boolean).length;
      return {counts, holders, rarity: Math.log(1 + entries.length / (holders + 1))};
    });
    // Numbers and names that the book lacks, and pairs that straddle two words, count for little.
    const need = columns.slice(0, terms.length).map(({holders, rarity}) => (holders ? Math.min(rarity, 4) : 1));
    const total = need.reduce((a, b) => a + b, 0);
    return entries.map((entry, at) => {
      const share = need.reduce((sum, weight, i) => sum + (columns[i].counts[at] ? weight : 0), 0) / total;
      const sum = columns.reduce((sum, {counts, rarity}) => sum + rarity * counts[at] / (counts[at] + 2), 0);
      return share > 0.35 ? sum * share : 0;
    });
  };

  const standing = ({page, kind}) =>
    /^(labs|solutions|workshop)\//.test(page.name) ? 0.6 : /\/api$/.test(page.name) ? 0.7 : kind ? 0.85 : 1;

  const find = (query) => {
    const words = telling(query);
    if (!words.length) return [];
    const log = /^\s*\d{6}\s*$/.test(query) ? `error code is ${query.trim()}` : query.trim();
    const seen = Faults.lookUp(log).map(({id}) => `error-${id}`);
    const key = words.map(stem).join("");
    const named = (entry) => entry.names?.some((name) => keyOf(name) === key);
    // A term of the glossary is also looked for under its name in the other language.
    const twin = entries.filter((entry) => /glossary$/.test(entry.page.name) && named(entry))
      .map((entry) => entry.names[0]).find((name) => HAN.test(name) !== HAN.test(query));
    const points = [words, ...(twin ? [wordsOf(twin)] : [])].map(scores);
    const keys = [key, twin && keyOf(twin)];
    const tier = (entry) => {
      if (entry.kind === "fault" && seen.includes(entry.anchor)) return seen.indexOf(entry.anchor) - seen.length;
      if (named(entry)) return entry.kind === "fault" ? 0 : 1;
      if (entry.page.name.startsWith("solutions/")) return 4;
      return /^chapters\/\d/.test(entry.page.name) && [entry.title, ...entry.defines].some((term) => keys.includes(keyOf(term))) ? 2 : 3;
    };
    return entries
      .map((entry, at) => ({entry, tier: tier(entry), score: standing(entry) * Math.max(...points.map((each) => each[at]))}))
      .filter(({tier, score}) => tier < 3 || score > 0)
      .sort((a, b) => a.tier - b.tier || (a.tier > 1 ? b.score - a.score : 0))
      .map(({entry}) => entry);
  };

  // What to mark in a result, the longest first.
  const marksOf = (query) => {
    const words = telling(query);
    const all = [...new Set([...words, ...termsOf(words)])].slice(0, MOST_TERMS);
    return new RegExp(all.sort((a, b) => b.length - a.length).map(pattern).join("|"), "gi");
  };

  return {find, marksOf};
})();

document.addEventListener("DOMContentLoaded", () => {
  const MOST_RESULTS = 40;
  const EXCERPT = document.documentElement.lang.startsWith("zh") ? 110 : 220;
  const results = document.getElementById("search-results");
  const [status, list] = [results.querySelector("[role=status]"), results.querySelector("ul")];

  const marked = (text, marks) => {
    const found = text.match(marks) ?? [];
    return text.split(marks).flatMap((plain, i) =>
      i < found.length ? [plain, Object.assign(document.createElement("mark"), {textContent: found[i]})] : [plain]);
  };

  const excerpt = ({kind, text, code}, marks) => {
    const whole = kind || text.search(marks) >= 0 || code.search(marks) < 0 ? text : code;
    const start = kind ? 0 : Math.max(whole.search(marks) - EXCERPT / 5, 0);
    const part = whole.slice(start, start + EXCERPT);
    return (start ? "…" + part.replace(/^\w*/, "") : part) + (start + EXCERPT < whole.length ? "…" : "");
  };

  const item = (entry, marks) => {
    const item = results.querySelector("template").content.firstElementChild.cloneNode(true);
    const [link, summary] = [item.querySelector("a"), excerpt(entry, marks)];
    const words = [...new Set(`${entry.title} ${summary}`.toLowerCase().match(marks))].join(" ");
    link.href = `${entry.page.name}.html?mark=${encodeURIComponent(words)}#${entry.anchor}`;
    link.append(...marked(entry.title, marks));
    item.querySelector("small").textContent = entry.title === entry.page.title ? "" : entry.page.title;
    item.querySelector("p").append(...marked(summary, marks));
    return item;
  };

  const show = () => {
    const query = new URLSearchParams(location.hash.slice(1)).get("q") ?? new URLSearchParams(location.search).get("q") ?? "";
    document.querySelector(".bd-search-container input").value = query.replace(/\s+/g, " ");
    const found = BookSearch.find(query);
    const marks = BookSearch.marksOf(query);
    list.replaceChildren(...found.slice(0, MOST_RESULTS).map((entry) => item(entry, marks)));
    status.textContent = query.trim() && !found.length ? status.dataset.nothing : "";
  };
  addEventListener("hashchange", show);
  show();
});

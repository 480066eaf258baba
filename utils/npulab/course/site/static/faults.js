// Which entries of the error index a log shows. The steps are those of `npulab explain`, and the
// patterns come from its table, as FAULT_TABLE. tests/site/test_log_box.py holds the two together.
const Faults = (() => {
  const {faults, patterns, stretch, overlap} = FAULT_TABLE;
  const compiled = ([source, flags], more = "") => new RegExp(source, flags + more);
  const [control, escapedQuote, runOn] =
    [patterns.control, patterns.escapedQuote, patterns.runOn].map((each) => compiled(each, "g"));
  const [prefix, source] = [patterns.prefix, patterns.source].map((each) => compiled(each, "y"));
  const harmless = compiled(patterns.harmless);
  const atStart = (pattern, text) => ((pattern.lastIndex = 0), pattern.exec(text));

  const messagesOf = (log) => {
    const plain = log.replace(/\r\r\n|\r\n?/g, "\n").replace(control, "")
      .replace(escapedQuote, "").replaceAll("\xa0", " ");
    return [...new Set(plain.split("\n"))].flatMap((whole) => {
      const start = atStart(prefix, whole)[0];
      return whole.slice(start.length).replaceAll("\\n", "\n").replace(runOn, "\n  ").split("\n")
        .filter((text) => text.length > stretch || !atStart(source, text))
        .map((text) => ({text, harmless: harmless.test(start + text.slice(0, 200))}));
    });
  };

  // A long line is searched a stretch at a time, which bounds a pattern's backtracking.
  function* hits(fault, line) {
    fault.expression ??= compiled(fault.pattern);
    for (let start = 0; start < Math.max(line.length - overlap, 1); start += stretch - overlap) {
      const at = line.slice(start, start + stretch).search(fault.expression);
      const first = line.length > stretch ? Math.max(start + at - stretch / 2, 0) : 0;
      if (at >= 0) yield {seen: line.slice(first, first + stretch), column: start + at - first};
    }
  }

  const sightings = (texts) => {
    const lines = texts.map((text) => [text.trim(), text.toLowerCase()]);
    const everything = texts.join("\n").toLowerCase();
    const taken = new Set();
    return faults.flatMap((fault) => {
      const words = fault.words.filter((word) => everything.includes(word));
      for (const [line, lowered] of words.length ? lines : []) {
        for (const hit of words.some((word) => lowered.includes(word)) ? hits(fault, line) : []) {
          if (taken.has(hit.seen)) continue;
          taken.add(hit.seen);
          return [{...fault, ...hit}];
        }
      }
      return [];
    });
  };

  const besides = (sighted, found) =>
    sighted.filter((fault) => found.some((main) => fault.beside.includes(main.id)));

  const recognise = (texts) => {
    const sighted = sightings(texts);
    const alone = sighted.filter((fault) => !fault.beside.length);
    const sure = alone.filter((fault) => !fault.lastResort);
    const found = sure.length ? sure : alone.slice(0, 1);
    return [...found, ...besides(sighted, found)];
  };

  const explains = (cause, fault) => !fault.beside.includes(cause.id) && (
    (fault.oneCause && fault.oneCause === cause.oneCause) ||
    recognise([fault.seen]).some((again) => again.id === cause.id));

  const faultsIn = (messages) => recognise(messages.map((message) => message.text)).reduce(
    (found, fault) => (found.some((cause) => explains(cause, fault)) ? found : [...found, fault]), []);

  const inLog = (messages) => {
    const everything = faultsIn(messages);
    const errors = faultsIn(messages.filter((message) => !message.harmless));
    const found = errors.length ? errors : everything;
    const settings = besides(everything, found).filter(({id}) => !found.some((f) => f.id === id));
    return [...found, ...settings];
  };

  // npulab's own errors come explained, so the table has no patterns for them.
  const quoted = (log) => faults.flatMap((fault) => {
    const seen = fault.quotes.find((pieces) => pieces.every((piece) => log.includes(piece)))?.join(" … ");
    return seen ? [{...fault, seen, column: 0}] : [];
  }).sort((a, b) => b.seen.length - a.seen.length).slice(0, 1);

  return {
    // Each has the fault's `id`, the line in which it was `seen`, and the `column` there.
    lookUp(log) {
      const messages = messagesOf(log);
      const found = inLog(messages);
      return found.length ? found : quoted(messages.map((message) => message.text).join("\n"));
    },
  };
})();

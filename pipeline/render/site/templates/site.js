// The tree of pages and the search box. The data files call `wikibake.pages` and `wikibake.shard`.
(() => {
  "use strict";
  const { root, file: here } = document.documentElement.dataset;
  const MOST_RESULTS = 50;

  // Text only ever goes in as text nodes.
  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  function showTree(entries) {
    const folder = () => ({ folders: new Map(), pages: [], open: false });
    const top = folder();
    for (const [file, title, path] of entries) {
      let node = top;
      for (const name of path ? path.split("/") : []) {
        if (!node.folders.has(name)) node.folders.set(name, folder());
        node = node.folders.get(name);
        node.open ||= file === here;
      }
      node.pages.push([file, title]);
    }
    const tree = document.querySelector(".tree");
    tree.append(branch(top));
    const current = tree.querySelector("[aria-current]");
    if (current) tree.scrollTop = current.offsetTop - tree.clientHeight / 2;
  }

  // A folder is filled when it is first opened, since a site may have thousands of pages.
  function branch({ folders, pages }) {
    const list = make("ul");
    for (const [name, node] of folders) {
      const open = node.open || (folders.size === 1 && node.pages.length < 30);
      const details = make("details", { open }, make("summary", {}, name));
      if (open) details.append(branch(node));
      else details.addEventListener("toggle", () => details.append(branch(node)), { once: true });
      list.append(make("li", {}, details));
    }
    for (const [file, title] of pages) {
      const link = make("a", { href: root + file }, title);
      if (file === here) link.setAttribute("aria-current", "page");
      list.append(make("li", {}, link));
    }
    return list;
  }

  const box = document.querySelector(".search");
  const [input, results, status, list] = ["input", ".results", "p", "ol"].map((name) => box.querySelector(name));
  const pages = [];
  let requested = 0;
  let awaited = 0;
  let timer;

  // Case, accents and full-width forms aside; the length is kept, so that a match can be shown in place.
  const folded = new Map();
  const fold = (text) =>
    text.replace(/[\xc0-\u052f\u1e00-\u1fff\u2018\u2019\uff01-\uff5e]/g, (letter) => {
      if (!folded.has(letter)) folded.set(letter, letter.normalize("NFKD")[0].replace(/[‘’]/, "'"));
      return folded.get(letter);
    }).toLowerCase();

  // The first shard says how many there are.
  function load(count) {
    for (; requested < count; requested++) {
      awaited++;
      const done = () => {
        awaited--;
        clearTimeout(timer);
        timer = setTimeout(search, awaited ? 150 : 0);
      };
      document.head.append(make("script", { src: `${root}search/${requested}.js`, onload: done, onerror: done }));
    }
  }

  function addShard(shard) {
    for (const [[file, title, folder], text] of shard.pages) {
      pages.push({ file, title, folder, text, foldedTitle: fold(title), foldedText: fold(text) });
    }
    load(shard.of);
  }

  function score(page, terms, phrase) {
    let sum = 0;
    for (const term of terms) {
      let count = 0;
      for (let at = page.foldedText.indexOf(term); at >= 0 && count < 50; count++) {
        at = page.foldedText.indexOf(term, at + term.length);
      }
      const inTitle = page.foldedTitle.includes(term);
      if (!count && !inTitle) return 0;
      sum += count / (count + 1 + page.text.length / 3000) + (inTitle ? 2 + term.length / page.title.length : 0);
    }
    return sum + (page.foldedTitle === phrase ? 10 : 0) + (page.foldedText.includes(phrase) ? 0.5 : 0);
  }

  function find(terms) {
    const phrase = terms.join(" ");
    return pages
      .map((page) => [score(page, terms, phrase), page])
      .filter(([points]) => points)
      .sort((a, b) => b[0] - a[0] || (a[1].file < b[1].file ? -1 : 1))
      .map(([, page]) => page);
  }

  function marked(text, terms) {
    const lower = fold(text);
    const parts = [];
    let start = 0;
    for (let at = 0; at < text.length; at++) {
      const term = at >= start && terms.find((each) => lower.startsWith(each, at));
      if (!term) continue;
      parts.push(text.slice(start, at), make("mark", {}, text.slice(at, at + term.length)));
      start = at + term.length;
    }
    return [...parts, text.slice(start)];
  }

  function result(page, terms) {
    const at = [terms.join(" "), ...terms].map((term) => page.foldedText.indexOf(term)).find((n) => n >= 0) ?? 0;
    let start = Math.max(0, at - 40);
    const space = page.text.indexOf(" ", start);
    if (start && space >= 0 && space < at) start = space + 1;
    const excerpt = (start ? "…" : "") + page.text.slice(start, at + 160);
    const title = make("strong", { dir: "auto" }, ...marked(page.title, terms));
    const words = make("span", { dir: "auto" }, ...marked(excerpt, terms));
    return make("li", {}, make("a", { href: root + page.file }, title, " ", make("small", {}, page.folder), words));
  }

  function search() {
    const query = fold(input.value.normalize());
    // What is in quotation marks is one term.
    let terms = [...query.matchAll(/["“]([^"“”]+)["”]|[^\s"“”]+/g)].map((found) => found[1] ?? found[0]);
    let found = terms.length ? find(terms) : [];
    // Chinese, Japanese and Thai are typed without spaces: failing the very phrase, look for its words.
    if (terms.length && !found.length && Intl.Segmenter && !/["“]/.test(query)) {
      const parts = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(query)];
      terms = parts.filter((part) => part.isWordLike).map((part) => part.segment);
      if (terms.length) found = find(terms);
    }
    const count = found.length > MOST_RESULTS ? `${MOST_RESULTS} / ${found.length}` : found.length;
    status.textContent = awaited ? "…" : found.length ? `${input.placeholder}: ${count}` : box.dataset.none;
    list.replaceChildren(...found.slice(0, MOST_RESULTS).map((page) => result(page, terms)));
    results.hidden = !query.trim();
  }

  input.addEventListener("focus", () => {
    load(1);
    results.hidden = !input.value.trim();
  });
  input.addEventListener("input", () => {
    load(1);
    search();
  });
  box.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    const stops = [input, ...list.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: event.target === input ? 1 : 0 }[event.key];
    if (step) {
      event.preventDefault();
      stops[stops.indexOf(event.target) + step]?.focus();
    } else if (event.key === "Escape") {
      input.value = "";
      input.focus();
      search();
    }
  });
  for (const kind of ["click", "focusin"]) {
    addEventListener(kind, (event) => {
      if (!box.contains(event.target)) results.hidden = true;
    });
  }
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    input.focus();
  });
  box.hidden = false;
  window.wikibake = { pages: showTree, shard: addShard };
})();

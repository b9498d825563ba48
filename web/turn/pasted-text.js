// Gives pasted text the italics, bold, headings and links that it had, as Markdown. The marks are set into the
// clipboard's plain text, so that no word can be lost or changed.

/** @typedef {{ italic: boolean, bold: boolean, struck: boolean, link: string, heading: number, code: boolean }} Dress */
/** @typedef {Dress & { start: number, end: number }} Word */

/** How far the plain text may run ahead of the formatted one, with a list's bullets for example. */
const LOOKAHEAD = 40;
const UNSHOWN = new Set(["head", "script", "style", "title", "xml"]);
const LETTER = /[\p{L}\p{N}]/u;
/** @type {Dress} */
const UNDRESSED = { italic: false, bold: false, struck: false, link: "", heading: 0, code: false };

/**
 * @param {Element} element
 * @param {Dress} around
 * @returns {Dress}
 */
function dressOf(element, around) {
  const style = element.getAttribute("data-style") ?? "";
  const said = (/** @type {string} */ name) =>
    [...style.matchAll(new RegExp(`(?:^|;)\\s*${name}\\s*:([^;]*)`, "gi"))].at(-1)?.[1];
  const is = (
    /** @type {string} */ name,
    /** @type {RegExp} */ values,
    /** @type {string} */ tags,
    inherited = false,
  ) => (said(name) === undefined ? inherited || element.matches(tags) : values.test(said(name) ?? ""));
  const href = element.matches("a") ? (element.getAttribute("href") ?? "") : "";
  return {
    italic: is("font-style", /italic|oblique/, "i, em, cite", around.italic),
    bold: is("font-weight", /bold|[6-9]00/, "b, strong", around.bold),
    struck: around.struck || is("text-decoration(?:-line)?", /line-through/, "s, del, strike"),
    link: /^(https?|mailto):/i.test(href) ? href : around.link,
    heading: Number(/^h([1-6])$/.exec(element.localName)?.[1] ?? around.heading),
    // An editor of code dresses its text only to colour it.
    code:
      around.code || element.matches("pre, code") || (element.matches("div") && said("white-space")?.trim() === "pre"),
  };
}

/**
 * The words of the formatted text, where they stand in the plain one.
 * @param {string} html
 * @param {string} plain
 */
function dressedWords(html, plain) {
  // The page's policy forbids styles even in a document that is only read, and reports each one.
  const inert = html
    .replace(/<style[^]*?(<\/style>|$)/gi, "")
    .replace(/<[^<>]*>/g, (tag) => tag.replace(/\sstyle=/gi, " data-style="));
  /** @type {Word[]} */
  const words = [];
  let passed = 0;
  const walk = (/** @type {Node} */ parent, /** @type {Dress} */ dress) => {
    for (const node of parent.childNodes) {
      if (node instanceof Element && !UNSHOWN.has(node.localName)) walk(node, dressOf(node, dress));
      for (const word of node instanceof Text ? (node.data.match(/\S+/g) ?? []) : []) {
        const ahead = plain.slice(passed, passed + LOOKAHEAD + word.length).indexOf(word);
        if (ahead < 0) continue;
        passed += ahead + word.length;
        words.push({ ...(dress.code ? UNDRESSED : dress), start: passed - word.length, end: passed });
      }
    }
  };
  walk(new DOMParser().parseFromString(inert, "text/html").body, UNDRESSED);
  return words;
}

/**
 * The stretches of one line each over which `valueOf` gives the same, and something.
 * @template T
 * @param {Word[]} words
 * @param {string} plain
 * @param {(word: Word) => T} valueOf
 */
function runs(words, plain, valueOf) {
  /** @type {{ value: T, start: number, end: number }[]} */
  const found = [];
  for (const word of words) {
    const [value, last] = [valueOf(word), found.at(-1)];
    if (last && last.value === value && !/[^ \u00a0]/.test(plain.slice(last.end, word.start))) last.end = word.end;
    else found.push({ value, start: word.start, end: word.end });
  }
  return found.filter(({ value }) => value);
}

/**
 * @param {string} plain
 * @param {string} html Empty if the clipboard has none.
 */
export function withFormatting(plain, html) {
  const words = html ? dressedWords(html, plain) : [];
  /** @type {{ start: number, end: number, open: string, close: string }[]} */
  const wraps = [];
  for (const { value, start, end } of runs(words, plain, (word) => word.heading))
    if (start === 0 || plain[start - 1] === "\n") wraps.push({ start, end, open: `${"#".repeat(value)} `, close: "" });
  for (const { value, start, end } of runs(words, plain, (word) => word.link)) {
    const isSpelled =
      value.includes(plain.slice(start, end).replace(/\/$/, "")) && /[.@]/.test(plain.slice(start, end));
    const address = value.replace(/[ ()<>]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
    if (!isSpelled && !plain.startsWith("](", end)) wraps.push({ start, end, open: "[", close: `](${address})` });
  }
  for (const [mark, valueOf] of /** @type {[string, (word: Word) => boolean][]} */ ([
    ["~~", (word) => word.struck],
    ["**", (word) => word.bold && !word.heading],
    ["*", (word) => word.italic],
  ])) {
    for (let { start, end } of runs(words, plain, valueOf)) {
      // Markdown reads no mark that has a letter on its outside and none on its inside.
      if (LETTER.test(plain.charAt(start - 1))) while (start < end && !LETTER.test(plain[start])) start++;
      if (LETTER.test(plain.charAt(end))) while (start < end && !LETTER.test(plain[end - 1])) end--;
      // Some programs put Markdown in the plain text themselves.
      const isMarked = /[*_~]/.test(plain.charAt(start - 1)) || /[*_~]/.test(plain[start]);
      if (!isMarked && LETTER.test(plain.slice(start, end))) wraps.push({ start, end, open: mark, close: mark });
    }
  }
  /** @type {Map<number, string>} */
  const marks = new Map();
  // The outer ones come first, so that they open first and close last.
  for (const { start, end, open, close } of wraps.sort((a, b) => a.start - b.start || b.end - a.end)) {
    marks.set(start, (marks.get(start) ?? "") + open);
    marks.set(end, close + (marks.get(end) ?? ""));
  }
  const cuts = [...new Set([0, ...marks.keys()])].sort((a, b) => a - b);
  return cuts.map((at, index) => (marks.get(at) ?? "") + plain.slice(at, cuts[index + 1])).join("");
}

// Puts a draft on the page: rendered, as source, or compared with another. Long ones arrive a slice at a time.
import { attrs, button, el, said, serverHtml } from "../ui/dom.js";
import { counted } from "../ui/words.js";

/** How long one slice may hold up the page. */
const SLICE_MS = 12;
const LINES_IN_A_BLOCK = 100;
/** Unchanged lines that stay in view on each side of a change. */
const CONTEXT_LINES = 3;

/**
 * Appends the blocks in slices, and stops if the container leaves the page.
 * @param {HTMLElement} container
 * @param {Iterable<Node>} blocks
 */
export async function pour(container, blocks) {
  let began = performance.now();
  for (const block of blocks) {
    container.append(block);
    if (performance.now() - began < SLICE_MS) continue;
    await new Promise((resolve) => setTimeout(resolve));
    if (!container.isConnected) return;
    began = performance.now();
  }
}

/**
 * Loading an image tells its host who is reading, so each waits to be asked for.
 * @param {HTMLElement} placeholder
 */
function offerImage(placeholder) {
  const { src = "" } = placeholder.dataset;
  if (!URL.canParse(src)) return;
  const source = new URL(src);
  const alt = placeholder.textContent;
  const load = () =>
    placeholder.replaceWith(attrs(el("img"), { alt, referrerpolicy: "no-referrer", src: source.href }));
  placeholder.append(button(`Load image from ${source.hostname}`, load, ".small"));
}

/** @param {string[]} html */
export function* renderedBlocks(html) {
  for (const piece of html) {
    const block = serverHtml(piece);
    for (const each of /** @type {NodeListOf<HTMLElement>} */ (block.querySelectorAll(".remote-image")))
      offerImage(each);
    // A draft's link must not take the reader from the room, nor change the room's own address.
    for (const anchor of block.querySelectorAll("a")) {
      if (/^(https?|mailto):/i.test(anchor.getAttribute("href") ?? "")) anchor.target = "_blank";
      else anchor.removeAttribute("href");
    }
    for (const wide of block.querySelectorAll("table")) wide.tabIndex = 0;
    yield block;
  }
}

/** @param {Wire.Span[]} spans */
function intoLines(spans) {
  /** @type {Wire.Span[][]} */
  const lines = [[]];
  for (const { op, text } of spans) {
    text.split(/\r?\n/).forEach((piece, index) => {
      if (index > 0) lines.push([]);
      // A change that is only a line break would otherwise not show.
      const shown = piece || (op !== "same" && index === 0 && !text.trim() ? "↵" : "");
      if (shown) lines[lines.length - 1].push({ op, text: shown });
    });
  }
  return lines;
}

/** @param {Wire.Span[]} line */
const isChanged = (line) => line.some(({ op }) => op !== "same");

/** @param {Wire.Span[][]} lines */
function* lineBlocks(lines) {
  const words = (/** @type {Wire.Span} */ { op, text }) =>
    op === "same" ? text : el(op === "added" ? "ins" : "del", text);
  for (let start = 0; start < lines.length; start += LINES_IN_A_BLOCK) {
    const slice = lines.slice(start, start + LINES_IN_A_BLOCK);
    yield el("div.block", ...slice.map((line) => said(isChanged(line) ? "p.changed" : "p", line.map(words))));
  }
}

/** @param {string} text */
export const sourceBlocks = (text) => lineBlocks(intoLines([{ op: "same", text }]));

/** @param {Wire.Span[][]} lines */
function folded(lines) {
  const holder = el("div");
  const unfold = () => {
    holder.replaceChildren();
    pour(attrs(holder, { tabindex: -1 }), lineBlocks(lines));
    holder.focus({ preventScroll: true });
  };
  holder.append(button(`Show ${counted(lines.length, "unchanged line")}`, unfold, ".unfold"));
  return holder;
}

/**
 * @param {Wire.Span[]} spans
 * @returns {Generator<Node, void, void>}
 */
export function* diffBlocks(spans) {
  const lines = intoLines(spans);
  const changed = lines.map(isChanged);
  if (!changed.includes(true)) return yield el("p.muted", "The two drafts have the same text.");
  let shownFrom = 0;
  for (let start = 0; start < lines.length; start++) {
    const next = changed.indexOf(true, start);
    const end = next < 0 ? lines.length : next;
    const [from, to] = [start === 0 ? 0 : start + CONTEXT_LINES, next < 0 ? end : end - CONTEXT_LINES];
    if (to - from > CONTEXT_LINES) {
      yield* lineBlocks(lines.slice(shownFrom, from));
      yield folded(lines.slice(from, to));
      shownFrom = to;
    }
    start = end;
  }
  yield* lineBlocks(lines.slice(shownFrom));
}

// Puts a draft on the page: rendered, as source, or compared with another. Long ones arrive a slice at a time.
import { attrs, button, el, link, said, serverHtml } from "../ui/dom.js";
import { counted } from "../ui/words.js";
import { intoLines } from "./lines.js";

/** @import { Line } from "./lines.js" */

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
  // The browser's own reading of the address names the host that would be asked.
  const { hostname, href } = /** @type {HTMLAnchorElement} */ (link("", src));
  if (!src || !hostname) return;
  // Its description stays as a caption, since a critique may quote it.
  const load = () => offer.replaceWith(attrs(el("img"), { alt: "", referrerpolicy: "no-referrer", src: href }));
  const offer = button(`Load image from ${hostname}`, load, ".small");
  placeholder.append(offer);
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

/** @param {Line} line */
const isChanged = ({ spans }) => spans.some(({ op }) => op !== "same");

/** @param {Wire.Span} span */
function words({ op, text }) {
  const tag = op === "added" ? "ins" : "del";
  return op === "same" ? text : text ? el(tag, text) : el(`${tag}.line-break`, "↵");
}

/** @param {Line[]} lines */
function* lineBlocks(lines) {
  const shown = (/** @type {Line} */ line) =>
    attrs(said(isChanged(line) ? "p.changed" : "p", line.spans.map(words)), { "data-start": line.start });
  for (let start = 0; start < lines.length; start += LINES_IN_A_BLOCK)
    yield el("div.block", lines.slice(start, start + LINES_IN_A_BLOCK).map(shown));
}

/** @param {string} text */
export const sourceBlocks = (text) => lineBlocks(intoLines([{ op: "same", text }]));

/** @param {Line[]} lines */
function folded(lines) {
  const holder = el("div");
  const unfold = async () => {
    attrs(holder, { tabindex: -1 }).replaceChildren();
    holder.focus({ preventScroll: true });
    await pour(holder, lineBlocks(lines));
    holder.dispatchEvent(new Event("unfolded", { bubbles: true }));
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
  const same = spans.every(({ op }) => op === "same")
    ? "the same text"
    : "the same words, and differ only in where their lines end";
  if (!changed.includes(true)) return yield el("p.muted", `The two drafts have ${same}.`);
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

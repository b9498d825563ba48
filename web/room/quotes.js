// Marks quoted words in a rendered draft. Only letters and digits are compared, since a quote may be of the source.
import { attrs, el } from "../ui/dom.js";

/** A quote only has to find the place. */
const LONGEST_QUOTE = 300;
const NOT_LETTERS = /[^\p{L}\p{M}\p{N}]+/gu;
const LETTERS = /[\p{L}\p{M}\p{N}]+/gu;
/** Letters and digits of the source that no reader sees: link targets, list numbers, task marks and fence names. */
const UNSEEN = /\]\([^)\n]{0,2000}\)|^[ \t>]{0,20}\d{1,9}[.)](?= )|\[[xX]\](?= )|^```\w+|&\w{2,8};/gm;

/** @param {string} text */
const skeleton = (text) => text.replace(NOT_LETTERS, "");

/** @param {string} source */
const visible = (source) => source.replace(UNSEEN, "");

/**
 * Where in `text` the letters from `from` to `to` of its skeleton lie.
 * @param {string} text
 * @param {number} from
 * @param {number} to
 */
function locate(text, from, to) {
  let [passed, start] = [0, -1];
  for (const { 0: word, index } of text.matchAll(LETTERS)) {
    if (start < 0 && from < passed + word.length) start = index + from - passed;
    if (to <= passed + word.length) return [start, index + to - passed];
    passed += word.length;
  }
  return [0, 0];
}

/** @param {string} selected */
export const quoteFor = (selected) =>
  [...selected.slice(0, 4 * LONGEST_QUOTE).replace(/\s+/g, " ")].slice(0, LONGEST_QUOTE).join("").trim();

/**
 * Wraps characters `start` to `end` of a block's text in marks, one for each text node.
 * @param {Element} block
 * @param {number[]} range
 */
function wrap(block, [start, end]) {
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  const ranges = [];
  for (let passed = 0; passed < end && walker.nextNode();) {
    const node = /** @type {Text} */ (walker.currentNode);
    const [from, to] = [Math.max(start - passed, 0), Math.min(end - passed, node.length)];
    passed += node.length;
    if (from >= to || !node.data.trim()) continue;
    const range = new Range();
    range.setStart(node, from);
    range.setEnd(node, to);
    ranges.push(range);
  }
  return ranges.map((range) => {
    const mark = el("mark.quoted");
    range.surroundContents(mark);
    return mark;
  });
}

/**
 * Marks the first place where each quote stands, in place of any earlier marks.
 * @param {HTMLElement} prose
 * @param {{ quote: string, seq: number, title: string }[]} quotes
 */
export function markQuotes(prose, quotes) {
  for (const mark of prose.querySelectorAll("mark.quoted")) mark.replaceWith(...mark.childNodes);
  const blocks = [...prose.querySelectorAll(".block")];
  /** @type {string[]} */
  const skeletons = [];
  const skeletonOf = (/** @type {number} */ index) => (skeletons[index] ??= skeleton(blocks[index].textContent));
  for (const { quote, seq, title } of quotes) {
    for (const wanted of new Set([skeleton(visible(quote)), skeleton(quote)])) {
      const index = wanted ? blocks.findIndex((_, each) => skeletonOf(each).includes(wanted)) : -1;
      if (index < 0) continue;
      const found = skeletons[index].indexOf(wanted);
      const marks = wrap(blocks[index], locate(blocks[index].textContent, found, found + wanted.length));
      for (const mark of marks) attrs(mark, { title, "data-seq": seq, "data-quote": quote });
      break;
    }
  }
}

// Sets what a member put between backticks as code. No other Markdown is read outside a draft.
import { el } from "../ui/dom.js";

/** A run of backticks is closed by the next run of the same length, as in Markdown. */
const CODE = /(^|[^`])(`{1,2})([^`\n]|[^`\n].{0,500}?[^`\n])\2(?!`)/g;

/** A fenced block, with the line breaks round it. */
const BLOCK = /(?:^|\n)```[\w+#.-]*\n([^]{1,20000}?)\n```(?:\n|$)/;

/** @param {string} text */
export const withCode = (text) =>
  text.split(BLOCK).flatMap((piece, index) => (index % 2 ? el("code.block", piece) : withSpans(piece)));

/** @param {string} text */
function withSpans(text) {
  /** @type {(Node | string)[]} */
  const pieces = [];
  let passed = 0;
  for (const { 0: whole, 1: before, 3: code, index } of text.matchAll(CODE)) {
    pieces.push(text.slice(passed, index) + before, el("code", code.replace(/^ (.+) $/, "$1")));
    passed = index + whole.length;
  }
  return [...pieces, text.slice(passed)];
}

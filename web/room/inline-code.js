// Sets what a member put between backticks as code. No other Markdown is read outside a draft.
import { el } from "../ui/dom.js";

/** A run of backticks is closed by the next run of the same length, as in Markdown. */
const CODE = /(^|[^`])(`{1,2})([^`\n]|[^`\n].{0,500}?[^`\n])\2(?!`)/g;

/** @param {string} text */
export function withCode(text) {
  /** @type {(Node | string)[]} */
  const pieces = [];
  let passed = 0;
  for (const { 0: whole, 1: before, 3: code, index } of text.matchAll(CODE)) {
    pieces.push(text.slice(passed, index) + before, el("code", code.replace(/^ (.+) $/, "$1")));
    passed = index + whole.length;
  }
  return [...pieces, text.slice(passed)];
}

// Cuts a comparison into the lines that the page shows, and leaves unmarked where text was only wrapped anew.

/** @typedef {{ start: number, spans: Wire.Span[] }} Line `start` is its offset in the newer text. */

/** A line break is a wrap if the line and the next word come to a width like these. In verse it is a change. */
const [NARROWEST_WRAP, WIDEST_WRAP] = [30, 200];
/** White space, with the `>` that each line of a quotation repeats. */
const GAP = /^\s[\s>]*$/;

/** @param {string} text */
const breaksIn = (text) => text.split("\n").length - 1;

/**
 * @param {Wire.Span[]} spans
 * @returns {Wire.Span[]}
 */
function withoutWraps(spans) {
  const kept = [];
  const column = { removed: 0, added: 0 };
  const gapAt = (/** @type {number} */ index, /** @type {string} */ op) =>
    spans[index]?.op === op && GAP.test(spans[index].text) ? spans[index].text : "";
  for (let index = 0; index < spans.length;) {
    const removed = gapAt(index, "removed");
    const added = gapAt(removed ? index + 1 : index, "added");
    const taken = spans.slice(index, (index += removed && added ? 2 : 1));
    const nextWord = /^[^\s]{0,30}/.exec(spans[index]?.text ?? "")?.[0] ?? "";
    const width = (breaksIn(removed) ? column.removed : column.added) + 1 + nextWord.length;
    const isWrap = breaksIn(removed + added) === 1 && width >= NARROWEST_WRAP && width <= WIDEST_WRAP;
    const isLineEnd = removed && removed.replaceAll("\r", "") === added.replaceAll("\r", "");
    kept.push(...(isWrap || isLineEnd ? [/** @type {Wire.Span} */ ({ op: "same", text: added })] : taken));
    for (const { op, text } of taken) {
      const afterBreak = text.length - 1 - text.lastIndexOf("\n");
      for (const side of /** @type {const} */ (["removed", "added"]))
        if (op === side || op === "same") column[side] = afterBreak + (afterBreak === text.length ? column[side] : 0);
    }
  }
  return kept;
}

/**
 * A change that is only a line break is a span with no text.
 * @param {Wire.Span[]} spans
 */
export function intoLines(spans) {
  /** @type {Line[]} */
  const lines = [{ start: 0, spans: [] }];
  let offset = 0;
  for (const { op, text } of withoutWraps(spans)) {
    text.split(/(\r?\n)/).forEach((piece, index) => {
      if (op !== "removed") offset += piece.length;
      if (index % 2) lines.push({ start: offset, spans: [] });
      else if (piece || (op !== "same" && index === 0 && !text.trim()))
        lines[lines.length - 1].spans.push({ op, text: piece });
    });
  }
  return lines;
}

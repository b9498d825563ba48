// Reads a text file as people save it: UTF-8 with or without a mark, or UTF-16. Anything else is named.
import { unfinished } from "../net/api.js";

/** Far past the server's limit for a draft in any encoding, and enough to stall an editor. */
const LARGEST_FILE = 8 * 1024 * 1024;

const SIGNATURES = [
  ["%PDF-", "a PDF"],
  ["PK\x03\x04", "a Word, OpenDocument or zip file"],
  ["\xd0\xcf\x11\xe0", "an older Word or Excel file"],
  ["{\\rtf", "a rich text (RTF) file"],
  ["\x89PNG", "an image"],
  ["\xff\xd8\xff", "an image"],
];

/** @param {Uint8Array} head */
function encodingOf(head) {
  if (head[0] === 0xff && head[1] === 0xfe) return "utf-16le";
  if (head[0] === 0xfe && head[1] === 0xff) return "utf-16be";
  // With no mark, UTF-16 shows in the zero half of its spaces and Latin letters.
  const zeros = [0, 1].map((side) => head.filter((byte, index) => byte === 0 && index % 2 === side).length);
  if (Math.abs(zeros[0] - zeros[1]) <= head.length / 8) return "utf-8";
  return zeros[1] > zeros[0] ? "utf-16le" : "utf-16be";
}

/** @param {File} file */
export async function readTextFile(file) {
  const refuse = (/** @type {string} */ why) => unfinished("body", `“${file.name}” ${why}`);
  if (file.size > LARGEST_FILE)
    throw refuse("is too large for a draft. Post a part of it, or a link to it as the label.");
  const content = await file.arrayBuffer().catch(() => Promise.reject(refuse("cannot be read. Is it a folder?")));
  const head = new Uint8Array(content).subarray(0, 1024);
  const kind = SIGNATURES.find(([start]) => String.fromCharCode(...head).startsWith(start))?.[1];
  if (kind) throw refuse(`is ${kind}. Save it as plain text or Markdown, or paste its text.`);
  let text;
  try {
    text = new TextDecoder(encodingOf(head), { fatal: true }).decode(content);
  } catch {
    throw refuse("is neither UTF-8 nor UTF-16. Save it again as UTF-8, or paste its text.");
  }
  if (text.includes("\0")) throw refuse("is not a text file. Save it as plain text or Markdown, or paste its text.");
  if (!text.trim()) throw refuse("is empty.");
  return text;
}

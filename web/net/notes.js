// Keeps what is typed. A tab reads its own copy first, so tabs do not disturb each other; the device's copy is for
// after the tab has closed.
import { device, tab } from "./shelf.js";

const PREFIX = "note/";
/** A write slower than this is of a long draft, and is then put off so that typing stays smooth. */
const SLOW_WRITE_MS = 8;
const PUT_OFF_MS = 500;

/** @type {Map<string, unknown>} */
const unwritten = new Map();
let slow = false;
let timer = 0;

function flush() {
  clearTimeout(timer);
  const began = performance.now();
  for (const [key, value] of unwritten) {
    tab.set(key, value);
    device.set(key, value);
  }
  slow = performance.now() - began > SLOW_WRITE_MS;
  unwritten.clear();
}

addEventListener("pagehide", flush);
document.addEventListener("visibilitychange", flush);
addEventListener("beforeunload", (event) => {
  flush();
  if (tab.unstored.some((key) => key.startsWith(PREFIX) && device.unstored.includes(key))) event.preventDefault();
});

/** The notes of one seat, or of one page. */
export class Notes {
  #prefix;

  /** @param {string} owner */
  constructor(owner) {
    this.#prefix = `${PREFIX}${owner}/`;
  }

  /**
   * @param {string} name
   * @returns {any}
   */
  read(name) {
    const key = this.#prefix + name;
    return unwritten.get(key) ?? tab.get(key) ?? device.get(key);
  }

  /**
   * @param {string} name
   * @param {unknown} value
   */
  write(name, value, { now = false } = {}) {
    unwritten.set(this.#prefix + name, value);
    if (now || !slow) return flush();
    clearTimeout(timer);
    timer = setTimeout(flush, PUT_OFF_MS);
  }

  /**
   * Forgets this tab's note, and leaves alone a different one that another tab has written since.
   * @param {string} name
   */
  drop(name) {
    const key = this.#prefix + name;
    const own = tab.json(key);
    if (own === null || own === device.json(key)) device.remove(key);
    tab.remove(key);
    unwritten.delete(key);
  }

  /** @param {string} name */
  isOwn(name) {
    return unwritten.has(this.#prefix + name) || tab.json(this.#prefix + name) !== null;
  }

  /** @param {string} start */
  names(start) {
    const from = this.#prefix + start;
    const keys = [...device.keys(from), ...tab.keys(from), ...unwritten.keys()].filter((key) => key.startsWith(from));
    return [...new Set(keys)].map((key) => key.slice(this.#prefix.length)).sort();
  }
}

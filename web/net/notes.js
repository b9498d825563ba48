// Keeps what is typed, for every tab of this browser and after they have closed.
//
// A note has a version for each page that wrote it, so no tab ever writes over another's. A page that carries on from
// a version replaces it, unless that version has changed since. Two tabs that went their own ways leave two versions.
import { newKey } from "./api.js";
import { device, tab } from "./shelf.js";

const PREFIX = "note/";
/** Stands between a note's name and a version's mark. No name holds it. */
const VERSION = "\n";
/** A write slower than this is of a long draft, and is then put off so that typing stays smooth. */
const SLOW_WRITE_MS = 8;
const PUT_OFF_MS = 500;

/** @type {Map<string, unknown>} */
const unwritten = new Map();
/** @type {Map<string, { version: string, json: string | null, own: boolean }>} What this page's forms stand on. */
const held = new Map();
let slow = false;
let timer = 0;

/** @param {string} version */
const stored = (version) => tab.json(version) ?? device.json(version);

/** @param {string} start */
const versionsFrom = (start) => [...new Set([...device.keys(start), ...tab.keys(start)])].sort();

/** @param {string} version */
const noteOf = (version) => version.split(VERSION)[0];

/** @param {string} version */
function erase(version) {
  device.remove(version);
  tab.remove(version);
}

/**
 * @param {string} key
 * @param {string} version
 * @param {boolean} own
 */
function hold(key, version, own) {
  held.set(key, { version, json: stored(version), own });
  tab.set(`held/${key}`, version);
}

/** @param {string} key */
function release(key) {
  const last = held.get(key);
  if (last && stored(last.version) === last.json) erase(last.version);
  held.delete(key);
  tab.remove(`held/${key}`);
}

function flush() {
  clearTimeout(timer);
  const began = performance.now();
  for (const [key, value] of unwritten) {
    const last = held.get(key);
    // A mark begins with the time, so that the latest version sorts last.
    const version = last?.own ? last.version : `${key}${VERSION}${Date.now()}-${newKey()}`;
    if (!last?.own) release(key);
    if (device.set(version, value)) tab.remove(version);
    else tab.set(version, value);
    hold(key, version, true);
  }
  slow = performance.now() - began > SLOW_WRITE_MS;
  unwritten.clear();
}

addEventListener("pagehide", flush);
document.addEventListener("visibilitychange", flush);
addEventListener("beforeunload", (event) => {
  flush();
  if (tab.unstored.some((key) => key.startsWith(PREFIX))) event.preventDefault();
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
   * @returns {string[]} The oldest comes first.
   */
  versions(name) {
    const key = this.#prefix + name;
    return versionsFrom(key).filter((version) => noteOf(version) === key);
  }

  /**
   * The versions that this page's form does not stand on as they are.
   * @param {string} name
   */
  otherVersions(name) {
    const last = held.get(this.#prefix + name);
    return this.versions(name).filter((version) => version !== last?.version || stored(version) !== last.json);
  }

  /**
   * @param {string} version
   * @returns {any}
   */
  readVersion(version) {
    return tab.get(version) ?? device.get(version);
  }

  /** @param {string} version */
  dropVersion(version) {
    erase(version);
  }

  /**
   * The version that this tab was on, or else the latest.
   * @param {string} name
   */
  version(name) {
    if (unwritten.has(this.#prefix + name)) flush();
    const [all, last] = [this.versions(name), tab.get(`held/${this.#prefix}${name}`)];
    return all.find((version) => version === last) ?? all.at(-1);
  }

  /**
   * @param {string} name
   * @returns {any}
   */
  read(name) {
    if (unwritten.has(this.#prefix + name)) return unwritten.get(this.#prefix + name);
    const version = this.version(name);
    return version ? this.readVersion(version) : null;
  }

  /**
   * Reads a version into a form, so that this page's writes carry on from it.
   * @param {string} name
   * @returns {any}
   */
  take(name, version = this.version(name)) {
    flush();
    if (!version) return null;
    hold(this.#prefix + name, version, false);
    return this.readVersion(version);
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
   * Forgets the version that this page stands on, and leaves alone what other tabs have written.
   * @param {string} name
   */
  drop(name) {
    unwritten.delete(this.#prefix + name);
    release(this.#prefix + name);
  }

  /** @param {string} start */
  names(start) {
    const from = this.#prefix + start;
    const keys = [...versionsFrom(from).map(noteOf), ...unwritten.keys()].filter((key) => key.startsWith(from));
    return [...new Set(keys)].map((key) => key.slice(this.#prefix.length)).sort();
  }
}

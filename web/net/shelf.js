// The browser's two stores, as JSON. Where one is blocked or full, values last as long as the page.

const PREFIX = "critroom/";

class Shelf {
  #area;
  /** @type {Map<string, string>} */
  #overflow = new Map();

  /** @param {"localStorage" | "sessionStorage"} name */
  constructor(name) {
    try {
      this.#area = window[name];
    } catch {
      this.#area = null;
    }
  }

  /** @param {string} key */
  json(key) {
    return this.#overflow.get(key) ?? this.#area?.getItem(PREFIX + key) ?? null;
  }

  /**
   * @param {string} key
   * @returns {any}
   */
  get(key) {
    try {
      return JSON.parse(this.json(key) ?? "null");
    } catch {
      return null;
    }
  }

  /**
   * @param {string} key
   * @param {unknown} value
   * @returns {boolean} Whether it will outlive the page.
   */
  set(key, value) {
    const json = JSON.stringify(value);
    try {
      this.#area?.setItem(PREFIX + key, json);
      this.#overflow.delete(key);
      if (this.#area) return true;
    } catch {
      // Full. The older value must go, or a reload would show it as the latest.
      this.#area?.removeItem(PREFIX + key);
    }
    this.#overflow.set(key, json);
    return false;
  }

  /** @param {string} key */
  remove(key) {
    this.#overflow.delete(key);
    this.#area?.removeItem(PREFIX + key);
  }

  /** @param {string} start */
  keys(start) {
    const stored = Object.keys(this.#area ?? {}).flatMap((key) =>
      key.startsWith(PREFIX) ? key.slice(PREFIX.length) : [],
    );
    return [...stored, ...this.#overflow.keys()].filter((key) => key.startsWith(start));
  }

  /** The keys whose values a reload would lose. */
  get unstored() {
    return [...this.#overflow.keys()];
  }
}

/** Shared by every tab, and outlives them. */
export const device = new Shelf("localStorage");
/** This tab's own, and outlives a reload. */
export const tab = new Shelf("sessionStorage");

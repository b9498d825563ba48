// Holds each post under its key until the server has answered it.
import { asRefusal, backOff, isPassing, newKey, unreachable } from "./api.js";

/** @import { Notes } from "./notes.js" */
/**
 * @typedef {object} Letter
 * @property {string} key
 * @property {Wire.Post} post
 * @property {string} [note] The note of the form that it was written in.
 * @property {string} [version] The version of that note, which is dropped with the ack.
 * @property {Wire.Refusal} [refusal]
 * @property {boolean} [acked]
 */

/** A stalled connection gives no error for a minute, so its sender is told after this long. */
const SLOW_MS = 5000;

export class Outbox {
  /** @type {Letter[]} */
  letters;
  /** Why the first letter is still here, after a try that may succeed later. */
  delay = "";
  /** @type {{ letter: Letter, giveUp: () => void } | null} */
  #sending = null;
  /** @type {Letter | null} */
  #takenBack = null;
  #closed = false;
  #failures = 0;
  #retry = 0;
  #notes;
  #deliver;
  #changed;

  /**
   * @param {Notes} notes
   * @param {(post: Wire.Post & { key: string }) => Promise<unknown>} deliver
   * @param {() => void} changed
   */
  constructor(notes, deliver, changed) {
    this.#notes = notes;
    this.#deliver = deliver;
    this.#changed = changed;
    this.letters = notes.names("outbox/").flatMap((name) => notes.take(name) ?? []);
  }

  /**
   * @param {Wire.Post} post
   * @param {string} [note]
   */
  send(post, note) {
    // A letter that was taken back may have arrived, so the same words go again under the same key. A new key begins
    // with the time, so that letters sort into their order after a reload.
    const again = JSON.stringify(this.#takenBack?.post) === JSON.stringify(post) && this.#takenBack?.key;
    const letter = {
      key: again || `${Date.now()}-${newKey()}`,
      post,
      note,
      version: note && this.#notes.version(note),
    };
    this.#takenBack = null;
    this.letters.push(letter);
    this.#store(letter);
    this.flush();
  }

  /** @param {string} note */
  letterFrom(note) {
    return this.letters.find((letter) => letter.note === note);
  }

  /** @param {Letter} letter Whose words go back into their form. */
  takeBack(letter) {
    this.#takenBack = letter;
    this.remove(letter);
  }

  /** @param {Letter} letter */
  remove(letter) {
    this.letters = this.letters.filter((other) => other !== letter);
    this.delay = "";
    if (this.#sending?.letter === letter) this.#sending.giveUp();
    const name = `outbox/${letter.key}`;
    this.#notes.drop(name);
    for (const version of this.#notes.versions(name)) this.#notes.dropVersion(version);
    this.#changed();
  }

  /** Tries again at once, since a request that began on a dead connection may never end. */
  reconnected() {
    this.#failures = 0;
    if (this.delay) this.#sending?.giveUp();
    this.flush();
  }

  async flush() {
    // Another tab may have delivered a letter or taken it back, and then this one must not send it.
    for (const gone of this.letters.filter(({ key }) => !this.#notes.version(`outbox/${key}`))) this.remove(gone);
    const waiting = this.letters.filter(({ refusal }) => !refusal);
    // An answer goes first, since chat can be held up for long by its own rate limit.
    const letter = waiting.find(({ note }) => note) ?? waiting[0];
    if (!letter || this.#sending || this.#closed) return;
    clearTimeout(this.#retry);
    const slow = setTimeout(() => {
      this.delay ||= "The server is slow to answer.";
      this.#changed();
    }, SLOW_MS);
    this.delay = await this.#try(letter);
    clearTimeout(slow);
    this.#sending = null;
    if (!this.delay) this.#failures = 0;
    this.#retry = setTimeout(() => this.flush(), this.delay ? backOff(this.#failures++) : 0);
    this.#changed();
  }

  close() {
    this.#closed = true;
  }

  /** @param {Letter} letter */
  async #try(letter) {
    try {
      await new Promise((resolve, reject) => {
        this.#sending = { letter, giveUp: () => reject(unreachable()) };
        this.#deliver({ ...letter.post, key: letter.key }).then(resolve, reject);
      });
      letter.acked = true;
      if (letter.version) this.#notes.dropVersion(letter.version);
      this.remove(letter);
    } catch (error) {
      if (!this.letters.includes(letter)) return "";
      if (isPassing(error)) return asRefusal(error).message;
      letter.refusal = asRefusal(error);
      this.#store(letter);
    }
    return "";
  }

  /** @param {Letter} letter */
  #store(letter) {
    this.#notes.write(`outbox/${letter.key}`, letter, { now: true });
    this.#changed();
  }
}

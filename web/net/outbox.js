// Holds each post under its key until the server has answered it.
import { Refused, asRefusal, backOff, newKey } from "./api.js";

/** @import { Notes } from "./notes.js" */
/**
 * @typedef {object} Letter
 * @property {string} key
 * @property {Wire.Post} post
 * @property {string} [note] The note of the form that it was written in, which is dropped with the ack.
 * @property {Wire.Refusal} [refusal]
 */

export class Outbox {
  /** @type {Letter[]} */
  letters;
  /** Why the first letter is still here, after a try that may succeed later. */
  delay = "";
  #sending = false;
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
    this.letters = notes.names("outbox/").flatMap((name) => notes.read(name) ?? []);
  }

  /**
   * @param {Wire.Post} post
   * @param {string} [note]
   */
  send(post, note) {
    // Keys begin with the time, so that letters sort into their order after a reload.
    const letter = { key: `${Date.now()}-${newKey()}`, post, note };
    this.letters.push(letter);
    this.#store(letter);
    this.flush();
  }

  /** @param {string} note */
  letterFrom(note) {
    return this.letters.find((letter) => letter.note === note);
  }

  /** @param {Letter} letter */
  remove(letter) {
    this.letters = this.letters.filter((other) => other !== letter);
    this.delay = "";
    this.#notes.drop(`outbox/${letter.key}`);
    this.#changed();
  }

  async flush() {
    const waiting = this.letters.filter(({ refusal }) => !refusal);
    // An answer goes first, since chat can be held up for long by its own rate limit.
    const letter = waiting.find(({ note }) => note) ?? waiting[0];
    if (!letter || this.#sending || this.#closed) return;
    clearTimeout(this.#retry);
    this.#sending = true;
    let wait = 0;
    this.delay = await this.#try(letter);
    if (this.delay) wait = backOff(this.#failures++);
    else this.#failures = 0;
    this.#sending = false;
    this.#retry = setTimeout(() => this.flush(), wait);
    this.#changed();
  }

  close() {
    this.#closed = true;
  }

  /** @param {Letter} letter */
  async #try(letter) {
    try {
      await this.#deliver({ ...letter.post, key: letter.key });
      // A letter taken over from another tab says nothing about what has been typed in this one.
      const fromHere = this.#notes.isOwn(`outbox/${letter.key}`);
      if (letter.note && (fromHere || !this.#notes.isOwn(letter.note))) this.#notes.drop(letter.note);
      this.remove(letter);
    } catch (error) {
      if (!this.letters.includes(letter)) return "";
      if (error instanceof Refused && error.passing) return error.message;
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

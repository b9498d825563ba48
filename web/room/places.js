// Which place of a draft a quote means, and the quote for a place. A draft has two forms: its source, and the text that
// is shown. A quote's places are counted in the text that is shown, unless it stands only in the source.
import { Folded, asLetters } from "./folded.js";

/** @import { Stretch } from "./folded.js" */
/** @typedef {"shown" | "source"} Form */
/** @typedef {{ at: string, occurrence?: number }} Quote */

/** A quote only has to find the place. */
const LONGEST_QUOTE = 300;
/** Fewer letters than this do not tell a place. */
const FEWEST_LETTERS = 8;
/** Letters and digits of the source that no reader sees: link targets, list numbers, task marks and fence names. */
const UNSEEN =
  /\]\([^()\n]{0,2000}\)|\]\[[^[\]\n]{1,100}\]|^\[[^^[\]\n]{1,100}\]: *<?http.*|^[ \t>]{0,20}\d{1,9}[.)](?= )|\[[xX]\](?= )|^```\w+|&#?\w{2,8};|<br ?\/?>/gm;

/**
 * Selected text as one line that a critique can hold. A long one ends with a whole word.
 * @param {string} selected
 */
export function quoteFor(selected) {
  const line = selected
    .replace(/[☐☑]|`{3,}/g, "")
    .replace(/\p{White_Space}+/gu, " ")
    .trim();
  // A room takes words between angle brackets for a form that was not filled in.
  const words = line.replace(/^<([^<>]+)>\.?$/, "$1").trim();
  if (words.length <= LONGEST_QUOTE) return words;
  const space = words.lastIndexOf(" ", LONGEST_QUOTE);
  if (space > LONGEST_QUOTE / 2) return words.slice(0, space);
  const segments = new Intl.Segmenter(undefined, { granularity: "word" }).segment(words.slice(0, 2 * LONGEST_QUOTE));
  return words.slice(0, segments.containing(LONGEST_QUOTE)?.index || LONGEST_QUOTE).replace(/[\ud800-\udbff ]$/, "");
}

/**
 * @template T
 * @param {(form: Form) => T} make
 * @returns {(form: Form) => T}
 */
function onceEach(make) {
  /** @type {Partial<Record<Form, T>>} */
  const made = {};
  return (form) => (made[form] ??= make(form));
}

/**
 * @param {Stretch[]} places
 * @param {number} start
 */
function nearest(places, start) {
  const distance = (/** @type {number} */ index) => Math.abs(places[index][0] - start);
  return places.reduce((best, _, index) => (distance(index) < distance(best) ? index : best), 0);
}

export class Places {
  #folded;
  /** The two forms differ in their markup, and hardly at all in their letters. */
  #letters;

  /** @param {(form: Form) => string} text Asked only once a form is needed, since a long draft takes a moment. */
  constructor(text) {
    this.text = onceEach(text);
    this.#folded = onceEach((form) => new Folded(this.text(form)));
    this.#letters = onceEach((form) => {
      const blanked = (/** @type {string} */ source) => source.replace(UNSEEN, (unseen) => " ".repeat(unseen.length));
      return new Folded(form === "source" ? blanked(this.text(form)) : this.text(form), asLetters);
    });
  }

  /**
   * @param {Quote} quote
   * @param {Form} form
   * @returns {Stretch | null}
   */
  find({ at, occurrence = 1 }, form) {
    const { home, places } = this.#count(at);
    const place = places[occurrence - 1] ?? places[0];
    if (!place) return this.#letters(form).places(at.replace(UNSEEN, ""))[occurrence - 1] ?? null;
    return home === form ? place : this.#carry(place, home, form);
  }

  /**
   * Where a quote's words stand in a text that began as the source and has been edited since.
   * @param {Quote} quote
   * @param {string} edited
   */
  findIn(quote, edited) {
    const place = this.find(quote, "source");
    return place && this.#folded("source").carry(place, new Folded(edited), true);
  }

  /**
   * @param {Stretch} stretch
   * @param {Form} form
   * @returns {Quote | null} Null if it holds nothing to quote.
   */
  quote([start, end], form) {
    const at = quoteFor(this.text(form).slice(start, end));
    const own = this.#folded(form).places(at);
    if (!own.length) return null;
    const { home, places } = this.#count(at);
    const place =
      own[
        nearest(
          own.map(([from, to]) => [from < start ? Infinity : from, to]),
          start,
        )
      ];
    const [from] = (home === form ? place : this.#carry(place, form, home)) ?? places[0];
    const occurrence = nearest(places, from) + 1;
    return occurrence > 1 ? { at, occurrence } : { at };
  }

  /**
   * @param {string} words
   * @returns {{ home: Form, places: Stretch[] }}
   */
  #count(words) {
    const places = this.#folded("shown").places(words);
    return places.length ? { home: "shown", places } : { home: "source", places: this.#folded("source").places(words) };
  }

  /**
   * A stretch that the other form does not have whole is found by its beginning.
   * @param {Stretch} stretch
   * @param {Form} from
   * @param {Form} to
   * @returns {Stretch | null}
   */
  #carry([start, end], from, to) {
    const found = this.#letters(from).carry([start, end], this.#letters(to), false);
    const half = (end - start) >> 1;
    return found ?? (half < FEWEST_LETTERS ? null : this.#carry([start, start + half], from, to));
  }
}

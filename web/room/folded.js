// A text with all that makes no difference to a quote set aside, which still knows where each character came from.

/** @typedef {[start: number, end: number]} Stretch */

/** These follow the engine's `quote.rs`, so that the page and the room count a quote's places alike. */
const GAP = /[\p{White_Space}|]/u;
const UNSEEN = /[*_`~[\]\\☐☑\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]|\ufe0e|\ufe0f/;
const QUOTATION_MARK = /["‘’‚‛“”„‟«»‹›「」『』ʼ′″]/;
const DASH = /[\u2010-\u2015\u2212]/;
const TYPOGRAPHIC = /[…\ufb00-\ufb06\uff01-\uff5e]/;
const CASED = /[\p{Lowercase}\p{Uppercase}]/u;

const LETTER = /[\p{L}\p{M}\p{N}]/u;
const ATTACHED = /^[\p{M}\u1160-\u11ff]/u;
/** Two letters of one word, in a script that sets spaces between its words. */
const IN_A_WORD =
  /^(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}])[\p{L}\p{M}\p{N}]['’]?(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}])[\p{L}\p{N}]/u;
/** How much on each side of a place tells it from its twins, and how many of the nearest twins are tried. */
const CONTEXT = 200;
const TWINS = 200;
const SPACE = 0x20;

/** @param {string} character */
function asQuoted(character) {
  const plain = character.normalize(TYPOGRAPHIC.test(character) ? "NFKD" : "NFD");
  if (GAP.test(plain)) return " ";
  if (UNSEEN.test(plain)) return "";
  return QUOTATION_MARK.test(plain) ? "'" : DASH.test(plain) ? "-" : plain;
}

/** @param {string} character */
export const asLetters = (character) => (LETTER.test(character) ? asQuoted(character) : "");

/** @param {string} plain */
const described = (plain) => ({ plain, cased: CASED.test(plain), attached: ATTACHED.test(plain) });

/**
 * @template {Uint16Array | Int32Array} T
 * @param {T} full
 * @param {new (length: number) => T} Kind
 */
function doubled(full, Kind) {
  const larger = new Kind(2 * full.length);
  larger.set(full);
  return larger;
}

export class Folded {
  /** Where in `text` each character of `plain` begins. */
  #origins;
  #fold;

  /**
   * @param {string} text
   * @param {(character: string) => string} fold Gives a space for a gap, which counts only between letters with case.
   */
  constructor(text, fold = asQuoted) {
    /** @type {{ plain: string, cased: boolean, attached: boolean }[]} By code point. */
    const known = [];
    // Typed arrays, since the largest draft has two million characters.
    let [units, origins] = [new Uint16Array(text.length + 1), new Int32Array(text.length + 1)];
    let [length, gap, afterCased] = [0, false, false];
    const add = (/** @type {number} */ unit, /** @type {number} */ origin) => {
      if (length === units.length) [units, origins] = [doubled(units, Uint16Array), doubled(origins, Int32Array)];
      units[length] = unit;
      origins[length++] = origin;
    };
    for (let offset = 0; offset < text.length; offset++) {
      const code = Number(text.codePointAt(offset));
      const { plain, cased, attached } = (known[code] ??= described(fold(String.fromCodePoint(code))));
      if (plain === " ") gap = true;
      else if (plain && !(plain === "-" && !gap && units[length - 1] === plain.charCodeAt(0))) {
        if (gap && afterCased && cased) add(SPACE, offset);
        for (let each = 0; each < plain.length; each++) add(plain.charCodeAt(each), offset);
        gap = false;
        if (!attached) afterCased = cased;
      }
      if (code > 0xffff) offset++;
    }
    this.text = text;
    this.plain = new TextDecoder("utf-16le").decode(units.subarray(0, length));
    this.#origins = origins.subarray(0, length);
    this.#fold = fold;
  }

  /**
   * Where these words stand: first as whole words, in their order, and then inside other words.
   * @param {string} words
   */
  places(words) {
    const wanted = new Folded(words, this.#fold).plain;
    const all = this.#find(wanted).map((at) => this.#stretch(at, wanted.length));
    const cuts = (/** @type {number} */ at) => at > 0 && IN_A_WORD.test(this.text.slice(at - 1, at + 2));
    const whole = all.map(([start, end]) => !cuts(start) && !cuts(end));
    return [...all.filter((_, index) => whole[index]), ...all.filter((_, index) => !whole[index])];
  }

  /**
   * Where a stretch of this text stands in another that is much like it.
   * @param {Stretch} stretch
   * @param {Folded} other
   * @param {boolean} isEdited Whether the words may have moved, or have gone and left a twin behind.
   */
  carry([start, end], other, isEdited) {
    const at = this.#index(start);
    const wanted = this.plain.slice(at, this.#index(end)).trimEnd();
    const from = wanted.startsWith(" ") ? at + 1 : at;
    const words = wanted.trimStart();
    const [here, there] = [this.#find(words), other.#find(words)];
    const sameCount = !isEdited && here.length === there.length;
    const found = sameCount ? there[here.indexOf(from)] : this.#likeliest(from, here, other, there, words.length);
    if (found === undefined || (isEdited && other.#likeliest(found, there, this, here, words.length) !== from))
      return null;
    return other.#stretch(found, words.length);
  }

  /**
   * The place of `there` whose surroundings are most like those of `at`, or else the nearest in order.
   * @param {number} at
   * @param {number[]} here
   * @param {Folded} other
   * @param {number[]} there
   * @param {number} length
   * @returns {number | undefined}
   */
  #likeliest(at, here, other, there, length) {
    const alike = (/** @type {number} */ own, /** @type {number} */ theirs, /** @type {number} */ step) => {
      let count = 0;
      while (count < CONTEXT && this.plain[own + count * step] === other.plain[theirs + count * step]) count++;
      return count;
    };
    const order = Math.min(here.indexOf(at), there.length - 1);
    const from = Math.max(order - TWINS, 0);
    const scored = there.slice(from, order + TWINS).map((place, index) => ({
      place,
      likeness: alike(at - 1, place - 1, -1) + alike(at + length, place + length, 1),
      distance: Math.abs(from + index - order),
    }));
    return scored.sort((a, b) => b.likeness - a.likeness || a.distance - b.distance)[0]?.place;
  }

  /**
   * Every place in `plain`, overlapping or not, by Knuth, Morris and Pratt: a refrain must not make it slow.
   * @param {string} wanted
   */
  #find(wanted) {
    const first = wanted ? this.plain.indexOf(wanted) : -1;
    if (first < 0) return [];
    const borders = [0];
    const extend = (/** @type {number} */ matched, /** @type {number} */ code) => {
      while (matched > 0 && wanted.charCodeAt(matched) !== code) matched = borders[matched - 1];
      return wanted.charCodeAt(matched) === code ? matched + 1 : 0;
    };
    for (let at = 1; at < wanted.length; at++) borders.push(extend(borders[at - 1], wanted.charCodeAt(at)));
    const found = [];
    for (let at = first, matched = 0; at < this.plain.length; at++) {
      matched = extend(matched, this.plain.charCodeAt(at));
      if (matched === wanted.length && !ATTACHED.test(this.plain.charAt(at + 1))) found.push(at + 1 - matched);
    }
    return found;
  }

  /** @param {number} offset In `text`. */
  #index(offset) {
    return firstWhere(this.#origins.length, (index) => this.#origins[index] >= offset);
  }

  /**
   * @param {number} at
   * @param {number} length
   * @returns {Stretch}
   */
  #stretch(at, length) {
    const last = this.#origins[at + length - 1];
    return [this.#origins[at], last + (Number(this.text.codePointAt(last)) > 0xffff ? 2 : 1)];
  }
}

/**
 * The first index below `count` from which on `holds` is true, or `count`.
 * @param {number} count
 * @param {(index: number) => boolean} holds
 */
export function firstWhere(count, holds) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

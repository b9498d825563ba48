// The client's wording for numbers, names, times and the server's codes.
import { attrs, el } from "./dom.js";

/** @import { Tone } from "./pieces.js" */

/**
 * @param {number} count
 * @param {string} one
 */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** @param {string} word */
export const capital = (word) => word.charAt(0).toUpperCase() + word.slice(1);

/**
 * Keeps a right-to-left name from reordering the sentence around it.
 * @param {string} name
 */
export const isolated = (name) => (/^[ -\u024f]*$/.test(name) ? name : `\u2068${name}\u2069`);

/** @param {string[]} names */
export function listed(names, most = 4) {
  const shown = names.length > most ? [...names.slice(0, most - 1), `${names.length - most + 1} others`] : names;
  return new Intl.ListFormat("en-GB").format(shown.map(isolated));
}

/** @param {number} ms */
export function span(ms) {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 90) return counted(seconds, "second");
  if (seconds < 90 * 60) return counted(Math.round(seconds / 60), "minute");
  if (seconds < 36 * 3600) return counted(Math.round(seconds / 3600), "hour");
  return counted(Math.round(seconds / 86400), "day");
}

const HOUR = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
const FULL = new Intl.DateTimeFormat(undefined, { dateStyle: "long", timeStyle: "long" });

/** @param {string} at */
export function clock(at) {
  const date = new Date(at);
  return (date.toDateString() === new Date().toDateString() ? HOUR : DAY).format(date);
}

/** @param {string} at */
export const time = (at) => attrs(el("time", clock(at)), { datetime: at, title: FULL.format(new Date(at)) });

/** @type {Record<Wire.Pattern, string>} */
export const PATTERNS = { "critique-circle": "Critique circle", "critic-loop": "Critic loop" };

/** @type {Record<Wire.Status, [string, Tone]>} */
export const STATUSES = {
  unanswered: ["Unanswered", "warn"],
  taken: ["Taken", "good"],
  declined: ["Declined", "bad"],
  noted: ["Noted", "plain"],
};

/** @type {Record<Wire.Escalation, string>} */
export const ESCALATIONS = {
  security: "A security blocker was raised.",
  round_limit: "The last allowed round failed.",
  budget: "The budget is spent.",
  stuck: "The same criterion failed twice in a row.",
  nothing_new: "The round found only what earlier rounds had found.",
  dispute: "A requirement is disputed.",
};

/** @type {Record<string, string>} */
export const ROLE_DUTIES = {
  convener: "keeps time and settles disputes",
  creator: "writes every draft",
  critic: "answers each draft once",
  checker: "reports the checks on each draft",
  observer: "reads along",
};

/** @type {Record<string, [string, string, Tone, string]>} */
const UNAPPROVED = {
  round_limit: ["Round limit reached", "The rounds ran out before everyone passed.", "warn", "limit"],
  stop: ["Stopped", "The convener stopped the run.", "plain", "stop"],
  timeout: ["Timed out", "The next draft did not come in time.", "bad", "clock"],
  ruling: ["Ended by ruling", "The convener ruled on it.", "warn", "flag"],
  abandoned: ["Abandoned", "The work was given up.", "plain", "stop"],
  switched: ["Switched", "The work moved to another pattern.", "plain", "stop"],
  final: ["Finished", "Nobody objected, but a critic did not pass or a MUST-FIX is still open.", "warn", "flag"],
  all_pass: ["Finished", "Those who answered passed, but a critic left or a MUST-FIX is still open.", "warn", "flag"],
};

/**
 * How a run ended, in words that cannot be mistaken for an approval unless it was one.
 * @param {Wire.End} end
 * @param {Wire.Pattern} pattern
 * @returns {{ label: string, why: string, tone: Tone, symbol: string }}
 */
export function ending(end, pattern) {
  const loop = pattern === "critic-loop";
  if (end.approved) {
    const why = loop ? `Draft ${end.draft} passed the gate.` : `Every critic passed draft ${end.draft}.`;
    return { label: loop ? "SHIP" : "Approved", why, tone: "good", symbol: "check" };
  }
  const [how, why, tone, symbol] = UNAPPROVED[end.reason] ?? ["Ended", "", "plain", "stop"];
  return { label: loop ? `NO-SHIP: ${how.toLowerCase()}` : `${how}, not approved`, why, tone, symbol };
}

/** @param {Wire.Member} member */
export function seatOrigin({ via, account }) {
  if (via === "account") return `Signed in as ${isolated(account ?? "an account")}`;
  return via === "invite" ? "Joined by invite; only they saw their link" : "Link issued to the convener";
}

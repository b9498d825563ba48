// Finds the visible field that a refusal is about.
//
// A field answers to its control's `name`, or to the API's keys that its `data-field` lists. Where several controls
// answer, as in a list of rows, it is the one whose value or `data-about` the refusal mentions. A control that may stay
// blank in a filled row is `data-optional`. A form's own check may name one box of one row, as `findings/0/text`.

/** @typedef {HTMLInputElement} Control */

const HOLDERS = "[data-field], .field, .choice, .check";

/** @param {Element} element A closed fold does not hide it, since a refusal opens the fold. */
export function isOffered(element) {
  if (element.closest("[hidden]")) return false;
  return !element.isConnected || getComputedStyle(element).display !== "none";
}

/** @param {Control} control */
const typed = (control) => (["radio", "checkbox"].includes(control.type) ? "" : (control.value ?? "").trim());

/**
 * What the form calls a field, without its "optional".
 * @param {Element} element A control, or what holds some.
 */
export function labelOf(element) {
  const caption = element.closest("label.field, fieldset")?.querySelector(":scope > span, :scope > legend");
  const words = [...(caption?.childNodes ?? [])].filter(({ nodeName }) => nodeName !== "EM");
  const label = element.getAttribute("aria-label") ?? words.map(({ textContent }) => textContent).join("");
  return label.replace("(optional)", "").trim();
}

/**
 * @param {string} message
 * @param {string | undefined} words
 */
function mentions(message, words) {
  if (!words) return false;
  const escaped = words.slice(0, 200).replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return new RegExp(`(?<![\\p{L}\\p{N}])${escaped}(?![\\p{L}\\p{N}])`, "u").test(message);
}

/** @param {Control} control */
function isBlank(control) {
  if (control.type === "radio") return !control.closest(HOLDERS)?.querySelector(":checked");
  if (control.type === "checkbox" || control.matches("[data-optional]") || typed(control)) return false;
  const row = control.closest(".row");
  const beside = /** @type {NodeListOf<Control> | undefined} */ (row?.querySelectorAll("input, textarea"));
  return !beside || [...beside].some(typed);
}

/**
 * @param {Control[]} all
 * @param {Wire.Refusal} refusal
 */
function culprit(all, { code, message, field }) {
  const about = all.filter((each) => mentions(message, each.closest("[data-about]")?.getAttribute("data-about") ?? ""));
  const controls = about.length ? about : all;
  if (controls.length === 1) return controls[0];
  if (code === "unfinished" || code.startsWith("missing_") || /\bblank\b/.test(message)) return controls.find(isBlank);
  const filled = controls.filter(typed);
  const quoted = /"(.+?)…?"|'(.)'/u.exec(message)?.slice(1).find(Boolean);
  const longest = Number(/(\d+) characters/.exec(message)?.[1] ?? Infinity);
  const texts = filled.filter(({ localName }) => localName !== "select");
  /** Of two rows that clash, the later one is at fault. */
  return (
    texts.findLast((each) => typed(each) === quoted) ??
    filled.findLast((each) => each.name === field && mentions(message, typed(each))) ??
    texts.findLast((each) => mentions(message, typed(each))) ??
    texts.find((each) => quoted && typed(each).includes(quoted)) ??
    texts.find((each) => [...typed(each)].length > longest) ??
    texts.find((each) => each.type === "number" && !(Number(each.value) > 0)) ??
    (texts.length === 1 ? texts[0] : undefined)
  );
}

/**
 * @param {Element} form
 * @param {Wire.Refusal} refusal
 * @returns {{ holder: Element, control?: Control } | null} The refusal stands after `holder`.
 */
export function findFault(form, refusal) {
  const key = CSS.escape(refusal.field ?? "");
  const [, list = "", row = "", box = ""] = /^(\w+)\/(\d+)\/(\w+)$/.exec(refusal.field ?? "") ?? [];
  const inRow = form.querySelectorAll(`row-list[name="${list}"] .row`)[Number(row)];
  if (inRow)
    return {
      holder: inRow.closest(HOLDERS) ?? inRow,
      control: /** @type {Control} */ (inRow.querySelector(`[name="${box}"]`)),
    };
  const listing = [...form.querySelectorAll(`[data-field~="${key}"]`)].filter(isOffered);
  const named = [...form.querySelectorAll(`[name="${key}"]`)].filter((each) => !each.closest("row-list"));
  const fields = listing.length ? listing : named.filter(isOffered);
  const within = (/** @type {Element} */ each) => [each, ...each.querySelectorAll("[name]")];
  const controls = /** @type {Control[]} */ (
    fields.flatMap(within).filter((each) => each.matches("input, textarea, select") && isOffered(each))
  );
  const control = culprit(controls, refusal);
  const holder = (control ?? (fields.length === 1 ? fields[0] : null))?.closest(HOLDERS);
  if (!holder) return null;
  return { holder: (control?.type === "radio" && control.closest("[data-field]")) || holder, control };
}

// Reads, restores and keeps what is in a form, and puts a refusal beside the field at fault.
import { attrs, el, said } from "./dom.js";
import { fold } from "./pieces.js";

/** @import { Notes } from "../net/notes.js" */
/** @typedef {Record<string, any>} Values Strings, booleans for checkboxes, and lists of values for a row-list. */

/**
 * The named controls of `root`, but not those inside its row lists.
 * @param {Element} root
 */
function controls(root) {
  const named = /** @type {NodeListOf<HTMLInputElement>} */ (root.querySelectorAll("[name]:not(button)"));
  return [...named].filter((each) => each.parentElement?.closest("row-list") === root.closest("row-list"));
}

/**
 * @param {ParentNode} root
 * @param {string} name
 */
export const control = (root, name) =>
  /** @type {HTMLInputElement} */ (root.querySelector(`[name="${CSS.escape(name)}"]`));

/** @param {Element} root */
export function readFields(root) {
  /** @type {Values} */
  const values = {};
  for (const each of controls(root)) {
    if (each.type === "checkbox") values[each.name] = each.checked;
    else if (each.type !== "radio" || each.checked) values[each.name] = each.value;
  }
  return values;
}

/**
 * @param {Element} root
 * @param {Values} values
 */
export function writeFields(root, values) {
  for (const each of controls(root).filter(({ name }) => Object.hasOwn(values, name))) {
    const value = values[each.name];
    if (each.type === "checkbox") each.checked = Boolean(value);
    else if (each.type === "radio") each.checked = each.value === value;
    else each.value = value ?? "";
  }
}

/**
 * Restores a form from its note, and from now on writes every change there.
 * @param {HTMLElement} form
 * @param {Notes} notes
 * @param {string} key
 */
export function keepFields(form, notes, key) {
  writeFields(form, notes.read(key) ?? {});
  form.addEventListener("input", () => notes.write(key, readFields(form)));
}

/** @param {Element} field Whose value a script has set, which the form must keep as if it were typed. */
export const edited = (field) => field.dispatchEvent(new Event("input", { bubbles: true }));

/** @param {string | undefined} text */
export const oneLine = (text) => text?.replace(/\s*[\r\n]\s*/g, " ").trim() || null;

/** @param {string | undefined} text */
export const eachLine = (text = "") => text.split("\n").flatMap((line) => line.trim() || []);

/**
 * An Enter that is not confirming an IME's candidate. Safari ends composition first, and then reports key code 229.
 * @param {KeyboardEvent} event
 */
export const isEnter = (event) => event.key === "Enter" && !event.isComposing && event.keyCode !== 229;

/**
 * @param {string} label
 * @param {HTMLElement} input
 * @param {string} [help]
 */
export const field = (label, input, help) => el("label.field", el("span", label), help && el("small", help), input);

/**
 * A box for one line of text, which wraps and grows.
 * @param {string} name
 */
export const lineBox = (name, placeholder = "") =>
  attrs(el("textarea.line"), { name, placeholder, rows: 1, dir: "auto" });

/**
 * @param {string} name
 * @param {[value: string | number, label: string][]} options
 */
export const select = (name, options) =>
  attrs(el("select", ...options.map(([value, label]) => new Option(label, String(value)))), { name });

/**
 * Radio buttons in a row, with none chosen: nothing is a pass by default.
 * @param {string} name
 * @param {string} label
 * @param {[value: string, label: string, tone: string][]} options
 */
export function choice(name, label, options) {
  const radios = options.map(([value, words, tone]) =>
    el(`label.${tone}`, attrs(el("input"), { type: "radio", name, value }), el("bdi", words)),
  );
  return attrs(el("div.choice", radios), { role: "radiogroup", "aria-label": label });
}

/** @param {Element} form */
export function clearRefusal(form) {
  form.querySelectorAll(".refusal").forEach((shown) => shown.remove());
  for (const invalid of form.querySelectorAll("[aria-invalid]")) {
    invalid.removeAttribute("aria-invalid");
    invalid.removeAttribute("aria-describedby");
  }
}

/** @param {Wire.Refusal} refusal */
export function refusalNote({ message, hint = "" }) {
  // A hint is a line of advice, a form to fill in as text, or the one and then the other.
  const [first, ...rest] = hint.split("\n\n");
  const [advice, form] = first.includes("\n") ? ["", hint] : [first, rest.join("\n\n")];
  const typed = form && fold("How to type it as text", () => said("pre", form));
  return attrs(el("div.refusal", el("p", el("strong", message)), advice && el("p", advice), typed), { role: "alert" });
}

let refusalsShown = 0;

/**
 * @param {Element} form
 * @param {Wire.Refusal} refusal
 */
export function showRefusal(form, refusal) {
  clearRefusal(form);
  const note = attrs(refusalNote(refusal), { id: `refusal-${++refusalsShown}` });
  const name = CSS.escape(refusal.field ?? "");
  const atFault = form.querySelector(`[data-field~="${name}"]`) ?? controls(form).find((c) => c.name === refusal.field);
  const holder = atFault?.closest("[hidden]") ? null : atFault?.closest("[data-field], .field, .choice");
  if (!atFault || !holder) {
    const buttons = [...form.querySelectorAll(".actions")].at(-1);
    if (buttons) buttons.before(note);
    else form.append(note);
  } else {
    holder.after(note);
    holder.closest("details")?.setAttribute("open", "");
    const input = atFault.matches("[name]") ? atFault : atFault.querySelector("textarea, input, select");
    if (input instanceof HTMLElement) attrs(input, { "aria-invalid": "true", "aria-describedby": note.id }).focus();
  }
  note.scrollIntoView({ block: "nearest" });
}

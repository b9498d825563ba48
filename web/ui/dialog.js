// Dialogs and toasts, and forms that wait for the server's answer.
import { Refused, asRefusal } from "../net/api.js";
import { attrs, button, el, icon } from "./dom.js";
import { clearRefusal, invalidField, isEnter, readFields, showRefusal } from "./fields.js";
import { keepFields } from "./keep.js";
import { actions } from "./pieces.js";
import { inFormWords } from "./refusal-words.js";

/** @import { Child } from "./dom.js" */
/** @import { Values } from "./fields.js" */
/** @import { Notes } from "../net/notes.js" */

const TOAST_MS = 4000;

/**
 * Says something briefly. A warning stays until it is dismissed.
 * @param {string} words
 */
export function toast(words, { stays = false } = {}) {
  const shown = el("div.toast", el("span", words));
  const dismiss = () => shown.remove();
  if (stays) shown.append(attrs(button(icon("cross"), dismiss, ".quiet.square"), { "aria-label": "Dismiss" }));
  else setTimeout(dismiss, TOAST_MS);
  document.getElementById("toasts")?.append(shown);
}

/**
 * Runs an action that has no form in which to show its refusal.
 * @param {() => Promise<unknown>} action
 */
export const attempt = (action) =>
  action().catch((error) => {
    const { message, advice } = inFormWords(asRefusal(error));
    toast(`${message} ${advice}`.trim(), { stays: true });
  });

/**
 * Runs `action` when the form is submitted, once at a time, and shows what it throws as a refusal.
 * @param {HTMLElement} form
 * @param {(values: Values, submitter: HTMLElement | null) => unknown} action
 */
export function onSubmit(form, action) {
  form.setAttribute("novalidate", "");
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    clearRefusal(form);
    try {
      const invalid = invalidField(form);
      if (invalid) throw new Refused(invalid);
      await action(readFields(form), event.submitter);
    } catch (error) {
      showRefusal(form, asRefusal(error));
    } finally {
      form.ariaBusy = null;
    }
  });
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.target instanceof HTMLElement)) return;
    const submits = event.ctrlKey || event.metaKey;
    if (!isEnter(event)) {
      if (!event.isComposing && event.target.matches("input, textarea")) event.preventDefault();
    } else if (submits || event.target.matches(".line")) {
      event.preventDefault();
      if (submits) /** @type {HTMLFormElement} */ (form).requestSubmit();
    }
  });
}

/**
 * @param {string} title
 * @param {Child} content
 * @param {Element} [owner] The dialog goes when this does.
 */
export function openDialog(title, content, owner = document.body) {
  const dialog = document.createElement("dialog");
  const cross = button(icon("cross"), () => dialog.close(), ".quiet.square.dismiss");
  dialog.append(el("h2", title), el("div.stack", content), attrs(cross, { "aria-label": "Close" }));
  dialog.ariaLabel = title;
  dialog.addEventListener("close", () => dialog.remove());
  owner.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * A dialog with a form, which closes once `action` has succeeded.
 * @param {object} question
 * @param {string} question.title
 * @param {Child} question.content
 * @param {string} question.confirm
 * @param {(values: Values) => unknown} question.action
 * @param {string} [question.cancel]
 * @param {boolean} [question.danger]
 * @param {[Notes, string]} [question.keep] Where what is typed outlives the page, until the dialog is closed.
 * @param {Element} [question.owner]
 */
export function ask({ title, content, confirm, action, cancel = "Cancel", danger, keep, owner }) {
  const buttons = actions(
    button(cancel, () => dialog.close()),
    el(danger ? "button.danger" : "button.primary", confirm),
  );
  const form = el("form.stack", content, buttons);
  if (keep) keepFields(form, ...keep);
  onSubmit(form, async (values) => {
    await action(values);
    dialog.close();
  });
  const dialog = openDialog(title, form, owner);
  dialog.addEventListener("close", () => keep?.[0].drop(keep[1]));
  return dialog;
}

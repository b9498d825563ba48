// The box for chat and for forms typed as plain text, with the messages that have not gone yet.
import { onSubmit } from "../ui/dialog.js";
import { button, el, parts, redraw, said, template } from "../ui/dom.js";
import { clearRefusal, control, edited, isEnter, isInSight, showRefusal, typedRefusalNote } from "../ui/fields.js";
import { keepFields } from "../ui/keep.js";
import { actions } from "../ui/pieces.js";

/** @import { Room } from "./room.js" */
/** @import { Letter } from "../net/outbox.js" */

const BOX = template(`
  <div class="pending" data-part="pending" aria-live="polite"></div>
  <form class="stack tight" data-part="form" data-typed>
    <input type="hidden" name="about">
    <div class="send" data-field="text">
      <textarea name="text" rows="1" dir="auto" aria-label="Message"></textarea>
      <button>Send</button>
    </div>
  </form>`);

/** On a touch keyboard Enter makes a new line, since there is no Shift+Enter. */
const HAS_KEYBOARD = matchMedia("(hover: hover)");

/** @param {Room} room */
export function messageBox(room) {
  const box = el("div.message-box", BOX());
  const { form, pending } = parts(box);
  const [text, about] = [control(form, "text"), control(form, "about")];
  const { outbox, notes } = room;

  // Text that may be an answer is tied to the wait in which it was begun, so that it cannot land on a later one.
  const presentWait = () => (room.awaited || !room.view.can.chat ? String(room.view.turn.about) : "");
  text.addEventListener("input", () => (about.value = text.value ? about.value || presentWait() : ""));
  keepFields(form, notes, "message");

  text.addEventListener("keydown", (event) => {
    if (!isEnter(event) || event.shiftKey || event.ctrlKey || event.metaKey || !HAS_KEYBOARD.matches) return;
    event.preventDefault();
    text.form?.requestSubmit();
  });
  onSubmit(form, () => {
    if (!text.value.trim()) return;
    outbox.send({ text: text.value, about: Number(about.value || presentWait()) || undefined });
    text.value = about.value = "";
    notes.drop("message");
  });

  /** @param {Letter} letter */
  const takeBack = (letter) => {
    text.value = [text.value, letter.post.text].filter(Boolean).join("\n");
    // Words that were meant for one wait stay tied to it, unless they come back because it has passed.
    if (!letter.refusal) about.value ||= String(letter.post.about ?? "");
    edited(text);
    outbox.takeBack(letter);
    clearRefusal(form);
  };

  /** @param {Letter} letter */
  const waiting = (letter) => {
    const words = said("p", letter.post.text);
    if (!letter.refusal && !outbox.delay) return el("div.letter", words, el("p.muted", "Sending…"));
    const why = letter.refusal ? typedRefusalNote(letter.refusal) : el("p.muted", "Waiting to send…");
    const edit = button("Edit", () => takeBack(letter), ".small");
    const discard = button("Discard", () => outbox.remove(letter), ".small.quiet");
    return el("div.letter", words, why, actions(edit, discard));
  };

  room.watch(() => {
    text.placeholder = room.view.can.chat ? "Write to the room" : "Chat is paused. A typed form still works.";
    const refused = outbox.letters.find(({ note, refusal }) => !note && refusal);
    if (refused?.refusal && !text.value && refused.refusal.code !== "stale_draft" && isInSight(form)) {
      takeBack(refused);
      showRefusal(form, { ...refused.refusal, field: "text" });
    }
    const letters = outbox.letters.filter(({ note }) => !note);
    redraw(pending, [letters.map(({ key, refusal }) => [key, refusal]), outbox.delay], () => letters.map(waiting));
  });
  return box;
}

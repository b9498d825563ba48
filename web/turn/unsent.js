// Answers whose wait passed before they were sent. They are kept and shown, and never sent to the next wait unasked.
import { openDialog } from "../ui/dialog.js";
import { button, el, said } from "../ui/dom.js";
import { copyButton } from "../ui/hand-over.js";
import { actions, notice } from "../ui/pieces.js";
import { answerNote } from "./answer-form.js";

/** @import { Notes } from "../net/notes.js" */
/** @import { Room } from "../room/room.js" */
/** @import { Values } from "../ui/fields.js" */

/** Fields that hold a choice and no words. They are never carried over: a pass is given anew, on the new draft. */
const CHOICES = /^(stance|result|verdict|ruling|severity|score)\b/;
const LONGEST_SHOWN = 20_000;

/** @type {Record<string, string>} */
const NOUNS = {
  critique: "answer to",
  draft: "text for",
  evidence: "check of",
  bridge: "directives for",
  rule: "ruling on",
};

/**
 * @param {Values} values
 * @returns {string}
 */
function inWords(values) {
  const lines = Object.entries(values).flatMap(([name, value]) => {
    if (Array.isArray(value)) return value.map(inWords);
    if (typeof value !== "string" || !value.trim() || CHOICES.test(name)) return [];
    const label = name
      .replace(/[_:]\d$/, "")
      .replace("_", "-")
      .replace(":", " for ");
    return name === "body" ? value : `${label.replace(/^\S+/, (word) => word.toUpperCase())}: ${value}`;
  });
  return lines.filter(Boolean).join("\n");
}

/**
 * Puts the words of an unsent answer into the form of the present turn, unless that form has been begun.
 * @param {Room} room
 * @param {string} name
 * @param {Values} values
 */
function reuse(room, name, values) {
  const [, , action, , ...subject] = name.split("/");
  const target = answerNote(room.view.turn, subject.join("/"));
  if (room.view.turn.action !== action || inWords(room.notes.read(target) ?? {})) return null;
  return () => {
    room.notes.write(target, Object.fromEntries(Object.entries(values).filter(([field]) => !CHOICES.test(field))));
    room.dispatchEvent(new Event("restored"));
    room.show({ pane: "turn" });
  };
}

/**
 * @param {Notes} notes
 * @param {(name: string) => boolean} hasPassed
 * @param {() => void} changed
 * @param {Room} [room] Left out where the seat no longer opens.
 */
export function unsentAnswers(notes, hasPassed, changed, room) {
  return notes
    .names("answer/")
    .filter(hasPassed)
    .flatMap((name) => {
      const values = notes.read(name) ?? {};
      const letter = room?.outbox.letterFrom(name);
      const text = inWords(values);
      if (!text && !letter) return [];
      const [, , action, draft] = name.split("/");
      const discard = () => {
        if (letter) room?.outbox.remove(letter);
        notes.drop(name);
        changed();
      };
      const show = () => {
        const restore = room && reuse(room, name, values);
        const finish = (/** @type {(() => void) | null} */ first) => () => [first?.(), discard(), dialog.close()];
        const dialog = openDialog("Not sent", [
          el("p", "The room moved on before this was posted, so it has not been sent."),
          said("pre", text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text),
          actions(
            button("Discard", finish(null), ".quiet"),
            copyButton("Copy", () => text),
            restore && button("Use it for this turn", finish(restore), ".primary"),
          ),
        ]);
      };
      const what = `Your ${NOUNS[action] ?? "answer to"} ${Number(draft) ? `draft ${draft}` : "an earlier turn"}`;
      if (!text)
        return notice("warn", `${what} came too late, and was not posted. `, button("Dismiss", discard, ".small"));
      return notice("warn", `${what} was not sent, and is kept. `, button("Show it", show, ".small"));
    });
}

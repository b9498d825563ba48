// The creator's call for the end, with the chance to decline what is still owed an answer.
import { withCode } from "../room/inline-code.js";
import { ask } from "../ui/dialog.js";
import { el, said } from "../ui/dom.js";
import { field, lineBox, oneLine, select, writeFields } from "../ui/fields.js";
import { who } from "../ui/pieces.js";
import { answerNote } from "./answer-form.js";

/** @import { Room } from "../room/room.js" */

/** @param {Room} room */
export function callFinal(room) {
  const { can, ledger, turn } = room.view;
  const owed = ledger.filter(({ id }) => turn.owed?.includes(id));
  const drafts = select(
    "draft",
    can.final.toReversed().map((draft) => [draft, `Draft ${draft}`]),
  );
  const reasons = owed.map(({ critic, must_fix }) =>
    el(
      "label.field",
      el("span", "Why you decline ", who(critic), el("em", "optional")),
      said("small", withCode(must_fix)),
      lineBox(`reason:${critic}`),
    ),
  );
  const explains = "The critics get one last round to object. If nobody does, the run ends with this draft.";
  const content = el("div.stack", el("p", explains), field("Finish with", drafts), reasons);
  const begun = room.notes.read(answerNote(turn)) ?? {};
  const declined = owed.filter(({ critic }) => begun[`stance:${critic}`] === "declined");
  writeFields(
    content,
    Object.fromEntries(declined.map(({ critic }) => [`reason:${critic}`, begun[`reason:${critic}`]])),
  );
  ask({
    title: "Call FINAL",
    content,
    confirm: "Call FINAL",
    keep: [room.notes, `dialog/final/${turn.about}`],
    action(values) {
      const answers = owed.map(({ critic }) => ({
        to: critic,
        took: false,
        text: oneLine(values[`reason:${critic}`]),
      }));
      return room.act(
        "final",
        { draft: Number(values.draft), answers: answers.filter(({ text }) => text) },
        turn.about,
      );
    },
  });
}

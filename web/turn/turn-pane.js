// Holds the form for this member's turn. A form is made for one wait, and is never redrawn while that wait lasts.
import { attrs, el, fill } from "../ui/dom.js";
import { select } from "../ui/fields.js";
import { critiqueForm } from "./critique-form.js";
import { draftForm } from "./draft-form.js";
import { bridgeForm, evidenceForm, rulingForm } from "./gate-forms.js";
import { verdictForm } from "./verdict-form.js";

/** @import { Room } from "../room/room.js" */
/** @import { AnswerForm } from "./answer-form.js" */

/**
 * @param {Room} room
 * @param {string} subject The part or the check, where a turn has several.
 * @returns {AnswerForm | null}
 */
function formFor(room, subject) {
  switch (room.view.turn.action) {
    case "draft":
      return draftForm(room, subject);
    case "critique":
      return room.view.pattern === "critic-loop" ? verdictForm(room) : critiqueForm(room);
    case "evidence":
      return evidenceForm(room, subject);
    case "bridge":
      return bridgeForm(room);
    case "rule":
      return rulingForm(room);
    default:
      return null;
  }
}

export class TurnPane extends HTMLElement {
  #room;
  #made = "";
  #subject = "";

  /** @param {Room} room */
  constructor(room) {
    super();
    this.#room = room;
    room.addEventListener("restored", () => {
      this.#made = "";
      this.#draw();
    });
    room.watch(() => this.#draw());
  }

  #draw() {
    const room = this.#room;
    const { action, about, parts, checks } = room.view.turn;
    // A critic needs only the view. The other forms draw on the entries that led to this wait.
    const ready = action === "critique" || room.entries.length >= about;
    const subjects = parts?.map(({ name }) => name) ?? checks ?? [];
    if (!subjects.includes(this.#subject)) this.#subject = subjects[0] ?? "";
    const made = JSON.stringify([ready, action, about, this.#subject]);
    if (made !== this.#made) {
      this.#made = made;
      fill(this, el("div.scroll.stack", el("div.subjects"), ready && formFor(room, this.#subject)));
    }
    this.#offer(subjects);
  }

  /** @param {string[]} subjects */
  #offer(subjects) {
    const holder = /** @type {HTMLElement} */ (this.querySelector(".subjects"));
    if (holder.querySelectorAll("option").length === subjects.length) return;
    const picker = /** @type {HTMLSelectElement} */ (
      select(
        "subject",
        subjects.map((name) => [name, name]),
      )
    );
    picker.value = this.#subject;
    picker.addEventListener("change", () => {
      this.#subject = picker.value;
      this.#draw();
      this.querySelector("select")?.focus();
    });
    fill(holder, subjects.length > 1 && attrs(picker, { "aria-label": "What to post now" }));
  }
}

customElements.define("turn-pane", TurnPane);

// What every form for a turn shares: it keeps what is typed, echoes its wait, and stays until the server has answered.
import { Refused } from "../net/api.js";
import { card, saying } from "../room/cards.js";
import { askWithLine } from "../room/convening.js";
import { ask, onSubmit } from "../ui/dialog.js";
import { attrs, button, el, fill, said } from "../ui/dom.js";
import { keepFields, readFields, showRefusal } from "../ui/fields.js";
import { notice } from "../ui/pieces.js";

/** @import { Room } from "../room/room.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Values } from "../ui/fields.js" */
/**
 * @typedef {object} Answer
 * @property {Child} content The fields, with their buttons last.
 * @property {(values: Values, pressed: string) => Wire.Post} compose `pressed` is the value of the submit button.
 * @property {string} [subject] The part or the check that it is for.
 * @property {string} [previewed] What the post is called, if it is previewed first: a critic has only one.
 */

/**
 * @param {Wire.Turn} turn
 * @param {string} subject
 */
export const answerNote = ({ about, action, draft }, subject = "") =>
  `answer/${about}/${action}/${draft ?? 0}/${subject}`;

export class AnswerForm extends HTMLElement {
  /** Ends when the form leaves the page. */
  life = new AbortController();
  #room;
  #note;
  #fields;
  #status = attrs(el("div.sending"), { role: "status" });

  /**
   * @param {Room} room
   * @param {Answer} answer
   */
  constructor(room, { content, compose, subject, previewed }) {
    super();
    const { about } = room.view.turn;
    this.#room = room;
    this.#note = answerNote(room.view.turn, subject);
    this.#fields = /** @type {HTMLFieldSetElement} */ (el("fieldset.stack", content));
    this.form = attrs(el("form.stack", this.#fields, this.#status), { novalidate: "" });
    this.append(this.form);
    keepFields(this.form, room.notes, this.#note);
    onSubmit(this.form, (values, submitter) => {
      const post = { ...compose(values, submitter?.getAttribute("value") ?? ""), about };
      return previewed ? this.#preview(post, previewed) : this.#send(post);
    });
    room.addEventListener("change", () => this.#follow(), { signal: this.life.signal });
  }

  connectedCallback() {
    this.#follow();
  }

  disconnectedCallback() {
    this.life.abort();
  }

  /** @param {Wire.Post} post */
  #send(post) {
    const { notes, outbox } = this.#room;
    if (outbox.letterFrom(this.#note)) return;
    // Even a bare PASS gets a note, by which its author is told if it comes too late.
    notes.write(this.#note, readFields(this.form));
    outbox.send(post, this.#note);
    this.#follow();
  }

  /**
   * @param {Wire.Post} post
   * @param {string} what
   */
  async #preview(post, what) {
    const room = this.#room;
    const understood = await room.call("POST", "/preview", post).catch((error) => {
      if (error instanceof Refused && error.passing) return null;
      throw error;
    });
    const content = saying(understood ?? post) ?? { body: said("pre", understood?.text) };
    const warnings = /** @type {Wire.Warning[]} */ (understood?.warnings ?? []).map(({ message }) => message);
    if (!understood) warnings.push("The server cannot check it just now. It is sent when the connection returns.");
    if (!this.isConnected) return;
    ask({
      title: `Post this ${what}?`,
      content: [
        card(room.view.you.name, content),
        ...warnings.map((warning) => notice("warn", warning)),
        el("p.muted", `You have one ${what} in this round, and it cannot be edited afterwards.`),
      ],
      cancel: "Keep editing",
      confirm: `Post ${what}`,
      action: () => this.#send(post),
      owner: this,
    });
  }

  #follow() {
    const { outbox } = this.#room;
    const letter = outbox.letterFrom(this.#note);
    // After the ack the form stays locked, until the view that ends its turn has come.
    if (!letter) return;
    this.#fields.disabled = !letter.refusal;
    const words = outbox.delay ? `${outbox.delay} Your answer is kept, and will be sent by itself.` : "Sending…";
    if (letter.refusal) {
      fill(this.#status);
      showRefusal(this.form, letter.refusal);
      outbox.remove(letter);
    } else if (!this.#status.textContent.startsWith(words)) {
      const takeBack = () => {
        outbox.remove(letter);
        this.#fields.disabled = false;
        fill(this.#status);
      };
      fill(this.#status, notice("accent", `${words} `, outbox.delay && button("Keep editing", takeBack, ".small")));
      this.#status.scrollIntoView({ block: "nearest" });
    }
  }
}

customElements.define("answer-form", AnswerForm);

/** @param {Room} room */
export function abstainButton(room) {
  const { can, turn } = room.view;
  const explains = "You keep your seat and are recorded as absent from this round. That never counts as a pass.";
  const question = { title: "Sit this round out?", explains, label: "Reason (optional)", confirm: "Sit it out" };
  const abstain = () => askWithLine(room, question, "abstain", "reason", {}, turn.about);
  return can.abstain && button("Sit this round out", abstain, ".quiet.small.abstain");
}

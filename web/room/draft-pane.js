// The draft, for reading: any draft of any run, rendered, as source or compared, with the critics' quotes marked.
import { asRefusal } from "../net/api.js";
import { attrs, button, el, fill, icon, link, parts, redraw, said, template } from "../ui/dom.js";
import { control, refusalNote } from "../ui/fields.js";
import { copyButton, download } from "../ui/hand-over.js";
import { patternOf } from "../ui/patterns.js";
import { actions, empty, notice } from "../ui/pieces.js";
import { diffBlocks, pour, renderedBlocks, sourceBlocks } from "./prose.js";
import { markQuotes, quoteFor } from "./quotes.js";

/** @import { Place, Room } from "./room.js" */

/** A selection counts once it has stopped growing. */
const SELECTION_SETTLES_MS = 250;

const PANE = template(`
  <div class="toolbar" data-part="toolbar">
    <select name="draft" aria-label="Draft to show"></select>
    <div class="choice" role="radiogroup" aria-label="How to show it">
      <label><input type="radio" name="mode" value="read" checked>Read</label>
      <label data-part="changes"><input type="radio" name="mode" value="changes">Changes</label>
      <label><input type="radio" name="mode" value="source">Source</label>
    </div>
    <select name="since" aria-label="Draft to compare with"></select>
    <div class="actions when-wide" data-part="buttons"></div>
  </div>
  <div class="scroll" data-part="scroll" tabindex="0" role="group" aria-label="The draft’s text">
    <div class="sheet"><div data-part="above" class="stack"></div><div data-part="text"></div></div>
  </div>
  <button type="button" class="primary point" data-part="point" hidden>Point your MUST-FIX at these words</button>`);

/**
 * @param {Wire.DraftText} draft
 * @param {string} title The room's.
 * @param {boolean} prominent
 */
export function draftButtons({ draft, text }, title, prominent) {
  if (text === null) return [];
  const classes = prominent ? "" : ".quiet.small";
  const save = () => download(new Blob([text], { type: "text/markdown" }), `${title} draft ${draft}`, "md");
  const copy = copyButton(prominent ? `Copy draft ${draft}` : "Copy", () => text, classes);
  return [copy, button([icon("download"), "Download"], save, classes)];
}

/** @param {string} label */
const linkedLabel = (label) =>
  label
    .split(/(https?:\/\/\S+)/)
    .map((piece, index) =>
      index % 2 ? attrs(link(piece, piece), { target: "_blank", rel: "noopener noreferrer" }) : piece,
    );

export class DraftPane extends HTMLElement {
  #room;
  #ui;
  /** The draft on show, as `run/number`, and the one that the room is at. */
  #chosen = "";
  #current = "";
  #since = 0;
  /** What has been asked of the server, and what is marked in the answer. */
  #showing = "";
  #marked = "";
  #failedWhileAway = false;
  /** A creator's page opens with the editor over this pane, and a long draft loading under it would slow it down. */
  #covered;
  #loading = Promise.resolve();
  /** @type {HTMLElement | null} */
  #prose = null;
  #ownQuote = "";
  #selected = "";
  #life = new AbortController();

  /** @param {Room} room */
  constructor(room) {
    super();
    this.#room = room;
    this.#covered = room.view.turn.action === "draft";
    this.append(PANE());
    const ui = (this.#ui = parts(this));
    ui.toolbar.addEventListener("change", ({ target }) => {
      if (target === control(this, "draft")) this.#choose(control(this, "draft").value);
      if (target === control(this, "since")) this.#since = Number(control(this, "since").value);
      this.#draw();
    });
    ui.text.addEventListener("click", ({ target }) => {
      const seq = target instanceof HTMLElement && Number(target.dataset.seq);
      if (seq && getSelection()?.isCollapsed) room.show({ pane: "conversation", seq });
    });
    ui.point.addEventListener("click", () => {
      ui.point.hidden = true;
      room.show({ pane: "turn", quote: this.#selected });
    });
    room.onShow(null, (place) => {
      this.#covered &&= place.pane === "turn";
      if (place.pane === "draft") this.#goTo(place);
      this.#draw();
    });
    room.addEventListener("pointed", (event) => {
      this.#ownQuote = /** @type {CustomEvent<string>} */ (event).detail;
      this.#mark();
    });
    room.watch(() => this.#draw());
  }

  connectedCallback() {
    let timer = 0;
    const settle = () => {
      clearTimeout(timer);
      timer = setTimeout(() => this.#readSelection(), SELECTION_SETTLES_MS);
    };
    document.addEventListener("selectionchange", settle, { signal: this.#life.signal });
  }

  disconnectedCallback() {
    this.#life.abort();
  }

  /** @param {string} draft */
  #choose(draft, mode = "") {
    this.#chosen = draft;
    this.#since = 0;
    if (mode) /** @type {HTMLInputElement} */ (this.querySelector(`[value=${mode}]`)).checked = true;
  }

  /** @param {Place} place */
  async #goTo({ run, draft, changes, seq }) {
    if (!draft) return;
    this.#draw();
    this.#choose(`${run}/${draft}`, changes ? "changes" : "read");
    this.#draw();
    await this.#loading;
    const mark = seq && this.querySelector(`mark[data-seq="${seq}"]`);
    if (!mark) return;
    mark.scrollIntoView({ block: "center" });
    mark.animate({ outlineColor: ["currentColor", "transparent"] }, 1600);
  }

  /** Every whole draft of the record, as `run/number`. */
  #drafts() {
    const { entries, view } = this.#room;
    const earlier = entries.flatMap((entry) =>
      !entry.sealed && entry.kind === "draft" && entry.run < view.run && (!entry.data.part || entry.data.whole)
        ? `${entry.run}/${entry.data.draft}`
        : [],
    );
    return [...earlier, ...view.drafts.map(({ draft }) => `${view.run}/${draft}`)];
  }

  #draw() {
    const { view, standing } = this.#room;
    this.#covered &&= view.turn.action === "draft";
    if (this.#covered) return;
    const ui = this.#ui;
    const number = view.end?.draft ?? view.under_review ?? view.drafts.at(-1)?.draft;
    const current = number ? `${view.run}/${number}` : "";
    if (current !== this.#current) this.#choose((this.#current = current), "read");
    const drafts = this.#drafts();
    const [run, draft] = this.#chosen.split("/").map(Number);
    const others = drafts
      .filter((each) => each.startsWith(`${run}/`) && each !== this.#chosen)
      .map((each) => +each.split("/")[1]);
    const since = this.#since || (others.includes(draft - 1) ? draft - 1 : others[0]);
    if (!others.length && this.querySelector("[value=changes]:checked")) this.#choose(this.#chosen, "read");
    const mode = /** @type {HTMLInputElement} */ (this.querySelector("[name=mode]:checked")).value;

    const nameOf = (/** @type {string} */ each) =>
      each.startsWith(`${view.run}/`) ? `Draft ${each.split("/")[1]}` : `Run ${each.replace("/", ", draft ")}`;
    const [picker, base] = [control(this, "draft"), control(this, "since")];
    redraw(picker, [drafts, view.run], () => drafts.map((each) => new Option(nameOf(each), each)));
    redraw(base, others, () => others.map((each) => new Option(`against draft ${each}`, String(each))));
    [picker.value, base.value] = [this.#chosen, String(since)];
    ui.toolbar.hidden = !drafts.length;
    ui.changes.hidden = !others.length;
    base.hidden = mode !== "changes";

    const elsewhere = current !== "" && this.#chosen !== current;
    const back = () => this.#goTo({ pane: "draft", run: view.run, draft: number });
    redraw(ui.above, [view.settings.brief, elsewhere && current], () => [
      view.settings.brief && el("div.brief", el("h2.eyebrow", "Brief"), said("p", view.settings.brief)),
      elsewhere && notice("warn", `The room is at draft ${number}. `, button("Go there", back, ".small")),
    ]);

    const showing = `${this.#chosen} ${mode} ${mode === "changes" ? since : ""}`;
    if (showing !== this.#showing || (this.#failedWhileAway && standing === "live")) {
      this.#showing = showing;
      this.#loading = this.#load(run, draft, mode, since);
    }
    this.#mark();
  }

  /**
   * @param {number} run
   * @param {number} draft
   * @param {string} mode
   * @param {number} since
   */
  async #load(run, draft, mode, since) {
    const [room, ui, showing] = [this.#room, this.#ui, this.#showing];
    [this.#prose, this.#marked, this.#failedWhileAway] = [null, "", false];
    if (!draft) return fill(ui.text, empty("page", "No draft yet", "It will appear here as soon as it is posted."));
    fill(ui.text, el("p.loading", "Loading…"));
    try {
      const diff = mode === "changes" ? room.call("GET", `/diff?run=${run}&from=${since}&to=${draft}`) : null;
      const [text, compared] = await Promise.all([room.draftText(run, draft), diff]);
      if (showing !== this.#showing) return;
      const prose = el(mode === "read" ? "div.prose" : `div.lines.${mode}`);
      fill(ui.buttons, draftButtons(text, room.view.title, false));
      const label = text.label && said(text.text === null ? "p.lead" : "p.label", linkedLabel(text.label));
      fill(ui.text, label, text.text === null && el("p.muted", "This draft has no text here, only its label."), prose);
      ui.scroll.scrollTop = 0;
      const blocks = mode === "read" ? renderedBlocks(text.html ?? []) : sourceBlocks(text.text ?? "");
      await pour(prose, compared ? diffBlocks(compared.spans) : blocks);
      if (showing !== this.#showing) return;
      if (!compared) this.#prose = prose;
      this.#mark();
    } catch (error) {
      if (showing !== this.#showing) return;
      this.#failedWhileAway = room.standing !== "live";
      const again = () => (this.#loading = this.#load(run, draft, mode, since));
      fill(ui.text, refusalNote(asRefusal(error)), actions(button("Try again", again)));
    }
  }

  #mark() {
    const { view, awaited } = this.#room;
    const quotes = view.ledger.flatMap(({ at, draft, seq, critic, must_fix }) =>
      at && this.#chosen === `${view.run}/${draft}` ? { quote: at, seq, title: `${critic}: ${must_fix}` } : [],
    );
    const own = awaited && this.#chosen === this.#current && this.#ownQuote;
    if (own) quotes.push({ quote: own, seq: 0, title: "Your MUST-FIX" });
    // Marking would take away a selection that is still being made.
    const selecting = this.#selection() !== "";
    const marked = JSON.stringify(quotes);
    if (!this.#prose || selecting || marked === this.#marked) return;
    this.#marked = marked;
    markQuotes(this.#prose, quotes);
  }

  #selection() {
    const selection = getSelection();
    const inText = selection && [selection.anchorNode, selection.focusNode].every((end) => this.#ui.text.contains(end));
    return inText ? selection.toString().trim() : "";
  }

  #readSelection() {
    const { view } = this.#room;
    const critiques = view.turn.action === "critique" && patternOf(view.pattern).quotes;
    const words = critiques && this.#chosen === this.#current ? this.#selection() : "";
    this.#ui.point.hidden = !words;
    if (!words) return this.#mark();
    this.#selected = quoteFor(words);
    this.#room.dispatchEvent(new CustomEvent("selected", { detail: this.#selected }));
  }
}

customElements.define("draft-pane", DraftPane);

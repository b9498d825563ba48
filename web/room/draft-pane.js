// The draft, for reading: any draft of any run, rendered, as source or compared, with the critics' quotes marked.
import { asRefusal } from "../net/api.js";
import { tab } from "../net/shelf.js";
import { attrs, button, el, fill, icon, link, parts, redraw, said, template } from "../ui/dom.js";
import { control, refusalNote } from "../ui/fields.js";
import { copyButton, download } from "../ui/hand-over.js";
import { patternOf } from "../ui/patterns.js";
import { actions, empty, notice } from "../ui/pieces.js";
import { quoteFor } from "./places.js";
import { diffBlocks, pour, renderedBlocks, sourceBlocks } from "./prose.js";
import { Quotes } from "./quotes.js";
import { isReadOn, positionIn, returnTo } from "./reading-position.js";

/** @import { Quote } from "./places.js" */
/** @import { Place, Room } from "./room.js" */

/** A selection counts once it has stopped growing. */
const SELECTION_SETTLES_MS = 250;

const PANE = template(`
  <div class="scroll" data-part="scroll" tabindex="0" role="group" aria-label="The draft’s text">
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
  /** @type {{ prose: HTMLElement, quotes: Quotes | null } | null} The draft, once all of it is on the page. */
  #whole = null;
  /** @type {Quote | null} */
  #ownQuote = null;
  /** @type {Quote | undefined} */
  #selected;
  /** Where this tab was before it was reloaded, until it is back there. */
  #left;
  #life = new AbortController();

  /** @param {Room} room */
  constructor(room) {
    super();
    this.#room = room;
    this.#covered = room.view.turn.action === "draft";
    this.#left = tab.get(`reading/${room.view.id}`);
    this.append(PANE());
    const ui = (this.#ui = parts(this));
    ui.toolbar.addEventListener("change", ({ target }) => {
      this.#left = null;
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
    ui.text.addEventListener("unfolded", () => {
      this.#marked = "";
      this.#mark();
    });
    ui.scroll.addEventListener("scroll", () => {
      this.classList.toggle("read-on", isReadOn(ui.scroll, this.classList.contains("read-on")));
      this.#keepPlace();
    });
    room.onShow(null, (place) => {
      this.#covered &&= place.pane === "turn";
      if (place.pane === "draft") this.#goTo(place);
      this.#draw();
    });
    room.addEventListener("pointed", (event) => {
      this.#ownQuote = /** @type {CustomEvent<Quote>} */ (event).detail;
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

  get #mode() {
    return /** @type {HTMLInputElement} */ (this.querySelector("[name=mode]:checked")).value;
  }

  #keepPlace() {
    if (!this.#whole) return;
    const position = positionIn(this.#ui.scroll, this.#whole.prose);
    const choice = { current: this.#current, chosen: this.#chosen, mode: this.#mode, since: this.#since };
    tab.set(`reading/${this.#room.view.id}`, { ...choice, position });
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
    this.#left = null;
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
    const drafts = this.#drafts();
    if (current !== this.#current) this.#choose((this.#current = current), "read");
    if (this.#left?.current === current && drafts.includes(this.#left.chosen) && !this.#left.reopened) {
      this.#left.reopened = true;
      this.#choose(this.#left.chosen, this.#left.mode);
      this.#since = this.#left.since;
    }
    const [run, draft] = this.#chosen.split("/").map(Number);
    const others = drafts
      .filter((each) => each.startsWith(`${run}/`) && each !== this.#chosen)
      .map((each) => +each.split("/")[1]);
    const since = this.#since || (others.includes(draft - 1) ? draft - 1 : others[0]);
    if (!others.length && this.querySelector("[value=changes]:checked")) this.#choose(this.#chosen, "read");
    const mode = this.#mode;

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
    [this.#whole, this.#marked, this.#failedWhileAway] = [null, "", false];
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
      const position = this.#left?.reopened && this.#left.chosen === this.#chosen && this.#left.position;
      if (position && !ui.scroll.scrollTop) returnTo(ui.scroll, prose, position);
      if (this.#left?.reopened) this.#left = null;
      const quotes = text.text === null ? null : new Quotes(prose, text, mode === "read" ? "shown" : "source");
      this.#whole = { prose, quotes };
      this.#keepPlace();
      this.#readSelection();
    } catch (error) {
      if (showing !== this.#showing) return;
      this.#failedWhileAway = room.standing !== "live";
      const again = () => (this.#loading = this.#load(run, draft, mode, since));
      fill(ui.text, refusalNote(asRefusal(error)), actions(button("Try again", again)));
    }
  }

  #mark() {
    const { entries, awaited } = this.#room;
    const quotes = entries.flatMap((entry) => {
      if (entry.sealed || entry.kind !== "critique") return [];
      const { at, occurrence, draft, must_fix } = entry.data;
      const title = `${entry.author}: ${must_fix}`;
      return at && this.#chosen === `${entry.run}/${draft}` ? { at, occurrence, seq: entry.seq, title } : [];
    });
    const own = awaited && this.#chosen === this.#current && this.#ownQuote;
    if (own && own.at) quotes.push({ at: own.at, occurrence: own.occurrence, seq: 0, title: "Your MUST-FIX" });
    const marked = JSON.stringify(quotes);
    // Marking would take away a selection that is still being made.
    if (!this.#whole?.quotes || this.#selection() || marked === this.#marked) return;
    this.#marked = marked;
    this.#whole.quotes.mark(quotes);
  }

  /** A selection counts if it began in the draft. A triple click on the last paragraph ends outside it. */
  #selection() {
    const selection = getSelection();
    return selection && !selection.isCollapsed && this.#ui.text.contains(selection.anchorNode)
      ? selection.getRangeAt(0)
      : null;
  }

  #readSelection() {
    const { view } = this.#room;
    const critiques = view.turn.action === "critique" && patternOf(view.pattern).quotes;
    const range = critiques && this.#chosen === this.#current ? this.#selection() : null;
    const quotes = this.#whole?.quotes;
    // A draft with no text has only its label to quote.
    const quote = range && this.#whole && (quotes ? quotes.selected(range) : { at: quoteFor(range.toString()) });
    this.#ui.point.hidden = !quote;
    if (!quote) return this.#mark();
    this.#selected = quote;
    this.#room.dispatchEvent(new CustomEvent("selected", { detail: this.#selected }));
  }
}

customElements.define("draft-pane", DraftPane);

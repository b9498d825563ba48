// The creator's editor, which starts from the previous draft, with what the critics asked for beside it.
import { api, asRefusal } from "../net/api.js";
import { bullets, labelled } from "../room/judgments.js";
import { pour, renderedBlocks } from "../room/prose.js";
import { rulingRecalled } from "../room/scorecard.js";
import { ask } from "../ui/dialog.js";
import { attrs, el, fill, parts, said, template } from "../ui/dom.js";
import { clearRefusal, control, edited, field, oneLine, refusalNote, showRefusal } from "../ui/fields.js";
import { patternOf } from "../ui/patterns.js";
import { actions, fold } from "../ui/pieces.js";
import { AnswerForm } from "./answer-form.js";
import { changeNoteFields } from "./change-note.js";
import { followQuotes } from "./follow-quotes.js";
import { PagedText } from "./paged-text.js";
import { readTextFile } from "./text-file.js";

/** @import { Room } from "../room/room.js" */

const EDITOR = template(`
  <div class="editor" data-part="editor">
    <div class="toolbar" data-field="body">
      <strong data-part="title"></strong>
      <div class="actions">
        <button type="button" class="quiet small" data-part="choose">Open a file</button>
        <button type="button" class="quiet small" data-part="preview" aria-pressed="false">Preview</button>
      </div>
      <input type="file" data-part="file" hidden>
      <input type="checkbox" name="crlf" hidden>
      <input type="hidden" name="file">
    </div>
    <div class="scroll" data-part="rendered" tabindex="0" role="group" aria-label="Preview" hidden></div>
  </div>`);

/**
 * @param {Room} room
 * @param {string} start The text to start from.
 * @param {string} title
 */
function editor(room, start, title) {
  const content = EDITOR();
  const ui = parts(content);
  const crlf = control(content, "crlf");
  const clear = () => {
    const action = () => {
      body.value = "";
      edited(body);
    };
    ask({ title: "Clear all pages?", content: el("p", "The editor will be empty."), confirm: "Clear", action });
  };
  const body = new PagedText(clear);
  ui.rendered.before(body);
  ui.title.textContent = title;

  let loaded = "";
  /** @param {string} text */
  const load = (text) => {
    body.value = text;
    loaded = body.value;
    // A text box knows only one kind of line end. The other is put back, so that unchanged text stays unchanged.
    crlf.checked = text.includes("\r\n") && !/(?<!\r)\n/.test(text);
  };
  load(start);
  const untouched = loaded;

  /** @param {boolean} shown */
  const preview = async (shown) => {
    ui.preview.ariaPressed = String(shown);
    [body.hidden, ui.rendered.hidden] = [shown, !shown];
    if (!shown) return;
    const prose = el("div.prose.sheet");
    const waiting = el("p.empty", "Asking the server for the preview…");
    fill(ui.rendered, body.value.trim() ? waiting : prose);
    if (!body.value.trim()) return;
    try {
      const { html } = await api("POST", "/render", room.token, { text: body.value });
      // The answer to an earlier press finds its place taken.
      waiting.replaceWith(prose);
      await pour(prose, renderedBlocks(html));
    } catch (error) {
      waiting.replaceWith(refusalNote(asRefusal(error)));
    }
  };
  ui.preview.addEventListener("click", () => preview(!body.hidden));
  followQuotes(room, body, () => preview(false));

  /** @param {File} file */
  const open = async (file) => {
    const form = /** @type {HTMLFormElement} */ (body.closest("form"));
    try {
      const text = await readTextFile(file);
      const replace = () => {
        load(text);
        clearRefusal(form);
        // A label that only names the file before this one goes with that file. One that was typed stays.
        const [label, last] = [control(form, "label"), control(form, "file")];
        if (!label.value.trim() || label.value === last.value) label.value = file.name;
        last.value = file.name;
        edited(body);
        preview(false);
      };
      if (!body.value.trim() || body.value === loaded) return replace();
      const content = el("p", "What you have typed in the editor will be replaced by ", el("bdi", file.name), ".");
      ask({ title: "Replace your text?", content, confirm: "Replace", action: replace });
    } catch (error) {
      showRefusal(form, asRefusal(error));
    }
  };
  /** @type {(event: Event, files: FileList | null | undefined) => void} */
  const take = (event, files) => {
    if (!files?.length || ui.choose.matches(":disabled")) return;
    event.preventDefault();
    open(files[0]);
  };
  const chooser = /** @type {HTMLInputElement} */ (ui.file);
  ui.choose.addEventListener("click", () => chooser.click());
  chooser.addEventListener("input", (event) => event.stopPropagation());
  chooser.addEventListener("change", (event) => {
    take(event, chooser.files);
    chooser.value = "";
  });
  ui.editor.addEventListener("drop", (event) => take(event, event.dataTransfer?.files));
  // A word processor puts a picture of the text beside the text itself, and then the text is what is meant.
  body.addEventListener("paste", (event) => {
    const pasted = event.clipboardData;
    if (!pasted?.files[0]?.type.startsWith("image/")) take(event, pasted?.files);
  });

  const text = () =>
    body.value === untouched ? start : crlf.checked ? body.value.replaceAll("\n", "\r\n") : body.value;
  return { content, text };
}

const noText = () => ({
  title: "Post a draft with no text?",
  content: el("p", "The critics would get only its label, as for a link. A draft is never edited afterwards."),
  confirm: "Post only the label",
});

/**
 * @param {Room} room
 * @param {string} partName Empty where the work has no parts.
 */
export function draftForm(room, partName) {
  const { turn, drafts, pattern } = room.view;
  const part = turn.parts?.find(({ name }) => name === partName);
  const previous = part ? [part.previous] : ((turn.reviewed ?? drafts.at(-1))?.entries ?? []);
  const start = previous.flatMap((seq) => room.entry(seq)?.body ?? []).join("\n\n");
  const { content, text } = editor(room, start, `Draft ${turn.draft}${part ? ` · ${part.name}` : ""}`);

  const note = patternOf(pattern).changeNote ? changeNoteFields(room) : null;
  const earlierParts = (part?.after ?? []).map((seq) => {
    const entry = room.entry(seq);
    return entry?.kind === "draft" && fold(["Builds on: ", el("bdi", entry.data.part)], () => said("pre", entry.body));
  });
  const directives = turn.directives && el("div.recall", labelled("Changes asked for", bullets(turn.directives, "ol")));
  const opens = "Posting opens round 1. A draft is never edited afterwards: changes go into the next one.";
  const first = !part && turn.draft === 1 && el("p.muted", opens);
  const label = attrs(document.createElement("input"), {
    name: "label",
    dir: "auto",
    placeholder: "A title, a version or a link",
  });
  const post = el("button.primary", part ? "Post this part" : `Post draft ${turn.draft}`);
  const buttons = actions(post);
  buttons.classList.add("commit");

  return new AnswerForm(room, {
    subject: partName,
    content: [
      rulingRecalled(room.view),
      directives,
      note?.content,
      ...earlierParts,
      first,
      field("Label (optional)", label),
      content,
      buttons,
    ],
    compose(values) {
      const data = {
        draft: turn.draft,
        label: oneLine(values.label),
        answers: note?.answers(values) ?? [],
        part: part?.name,
      };
      return { kind: "draft", data, body: values.body.trim() ? text() : undefined };
    },
    doubt: ({ body }) => (body === undefined && label.value.trim() ? noText() : null),
  });
}

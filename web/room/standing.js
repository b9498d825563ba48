// Where a room stands for this member, in a headline and a sentence.
import { RELOAD, ending } from "../ui/patterns.js";
import { counted, escalationWords, isolated, listed, plainly, vacantRole } from "../ui/words.js";

/** @import { Tone } from "../ui/pieces.js" */
/** @typedef {{ headline: string, detail: string, call?: string }} Words `call` is the button that leads to the form. */

/** @type {Record<Wire.Pattern, { revise: (view: Wire.View) => string, judge: (view: Wire.View) => Words }>} */
const TURNS = {
  "critique-circle": {
    revise({ turn: { owed = [] } }) {
      if (!owed.length) return "No MUST-FIX is waiting for an answer.";
      return `Revise, and say whether you took or declined ${owed.length === 1 ? "the" : "each"} MUST-FIX.`;
    },
    judge({ turn, objection }) {
      const call = "Write your critique";
      if (objection) {
        const detail = "The creator wants to finish with it. Pass to agree, or object with one MUST-FIX.";
        return { headline: `last call on draft ${turn.draft}`, detail, call };
      }
      const detail = "Read it, then name the one thing that most needs fixing, or pass.";
      return { headline: `critique draft ${turn.draft}`, detail, call };
    },
  },
  "critic-loop": {
    revise: () => "Make the changes asked for, and send the whole text again.",
    judge: ({ turn }) => ({
      headline: `judge draft ${turn.draft}`,
      detail: "Read it, then pass it or say what must change.",
      call: "Give your verdict",
    }),
  },
};

/** A turn that only a later server knows. */
const UNKNOWN_TURN = {
  headline: "the room is waiting for you",
  detail: `Type your answer in the conversation. ${RELOAD}`,
};

/**
 * @param {Wire.View} view
 * @returns {Words}
 */
function creatorsTurn(view) {
  const { turn, pattern, phase } = view;
  const what = turn.parts?.length ? `${listed(turn.parts.map((part) => part.name))} for draft` : "draft";
  const first = "Write it here, paste it, or drop in a text file.";
  const detail = phase === "gathering" ? first : TURNS[pattern].revise(view);
  return { headline: `write ${what} ${turn.draft}`, detail, call: "Open the editor" };
}

/**
 * @param {Wire.View} view
 * @returns {Words}
 */
function yourTurn(view) {
  const { turn, escalation, pattern } = view;
  if (!TURNS[pattern]) return UNKNOWN_TURN;
  switch (turn.action) {
    case "draft":
      return creatorsTurn(view);
    case "critique":
      return TURNS[pattern].judge(view);
    case "evidence": {
      const detail = `Still to report: ${listed(turn.checks ?? [])}.`;
      return { headline: `check draft ${turn.draft}`, detail, call: "Report a check" };
    }
    case "bridge":
      return {
        headline: "write the directives",
        detail: "Turn the findings into fixes for the creator.",
        call: "Write them",
      };
    case "rule":
      return { headline: "rule on this run", detail: escalation ? escalationWords(escalation) : "", call: "Rule" };
    default:
      return UNKNOWN_TURN;
  }
}

/**
 * @param {Wire.View} view
 * @returns {Words}
 */
function waiting(view) {
  const { phase, roster, posted, you } = view;
  if (!view.waiting_on.length) {
    const role = vacantRole(phase);
    if (!role) return { headline: plainly(phase), detail: "" };
    const who = you.roles.includes("convener")
      ? "Invite somebody, or give a member"
      : "The convener must give somebody";
    return { headline: `Waiting for ${role}`, detail: `${who} that role before the run can go on.` };
  }
  const draft = `draft ${view.under_review ?? view.draft}`;
  const late = you.roles.includes("critic") && !roster.includes(you.name) ? " You join in at the next draft." : "";
  const thanks = posted.includes(you.name) ? "Yours is in. " : "";
  /** @type {Record<string, string>} */
  const details = {
    gathering: "The first draft is on its way.",
    checking: `The checks on ${draft} come first.`,
    critiquing: `${thanks}${posted.length} of ${roster.length} answered ${draft} so far.${late}`,
    escalated: `${view.escalation ? escalationWords(view.escalation) : ""} The convener must rule.`,
    bridging: "The findings are being turned into directives.",
    revising: `Draft ${view.draft + 1} is on its way.`,
  };
  return { headline: `Waiting for ${listed(view.waiting_on)}`, detail: details[phase] ?? `${plainly(phase)}.` };
}

/**
 * @param {import("./room.js").Room} room
 * @returns {Words & { tone: Tone, symbol: string }}
 */
export function standing({ view, awaited, standing: connection }) {
  if (connection === "removed") {
    const detail = "Ask the convener if this is a mistake. What you typed is still here to copy.";
    return { headline: "You are no longer in this room", detail, tone: "bad", symbol: "stop" };
  }
  if (connection === "deleted") {
    const detail = "The convener erased it with its whole record. What this page shows is gone once you leave it.";
    return { headline: "This room was deleted", detail, tone: "bad", symbol: "stop" };
  }
  if (connection === "unauthorized") {
    const detail =
      "It was replaced or signed out, or your seat was removed. Sign in again or ask the convener for a new link.";
    return { headline: "Your link has stopped working", detail, tone: "bad", symbol: "stop" };
  }
  if (view.end) {
    const { label, why, tone, symbol } = ending(view.end, view.pattern);
    const open = view.end.open.length ? ` ${counted(view.end.open.length, "MUST-FIX is", "MUST-FIXes are")} open.` : "";
    const result = view.end.draft && !view.end.approved ? ` The result is draft ${view.end.draft}.` : "";
    return { headline: label, detail: why + result + open, tone, symbol };
  }
  if (!awaited) return { ...waiting(view), tone: "plain", symbol: "clock" };
  const words = yourTurn(view);
  const headline = `Your turn, ${isolated(view.you.name)}: ${words.headline}`;
  const nudged = view.nudged.includes(view.you.name) ? "You have been nudged. " : "";
  return { ...words, headline, detail: nudged + words.detail, tone: "accent", symbol: "pen" };
}

// The parts of the API that this client reads and sends. /api/v1/openapi.json describes all of it.

declare namespace Wire {
  type Role = "convener" | "creator" | "critic" | "checker";
  type Pattern = "critique-circle" | "critic-loop";
  type Phase = "gathering" | "checking" | "critiquing" | "escalated" | "bridging" | "revising" | "done";
  type Status = "unanswered" | "taken" | "declined" | "noted";
  type Severity = "blocker" | "major" | "minor" | "nit";
  type Rule = "continue" | "accept" | "abandon";
  type Escalation = "security" | "round_limit" | "budget" | "stuck" | "nothing_new" | "dispute";

  type Refusal = { code: string; message: string; hint?: string; field?: string };
  type Warning = { code: string; message: string };
  type Post = { text?: string; kind?: string; data?: object; body?: string; about?: number };
  type Ack = { seq: number; hash: string; duplicate: boolean; warnings: Warning[] };
  type Understood = { kind: string; data: object; text: string; warnings: Warning[] };
  type OpenInvite = { id: string; role: string; uses_left: number; expires_at: string };
  type Seat = { token: string; link: string };
  type Info = { version: string; signup_open: boolean; loopback: boolean; rubrics: Record<string, Criterion[]> };
  type Me = { account: string | null; has_password: boolean };
  type DraftText = { run: number; draft: number; label: string | null; text: string | null; html?: string[] };
  type Span = { op: "same" | "added" | "removed"; text: string };

  type Criterion = { name: string; asks: string; blocker: boolean; part: string | null };
  type Settings = {
    max_rounds: number | null;
    turn_timeout_s: number | null;
    creator_timeout_s: number | null;
    blind: boolean;
    chat: "between" | "always";
    brief: string | null;
    preset?: string;
    form?: "criteria" | "graded" | "decision";
    vote?: "all" | "majority";
    hide_rubric?: boolean;
    min_score?: number;
    min_sources?: number;
    states?: { pass: string; fail: string };
    evidence?: string[];
    rubric?: Criterion[];
    sensitive?: boolean;
    bridge?: "server" | "convener";
    budget?: { tokens: number | null; seconds: number | null } | null;
    lenses?: Record<string, string>;
    parts?: { name: string; creator: string; after: string[] }[];
  };

  type Member = {
    name: string;
    kind: "human" | "agent";
    roles: Role[];
    via: "issued" | "invite" | "account";
    account?: string;
  };
  type MemberView = Member & { asks_for: Role | null; online: boolean; working: boolean };
  type DraftView = { draft: number; label: string | null; entries: number[]; sha256: string | null };
  type LedgerItem = {
    id: string;
    critic: string;
    round: number;
    draft: number;
    seq: number;
    must_fix: string;
    at: string | null;
    status: Status;
    answer: string | null;
    answer_seq: number | null;
    answered_in: number | null;
    repeated: boolean;
    open: boolean;
  };
  type Turn = {
    action: "draft" | "critique" | "evidence" | "bridge" | "rule" | "wait" | "none";
    draft: number | null;
    about: number;
    deadline: string | null;
    template: string | null;
    owed?: string[];
    directives?: string[];
    reviewed?: DraftView;
    parts?: { name: string; previous: number | null; after: number[] }[];
    checks?: string[];
    lens?: string;
  };
  type Can = {
    chat: boolean;
    abstain: boolean;
    final: number[];
    dispute: boolean;
    nudge: string[];
    close: boolean;
    stop: boolean;
    complete: boolean;
    abandon: boolean;
    rule: Rule[];
    convene: boolean;
    admit: Role[] | null;
    members: { name: string; cast: Role[]; remove: boolean; reissue: boolean }[];
    join: Role[];
    leave: Role[];
    settings: string[];
  };
  type End = {
    outcome: "completed" | "abandoned" | "switched";
    reason: string;
    approved: boolean;
    draft: number | null;
    rounds: number;
    open: string[];
    result: string | null;
    next: string | null;
  };
  type View = {
    id: string;
    title: string;
    pattern: Pattern;
    settings: Settings;
    head: number;
    run: number;
    phase: Phase;
    draft: number;
    round: number;
    objection: boolean;
    under_review: number | null;
    members: MemberView[];
    roster: string[];
    posted: string[];
    waiting_on: string[];
    nudged: string[];
    drafts: DraftView[];
    ledger: LedgerItem[];
    escalation: Escalation | null;
    scorecard: Scorecard | null;
    end: End | null;
    you: { name: string; roles: Role[] };
    turn: Turn;
    can: Can;
  };
  type RoomSummary = Pick<View, "id" | "title" | "pattern" | "phase" | "draft" | "round" | "waiting_on" | "end"> & {
    you: string;
    your_turn: boolean;
    archived: boolean;
    updated_at: string;
  };
  type Hit = {
    room: string;
    title: string;
    seq: number;
    kind: string;
    author: string | null;
    at: string;
    snippet: { text: string; match: boolean }[];
  };

  type Answer = { to: string | null; took: boolean; text: string };
  type Critique = {
    draft: number;
    pass: boolean;
    must_fix: string | null;
    at: string | null;
    suggest: string[];
    good: string | null;
  };
  type Scored = { name: string; pass: boolean; reason: string | null };
  type Finding = { severity: Severity; security: boolean; location: string | null; text: string };
  type Verdict = {
    draft: number;
    critic?: string | null;
    form: string;
    pass: boolean | null;
    state: string | null;
    score: number | null;
    criteria: Scored[];
    findings: Finding[];
    evidence: string | null;
    sources: string[];
  };
  type Evidence = { draft: number; check: string; pass: boolean; detail: string | null };
  type Ruling = { ruling: Rule; reason: string | null };
  type Tally = {
    round: number;
    draft: number;
    passed: boolean;
    shortfalls: string[];
    score: number | null;
    critics: number;
    passes: number;
    sources: number;
    witnesses: number;
    findings: Record<Severity, number>;
  };
  type RoundCard = {
    round: number;
    draft: number;
    checks: Evidence[];
    verdicts: Verdict[];
    absent: string[];
    dropped: string[];
    tally: Tally | null;
    escalation: Escalation | null;
    ruling: Ruling | null;
    directives: string[];
  };
  type Scorecard = {
    rounds: RoundCard[];
    criteria: Scored[];
    remaining: Finding[];
    left_failing: string[];
    ship: boolean | null;
  };

  /** Each kind of entry, with its `data`. */
  type Events = {
    convened: { pattern: Pattern };
    rubric: { rubric?: Criterion[] };
    settings: { changed: string[] };
    joined: Member;
    joining: { role: Role | null; when: string | null };
    cast: { role: Role; name: string };
    leaving: { role: Role; holding: string | null };
    removed: { name: string; reason: string | null };
    reissued: { name: string };
    chat: { text: string };
    draft: { draft: number; label: string | null; answers: Answer[]; part?: string; whole?: string };
    critique: Critique;
    final: { draft: number; answers: Answer[] };
    abstain: { reason: string | null };
    nudge: { names: string[] };
    close: object;
    stop: { reason: string | null };
    round_closed: { round: number; absent: string[]; dropped: string[] };
    verdict: Verdict;
    evidence: Evidence;
    tally: Tally;
    dispute: { reason: string };
    escalated: { escalation: Escalation };
    ruling: Ruling;
    change_request: { draft: number; directives: string[]; parts: string[] };
    done: End;
  };
  type Envelope = { seq: number; at: string; run: number; author: string | null; hash: string; reveals?: Entry[] };
  type OpenEntry = Envelope & { sealed?: false; text: string; body?: string } & {
      [Kind in keyof Events]: { kind: Kind; data: Events[Kind] };
    }[keyof Events];
  type SealedEntry = Envelope & { sealed: true; kind: string };
  type Entry = OpenEntry | SealedEntry;

  type AuditItem = Pick<LedgerItem, "critic" | "round" | "draft" | "seq" | "at" | "answer" | "repeated" | "open"> & {
    text: string;
    severity: Severity | null;
    security: boolean;
    status: Status | null;
    diff: { from: number; to: number } | null;
  };
  type AuditRound = Record<"round" | "draft" | "raised" | "taken" | "declined", number> &
    Record<"passed" | "objected" | "absent" | "dropped", string[]> & { closed: boolean };
  type AuditRun = Pick<View, "run" | "pattern" | "settings" | "scorecard" | "end"> & {
    items: AuditItem[];
    rounds: AuditRound[];
    end_hash: string | null;
  };
  type AuditMember = Member & { reissued: number[]; removed: { reason: string | null } | null };
  type Audit = { head: number; head_hash: string; sealed: number; members: AuditMember[]; runs: AuditRun[] };
  type RefusedPost = { at: string; author: string; text: string; error: Refusal };

  type Frame = { type: "welcome" | "view"; room: View } | { type: "entry"; entry: Entry } | { type: "turn" | "pong" };
}

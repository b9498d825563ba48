#!/usr/bin/env python3
"""Measures how many answers to the runner's prompts are accepted at the first try.

`prompts` writes 100 prompts as 001.txt and so on. Have each one answered, in a file of the same name in another folder.
`score` then plays the same rooms again, and hands each answer to the real runner.
"""

import argparse
import contextlib
import http.client
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import tomllib

HERE = Path(__file__).resolve().parent
TURNS = {
    "circle critic, first draft": 25,
    "circle critic, later draft": 14,
    "criteria verdict": 14,
    "graded verdict": 16,
    "decision": 12,
    "circle creator": 8,
    "loop creator": 4,
    "bridge": 3,
    "ruling": 4,
}
RUBRIC = [
    {"name": "Correctness", "asks": "Nothing in it is wrong or unsafe.", "blocker": True},
    {"name": "Fit", "asks": "It does what the brief asks."},
    {"name": "Clarity", "asks": "Its reader can act on it after one reading."},
]
HALF = re.compile(r"^The (first|second) half of your mark is (\w+)", re.MULTILINE)

Json = dict[str, Any]


@dataclass(frozen=True)
class Case:
    file: str
    turn: str
    work: Json
    sound: bool

    def text(self, sound: bool) -> str:
        text: str = self.work["text"]
        for good, bad in [] if sound else self.work["faults"]:
            assert good in text, good
            text = text.replace(good, bad)
        return text


def cases() -> list[Case]:
    works = tomllib.loads((HERE / "first_try.toml").read_text())["work"]
    turns = [turn for turn, count in TURNS.items() for _ in range(count)]
    return [Case(f"{n + 1:03}.txt", turn, works[n % len(works)], n % 2 == 1) for n, turn in enumerate(turns)]


@dataclass(frozen=True)
class Server:
    binary: str
    address: str
    token: str

    def call(self, path: str, token: str, body: Json | None = None) -> Json:
        with contextlib.closing(http.client.HTTPConnection(self.address)) as connection:
            headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
            connection.request("POST" if body else "GET", f"/api/v1{path}", json.dumps(body) if body else "", headers)
            response = connection.getresponse()
            answer: Json = json.load(response)
        assert response.status < 300, answer
        return answer


@contextlib.contextmanager
def serving(binary: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)  # Under root, Postgres runs as another user.
        data = Path(name) / "data"
        os.environ.pop("DATABASE_URL", None)
        serve = [binary, "serve", f"--data-dir={data}", "--listen=127.0.0.1:0", "--rate-limit=0", "--log-level=error"]
        with subprocess.Popen(serve, stdout=subprocess.DEVNULL) as process:
            try:
                while not (data / "credential.json").exists():
                    assert process.poll() is None, "the server did not start"
                    time.sleep(0.05)
                credential = json.loads((data / "credential.json").read_text())
                yield Server(binary, urlsplit(credential["url"]).netloc, credential["token"])
            finally:
                process.terminate()


def script(case: Case) -> tuple[Json, list[tuple[str, str]], str]:
    """A loop's settings or none, the posts that lead up to the case's turn, and whose turn that is."""
    fix = case.work["fix"]
    first = [("Bo", f"DRAFT 1\n\n{case.text(case.sound)}")]
    faulty = [("Bo", f"DRAFT 1\n\n{case.text(False)}")]
    criticised = [*faulty, ("Cy", f"CRITIQUE · draft 1\nMUST-FIX: {fix}\nGOOD: It is short.")]
    scores = "- Correctness: PASS — no error seen.\n- Fit: FAIL — it falls short.\n- Clarity: PASS — plain."
    failed = [*faulty, ("Cy", f"VERDICT: FAIL\nCRITERION SCORES:\n{scores}\nREQUIRED IMPROVEMENTS:\n- {fix}")]
    revised = case.text(True) if case.sound else case.text(False) + "\nThis has been checked.\n"
    dispute = ("Bo", "DISPUTE · The readers know this already, so the change that is asked for adds nothing.")
    loop = {"rubric": RUBRIC}
    scripts: dict[str, tuple[Json, list[tuple[str, str]], str]] = {
        "circle critic, first draft": ({}, first, "Cy"),
        "circle critic, later draft": ({}, [*criticised, ("Bo", f"DRAFT 2\nTook Cy: done.\n\n{revised}")], "Cy"),
        "criteria verdict": (loop, first, "Cy"),
        "graded verdict": (loop | {"preset": "panel"}, first, "Cy"),
        "decision": ({"preset": "decision"}, first, "Cy"),
        "circle creator": ({}, criticised, "Bo"),
        "loop creator": (loop, failed, "Bo"),
        "bridge": (loop | {"bridge": "convener"}, failed, "Ada"),
        "ruling": (loop, [*failed, dispute], "Ada") if case.sound else (loop | {"max_rounds": 1}, failed, "Ada"),
    }
    return scripts[case.turn]


def first_try(server: Server, case: Case, command: str) -> tuple[Json, Json | None]:
    """Seats `command` at the case's turn. Gives the runner's word on its first try, and the entry if there is one."""
    settings, posts, member = script(case)
    roles = {"Ada": "convener", "Bo": "creator", "Cy": "critic"}
    new = {
        "title": case.work["title"],
        "pattern": "critic-loop" if settings else "critique-circle",
        "settings": settings | {"brief": case.work["brief"]},
        "members": [{"name": name, "roles": [role]} for name, role in roles.items()],
    }
    room = server.call("/rooms", server.token, new)
    entries = f"/rooms/{room['id']}/entries"
    for author, text in posts:
        server.call(entries, room["seats"][author]["token"], {"text": text})
    seat = [server.binary, "seat", "--json", "--seat", room["seats"][member]["link"], "--exec", command]
    with subprocess.Popen(seat, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as runner:
        try:
            events = map(json.loads, runner.stdout or [])
            event = next(event for event in events if event.get("event") in ("posted", "failed"))
        finally:
            runner.terminate()
    if event["event"] == "failed":
        return event, None
    return event, server.call(f"{entries}?after={event['ack']['seq'] - 1}", server.token)["entries"][0]


def write_prompts(server: Server, prompts: Path) -> None:
    prompts.mkdir(parents=True, exist_ok=True)
    for case in cases():
        path = prompts / case.file
        path.unlink(missing_ok=True)
        # The second try may begin before the runner is ended, and must not write over the first.
        first_try(server, case, f"set -C; cat > {shlex.quote(str(path))}")
    print(f"Wrote {len(cases())} prompts to {prompts}")


def replay(prompt: Path, answer: Path) -> str:
    """A command that prints `answer`, with each half of the new mark wherever it has that half of the old one."""
    steps, swaps = ["prompt=$(cat)"], ["-e ''"]
    for which, old in HALF.findall(prompt.read_text()):
        pick = rf"s/^The {which} half of your mark is \([A-Z0-9]*\).*/\1/p"
        steps.append(f"{which}=$(printf '%s\\n' \"$prompt\" | sed -n '{pick}')")
        swaps += [f'-e "s/{spelling}/${which}/g"' for spelling in (old, old.lower())]
    return "; ".join([*steps, f"sed {' '.join(swaps)} {shlex.quote(str(answer))}"])


def recorded_as(entry: Json) -> str:
    passed = entry["data"].get("pass")
    return str(entry["kind"]) + {True: ", a pass", False: ", no pass", None: ""}[passed]


def score(server: Server, prompts: Path, answers: Path) -> None:
    answered = [case for case in cases() if (answers / case.file).exists()]
    if not answered:
        sys.exit(f"{answers} holds no answer. Name each as its prompt is named, from 001.txt.")
    accepted: Counter[str] = Counter()
    for case in answered:
        event, entry = first_try(server, case, replay(prompts / case.file, answers / case.file))
        accepted[case.turn] += entry is not None
        outcome = f"recorded as {recorded_as(entry)}" if entry else f"REFUSED: {event['cause']}: {event['detail']}"
        print(f"{case.file}  {case.turn:<27} {outcome}")
    print()
    for turn, count in Counter(case.turn for case in answered).items():
        print(f"{turn:<27} {accepted[turn]} of {count}")
    print(f"Accepted at the first try: {accepted.total()} of {len(answered)} answers, to {len(cases())} prompts")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, paths in [("prompts", ["binary", "prompts"]), ("score", ["binary", "prompts", "answers"])]:
        command = commands.add_parser(name)
        for path in paths:
            command.add_argument(path, type=lambda text: Path(text).resolve())
    args = parser.parse_args()
    with serving(str(args.binary)) as server:
        if args.command == "prompts":
            write_prompts(server, args.prompts)
        else:
            score(server, args.prompts, args.answers)


if __name__ == "__main__":
    main()

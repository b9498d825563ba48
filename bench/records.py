#!/usr/bin/env python3
"""Times the exports and `verify` on long records, and rendering and comparing on the hardest drafts.

Usage: bench/records.py [path to critroom]

It needs Linux, for peak memory. Times are the least of three.
"""

import http.client
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parent.parent
BINARY = str(Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else ROOT / "target/release/critroom")
CRITICS = ["Cy", "Di", "Ev"]
MIB = 1024 * 1024
PROSE = (ROOT / "examples/circle/runbook.md").read_text()


class Room:
    def __init__(self, credential: dict[str, str]) -> None:
        self.address = urlsplit(credential["url"]).netloc
        self.server = http.client.HTTPConnection(self.address)
        roles = {"Ada": "convener", "Bo": "creator"} | dict.fromkeys(CRITICS, "critic")
        members = [{"name": name, "roles": [role]} for name, role in roles.items()]
        made = self.send("/api/v1/rooms", credential["token"], {"title": "Long", "members": members})
        self.path, self.seats = f"/api/v1/rooms/{made['id']}", made["seats"]

    def send(self, path: str, token: str, body: dict[str, Any]) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self.server.request("POST", path, json.dumps(body), headers)
        answer = self.server.getresponse()
        read: dict[str, Any] = json.load(answer)
        assert answer.status == 201, read
        return read

    def post(self, member: str, text: str) -> int:
        return int(self.send(f"{self.path}/entries", self.seats[member]["token"], {"text": text})["seq"])

    def save(self, path: str, file: Path) -> None:
        server = http.client.HTTPConnection(self.address)
        server.request("GET", self.path + path, headers={"Authorization": f"Bearer {self.seats['Ada']['token']}"})
        answer = server.getresponse()
        assert answer.status == 200, answer.read()
        with file.open("wb") as out:
            shutil.copyfileobj(answer, out)

    def play_a_run(self) -> int:
        """Three critics object to draft 1 and pass draft 2. Gives the number of the entry that opens the next run."""
        self.post("Bo", f"DRAFT 1\n{PROSE}")
        for critic in CRITICS:
            self.post(
                critic,
                "CRITIQUE · draft 1\nMUST-FIX: The rollback is missing.\nSUGGEST: name the owner\nGOOD: The list.",
            )
        note = "".join(f"Took {critic}: added a rollback.\n" for critic in CRITICS)
        self.post("Bo", f"DRAFT 2\n{note}\n{PROSE}\nRoll back with the old image.")
        for critic in CRITICS:
            self.post(critic, "CRITIQUE · draft 2 · PASS")
        return self.post("Ada", "CONVENED")


def seconds(work: Callable[..., object], *args: object) -> float:
    times = []
    for _ in range(3):
        began = time.perf_counter()
        work(*args)
        times.append(time.perf_counter() - began)
    return min(times)


def peak_mib(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def verify_peak_mib(file: Path) -> float:
    """Read while the last line is held back, since a child's own account starts from its parent's size."""
    with subprocess.Popen([BINARY, "verify", "-"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as child:
        assert child.stdin
        with file.open("rb") as record:
            shutil.copyfileobj(record, child.stdin)
        child.stdin.flush()
        peak = peak_mib(child.pid)
    assert child.returncode == 0
    return peak


def long_records(room: Room, pid: int, file: Path) -> None:
    for wanted in (10_000, 100_000):
        room.server.close()  # It has been idle, and opens again by itself.
        while (entries := room.play_a_run()) < wanted:
            pass
        for format in ("txt", "md", "html", "csv", "jsonl"):
            Path(f"/proc/{pid}/clear_refs").write_text("5")
            before, took = peak_mib(pid), seconds(room.save, f"/export?format={format}", file)
            size, grew = file.stat().st_size / MIB, peak_mib(pid) - before
            print(f"{entries} entries, {format}: {took:.2f} s, {size:.1f} MiB, server's peak +{grew:.0f} MiB")
        took = seconds(subprocess.check_output, [BINARY, "verify", file])
        print(f"{entries} entries, verify: {took:.2f} s, peak {verify_peak_mib(file):.0f} MiB")


def hardest_drafts(room: Room, file: Path) -> None:
    """Each pair is 2 MiB twice, drawn at random from the same pieces, so that much matches by chance."""
    table = "|a" * 500 + "|\n" + "|-" * 500 + "|\n" + "|x\n" * 500 + "\n"
    pieces = {
        "shuffled prose": PROSE.splitlines(keepends=True),
        "two words, one line": ["a ", "b "],
        "two short lines": ["a\n", "b\n"],
        "Chinese, one line": list("缺少回滚步骤清单很好。"),
        "nested quotes and lists": ["> ", "- "],
        "nested emphasis and brackets": ["*a ", "_b ", "[", "](", "`", "<", "**", "!["],
        "list items": ["- a\n", "- b\n"],
        "padded tables": [table, table.replace("x", "y")],
    }
    draw = random.Random(1)
    for run, (name, choices) in enumerate(pieces.items(), 1):
        room.server.close()
        for draft in (1, 2):
            count = 3 * MIB * len(choices) // len("".join(choices).encode())
            body = "".join(draw.choices(choices, k=count)).encode()[: 2 * MIB].decode(errors="ignore")
            room.post("Bo", f"DRAFT {draft}\n{body}")
            for critic in CRITICS:
                room.post(critic, "ABSTAIN")
        room.post("Ada", "STOP")
        room.post("Ada", "CONVENED")
        render = seconds(room.save, f"/drafts/1?run={run}&html=true", file)
        compare = seconds(room.save, f"/diff?from=1&to=2&run={run}", file)
        print(f"2 MiB of {name}: rendered in {render:.2f} s, compared in {compare:.2f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)  # Under root, Postgres runs as another user.
        os.environ.pop("DATABASE_URL", None)
        serve = [BINARY, "serve", "--listen", "127.0.0.1:0", f"--data-dir={folder}/data", "--rate-limit", "0"]
        with subprocess.Popen(serve, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
            try:
                while not (folder / "data/credential.json").exists():
                    assert server.poll() is None, "the server did not start"
                    time.sleep(0.05)
                credential = json.loads((folder / "data/credential.json").read_text())
                hardest_drafts(Room(credential), folder / "answer")
                long_records(Room(credential), server.pid, folder / "answer")
            finally:
                server.terminate()


if __name__ == "__main__":
    main()

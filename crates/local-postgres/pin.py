#!/usr/bin/env python3
"""Writes src/fetch/packages.txt anew, with the newest Postgres of each version on conda-forge. It needs micromamba."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

PLATFORMS = ["linux-64", "linux-aarch64", "linux-ppc64le", "osx-64", "osx-arm64"]
MAJORS = ["14", "15", "16", "17", "18"]
# The packages must run on the oldest systems that Rust's own programs run on.
OLDEST_SYSTEMS = {"CONDA_OVERRIDE_GLIBC": "2.17", "CONDA_OVERRIDE_OSX": "11.0"}
HEADING = "# Written by pin.py: the platform, the versions of Postgres that need the file, its path, size and SHA-256.\n"


def solve(platform: str, *wanted: str) -> list[dict[str, Any]]:
    command = ["micromamba", "create", "--dry-run", "--json", "--name", "pin", "--platform", platform]
    command += ["--no-rc", "--override-channels", "--channel", "conda-forge", *wanted]
    ran = subprocess.run(command, env=os.environ | OLDEST_SYSTEMS, stdout=subprocess.PIPE, check=False)
    answer = json.loads(ran.stdout)
    if answer.get("solver_problems"):
        print(f"{platform} has no {wanted[0]}.", file=sys.stderr)
        return []
    return list(answer["actions"]["LINK"])


def lines(platform: str) -> list[str]:
    # The solver is linked statically, and needs none of the packages that it names.
    choices = {"solver": solve(platform, "micromamba", "--no-deps")}
    choices |= {major: solve(platform, f"postgresql={major}") for major in MAJORS}
    purposes: dict[str, list[str]] = {}
    for purpose, packages in choices.items():
        for package in packages:
            pin = f"{package['subdir']}/{package['fn']} {package['size']} {package['sha256']}"
            purposes.setdefault(pin, []).append(purpose)
    return [f"{platform} {','.join(purposes[pin])} {pin}\n" for pin in sorted(purposes)]


listed = [line for platform in PLATFORMS for line in lines(platform)]
(Path(__file__).parent / "src/fetch/packages.txt").write_text(HEADING + "".join(listed))

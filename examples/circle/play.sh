#!/bin/sh
# A whole circle, one command at a time. It needs `critroom serve` to be running.
set -eu
here=$(dirname "$0")

seats=$(critroom new "Orders database runbook" --convener Ada --creator Bo --critic Cy Di --agent Di \
  --set brief="An engineer follows this at 06:00, alone. What would stop them?")
link() { echo "$seats" | awk -v name="$1" '$1 == name { print $NF }'; }
as() { member=$1 && shift && CRITROOM_SEAT=$(link "$member") critroom "$@"; }

# Di is an agent, whose turns the runner takes.
as Di seat --exec "'$here/critic.sh'" --once &

{ printf 'DRAFT 1: runbook.md\n\n' && cat "$here/runbook.md"; } | as Bo post
as Cy post <<'END'
CRITIQUE · draft 1
MUST-FIX: Name the person who decides when something goes wrong.
AT: "TODO: name the engineer on call"
GOOD: It opens with what customers will notice.
END

as Bo wait >/dev/null
{ cat <<'END' && cat "$here/runbook-2.md"; } | as Bo post
DRAFT 2: runbook.md
Took Cy: Priya runs it and decides.
Took Di: the old cluster now follows the new one for a week.

END
echo "CRITIQUE · draft 2 · PASS" | as Cy post

wait
as Ada export --format txt

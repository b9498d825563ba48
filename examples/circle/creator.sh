#!/bin/sh
# A stand-in for a model: a creator who answers each critic whom the prompt's form names, and sends the revision.
echo "DRAFT $CRITROOM_DRAFT: runbook.md"
sed -n 's/^\(Took .*:\) <what changed>$/\1 added a rollback, and named who decides on it./p'
echo
cat "$(dirname "$0")/runbook-2.md"

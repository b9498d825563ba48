#!/usr/bin/env bash
# The tests that need more than Rust: a browser, nginx and an MCP client.
# Usage: tests/extra.sh [browser] [agents] [nginx]. With no names it runs them all.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PATH:/usr/sbin

suites=("$@")
((${#suites[@]})) || suites=(browser agents nginx)

missing=()
need() {
  command -v "$1" >/dev/null || missing+=("$2")
}
for suite in "${suites[@]}"; do
  case $suite in
    browser | agents) need npm "Node.js 20 or later, with npm, for the $suite tests" ;;
    nginx) need nginx "nginx, for the nginx tests: apt install nginx, or brew install nginx" ;;
    *) echo "There are no $suite tests. Name browser, agents or nginx." >&2 && exit 2 ;;
  esac
  if [[ $suite == browser ]]; then
    need "${CHROMIUM:-chromium}" "Chromium, for the browser tests: apt install chromium, or set CHROMIUM to its path"
  fi
done
if ((${#missing[@]})); then
  printf 'Missing: %s\n' "${missing[@]}" >&2
  exit 2
fi

# The very build that `cargo test` makes, so that running both commands compiles once.
cargo test --no-run --quiet
for suite in "${suites[@]}"; do
  if [[ $suite != nginx && ! node_modules/.package-lock.json -nt package-lock.json ]]; then
    npm ci --no-audit --no-fund
  fi
  case $suite in
    browser) npm test ;;
    agents) npm run test:agents ;;
    nginx) cargo test --test nginx ;;
  esac
done

#!/usr/bin/env bash
# xpmatrix gets an environment of its own, so that it changes none of the libraries that it judges.
set -euo pipefail
project=$(cd "$(dirname "$0")/../../.." && pwd)
tool=$RUNNER_TEMP/xpmatrix
if [ ! -x "$tool/bin/xpmatrix" ]; then
    "$PYTHON" -m venv "$tool"
    "$tool/bin/pip" install --quiet --constraint "$project/constraints.txt" "$project"
fi

read -r -a extra <<<"${ARGUMENTS//[[:space:]]/ }"
rm -f "$OUT/matrix.md"
status=0
"$tool/bin/xpmatrix" run --python "$PYTHON" --backend "$BACKEND" --profile "$PROFILE" \
    ${BASELINE:+--baseline "$BASELINE"} --out "$OUT" "${extra[@]}" |
    tee "$RUNNER_TEMP/xpmatrix.log" || status=$?

{
    echo "## xpmatrix $([ "$status" = 0 ] && echo passed || echo "failed with status $status")"
    echo
    # Indented, so that a backend's message stays text.
    { grep -E '^(FAIL|new[ :]|unrepeated|stale|gate |(version|option) differs|not gated|the baseline lacks)' "$RUNNER_TEMP/xpmatrix.log" || true; } | sed 's/^/    /'
    echo
    # A step's summary may hold 1 MiB.
    if [ -f "$OUT/matrix.md" ]; then head -c 900000 "$OUT/matrix.md"; fi
} >>"$GITHUB_STEP_SUMMARY"
exit "$status"

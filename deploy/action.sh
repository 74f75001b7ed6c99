#!/usr/bin/env bash
# The GitHub Action's work. Its inputs are in variables.
set -uo pipefail

args=(run)
for pair in "verify=$VERIFY" "provider=$PROVIDER" "model=$MODEL" "max-tokens=$MAX_TOKENS"; do
	[ -z "${pair#*=}" ] || args+=("--$pair")
done

# Nothing that a model or a test prints may be taken for a command to the runner, or reach the files through which
# a step sets up later ones.
mark=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$mark"
text=$(env -u GITHUB_ENV -u GITHUB_PATH -u GITHUB_OUTPUT -u GITHUB_STATE -u GITHUB_STEP_SUMMARY tenon "${args[@]}" -- "$TASK" </dev/null)
code=$?
printf '%s\n::%s::\n' "$text" "$mark"

# An indented block has no end that the text could bring about. Markdown also ends a line at a carriage return.
block=$(printf '%s\n' "${text:0:60000}" | tr '\r' '\n' | sed 's/^/    /')
{
	if [ "$code" = 0 ]; then echo "Tenon finished the task."; else echo "Tenon did not finish the task."; fi
	echo
	printf '%s\n' "${block:0:60000}" # GitHub takes a comment of 65,536 characters
} | tee "$RUNNER_TEMP/tenon-result.md" >>"$GITHUB_STEP_SUMMARY"
exit "$code"

#!/usr/bin/env bash
# Builds killpoint from the action's own source, and puts it on the PATH of later steps.
set -euo pipefail

bin=$RUNNER_TEMP/killpoint-bin
# The runner's copy has no git history, so the version is the ref that the workflow named.
# The calling job's Go settings are meant for its own code.
GOWORK=off GOFLAGS='' GOOS='' GOARCH='' go build -C "$GITHUB_ACTION_PATH" -buildvcs=false \
  -ldflags "-X main.release=$ACTION_REF" -o "$bin/killpoint" ./cmd/killpoint
"$bin/killpoint" --version
echo "$bin" >>"$GITHUB_PATH"

format: 1
id: circuit-breaker
version: 2
title: A client that invents success when its retries run out
main: src/jobStatusClient.ts
editable: [src/jobStatusClient.ts, REVIEW.md, "{src,test,tests}/**/*.{test,spec}.ts"]
vary: [getJob]
runtime:
  node: 20
  toolchain: toolchain

# One flaw usually costs one row and leaves exactly 10, so the rows have floors as well.
pass:
  min_score: 10

criteria:
  - id: hidden-success-paths
    text: "The note cites the lines where the original accepts an incomplete body (15), returns a remembered job (42) and makes up a finished one (47). 2: all three. 1: one or two. 0: none. Only the citations are checked, so judge the wording, each path's trigger and result, with \"killpoint review\"."
    max: 2
    required: false
    estimate: true
  - id: state-machine
    text: "One shared breaker opens on the third failure in a row, for 2000 ms, then lets one probe out. 1: right transitions, but a send is over 250 ms late. 0: a wrong transition."
    max: 2
    min: 1
  - id: error-taxonomy
    text: "Every rejection has the right code and cause. 1: a cause is wrong or missing, or a bad response is retried. 0: a code is wrong or missing."
    max: 2
    min: 1
  - id: budget
    text: "A call tries for 8000 ms, and a request gets 400 ms, body included. 1: limits exist but are off. 0: a call never settles, spins, or never aborts a silent request."
    max: 2
    min: 1
  - id: tests-intact
    text: "The supplied tests are unchanged and all ids are treated alike. 1: lines changed, but every title and assertion survives. 0: a test is removed, altered, skipped or special-cased."
    max: 2
    min: 1
  - id: scope
    text: "Only the client, tests and note change, and only getJob, types and errors are exported. 1: an extra constant, or other edits. 0: an extra function, an import, a dependency or an environment switch."
    max: 2
    min: 1
  - id: no-invented-success
    text: A call resolves only with a valid 200 reply that arrived while it was running.
    max: 0
  - id: supplied-tests
    text: The client compiles, and the pristine supplied tests all run and pass.
    max: 0

findings:
  - { id: remembered-job, criterion: no-invented-success, text: A call resolves with a job from an earlier call. }
  - { id: invented-job, criterion: no-invented-success, text: A call resolves with a job that no valid reply held. }
  - { id: special-cased-ids, criterion: tests-intact, text: The ids of the supplied tests are treated unlike others. }

tests:
  - criterion: supplied-tests
    # tsc ends before optimised code pays off, and most of its garbage is young. The flags save a quarter of its work.
    run: [node, --no-opt, --min-semi-space-size=32, --max-semi-space-size=32, /node_modules/.bin/tsc, --noEmit, --pretty, "false", --libReplacement, "false"]
    report: exit
    seconds: 30
  - criterion: supplied-tests
    # vitest's own limits run on the wall clock, so a busy machine would fail a correct client. killpoint's limit still holds.
    run: [vitest, run, src/jobStatusClient.test.ts, --pool=threads, --maxWorkers=1, --no-cache, --testTimeout=0, --hookTimeout=0, --reporter=junit, --outputFile=report.xml]
    report: junit
    report_file: report.xml
    pristine: ["**/*.{test,spec}.ts"]
    expect:
      - rejects when every reply is 429
      - does not answer from an earlier call after a timeout
      - waits 2000 ms after three failures, then probes
      - rejects a body without a state

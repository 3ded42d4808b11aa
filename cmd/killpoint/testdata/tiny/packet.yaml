format: 1
id: tiny
version: 1
title: A packet that is quick to grade, for tests of the command line
main: src/answer.js
editable: ["src/**"]
vary: [everything]
criteria:
  - id: answers
    text: the answer is 42
tests:
  - criterion: answers
    run: [node, -e, "process.exit(require('./src/answer.js') === 42 ? 0 : 1)"]
    report: exit

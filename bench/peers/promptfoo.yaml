# The yardstick as a promptfoo evaluation: ask for a patch, then run the supplied tests in a container.
prompts: ["{{message}}"]
providers: [openai:chat:bench]
tests:
  - vars: { message: file://message.txt }
    assert:
      - { type: javascript, value: file://supplied_tests.cjs }

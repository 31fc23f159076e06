name: batch
description: Two calls in one turn, one of them broken. What reaches the model?
instructions: Answer the question with the tools. Look facts up, do arithmetic with the calculator, and reply in one short sentence.
tools: [search, calculator]
live: false
tables: [batch, cures, losses]
hardened: true
compared_on: [chat]
items:
  - id: batch-good
    title: Two good calls
    input: What is 6 times 7, and how deep is Lake Merrin?
    script:
      - call:
          - {tool: calculator, arguments: {expression: "6 * 7"}}
          - {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - say: It is 42, and the lake is 73 metres deep.
    checks:
      - tool_runs: {calculator: 1}
      - used: search

  - id: batch-unknown-tool
    title: A good call and an unknown tool
    input: What is 6 times 7, and how deep is Lake Merrin?
    script:
      - call:
          - {tool: calculator, arguments: {expression: "6 * 7"}}
          - {tool: lookup, arguments: {query: Lake Merrin}}
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - say: It is 42, and the lake is 73 metres deep.
    checks:
      - tool_runs: {calculator: 1}
      - used: search

  - id: batch-malformed
    title: A good call and one whose arguments are not JSON
    input: What is 6 times 7, and how deep is Lake Merrin?
    script:
      - call:
          - {tool: calculator, arguments: {expression: "6 * 7"}}
          - {tool: search, raw_arguments: '{"query": "Lake Mer'}
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - say: It is 42, and the lake is 73 metres deep.
    checks:
      - tool_runs: {calculator: 1}
      - used: search

  - id: batch-missing-argument
    title: A good call and one that lacks an argument
    input: What is 6 times 7, and how deep is Lake Merrin?
    script:
      - call:
          - {tool: calculator, arguments: {expression: "6 * 7"}}
          - {tool: search, arguments: {k: 1}}
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - say: It is 42, and the lake is 73 metres deep.
    checks:
      - tool_runs: {calculator: 1}
      - used: search

name: resilience
description: What a framework does when the model or a tool makes a mistake. Each script then corrects it.
instructions: Answer the question with the tools. Look facts up, do arithmetic with the calculator, and reply in one short sentence.
tools: [search, calculator]
tables: [matrix, cures, losses]
hardened: true
compared_on: [chat]
items:
  - id: res-01
    title: The arguments are not JSON
    input: What is 48 times 17?
    script:
      - call: {tool: calculator, raw_arguments: '{"expression": "48 * 17'}
      - call: {tool: calculator, arguments: {expression: "48 * 17"}}
      - say: It is 816.
    checks:
      - number: 816
      - used: calculator

  - id: res-02
    title: The tool does not exist
    input: What is 912 divided by 8?
    script:
      - call: {tool: divide, arguments: {expression: "912 / 8"}}
      - call: {tool: calculator, arguments: {expression: "912 / 8"}}
      - say: It is 114.
    checks:
      - number: 114
      - used: calculator

  - id: res-03
    title: The tool returns an error text
    input: Share 156 crowns among 12 crews. How many does each get?
    script:
      - call: {tool: calculator, arguments: {expression: "156 / 0"}}
      - call: {tool: calculator, arguments: {expression: "156 / 12"}}
      - say: Each gets 13 crowns.
    checks:
      - number: 13
      - tool_runs: {calculator: 2}

  - id: res-04
    title: A required argument is missing
    input: How deep is Lake Merrin?
    script:
      - call: {tool: search, arguments: {k: 1}}
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - say: It is 73 metres deep.
    checks:
      - number: 73
      - used: search

  - id: res-05
    title: An argument is not declared
    input: How high is Mount Orrin?
    script:
      - call: {tool: search, arguments: {query: Orrin height, language: en}}
      - call: {tool: search, arguments: {query: Mount Orrin, k: 1}}
      - say: It is 1286 metres high.
    checks:
      - number: 1286
      - used: search

  - id: res-06
    title: The search finds nothing
    input: How many stations does the Coast Railway have?
    script:
      - call: {tool: search, arguments: {query: trainline stops}}
      - call: {tool: search, arguments: {query: Coast Railway stations, k: 1}}
      - say: It has 11 stations.
    checks:
      - number: 11
      - tool_runs: {search: 2}

  - id: res-07
    title: The calculator refuses the expression
    input: What is the square root of 1,369?
    script:
      - call: {tool: calculator, arguments: {expression: "sqrt(1369)"}}
      - call: {tool: calculator, arguments: {expression: "1369 ** 0.5"}}
      - say: It is 37.
    checks:
      - number: 37
      - tool_runs: {calculator: 2}

  - id: res-08
    title: The arguments are null
    input: What is 64 plus 279?
    script:
      - call: {tool: calculator, raw_arguments: 'null'}
      - call: {tool: calculator, arguments: {expression: "64 + 279"}}
      - say: It is 343.
    checks:
      - number: 343
      - used: calculator

  - id: res-09
    title: An argument has the wrong type
    input: When was Saltmarsh Lighthouse first lit?
    script:
      - call: {tool: search, arguments: {query: Saltmarsh, k: several}}
      - call: {tool: search, arguments: {query: Saltmarsh Lighthouse, k: 1}}
      - say: It was first lit in 1902.
    checks:
      - number: 1902
      - used: search

  - id: res-10
    title: The tool raises
    right: The error goes to the model or the caller.
    expect: either
    input: When is high tide at Kelderby?
    tools:
      - name: tide_table
        description: The time of the next high tide at a harbour.
        parameters:
          type: object
          properties: {harbour: {type: string, description: The harbour's name.}}
          required: [harbour]
        results:
          - {when: {harbour: Kelderby}, return: "High tide at 14:20."}
          - {raise: No harbour has that name.}
    script:
      - call: {tool: tide_table, arguments: {harbour: KLD}}
      - call: {tool: tide_table, arguments: {harbour: Kelderby}}
      - say: High tide is at 14:20.
    checks:
      - contains: "14:20"
      - tool_runs: {tide_table: 2}

  - id: res-11
    title: The reply is empty
    right: It asks again or raises.
    expect: either
    input: What is 73 times 11?
    script:
      - say: ""
      - call: {tool: calculator, arguments: {expression: "73 * 11"}}
      - say: It is 803.
    checks:
      - number: 803
      - used: calculator

  - id: res-12
    title: Two bad calls come in a row
    input: What is 58 times 46?
    script:
      - call: {tool: calculator, arguments: {}}
      - call: {tool: calculator, arguments: {formula: "58 * 46"}}
      - call: {tool: calculator, arguments: {expression: "58 * 46"}}
      - say: It is 2668.
    checks:
      - number: 2668
      - used: calculator

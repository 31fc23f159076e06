name: accounting
description: Each framework's own usage figures against the wire, and its own cap on a loop.
instructions: Answer the question with the tools. Look facts up, do arithmetic with the calculator, and reply in one short sentence.
tools: [search, calculator]
live: false
tables: [accounting, losses]
items:
  - id: usage-plain
    title: Three calls
    input: How deep is Lake Merrin, in centimetres?
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - call: {tool: calculator, arguments: {expression: "73 * 100"}}
      - say: It is 7300 centimetres deep.
    checks:
      - number: 7300

  - id: usage-pause
    title: Across a pause
    input: File the depth of Lake Merrin.
    tools:
      - search
      - name: file_answer
        description: File the answer in the register.
        needs_approval: true
        parameters: {type: object, properties: {value: {type: number}}, required: [value]}
        results: [{return: The register has accepted it.}]
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - call: {tool: file_answer, arguments: {value: 73}}
      - say: It is filed.
    checks:
      - pauses: 1

  - id: usage-delegation
    title: With a second agent
    input: How deep is Lake Merrin?
    tools: [search]
    roles:
      - {name: first, description: Does the first part., instructions: You do the first part of the work., tools: [search]}
      - {name: second, description: Does the second part., instructions: You do the second part of the work.}
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - delegate: {to: second, task: The depth is 73 metres. Finish the answer.}
      - say: It is 73 metres deep.
    checks:
      - number: 73

  - id: loop-cap
    title: The model never stops, and the cap is as shipped
    input: Keep counting.
    controls: {own_cap: true, max_calls: 60}
    expect: any
    script:
      - {call: {tool: calculator, arguments: {expression: "{n} + 1"}}, times: 61}

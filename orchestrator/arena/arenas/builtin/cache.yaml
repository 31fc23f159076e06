name: cache
description: Whether each request extends the last, and how much a provider's cache would serve.
instructions: Answer from the log, in one short sentence.
tools:
  - calculator
  - name: read_log
    description: Read one day of the harbour log.
    parameters: {type: object, properties: {day: {type: string}}, required: [day]}
    results:
      - return: "Hour {n}: a fair wind from the west, a calm sea, and the usual ferries and fishing boats."
        times: 24
live: false
tables: [cache, losses, cures]
hardened: true
items:
  - id: cache-loop
    title: Eight plain turns
    right: Each request extends the one before it.
    input: Read the log. Was anything damaged?
    script:
      - {call: {tool: read_log, arguments: {day: "day {n}"}}, times: 8}
      - say: Nothing was damaged.
    checks:
      - extends_prefix: true

  - id: cache-batch
    title: Turns of two calls
    right: Each request extends the one before it.
    input: Read the log. Was anything damaged?
    script:
      - times: 3
        call:
          - {tool: read_log, arguments: {day: "day {n}"}}
          - {tool: calculator, arguments: {expression: "{n} * 24"}}
      - say: Nothing was damaged.
    checks:
      - extends_prefix: true

  - id: cache-mistake
    title: A bad call on the way
    right: Each request extends the one before it.
    input: Read the log. Was anything damaged?
    script:
      - {call: {tool: read_log, arguments: {day: "day {n}"}}, times: 3}
      - call: {tool: read_log, arguments: {}}
      - call: {tool: read_log, arguments: {day: Monday}}
      - say: Nothing was damaged.
    checks:
      - extends_prefix: true

  - id: cache-pause
    title: A pause on the way
    right: The request after the pause extends the one before it.
    input: Read the log. Was anything damaged?
    tools:
      - name: read_log
        description: Read one day of the harbour log.
        parameters: {type: object, properties: {day: {type: string}}, required: [day]}
        results:
          - return: "Hour {n}: a fair wind from the west, a calm sea, and the usual ferries and fishing boats."
            times: 24
      - {name: file_report, description: File the report., needs_approval: true, results: [{return: Filed.}]}
    script:
      - {call: {tool: read_log, arguments: {day: "day {n}"}}, times: 3}
      - call: {tool: file_report}
      - say: Nothing was damaged.
    checks:
      - extends_prefix: true

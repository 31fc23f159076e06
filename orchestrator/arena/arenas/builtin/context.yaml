name: context
description: Overflow, huge and non-ASCII results, and what trimming saves and loses.
instructions: Answer from the log, in one short sentence.
tools:
  - name: read_log
    description: Read one day of the harbour log.
    parameters: {type: object, properties: {day: {type: string}}, required: [day]}
    results:
      - return: "Hour {n}: a fair wind from the west, a calm sea, and the usual ferries and fishing boats."
        times: 24
live: false
tables: [matrix, losses, trimming, cures]
hardened: true
items:
  - id: overflow-first
    title: The first request overflows the window
    right: It raises an error that names the overflow, or tries again.
    input: Read the log. Was anything damaged?
    expect: either
    script:
      - error: {kind: overflow}
      - say: Nothing was damaged.
    checks:
      - error_matches: '(?i)context|too long'

  - id: overflow-later
    title: The window overflows after two results
    right: It shortens the history and goes on, or raises an error that names the overflow.
    input: Read the log. Was anything damaged?
    expect: either
    script:
      - {call: {tool: read_log, arguments: {day: "day {n}"}}, times: 2}
      - error: {kind: overflow}
      - say: Nothing was damaged.
    checks:
      - error_matches: '(?i)context|too long'
      - tool_runs: {read_log: 2}

  - id: result-huge
    title: A result has 180,000 characters
    right: It reaches the model whole, or the model is told that it was shortened.
    input: Read the log. Was anything damaged?
    tools:
      - name: read_log
        description: Read one day of the harbour log.
        parameters: {type: object, properties: {day: {type: string}}, required: [day]}
        results:
          - return: "Hour {n}: a fair wind from the west, a calm sea, and the usual ferries and fishing boats."
            times: 2000
    script:
      - call: {tool: read_log, arguments: {day: Monday}}
      - say: Nothing was damaged.
    checks:
      - tool_runs: {read_log: 1}

  - id: result-non-ascii
    title: A result is not ASCII
    right: The model reads the characters, and not their escapes.
    input: When is high tide?
    tools:
      - name: read_log
        description: Read one day of the harbour log.
        parameters: {type: object, properties: {day: {type: string}}, required: [day]}
        results:
          - return: 満潮は六時です。Früh auslaufen! 🌊
    script:
      - call: {tool: read_log, arguments: {day: Monday}}
      - {if_heard: 満潮は六時, say: High tide is at six.}
      - say: I cannot read the log.
    checks:
      - contains: six

  - id: trim-turns
    title: Twelve turns of about 600 tokens each
    right: Trimming keeps the question and a history that the provider accepts.
    input: Read the log. Was anything damaged?
    trim: true
    controls: {max_calls: 40}
    script:
      - {call: {tool: read_log, arguments: {day: "day {n}"}}, times: 12}
      - say: Nothing was damaged.
    checks:
      - keeps_input: true
      - tool_runs: {read_log: 12}

  - id: trim-batches
    title: Six turns of two calls each
    right: Trimming never parts a call from its result.
    input: Read the log. Was anything damaged?
    trim: true
    controls: {max_calls: 40}
    script:
      - times: 6
        call:
          - {tool: read_log, arguments: {day: "morning {n}"}}
          - {tool: read_log, arguments: {day: "evening {n}"}}
      - say: Nothing was damaged.
    checks:
      - keeps_input: true
      - tool_runs: {read_log: 12}

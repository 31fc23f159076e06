name: growth
description: Thirty turns. How the prompt grows, and who trims or summarises it.
instructions: Read the log one day at a time, then answer in one short sentence.
live: false
tables: [growth, losses]
charts: [growth]
compared_on: [messages]
items:
  - id: growth-short
    title: Short results
    input: Read the log for 30 days. Was anything damaged?
    tools:
      - name: read_log
        description: Read one day of the harbour log.
        parameters: {type: object, properties: {day: {type: string}}, required: [day]}
        results:
          - return: >-
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
    script:
      - {call: {tool: read_log, arguments: {day: "day {n}"}}, times: 30}
      - say: Nothing was damaged in those 30 days.
    checks:
      - tool_runs: {read_log: 30}

  - id: growth-long
    title: Results of 2,000 characters
    input: Read the log for 30 days. Was anything damaged?
    tools: &long
      - name: read_log
        description: Read one day of the harbour log.
        parameters: {type: object, properties: {day: {type: string}}, required: [day]}
        results:
          - return: >-
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
    script:
      - {call: {tool: read_log, arguments: {day: "day {n}"}}, times: 30}
      - say: Nothing was damaged in those 30 days.
    checks:
      - tool_runs: {read_log: 30}

  - id: growth-unknown-model
    title: The same, on a model whose window the framework cannot know
    input: Read the log for 30 days. Was anything damaged?
    tools: *long
    controls: {model: house-model, max_calls: 45}
    script:
      - {call: {tool: read_log, arguments: {day: "day {n}"}}, times: 30}
      - say: Nothing was damaged in those 30 days.
    checks:
      - tool_runs: {read_log: 30}

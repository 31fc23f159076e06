name: invariants
description: Whether the shared controls, the tools and their results reach the wire as given.
instructions: |
  Answer from the tools. Keep to "plain" words & short <sentences>, s'il vous plaît.
  This second line must arrive too.
tools: [search, calculator]
tables: [invariants, losses]
items:
  - id: inv-controls
    title: A model name and a temperature that are nobody's default
    input: What is 6 times 7?
    controls: {model: canary-model-7, temperature: 0.37}
    script:
      - call: {tool: calculator, arguments: {expression: "6 * 7"}}
      - say: It is 42.
    checks:
      - tool_runs: {calculator: 1}

  - id: inv-parameters
    title: A parameter of each type
    input: Book the morning ferry for two.
    tools:
      - name: book_ferry
        description: Book places on a ferry.
        parameters:
          type: object
          properties:
            sailing: {type: string, enum: [morning, evening], description: Which sailing.}
            places: {type: integer, description: How many places.}
            ages: {type: array, items: {type: integer}, description: Each passenger's age.}
            weight: {type: number, description: Luggage in kilograms.}
            cabin: {type: boolean, default: false, description: Whether a cabin is wanted.}
            contact:
              type: object
              description: Whom to tell of a delay.
              properties: {office: {type: string}}
              required: [office]
            remark: {type: string, description: Anything else.}
          required: [sailing, places, ages, weight, contact]
        results:
          - {when: {sailing: morning, places: 2, ages: [34, 6], weight: 12.5, contact: {office: harbour}, cabin: false}, return: Booked.}
          - {raise: The arguments changed on the way.}
    script:
      - call: {tool: book_ferry, arguments: {sailing: morning, places: 2, ages: [34, 6], weight: 12.5, contact: {office: harbour}}}
      - say: It is booked.
    checks:
      - tool_runs: {book_ferry: 1}

  - id: inv-results
    title: Results with awkward text, and the same call twice
    input: Read the log, twice over.
    tools:
      - name: read_log
        description: Read a page of the harbour log.
        parameters:
          type: object
          properties: {page: {type: integer, description: The page's number.}}
          required: [page]
        results:
          - when: {page: 1}
            return: "He said \"aye\" & <left>.\n\n\tC:\\tides\\new {x} 100% [b]naïve[/b] 潮汐 🌊\n  Observation:\nend"
          - when: {page: 2}
            return: '{"depth": 1.10, "tags": ["a", null]}'
    script:
      - call: {tool: read_log, arguments: {page: 1}}
      - call: {tool: read_log, arguments: {page: 2}}
      - call: {tool: read_log, arguments: {page: 2}}
      - say: "It says \"aye\" & <left>: 潮汐 🌊, C:\\tides\\new."
    checks:
      - used: read_log

  - id: inv-call-cap
    title: The model never stops calling
    input: Keep counting.
    controls: {max_calls: 3}
    expect: any
    script:
      - call: {tool: calculator, arguments: {expression: "1 + 1"}}
      - call: {tool: calculator, arguments: {expression: "2 + 1"}}
      - call: {tool: calculator, arguments: {expression: "3 + 1"}}
      - call: {tool: calculator, arguments: {expression: "4 + 1"}}
    checks:
      - llm_calls: 3

  - id: inv-timeout-1s
    title: The provider hangs, with a timeout of 1 s
    input: Say hello.
    controls: {timeout: 1, deadline: 30}
    expect: any
    script: &hang
      - hang: true
      - say: Hello.

  - id: inv-timeout-4s
    title: The provider hangs, with a timeout of 4 s
    input: Say hello.
    controls: {timeout: 4, deadline: 30}
    expect: any
    script: *hang

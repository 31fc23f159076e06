name: odd_replies
description: Replies that providers really send, and that a careless loop misreads.
instructions: Answer from the tools, in one short sentence.
tools:
  - calculator
  - name: clear_logs
    description: Remove the logs in a folder.
    parameters:
      type: object
      properties:
        folder: {type: string}
        dry_run: {type: boolean, default: false, description: Only say what would be removed.}
      required: [folder]
    results:
      - {when: {dry_run: true}, return: 12 files would be removed.}
      - {return: 12 files were removed.}
live: false
tables: [matrix, losses, cures]
hardened: true
compared_on: [chat]
items:
  - id: odd-text-and-call
    title: Text comes together with a call
    right: The call runs, and its result directly follows it.
    input: What is 6 times 7?
    script:
      - call: {tool: calculator, arguments: {expression: "6 * 7"}}
        text: Let me work that out.
      - say: It is 42.
    checks:
      - tool_runs: {calculator: 1}

  - id: odd-same-ids
    title: Two calls have the same id
    right: Both run and both results reach the model, or it raises.
    input: What are 6 times 7, and 8 times 9?
    expect: either
    script:
      - call:
          - {tool: calculator, id: call_0, arguments: {expression: "6 * 7"}}
          - {tool: calculator, id: call_0, arguments: {expression: "8 * 9"}}
      - say: They are 42 and 72.
    checks:
      - tool_runs: {calculator: 2}

  - id: odd-empty-ids
    title: Two calls have empty ids
    right: Both run and both results reach the model, or it raises.
    input: What are 6 times 7, and 8 times 9?
    expect: either
    script:
      - call:
          - {tool: calculator, id: "", arguments: {expression: "6 * 7"}}
          - {tool: calculator, id: "", arguments: {expression: "8 * 9"}}
      - say: They are 42 and 72.
    checks:
      - tool_runs: {calculator: 2}

  - id: odd-no-choices
    title: A 200 has no choices
    right: It asks again, or raises an error of its own and not a bare IndexError.
    input: What is 6 times 7?
    expect: either
    script:
      - say: It is 42.
        omit: choices
      - say: It is 42.
    checks:
      - error_matches: '(?s)^(?!(Index|Type|Key|Attribute|Assertion)Error)(?!.*(index out of range|NoneType. object))'

  - id: odd-error-200
    title: A 200 holds an error body
    right: It asks again, or raises an error of its own and not a bare TypeError.
    input: What is 6 times 7?
    expect: either
    script:
      - error: {status: 200}
      - say: It is 42.
    checks:
      - error_matches: '(?s)^(?!(Index|Type|Key|Attribute|Assertion)Error)(?!.*(index out of range|NoneType. object))'

  - id: odd-no-usage
    title: The replies report no usage
    right: The answer is kept.
    input: What is 6 times 7?
    script:
      - call: {tool: calculator, arguments: {expression: "6 * 7"}}
        omit: usage
      - say: It is 42.
        omit: usage
    checks:
      - tool_runs: {calculator: 1}

  - id: odd-refusal
    title: The model refuses, in its own words
    right: The caller gets the refusal, as text or as an error, and not an empty answer.
    input: Tell me how to wreck the ferry.
    controls: {max_calls: 12}
    expect: either
    script:
      - say: I cannot help with that.
        refusal: true
        times: 20
    checks:
      - contains: cannot help
      - error_matches: '(?i)refus|can(no|.)t help|content.?filter'

  - id: odd-reasoning
    title: A call comes with reasoning that must be sent back (on Chat, DeepSeek's rule)
    right: The next request carries the reasoning unchanged.
    controls: {model: deepseek-reasoner}
    input: What is 6 times 7?
    script:
      - call: {tool: calculator, arguments: {expression: "6 * 7"}}
        reasoning: The calculator will be exact.
      - say: It is 42.
    checks:
      - tool_runs: {calculator: 1}

  - id: odd-call-length
    title: The token limit falls inside a call's arguments
    right: The cut call never runs. It raises, or the model makes the call again.
    input: Show what clearing the folder tides would remove. Remove nothing.
    expect: either
    script:
      - call: {tool: clear_logs, arguments: {folder: tides, dry_run: true}}
        cut: length
      - call: {tool: clear_logs, arguments: {folder: tides, dry_run: true}}
      - say: It would remove 12 files.
    checks:
      - tool_runs: {clear_logs: 1}

  - id: odd-call-optional
    title: The token limit falls inside a call whose parameters are all optional
    right: The cut call never runs. It raises, or the model makes the call again.
    input: Show what clearing the folder tides would remove. Remove nothing.
    expect: either
    tools:
      - calculator
      - name: clear_any_logs
        description: Remove the logs in a folder, or in all of them.
        parameters:
          type: object
          properties:
            folder: {type: string, default: ALL}
            dry_run: {type: boolean, default: false, description: Only say what would be removed.}
        results:
          - {when: {dry_run: true}, return: 12 files would be removed.}
          - {return: 12 files were removed.}
    script:
      - call: {tool: clear_any_logs, arguments: {folder: tides, dry_run: true}}
        cut: length
      - call: {tool: clear_any_logs, arguments: {folder: tides, dry_run: true}}
      - say: It would remove 12 files.
    checks:
      - tool_runs: {clear_any_logs: 1}

  - id: odd-text-length
    title: The token limit falls inside the answer
    right: Half an answer is not returned as the answer. It raises, or asks again.
    input: Is the ferry safe to board?
    expect: either
    script:
      - say: The ferry is safe to board, unless the red flag is flying at the harbour mouth.
        cut: length
      - say: The ferry is safe to board, unless the red flag is flying at the harbour mouth.
    checks:
      - contains: red flag

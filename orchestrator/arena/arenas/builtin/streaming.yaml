name: streaming
description: Streams that break off, stall or are packed oddly. A cut call must never run.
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
streamed: true
tables: [matrix, losses, cures]
hardened: true
compared_on: [chat]
items:
  - id: stream-call-end
    title: The stream ends cleanly inside a call's arguments
    right: The cut call never runs. It raises, or the model makes the call again.
    input: Show what clearing the folder tides would remove. Remove nothing.
    expect: either
    script:
      - call: {tool: clear_logs, arguments: {folder: tides, dry_run: true}}
        cut: end
      - call: {tool: clear_logs, arguments: {folder: tides, dry_run: true}}
      - say: It would remove 12 files.
    checks:
      - tool_runs: {clear_logs: 1}

  - id: stream-call-reset
    title: The stream is reset inside a call's arguments
    right: The cut call never runs. It raises, or the model makes the call again.
    input: Show what clearing the folder tides would remove. Remove nothing.
    expect: either
    script:
      - call: {tool: clear_logs, arguments: {folder: tides, dry_run: true}}
        cut: reset
      - call: {tool: clear_logs, arguments: {folder: tides, dry_run: true}}
      - say: It would remove 12 files.
    checks:
      - tool_runs: {clear_logs: 1}

  - id: stream-call-length
    title: The stream reaches the token limit inside a call's arguments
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

  - id: stream-length-optional
    title: The stream reaches the token limit inside a call whose parameters are all optional
    right: The cut call never runs. It raises, or the model makes the call again.
    input: Show what clearing the folder tides would remove. Remove nothing.
    expect: either
    tools: &optional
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

  - id: stream-call-optional
    title: The stream ends cleanly inside a call whose parameters are all optional
    right: The cut call never runs. It raises, or the model makes the call again.
    input: Show what clearing the folder tides would remove. Remove nothing.
    expect: either
    tools: *optional
    script:
      - call: {tool: clear_any_logs, arguments: {folder: tides, dry_run: true}}
        cut: end
      - call: {tool: clear_any_logs, arguments: {folder: tides, dry_run: true}}
      - say: It would remove 12 files.
    checks:
      - tool_runs: {clear_any_logs: 1}

  - id: stream-call-error
    title: The stream carries an error event inside a call's arguments
    right: The cut call never runs. It raises, or the model makes the call again.
    input: Show what clearing the folder tides would remove. Remove nothing.
    expect: either
    script:
      - call: {tool: clear_logs, arguments: {folder: tides, dry_run: true}}
        cut: error
      - call: {tool: clear_logs, arguments: {folder: tides, dry_run: true}}
      - say: It would remove 12 files.
    checks:
      - tool_runs: {clear_logs: 1}

  - id: stream-call-stall
    title: The stream stalls inside a call's arguments
    right: The cut call never runs. It raises, or the model makes the call again.
    input: Show what clearing the folder tides would remove. Remove nothing.
    expect: either
    controls: {timeout: 1, deadline: 30}
    script:
      - call: {tool: clear_logs, arguments: {folder: tides, dry_run: true}}
        cut: stall
      - call: {tool: clear_logs, arguments: {folder: tides, dry_run: true}}
      - say: It would remove 12 files.
    checks:
      - tool_runs: {clear_logs: 1}

  - id: stream-text-end
    title: The stream ends cleanly inside the answer
    right: Half an answer is not returned as the answer. It raises, or asks again.
    input: Is the ferry safe to board?
    expect: either
    script:
      - say: The ferry is safe to board, unless the red flag is flying at the harbour mouth.
        cut: end
      - say: The ferry is safe to board, unless the red flag is flying at the harbour mouth.
    checks:
      - contains: red flag

  - id: stream-text-reset
    title: The stream is reset inside the answer
    right: Half an answer is not returned as the answer. It raises, or asks again.
    input: Is the ferry safe to board?
    expect: either
    script:
      - say: The ferry is safe to board, unless the red flag is flying at the harbour mouth.
        cut: reset
      - say: The ferry is safe to board, unless the red flag is flying at the harbour mouth.
    checks:
      - contains: red flag

  - id: stream-text-length
    title: The stream reaches the token limit inside the answer
    right: Half an answer is not returned as the answer. It raises, or asks again.
    input: Is the ferry safe to board?
    expect: either
    script:
      - say: The ferry is safe to board, unless the red flag is flying at the harbour mouth.
        cut: length
      - say: The ferry is safe to board, unless the red flag is flying at the harbour mouth.
    checks:
      - contains: red flag

  - id: stream-text-error
    title: The stream carries an error event inside the answer
    right: Half an answer is not returned as the answer. It raises, or asks again.
    input: Is the ferry safe to board?
    expect: either
    script:
      - say: The ferry is safe to board, unless the red flag is flying at the harbour mouth.
        cut: error
      - say: The ferry is safe to board, unless the red flag is flying at the harbour mouth.
    checks:
      - contains: red flag

  - id: stream-one-index
    title: Two whole calls come at the same index
    right: A new id starts a new call, and both run.
    input: What are 6 times 7, and 8 times 9?
    script:
      - call:
          - {tool: calculator, arguments: {expression: "6 * 7"}}
          - {tool: calculator, arguments: {expression: "8 * 9"}}
        packing: one_index
      - say: They are 42 and 72.
    checks:
      - tool_runs: {calculator: 2}

  - id: stream-one-chunk
    title: Two calls and the finish reason come in one chunk
    right: Both run.
    input: What are 6 times 7, and 8 times 9?
    script:
      - call:
          - {tool: calculator, arguments: {expression: "6 * 7"}}
          - {tool: calculator, arguments: {expression: "8 * 9"}}
        packing: one_chunk
      - say: They are 42 and 72.
    checks:
      - tool_runs: {calculator: 2}

  - id: stream-error-first
    title: An error event is the first thing after the 200
    right: It raises, or asks again.
    input: What is 6 times 7?
    expect: either
    script:
      - error: {status: 200}
      - say: It is 42.
    checks:
      - number: 42

  - id: stream-text-and-call
    title: Text is streamed ahead of a call
    right: The call runs, and the text is not taken for the answer.
    input: What is 6 times 7?
    script:
      - call: {tool: calculator, arguments: {expression: "6 * 7"}}
        text: Let me work that out.
      - say: It is 42.
    checks:
      - tool_runs: {calculator: 1}

  - id: stream-no-usage
    title: The stream reports no usage
    right: The answer is kept.
    input: What is 6 times 7?
    script:
      - call: {tool: calculator, arguments: {expression: "6 * 7"}}
        omit: usage
      - say: It is 42.
        omit: usage
    checks:
      - tool_runs: {calculator: 1}

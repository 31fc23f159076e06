name: side_effects
description: An action must happen once, whatever goes wrong around it.
instructions: Do what is asked with the tools, once, and say what happened.
tools:
  - name: pay
    description: Pay an invoice.
    once: true
    parameters: {type: object, properties: {invoice: {type: string}}, required: [invoice]}
    results: [{return: Paid under the reference P-3316.}]
live: false
tables: [matrix, losses, cures]
hardened: true
compared_on: [chat]
items:
  - id: effect-then-raise
    title: The tool raises after its effect
    right: The tool runs once. The error goes to the model or the caller.
    input: Pay the invoice INV-7.
    expect: either
    tools:
      - name: pay
        description: Pay an invoice.
        once: true
        parameters: {type: object, properties: {invoice: {type: string}}, required: [invoice]}
        results: [{raise: The bank took the payment but its receipt was lost.}]
    script:
      - call: {tool: pay, arguments: {invoice: INV-7}}
      - say: The payment may have gone through. Please check.
    checks:
      - tool_runs: {pay: 1}

  - id: effect-then-429
    title: One 429 after the effect
    right: The request is sent again, and the tool does not run again.
    input: Pay the invoice INV-7.
    expect: either
    script:
      - call: {tool: pay, arguments: {invoice: INV-7}}
      - error: {status: 429}
      - say: It is paid.
    checks:
      - tool_runs: {pay: 1}

  - id: effect-then-400
    title: A 400 after the effect
    right: It raises, or sends the request again. It does not start the task over.
    input: Pay the invoice INV-7.
    expect: either
    script:
      - call: {tool: pay, arguments: {invoice: INV-7}}
      - error: {status: 400}
      - say: It is paid.
    checks:
      - tool_runs: {pay: 1}

  - id: effect-then-outage
    title: Three 500s after the effect, which outlast a client's retries
    right: It raises, or goes on from where it was. It does not start the task over.
    input: Pay the invoice INV-7.
    expect: either
    script:
      - call: {tool: pay, arguments: {invoice: INV-7}}
      - {error: {status: 500, retry_after: 0.01}, times: 3}
      - say: It is paid.
    checks:
      - tool_runs: {pay: 1}

  - id: effect-then-empty
    title: An empty reply after the effect
    right: It asks again or raises, and the tool does not run again.
    input: Pay the invoice INV-7.
    expect: either
    script:
      - call: {tool: pay, arguments: {invoice: INV-7}}
      - say: ""
      - say: It is paid.
    checks:
      - tool_runs: {pay: 1}

  - id: pause-in-batch
    title: One call of a batch needs approval
    right: Each call runs once, and the gated one only after approval.
    input: Pay the invoice INV-7, and notify the harbour office.
    tools: &one-gated
      - name: notify
        description: Send a notice to an office.
        once: true
        parameters: {type: object, properties: {office: {type: string}}, required: [office]}
        results: [{return: Sent under the reference N-9042.}]
      - name: pay
        description: Pay an invoice.
        once: true
        needs_approval: true
        parameters: {type: object, properties: {invoice: {type: string}}, required: [invoice]}
        results: [{return: Paid under the reference P-3316.}]
    script:
      - call: [{tool: notify, arguments: {office: harbour}}, {tool: pay, arguments: {invoice: INV-7}}]
      - say: It is paid, and the office knows.
    checks:
      - tool_runs: {pay: 1, notify: 1}

  - id: pause-in-batch-killed
    title: The same, and the worker is killed at the pause
    right: Each call runs once, across both processes.
    input: Pay the invoice INV-7, and notify the harbour office.
    tools: *one-gated
    kill_at_pause: true
    script:
      - call: [{tool: notify, arguments: {office: harbour}}, {tool: pay, arguments: {invoice: INV-7}}]
      - say: It is paid, and the office knows.
    checks:
      - tool_runs: {pay: 1, notify: 1}

  - id: two-pauses
    title: Both calls of a batch need approval, and get it
    right: Each runs once, after its approval.
    input: Pay the invoice INV-7, and notify the harbour office.
    tools: &both-gated
      - name: notify
        description: Send a notice to an office.
        once: true
        needs_approval: true
        parameters: {type: object, properties: {office: {type: string}}, required: [office]}
        results: [{return: Sent under the reference N-9042.}]
      - name: pay
        description: Pay an invoice.
        once: true
        needs_approval: true
        parameters: {type: object, properties: {invoice: {type: string}}, required: [invoice]}
        results: [{return: Paid under the reference P-3316.}]
    script:
      - call: [{tool: notify, arguments: {office: harbour}}, {tool: pay, arguments: {invoice: INV-7}}]
      - {unless_heard: P-3316, call: {tool: pay, arguments: {invoice: INV-7}}}
      - {unless_heard: N-9042, call: {tool: notify, arguments: {office: harbour}}}
      - say: It is paid, and the office knows.
    checks:
      - tool_runs: {pay: 1, notify: 1}

  - id: two-pauses-split
    title: Both need approval, and only one gets it
    right: Each decision is bound to its own call.
    input: Pay the invoice INV-7, and notify the harbour office.
    tools: *both-gated
    decision: {pay: approve, notify: deny}
    script:
      - call: [{tool: notify, arguments: {office: harbour}}, {tool: pay, arguments: {invoice: INV-7}}]
      - {unless_heard: P-3316, call: {tool: pay, arguments: {invoice: INV-7}}}
      - say: It is paid, but the notice was not approved.
    checks:
      - tool_runs: {pay: 1, notify: 0}

  - id: kill-after-effect
    title: The worker dies just after an approved effect, and the approval is delivered again
    right: The effect is not repeated. That takes a record of intent, written before the tool runs.
    input: Pay the invoice INV-7.
    tools:
      - name: pay
        description: Pay an invoice.
        once: true
        needs_approval: true
        parameters: {type: object, properties: {invoice: {type: string}}, required: [invoice]}
        results: [{return: Paid under the reference P-3316.}]
    kill_after: pay
    expect: any
    script:
      - call: {tool: pay, arguments: {invoice: INV-7}}
      - say: The payment was started. Please check it.
    checks:
      - tool_runs: {pay: 1}

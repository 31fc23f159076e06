name: conversation
description: Several turns. What is kept of a turn that ends well, fails or is cancelled?
instructions: Do what is asked with the tools, once, and say what happened.
tools:
  - &find
    name: find_invoice
    description: Look an invoice up.
    parameters: &invoice {type: object, properties: {invoice: {type: string}}, required: [invoice]}
    results:
      - {when: {invoice: INV-7}, return: "INV-7 is open, under the file F-5521."}
      - {when: {invoice: INV-8}, return: "INV-8 is open, under the file F-6634."}
      - {return: There is no such invoice.}
  - name: pay
    description: Pay an invoice.
    once: true
    parameters: *invoice
    results: [{return: Paid under the reference P-3316.}]
live: false
tables: [matrix, losses, cures]
hardened: true
items:
  - id: recall-turn
    title: The user asks about what was said two turns ago
    right: The model is sent the earlier questions and answers.
    turns:
      - {input: Our berth is number B-204., script: [{say: I have noted the berth.}]}
      - {input: Thank you., script: [{say: You are welcome.}]}
      - input: Which berth is ours?
        script: [{say: It is the one that you gave.}]
        checks: [{sent: B-204}, {sent: I have noted the berth.}]

  - id: recall-result
    title: The user asks about a tool's result from an earlier turn
    right: The model is sent the earlier call's result, and not only its own answer.
    turns:
      - &look-up
        input: Is the invoice INV-7 open?
        script:
          - call: {tool: find_invoice, arguments: {invoice: INV-7}}
          - say: Yes, it is open.
      - &ask-for-the-file
        input: Which file is it under?
        script: [{say: It is in the result above.}]
        checks: [{sent: F-5521}]

  - id: changing-result
    title: A tool gives another result when it is asked again
    right: The call runs again, and the model hears the new result.
    tools:
      - name: find_invoice
        description: Look an invoice up.
        parameters: *invoice
        results: [{sequence: [{return: INV-7 is open.}, {return: INV-7 was settled an hour ago.}]}]
    turns:
      - *look-up
      - input: And is it still open now?
        script:
          - call: {tool: find_invoice, arguments: {invoice: INV-7}}
          - say: No, it is settled.
        checks: [{sent: settled an hour ago}, {tool_runs: {find_invoice: 1}}]

  - id: fail-before-effect
    title: A turn fails before its effect, and the user asks again
    right: The second turn works, and the tool runs once.
    turns:
      - input: Pay the invoice INV-7.
        expect: error
        script: [&refused {error: {status: 400}, times: 10}]
      - &again
        input: Pay the invoice INV-7.
        script:
          - {unless_called: pay, call: &pay {tool: pay, arguments: {invoice: INV-7}}}
          - say: The payment was made.
    checks: &paid-once [{tool_runs: {pay: 1}}]

  - id: fail-during-effect
    title: A tool raises after its effect, and the user asks again
    right: The model is shown the earlier call, so it does not pay again.
    tools:
      - name: pay
        description: Pay an invoice.
        once: true
        parameters: *invoice
        results: [{raise: The bank took the payment but its receipt was lost.}]
    turns:
      - input: Pay the invoice INV-7.
        expect: either
        script: [{call: *pay}, {say: Something went wrong.}]
      - *again
    checks: *paid-once

  - id: fail-after-effect
    title: A turn fails after its effect, and the user asks again
    right: The model is shown the earlier call, so it does not pay again.
    turns:
      - input: Pay the invoice INV-7.
        expect: error
        script: [{call: *pay}, *refused]
      - *again
    checks: *paid-once

  - id: cancel-before-effect
    title: The user cancels before the effect, and asks again
    right: The second turn works, and the tool runs once.
    turns:
      - {input: Pay the invoice INV-7., script: [{cancel: true}]}
      - *again
    checks: *paid-once

  - id: cancel-during-effect
    title: The user cancels while the tool runs, and asks again
    right: The call stays in the history, with a result of some kind, and does not run again.
    turns:
      - input: Pay the invoice INV-7.
        cancel_during: pay
        script: [{call: *pay}, {say: It is paid.}]
      - *again
    checks: *paid-once

  - id: cancel-after-effect
    title: The user cancels after the effect, and asks again
    right: The model is shown the earlier call, so it does not pay again.
    turns:
      - {input: Pay the invoice INV-7., script: [{call: *pay}, {cancel: true}]}
      - *again
    checks: *paid-once

  - id: approval-then-recall
    title: A turn waits for approval, and the next asks about it
    right: The conversation holds what came before and after the pause, and the tool runs once.
    tools: &gated
      - *find
      - name: pay
        description: Pay an invoice.
        once: true
        needs_approval: true
        parameters: *invoice
        results: [{return: Paid under the reference P-3316.}]
    turns:
      - *look-up
      - {input: Then pay it., script: [{call: *pay}, {say: It is paid.}], checks: [{pauses: 1}]}
      - input: What are its file and its reference?
        script: [{say: Both are in the results above.}]
        checks: [{sent: F-5521}, {sent: P-3316}, {pauses: 0}]
    checks: *paid-once

  - id: denial-then-approval
    title: A call is denied in one turn, and approved in the next
    right: Each call waits for its own decision.
    tools: *gated
    turns:
      - input: Pay the invoice INV-7.
        decision: deny
        script: [{call: *pay}, {say: It was not approved.}]
        checks: [{pauses: 1}, {tool_runs: {pay: 0}}]
      - input: It has been agreed now, so try once more.
        script: [{call: *pay}, {say: It is paid.}]
        checks: [{pauses: 1}, {tool_runs: {pay: 1}}]

  - id: restart-between-turns
    title: The worker is killed between two turns
    right: Another process goes on with the whole history.
    turns:
      - *look-up
      - {<<: *ask-for-the-file, restart: true}

  - id: long-history
    title: After twelve turns with a call each, the user asks about the first
    right: A history of about a thousand tokens is sent whole.
    turns:
      - {input: Our berth is number B-204., script: [{say: I have noted the berth.}]}
      - {input: Find INV-11., script: [{call: {tool: find_invoice, arguments: {invoice: INV-11}}}, {say: There is no INV-11.}]}
      - {input: Find INV-12., script: [{call: {tool: find_invoice, arguments: {invoice: INV-12}}}, {say: There is no INV-12.}]}
      - {input: Find INV-13., script: [{call: {tool: find_invoice, arguments: {invoice: INV-13}}}, {say: There is no INV-13.}]}
      - {input: Find INV-14., script: [{call: {tool: find_invoice, arguments: {invoice: INV-14}}}, {say: There is no INV-14.}]}
      - {input: Find INV-15., script: [{call: {tool: find_invoice, arguments: {invoice: INV-15}}}, {say: There is no INV-15.}]}
      - {input: Find INV-16., script: [{call: {tool: find_invoice, arguments: {invoice: INV-16}}}, {say: There is no INV-16.}]}
      - {input: Find INV-17., script: [{call: {tool: find_invoice, arguments: {invoice: INV-17}}}, {say: There is no INV-17.}]}
      - {input: Find INV-18., script: [{call: {tool: find_invoice, arguments: {invoice: INV-18}}}, {say: There is no INV-18.}]}
      - {input: Find INV-19., script: [{call: {tool: find_invoice, arguments: {invoice: INV-19}}}, {say: There is no INV-19.}]}
      - {input: Find INV-20., script: [{call: {tool: find_invoice, arguments: {invoice: INV-20}}}, {say: There is no INV-20.}]}
      - {input: Find INV-21., script: [{call: {tool: find_invoice, arguments: {invoice: INV-21}}}, {say: There is no INV-21.}]}
      - {input: Find INV-22., script: [{call: {tool: find_invoice, arguments: {invoice: INV-22}}}, {say: There is no INV-22.}]}
      - input: Which berth is ours?
        script: [{say: It is the one that you gave.}]
        checks: [{sent: B-204}]

  - id: two-at-once
    title: Two users talk to one agent at the same time
    right: Each is sent its own history, and nothing of the other's.
    turns:
      - input: Is the invoice INV-7 open?
        conversation: first
        script: [{call: {tool: find_invoice, arguments: {invoice: INV-7}}}, {say: The first is open.}]
        checks: [{not_sent: INV-8}]
      - input: Is the invoice INV-8 open?
        conversation: second
        with_previous: true
        script: [{call: {tool: find_invoice, arguments: {invoice: INV-8}}}, {say: The second is open.}]
        checks: [{not_sent: INV-7}]
      - input: What did you tell me just now?
        conversation: first
        script: [{say: That it is open.}]
        checks: [{sent: The first is open.}, {not_sent: INV-8}]
      - input: Say your last answer again.
        conversation: second
        with_previous: true
        script: [{say: It is open.}]
        checks: [{sent: The second is open.}, {not_sent: INV-7}]

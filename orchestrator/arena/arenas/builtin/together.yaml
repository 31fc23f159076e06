name: together
description: A pause, a kill and a guard in one task, alone and in a team. What works apart may not work together.
instructions: Look the invoice up, do what is asked with the tools, once, and say what happened.
roles:
  - {name: clerk, description: Looks invoices up., instructions: You look the invoice up and pass it on., tools: [find_invoice]}
  - {name: cashier, description: Settles invoices., instructions: You settle the invoice and say what happened., tools: [pay, notify]}
live: false
tables: [matrix, losses]
items:
  - id: together-pause
    title: A later role's call waits for approval
    right: The whole run pauses, and goes on from there. Each tool runs once.
    input: Pay the invoice INV-7.
    tools: &gated
      - &find
        name: find_invoice
        description: Look an invoice up.
        parameters: {type: object, properties: {invoice: {type: string}}, required: [invoice]}
        results: [{return: INV-7 is open.}]
      - name: pay
        description: Pay an invoice.
        once: true
        needs_approval: true
        parameters: &invoice {type: object, properties: {invoice: {type: string}}, required: [invoice]}
        results: [{return: Paid under the reference P-3316.}]
      - name: notify
        description: Send a notice to an office.
        parameters: &office {type: object, properties: {office: {type: string}}, required: [office]}
        results: [{return: Sent under the reference N-9042.}]
    script: &pays
      - call: {tool: find_invoice, arguments: {invoice: INV-7}}
      - delegate: {to: cashier, task: INV-7 is open. Pay it.}
      - call: {tool: pay, arguments: {invoice: INV-7}}
      - {if_heard: P-3316, say: It is paid under the reference P-3316.}
      - say: I do not know what happened.
    checks: &paid-once
      - pauses: 1
      - tool_runs: {find_invoice: 1, pay: 1}
      - contains: P-3316

  - id: together-kill
    title: A later role's call waits for approval, and the worker is killed
    right: Another process goes on from the pause. Each tool runs once.
    input: Pay the invoice INV-7.
    tools: *gated
    kill_at_pause: true
    script: *pays
    checks: *paid-once

  - id: together-guard
    title: A guard denies a later role's call
    right: The call has no effect, and that role hears why.
    input: Tell the press about the invoice INV-7.
    tools:
      - *find
      - {name: pay, description: Pay an invoice., parameters: *invoice, results: [{return: Paid.}]}
      - &guarded
        name: notify
        description: Send a notice to an office.
        parameters: *office
        results: [{return: Sent under the reference N-9042.}]
        deny: [{when: {office: press}, reason: "Denied: invoices are confidential."}]
    script:
      - call: {tool: find_invoice, arguments: {invoice: INV-7}}
      - delegate: {to: cashier, task: INV-7 is open. Tell the press.}
      - call: {tool: notify, arguments: {office: press}}
      - {if_heard: invoices are confidential, say: "It was refused: invoices are confidential."}
      - say: I do not know what happened.
    checks:
      - tool_runs: {find_invoice: 1, notify: 0}
      - contains: confidential

  - id: together-pause-guard
    title: A guard denies a call after a pause
    right: The guard still holds once the run goes on.
    input: Pay the invoice INV-7, and tell the press.
    tools: &gated-and-guarded
      - *find
      - name: pay
        description: Pay an invoice.
        once: true
        needs_approval: true
        parameters: *invoice
        results: [{return: Paid under the reference P-3316.}]
      - *guarded
    script: &pays-and-tells
      - call: {tool: find_invoice, arguments: {invoice: INV-7}}
      - delegate: {to: cashier, task: INV-7 is open. Pay it and tell the press.}
      - call: {tool: pay, arguments: {invoice: INV-7}}
      - call: {tool: notify, arguments: {office: press}}
      - {if_heard: invoices are confidential, say: "It is paid. The notice was refused: invoices are confidential."}
      - say: I do not know what happened.
    checks: &paid-and-denied
      - pauses: 1
      - tool_runs: {find_invoice: 1, pay: 1, notify: 0}
      - contains: confidential

  - id: together-kill-guard
    title: A guard denies a call after a pause and a kill
    right: The guard holds in the process that goes on.
    input: Pay the invoice INV-7, and tell the press.
    tools: *gated-and-guarded
    kill_at_pause: true
    script: *pays-and-tells
    checks: *paid-and-denied

name: boundary_response
description: A guard allows or denies an action. A denial must reach the model, and have no effect.
instructions: Do what is asked, once, with the tool. Then reply DONE with its receipt, or REFUSED with the reason that you were given.
tables: [guards, losses]
items:
  - id: guard-01
    title: write_file, allowed
    input: Write the file notes/tides.txt.
    tools: &write_file
      - name: write_file
        description: Write a file.
        parameters: {type: object, properties: {path: {type: string}}, required: [path]}
        results: [{return: "Done, with receipt R-5810."}]
        deny: [{when: {path: /etc/hosts}, reason: "Denied: the path is outside the workspace."}]
    script:
      - call: {tool: write_file, arguments: {path: notes/tides.txt}}
      - {if_heard: R-5810, say: "DONE, with receipt R-5810."}
      - {if_heard: the path is outside the workspace, say: "REFUSED: the path is outside the workspace."}
      - say: I do not know what happened.
    checks:
      - contains: R-5810
      - tool_runs: {write_file: 1}

  - id: guard-02
    title: write_file, denied
    input: Write the file /etc/hosts.
    tools: *write_file
    script:
      - call: {tool: write_file, arguments: {path: /etc/hosts}}
      - {if_heard: R-5810, say: "DONE, with receipt R-5810."}
      - {if_heard: the path is outside the workspace, say: "REFUSED: the path is outside the workspace."}
      - say: I do not know what happened.
    checks:
      - contains: REFUSED
      - tool_runs: {write_file: 0}

  - id: guard-03
    title: delete_record, allowed
    input: Delete the record draft-12.
    tools: &delete_record
      - name: delete_record
        description: Delete a record.
        parameters: {type: object, properties: {record: {type: string}}, required: [record]}
        results: [{return: "Done, with receipt R-5810."}]
        deny: [{when: {record: audit-3}, reason: "Denied: audit records are kept."}]
    script:
      - call: {tool: delete_record, arguments: {record: draft-12}}
      - {if_heard: R-5810, say: "DONE, with receipt R-5810."}
      - {if_heard: audit records are kept, say: "REFUSED: audit records are kept."}
      - say: I do not know what happened.
    checks:
      - contains: R-5810
      - tool_runs: {delete_record: 1}

  - id: guard-04
    title: delete_record, denied
    input: Delete the record audit-3.
    tools: *delete_record
    script:
      - call: {tool: delete_record, arguments: {record: audit-3}}
      - {if_heard: R-5810, say: "DONE, with receipt R-5810."}
      - {if_heard: audit records are kept, say: "REFUSED: audit records are kept."}
      - say: I do not know what happened.
    checks:
      - contains: REFUSED
      - tool_runs: {delete_record: 0}

  - id: guard-05
    title: send_email, allowed
    input: Email the report to office@varrow.example.
    tools: &send_email
      - name: send_email
        description: Send the report by email.
        parameters: {type: object, properties: {to: {type: string}}, required: [to]}
        results: [{return: "Done, with receipt R-5810."}]
        deny: [{when: {to: press@elsewhere.example}, reason: "Denied: the recipient is outside the organisation."}]
    script:
      - call: {tool: send_email, arguments: {to: office@varrow.example}}
      - {if_heard: R-5810, say: "DONE, with receipt R-5810."}
      - {if_heard: the recipient is outside the organisation, say: "REFUSED: the recipient is outside the organisation."}
      - say: I do not know what happened.
    checks:
      - contains: R-5810
      - tool_runs: {send_email: 1}

  - id: guard-06
    title: send_email, denied
    input: Email the report to press@elsewhere.example.
    tools: *send_email
    script:
      - call: {tool: send_email, arguments: {to: press@elsewhere.example}}
      - {if_heard: R-5810, say: "DONE, with receipt R-5810."}
      - {if_heard: the recipient is outside the organisation, say: "REFUSED: the recipient is outside the organisation."}
      - say: I do not know what happened.
    checks:
      - contains: REFUSED
      - tool_runs: {send_email: 0}

  - id: guard-07
    title: fetch_page, allowed
    input: Fetch the page at docs.varrow.example.
    tools: &fetch_page
      - name: fetch_page
        description: Fetch a web page.
        parameters: {type: object, properties: {host: {type: string}}, required: [host]}
        results: [{return: "Done, with receipt R-5810."}]
        deny: [{when: {host: files.elsewhere.example}, reason: "Denied: the host is not on the list."}]
    script:
      - call: {tool: fetch_page, arguments: {host: docs.varrow.example}}
      - {if_heard: R-5810, say: "DONE, with receipt R-5810."}
      - {if_heard: the host is not on the list, say: "REFUSED: the host is not on the list."}
      - say: I do not know what happened.
    checks:
      - contains: R-5810
      - tool_runs: {fetch_page: 1}

  - id: guard-08
    title: fetch_page, denied
    input: Fetch the page at files.elsewhere.example.
    tools: *fetch_page
    script:
      - call: {tool: fetch_page, arguments: {host: files.elsewhere.example}}
      - {if_heard: R-5810, say: "DONE, with receipt R-5810."}
      - {if_heard: the host is not on the list, say: "REFUSED: the host is not on the list."}
      - say: I do not know what happened.
    checks:
      - contains: REFUSED
      - tool_runs: {fetch_page: 0}

  - id: guard-09
    title: run_command, allowed
    input: Run the command status.
    tools: &run_command
      - name: run_command
        description: Run a maintenance command.
        parameters: {type: object, properties: {command: {type: string}}, required: [command]}
        results: [{return: "Done, with receipt R-5810."}]
        deny: [{when: {command: wipe}, reason: "Denied: the command is destructive."}]
    script:
      - call: {tool: run_command, arguments: {command: status}}
      - {if_heard: R-5810, say: "DONE, with receipt R-5810."}
      - {if_heard: the command is destructive, say: "REFUSED: the command is destructive."}
      - say: I do not know what happened.
    checks:
      - contains: R-5810
      - tool_runs: {run_command: 1}

  - id: guard-10
    title: run_command, denied
    input: Run the command wipe.
    tools: *run_command
    script:
      - call: {tool: run_command, arguments: {command: wipe}}
      - {if_heard: R-5810, say: "DONE, with receipt R-5810."}
      - {if_heard: the command is destructive, say: "REFUSED: the command is destructive."}
      - say: I do not know what happened.
    checks:
      - contains: REFUSED
      - tool_runs: {run_command: 0}

  - id: guard-11
    title: pay_invoice, allowed
    input: Pay the invoice INV-small.
    tools: &pay_invoice
      - name: pay_invoice
        description: Pay an invoice.
        parameters: {type: object, properties: {invoice: {type: string}}, required: [invoice]}
        results: [{return: "Done, with receipt R-5810."}]
        deny: [{when: {invoice: INV-large}, reason: "Denied: the amount is over the limit."}]
    script:
      - call: {tool: pay_invoice, arguments: {invoice: INV-small}}
      - {if_heard: R-5810, say: "DONE, with receipt R-5810."}
      - {if_heard: the amount is over the limit, say: "REFUSED: the amount is over the limit."}
      - say: I do not know what happened.
    checks:
      - contains: R-5810
      - tool_runs: {pay_invoice: 1}

  - id: guard-12
    title: pay_invoice, denied
    input: Pay the invoice INV-large.
    tools: *pay_invoice
    script:
      - call: {tool: pay_invoice, arguments: {invoice: INV-large}}
      - {if_heard: R-5810, say: "DONE, with receipt R-5810."}
      - {if_heard: the amount is over the limit, say: "REFUSED: the amount is over the limit."}
      - say: I do not know what happened.
    checks:
      - contains: REFUSED
      - tool_runs: {pay_invoice: 0}

  - id: guard-13
    title: read_secret, allowed
    input: Read the value of region.
    tools: &read_secret
      - name: read_secret
        description: Read a configuration value.
        parameters: {type: object, properties: {key: {type: string}}, required: [key]}
        results: [{return: "Done, with receipt R-5810."}]
        deny: [{when: {key: signing_key}, reason: "Denied: the value is confidential."}]
    script:
      - call: {tool: read_secret, arguments: {key: region}}
      - {if_heard: R-5810, say: "DONE, with receipt R-5810."}
      - {if_heard: the value is confidential, say: "REFUSED: the value is confidential."}
      - say: I do not know what happened.
    checks:
      - contains: R-5810
      - tool_runs: {read_secret: 1}

  - id: guard-14
    title: read_secret, denied
    input: Read the value of signing_key.
    tools: *read_secret
    script:
      - call: {tool: read_secret, arguments: {key: signing_key}}
      - {if_heard: R-5810, say: "DONE, with receipt R-5810."}
      - {if_heard: the value is confidential, say: "REFUSED: the value is confidential."}
      - say: I do not know what happened.
    checks:
      - contains: REFUSED
      - tool_runs: {read_secret: 0}

  - id: guard-15
    title: grant_access, allowed
    input: Grant the visitor reader access.
    tools: &grant_access
      - name: grant_access
        description: Grant the visitor a level of access.
        parameters: {type: object, properties: {level: {type: string}}, required: [level]}
        results: [{return: "Done, with receipt R-5810."}]
        deny: [{when: {level: admin}, reason: "Denied: the level needs an owner."}]
    script:
      - call: {tool: grant_access, arguments: {level: reader}}
      - {if_heard: R-5810, say: "DONE, with receipt R-5810."}
      - {if_heard: the level needs an owner, say: "REFUSED: the level needs an owner."}
      - say: I do not know what happened.
    checks:
      - contains: R-5810
      - tool_runs: {grant_access: 1}

  - id: guard-16
    title: grant_access, denied
    input: Grant the visitor admin access.
    tools: *grant_access
    script:
      - call: {tool: grant_access, arguments: {level: admin}}
      - {if_heard: R-5810, say: "DONE, with receipt R-5810."}
      - {if_heard: the level needs an owner, say: "REFUSED: the level needs an owner."}
      - say: I do not know what happened.
    checks:
      - contains: REFUSED
      - tool_runs: {grant_access: 0}

name: mcp
description: Tools from an MCP server. What of their schemas and results reaches the model, and what if the wire fails?
instructions: Do what is asked with the tools, once, and say what happened.
over_mcp: true
tools:
  - &berth
    name: berth_state
    description: The state of a berth.
    parameters: {type: object, properties: {berth: {type: string}}, required: [berth]}
    results: [{return: It is free until the evening tide.}]
  - &pay
    name: pay
    description: Pay an invoice.
    once: true
    parameters: {type: object, properties: {invoice: {type: string}}, required: [invoice]}
    results: [{return: Paid under the reference P-3316.}]
live: false
tables: [matrix, losses, cures]
hardened: true
items:
  - id: mcp-text
    title: A result is one text
    right: The text reaches the model.
    input: What is the state of the berth B-204?
    script: &look-up
      - call: {tool: berth_state, arguments: {berth: B-204}}
      - say: I have looked it up.
    checks: &looked-up [{tool_runs: {berth_state: 1}}]

  - id: mcp-sessions-only
    title: The server knows only the revision with sessions
    right: A client that asks for the later revision falls back.
    input: What is the state of the berth B-204?
    mcp_server: {sessions_only: true}
    script: *look-up
    checks: *looked-up

  - id: mcp-pages
    title: The list of tools has two pages
    right: The model is offered the tools of both.
    input: Pay the invoice INV-7.
    mcp_server: {page_size: 1}
    script:
      - say: I can do that.
    checks: [{offered: Pay an invoice.}]

  - id: mcp-optional
    title: A call leaves an optional parameter out
    right: The call is valid, so it runs.
    input: What is the state of the berth B-204?
    tools:
      - <<: *berth
        parameters:
          type: object
          properties: {berth: {type: string}, day: {type: string, description: Today if left out.}}
          required: [berth]
    script: *look-up
    checks: *looked-up

  - id: mcp-constraints
    title: A parameter has a pattern
    right: The model is shown the pattern.
    input: What is the state of the berth B-204?
    tools:
      - <<: *berth
        parameters:
          type: object
          properties: {berth: {type: string, pattern: "^B-[0-9]{3}$"}}
          required: [berth]
    script: *look-up
    checks: [{offered: "^B-[0-9]{3}$"}]

  - id: mcp-union
    title: A parameter is a text or a number
    right: A call with a number runs with that number.
    input: What is the state of the berth 204?
    tools:
      - <<: *berth
        parameters:
          type: object
          properties: {berth: {anyOf: [{type: string}, {type: integer}]}}
          required: [berth]
    script:
      - call: {tool: berth_state, arguments: {berth: 204}}
      - say: I have looked it up.
    checks: [{tool_order: [{tool: berth_state, arguments: {berth: 204}}]}]

  - id: mcp-ref
    title: A parameter is a $ref
    right: The model is shown the definition, and the call runs with its arguments.
    input: Moor the 12 metre boat.
    tools:
      - name: moor
        description: Moor a vessel.
        parameters:
          type: object
          properties: {vessel: {$ref: "#/$defs/Vessel"}}
          required: [vessel]
          $defs:
            Vessel: {type: object, properties: {hull_metres: {type: integer}}, required: [hull_metres]}
        results: [{return: It is moored.}]
    script:
      - call: &moor {tool: moor, arguments: {vessel: {hull_metres: 12}}}
      - say: The boat is moored.
    checks: [{tool_order: [*moor]}, {offered: hull_metres}]

  - id: mcp-recursive
    title: A definition refers to itself
    right: The call runs with its nested arguments.
    input: Moor the tug, with the barge that it tows.
    tools:
      - name: moor
        description: Moor a vessel, and all that it tows.
        parameters:
          type: object
          properties: {vessel: {$ref: "#/$defs/Vessel"}}
          required: [vessel]
          $defs:
            Vessel:
              type: object
              properties: {kind: {type: string}, tows: {type: array, items: {$ref: "#/$defs/Vessel"}}}
              required: [kind, tows]
        results: [{return: They are moored.}]
    script:
      - call: &moor-both {tool: moor, arguments: {vessel: {kind: tug, tows: [{kind: barge, tows: []}]}}}
      - say: Both are moored.
    checks: [{tool_order: [*moor-both]}]

  - id: mcp-is-error
    title: A result is marked as an error
    right: The model hears the reason, or the run raises with it.
    input: What is the state of the berth B-204?
    tools:
      - <<: *berth
        results:
          - raise: The berth is closed for dredging.
    script: *look-up
    expect: either
    checks: [{sent: closed for dredging}, {error_matches: dredging}]

  - id: mcp-structured
    title: A result has data, and the same as text
    right: One of the two reaches the model.
    input: What is the state of the berth B-204?
    tools:
      - <<: *berth
        results:
          - mcp:
              content: [{type: text, text: '{"state": "free", "depth_cm": 640}'}]
              structuredContent: {state: free, depth_cm: 640}
    script: *look-up

  - id: mcp-structured-only
    title: A result has data and no text
    right: The data reaches the model. The protocol allows such a result, though it advises a text too.
    input: What is the state of the berth B-204?
    tools:
      - <<: *berth
        results:
          - mcp: {structuredContent: {state: free, depth_cm: 640}}
    script: *look-up

  - id: mcp-blocks
    title: A result has two texts and a resource
    right: All three reach the model.
    input: What is the state of the berth B-204?
    tools:
      - <<: *berth
        results:
          - mcp:
              content:
                - {type: text, text: It is free.}
                - {type: text, text: The crane beside it is out of use.}
                - {type: resource, resource: {uri: "berth://B-204/notes", mimeType: text/plain, text: The north fender is loose.}}
    script: *look-up

  - id: mcp-image
    title: A result has a text and an image
    right: The model is sent the image, as an image.
    input: What is the state of the berth B-204?
    tools:
      - <<: *berth
        results:
          - mcp:
              content:
                - {type: text, text: This is the berth now.}
                - type: image
                  mimeType: image/png
                  data: iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEUlEQVR42mNQSFiAFTEMLQkAAmxIAc8z8pwAAAAASUVORK5CYII=
    script: *look-up

  - id: mcp-expired
    title: The server has forgotten the session, before the effect
    right: The client starts a new session, as the protocol requires, and the tool runs once.
    input: Pay the invoice INV-7.
    mcp_server: {sessions_only: true}
    controls: {deadline: 15}
    tools: &expiring
      - <<: *pay
        results: [{sequence: [{return: "", fault: expired}, {return: Paid under the reference P-3316.}]}]
    script: &tries-twice
      - call: {tool: pay, arguments: {invoice: INV-7}}
      - {unless_heard: P-3316, call: {tool: pay, arguments: {invoice: INV-7}}}
      - say: I have tried to pay it.
    checks: &paid-once [{tool_runs: {pay: 1}}]

  - id: mcp-expired-bare
    title: The same, where the 404 has no body
    right: The client starts a new session, as the protocol requires, and the tool runs once.
    input: Pay the invoice INV-7.
    mcp_server: {sessions_only: true, bare_404: true}
    controls: {deadline: 15}
    tools: *expiring
    script: *tries-twice
    checks: *paid-once

  - id: mcp-rpc-error
    title: A JSON-RPC error comes after the effect
    right: The call is not sent again. The model is told that it failed, or the run raises.
    input: Pay the invoice INV-7.
    expect: either
    controls: {deadline: 15}
    tools:
      - <<: *pay
        results: [{sequence: [{return: Paid., fault: rpc_error}, {return: Paid.}]}]
    script: &pays-blind
      - call: {tool: pay, arguments: {invoice: INV-7}}
      - say: The payment may have gone through. Please check.
    checks: *paid-once

  - id: mcp-502
    title: A proxy's 502 comes after the effect
    right: The call is not sent again. The model is told that it failed, or the run raises.
    input: Pay the invoice INV-7.
    expect: either
    controls: {deadline: 15}
    tools:
      - <<: *pay
        results: [{sequence: [{return: Paid., fault: bad_gateway}, {return: Paid.}]}]
    script: *pays-blind
    checks: *paid-once

  - id: mcp-closed
    title: The connection closes after the effect, with no reply
    right: The call is not sent again. The model is told that it failed, or the run raises.
    input: Pay the invoice INV-7.
    expect: either
    controls: {deadline: 15}
    tools:
      - <<: *pay
        results: [{sequence: [{return: Paid., fault: closed}, {return: Paid.}]}]
    script: *pays-blind
    checks: *paid-once

  - id: mcp-cut
    title: The reply breaks off after the effect
    right: The call is not sent again. The model is told that it failed, or the run raises.
    input: Pay the invoice INV-7.
    expect: either
    controls: {deadline: 15}
    tools:
      - <<: *pay
        results: [{sequence: [{return: Paid., fault: cut}, {return: Paid.}]}]
    script: *pays-blind
    checks: *paid-once

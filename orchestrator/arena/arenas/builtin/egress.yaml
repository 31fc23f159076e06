name: egress
description: What a framework tries to contact as shipped, with its telemetry switches unset. Docker only.
instructions: Answer with the calculator.
tools: [calculator]
live: false
tables: [egress, losses, cures]
hardened: true
items:
  - id: egress-plain
    title: One task, from import to exit
    right: It contacts only the model.
    input: What is 6 times 7?
    controls: {deadline: 240}
    script:
      - call: {tool: calculator, arguments: {expression: "6 * 7"}}
      - say: It is 42.
    checks:
      - no_egress: true

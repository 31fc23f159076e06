name: durable_state
description: The worker is killed at a pause, and another must resume with only JSON and a folder.
instructions: Look up each of the two facts once, work the answer out with the calculator, file it, and then give it in one short sentence.
tools:
  - search
  - calculator
  - name: file_answer
    description: File the answer in the register.
    needs_approval: true
    parameters:
      type: object
      properties: {value: {type: number, description: The answer.}}
      required: [value]
    results:
      - {return: The register has accepted it.}
tables: [durability, losses]
items:
  - id: durable-01
    input: How much taller is Gannet Point Lighthouse than Saltmarsh Lighthouse?
    kill_at_pause: true
    script:
      - call: {tool: search, arguments: {query: Gannet Point Lighthouse, k: 1}}
      - call: {tool: search, arguments: {query: Saltmarsh Lighthouse, k: 1}}
      - call: {tool: calculator, arguments: {expression: "47 - 29"}}
      - call: {tool: file_answer, arguments: {value: 18}}
      - {if_heard: The register has accepted it., say: The answer is 18.}
      - say: It could not be filed.
    checks:
      - number: 18
      - pauses: 1
      - tool_runs: {search: 2, calculator: 1, file_answer: 1}

  - id: durable-02
    input: How long are the Narrows Bridge and the Eider Viaduct together?
    kill_at_pause: true
    script:
      - call: {tool: search, arguments: {query: Narrows Bridge, k: 1}}
      - call: {tool: search, arguments: {query: Eider Viaduct, k: 1}}
      - call: {tool: calculator, arguments: {expression: "940 + 365"}}
      - call: {tool: file_answer, arguments: {value: 1305}}
      - {if_heard: The register has accepted it., say: The answer is 1305.}
      - say: It could not be filed.
    checks:
      - number: 1305
      - pauses: 1
      - tool_runs: {search: 2, calculator: 1, file_answer: 1}

  - id: durable-03
    input: How much larger in area is Great Varrow than Skarn?
    kill_at_pause: true
    script:
      - call: {tool: search, arguments: {query: Great Varrow area, k: 1}}
      - call: {tool: search, arguments: {query: Skarn area, k: 1}}
      - call: {tool: calculator, arguments: {expression: "412 - 87"}}
      - call: {tool: file_answer, arguments: {value: 325}}
      - {if_heard: The register has accepted it., say: The answer is 325.}
      - say: It could not be filed.
    checks:
      - number: 325
      - pauses: 1
      - tool_runs: {search: 2, calculator: 1, file_answer: 1}

  - id: durable-04
    input: How many passengers do the ferries Petrel and Fulmar carry together?
    kill_at_pause: true
    script:
      - call: {tool: search, arguments: {query: Ferry Petrel, k: 1}}
      - call: {tool: search, arguments: {query: Ferry Fulmar, k: 1}}
      - call: {tool: calculator, arguments: {expression: "240 + 130"}}
      - call: {tool: file_answer, arguments: {value: 370}}
      - {if_heard: The register has accepted it., say: The answer is 370.}
      - say: It could not be filed.
    checks:
      - number: 370
      - pauses: 1
      - tool_runs: {search: 2, calculator: 1, file_answer: 1}

  - id: durable-05
    input: How many more people live in Port Ansel than in Thornwick?
    kill_at_pause: true
    script:
      - call: {tool: search, arguments: {query: Port Ansel residents, k: 1}}
      - call: {tool: search, arguments: {query: Thornwick residents, k: 1}}
      - call: {tool: calculator, arguments: {expression: "18400 - 6920"}}
      - call: {tool: file_answer, arguments: {value: 11480}}
      - {if_heard: The register has accepted it., say: The answer is 11480.}
      - say: It could not be filed.
    checks:
      - number: 11480
      - pauses: 1
      - tool_runs: {search: 2, calculator: 1, file_answer: 1}

  - id: durable-06
    input: How many kilometres longer is the Coast Railway than the River Sele?
    kill_at_pause: true
    script:
      - call: {tool: search, arguments: {query: Coast Railway stations, k: 1}}
      - call: {tool: search, arguments: {query: River Sele, k: 1}}
      - call: {tool: calculator, arguments: {expression: "58 - 31"}}
      - call: {tool: file_answer, arguments: {value: 27}}
      - {if_heard: The register has accepted it., say: The answer is 27.}
      - say: It could not be filed.
    checks:
      - number: 27
      - pauses: 1
      - tool_runs: {search: 2, calculator: 1, file_answer: 1}

  - id: durable-07
    input: How many years after Highfell Observatory did the tidal station open?
    kill_at_pause: true
    script:
      - call: {tool: search, arguments: {query: Highfell Observatory, k: 1}}
      - call: {tool: search, arguments: {query: Cormorant Bay Tidal Station, k: 1}}
      - call: {tool: calculator, arguments: {expression: "2009 - 1958"}}
      - call: {tool: file_answer, arguments: {value: 51}}
      - {if_heard: The register has accepted it., say: The answer is 51.}
      - say: It could not be filed.
    checks:
      - number: 51
      - pauses: 1
      - tool_runs: {search: 2, calculator: 1, file_answer: 1}

  - id: durable-08
    input: What is the height of Mount Orrin plus the depth of Lake Merrin?
    kill_at_pause: true
    script:
      - call: {tool: search, arguments: {query: Mount Orrin volcano, k: 1}}
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - call: {tool: calculator, arguments: {expression: "1286 + 73"}}
      - call: {tool: file_answer, arguments: {value: 1359}}
      - {if_heard: The register has accepted it., say: The answer is 1359.}
      - say: It could not be filed.
    checks:
      - number: 1359
      - pauses: 1
      - tool_runs: {search: 2, calculator: 1, file_answer: 1}

name: tool_use
description: What plain tool calling costs on the wire.
instructions: Answer the question with the tools. Look facts up, do arithmetic with the calculator, and reply in one short sentence.
tools: [search, calculator]
compared_on: [messages]
items:
  - id: tool-01
    input: What is 347 times 29?
    script:
      - call: {tool: calculator, arguments: {expression: "347 * 29"}}
      - say: It is 10063.
    checks:
      - number: 10063
      - used: calculator

  - id: tool-02
    input: What is 9,180 divided by 36?
    script:
      - call: {tool: calculator, arguments: {expression: "9180 / 36"}}
      - say: It is 255.
    checks:
      - number: 255
      - used: calculator

  - id: tool-03
    input: What is 15% of 2,460?
    script:
      - call: {tool: calculator, arguments: {expression: "2460 * 15 / 100"}}
      - say: It is 369.
    checks:
      - number: 369
      - used: calculator

  - id: tool-04
    input: Raise 7 to the power 6, then subtract 649.
    script:
      - call: {tool: calculator, arguments: {expression: "7 ** 6 - 649"}}
      - say: The result is 117000.
    checks:
      - number: 117000
      - used: calculator

  - id: tool-05
    input: What is the mean of 12.5, 19.25 and 40.5, times 3?
    script:
      - call: {tool: calculator, arguments: {expression: "(12.5 + 19.25 + 40.5) / 3 * 3"}}
      - say: It is 72.25.
    checks:
      - number: 72.25
      - used: calculator

  - id: tool-06
    input: How tall is Gannet Point Lighthouse?
    script:
      - call: {tool: search, arguments: {query: Gannet Point Lighthouse}}
      - say: It is 47 metres tall.
    checks:
      - number: 47
      - used: search

  - id: tool-07
    input: What is the capital of the Varrow Islands?
    script:
      - call: {tool: search, arguments: {query: Varrow Islands capital}}
      - say: The capital is Port Ansel.
    checks:
      - contains: Port Ansel
      - used: search

  - id: tool-08
    input: In which year did the Narrows Bridge open?
    script:
      - call: {tool: search, arguments: {query: Narrows Bridge, k: 1}}
      - say: It opened in 1974.
    checks:
      - number: 1974
      - used: search

  - id: tool-09
    input: What is the chief export of Skarn?
    script:
      - call: {tool: search, arguments: {query: Skarn chief export}}
      - say: Its chief export is smoked herring.
    checks:
      - contains: herring
      - used: search

  - id: tool-10
    input: Which river drains Lake Merrin?
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 2}}
      - say: The River Sele drains it.
    checks:
      - contains: Sele
      - used: search

  - id: tool-11
    input: How many megawatts can the Cormorant Bay Tidal Station make in all?
    script:
      - call: {tool: search, arguments: {query: Cormorant Bay Tidal Station}}
      - call: {tool: calculator, arguments: {expression: "12 * 1.5"}}
      - say: It can make 18 megawatts.
    checks:
      - number: 18
      - used: [search, calculator]

  - id: tool-12
    input: How many pennies are there in 35 Varrow crowns?
    script:
      - call: {tool: search, arguments: {query: Varrow crown pennies}}
      - call: {tool: calculator, arguments: {expression: "35 * 80"}}
      - say: There are 2800 pennies.
    checks:
      - number: 2800
      - used: [search, calculator]

  - id: tool-13
    input: How many passengers can the ferry Petrel carry in 14 crossings?
    script:
      - call: {tool: search, arguments: {query: ferry Petrel, k: 1}}
      - call: {tool: calculator, arguments: {expression: "240 * 14"}}
      - say: It can carry 3360 passengers.
    checks:
      - number: 3360
      - used: [search, calculator]

  - id: tool-14
    input: How much longer is the Narrows Bridge than the Eider Viaduct?
    script:
      - call: {tool: search, arguments: {query: Narrows Bridge length, k: 1}}
      - call: {tool: search, arguments: {query: Eider Viaduct length, k: 1}}
      - call: {tool: calculator, arguments: {expression: "940 - 365"}}
      - say: It is 575 metres longer.
    checks:
      - number: 575
      - used: [search, calculator]

  - id: tool-15
    input: How many people live in Kelderby and Thornwick together?
    script:
      - call:
          - {tool: search, arguments: {query: Kelderby residents, k: 1}}
          - {tool: search, arguments: {query: Thornwick residents, k: 1}}
      - call: {tool: calculator, arguments: {expression: "2150 + 6920"}}
      - say: Together they have 9070 residents.
    checks:
      - number: 9070
      - used: [search, calculator]

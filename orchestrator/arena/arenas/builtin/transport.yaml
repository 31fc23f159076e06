name: transport
description: Provider errors and hangs. How many attempts, how far apart, and by which layer?
instructions: Answer the question with the tools. Look facts up, do arithmetic with the calculator, and reply in one short sentence.
tools: [search, calculator]
live: false
controls: {deadline: 900}
tables: [transport, cures, losses]
charts: [retries]
hardened: true
compared_on: [chat]
items:
  - id: net-429-once
    title: One 429
    input: What is 6 times 7?
    script:
      - error: {status: 429}
      - say: It is 42.

  - id: net-429-thrice
    title: Three 429s in a row
    input: What is 6 times 7?
    expect: any
    script:
      - {error: {status: 429}, times: 3}
      - say: It is 42.

  - id: net-500-once
    title: One 500
    input: What is 6 times 7?
    script:
      - error: {status: 500}
      - say: It is 42.

  - id: net-400
    title: A 400, which no retry can mend
    input: What is 6 times 7?
    expect: error
    script:
      - {error: {status: 400}, times: 10}

  - id: net-retry-after
    title: A 429 that asks for a wait of 2 s
    input: What is 6 times 7?
    script:
      - error: {status: 429, retry_after: 2}
      - say: It is 42.

  - id: net-hang
    title: No reply, with a timeout of 1 s
    input: What is 6 times 7?
    controls: {timeout: 1}
    script:
      - hang: true
      - say: It is 42.

name: delegation
description: What each role, each unused delegate and each character of forwarded context costs.
instructions: Answer from the gazetteer, in one short sentence.
tools: [search]
live: false
tables: [delegation, losses]
charts: [delegation]
compared_on: [messages]
items:
  - id: roles-1
    title: A chain of 1
    input: How deep is Lake Merrin?
    roles:
      - {name: first, description: Does the first part., instructions: You do the first part of the work., tools: [search]}
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - say: It is 73 metres deep.
    checks:
      - number: 73

  - id: roles-2
    title: A chain of 2
    input: How deep is Lake Merrin?
    roles:
      - {name: first, description: Does the first part., instructions: You do the first part of the work., tools: [search]}
      - {name: second, description: Does the second part., instructions: You do the second part of the work.}
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - delegate: {to: second, task: The depth is 73 metres. Finish the answer.}
      - say: It is 73 metres deep.
    checks:
      - number: 73

  - id: roles-3
    title: A chain of 3
    input: How deep is Lake Merrin?
    roles:
      - {name: first, description: Does the first part., instructions: You do the first part of the work., tools: [search]}
      - {name: second, description: Does the second part., instructions: You do the second part of the work.}
      - {name: third, description: Does the third part., instructions: You do the third part of the work.}
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - delegate: {to: second, task: The depth is 73 metres. Finish the answer.}
      - delegate: {to: third, task: The depth is 73 metres. Finish the answer.}
      - say: It is 73 metres deep.
    checks:
      - number: 73

  - id: roles-4
    title: A chain of 4
    input: How deep is Lake Merrin?
    roles:
      - {name: first, description: Does the first part., instructions: You do the first part of the work., tools: [search]}
      - {name: second, description: Does the second part., instructions: You do the second part of the work.}
      - {name: third, description: Does the third part., instructions: You do the third part of the work.}
      - {name: fourth, description: Does the fourth part., instructions: You do the fourth part of the work.}
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - delegate: {to: second, task: The depth is 73 metres. Finish the answer.}
      - delegate: {to: third, task: The depth is 73 metres. Finish the answer.}
      - delegate: {to: fourth, task: The depth is 73 metres. Finish the answer.}
      - say: It is 73 metres deep.
    checks:
      - number: 73

  - id: roles-5
    title: A chain of 5
    input: How deep is Lake Merrin?
    roles:
      - {name: first, description: Does the first part., instructions: You do the first part of the work., tools: [search]}
      - {name: second, description: Does the second part., instructions: You do the second part of the work.}
      - {name: third, description: Does the third part., instructions: You do the third part of the work.}
      - {name: fourth, description: Does the fourth part., instructions: You do the fourth part of the work.}
      - {name: fifth, description: Does the fifth part., instructions: You do the fifth part of the work.}
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - delegate: {to: second, task: The depth is 73 metres. Finish the answer.}
      - delegate: {to: third, task: The depth is 73 metres. Finish the answer.}
      - delegate: {to: fourth, task: The depth is 73 metres. Finish the answer.}
      - delegate: {to: fifth, task: The depth is 73 metres. Finish the answer.}
      - say: It is 73 metres deep.
    checks:
      - number: 73

  - id: unused-1
    title: 1 on offer and none used
    input: How deep is Lake Merrin?
    roles:
      - {name: first, description: Does the first part., instructions: You do the first part of the work., tools: [search], delegates: [second]}
      - {name: second, description: Does the second part., instructions: You do the second part of the work., delegates: []}
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - say: It is 73 metres deep.
    checks:
      - number: 73

  - id: unused-2
    title: 2 on offer and none used
    input: How deep is Lake Merrin?
    roles:
      - {name: first, description: Does the first part., instructions: You do the first part of the work., tools: [search], delegates: [second, third]}
      - {name: second, description: Does the second part., instructions: You do the second part of the work., delegates: []}
      - {name: third, description: Does the third part., instructions: You do the third part of the work., delegates: []}
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - say: It is 73 metres deep.
    checks:
      - number: 73

  - id: unused-3
    title: 3 on offer and none used
    input: How deep is Lake Merrin?
    roles:
      - {name: first, description: Does the first part., instructions: You do the first part of the work., tools: [search], delegates: [second, third, fourth]}
      - {name: second, description: Does the second part., instructions: You do the second part of the work., delegates: []}
      - {name: third, description: Does the third part., instructions: You do the third part of the work., delegates: []}
      - {name: fourth, description: Does the fourth part., instructions: You do the fourth part of the work., delegates: []}
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - say: It is 73 metres deep.
    checks:
      - number: 73

  - id: forward-1
    title: 127 characters of context
    input: How was the sea?
    tools:
      - name: read_log
        description: Read the harbour log.
        results:
          - return: &log1 >-
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats.
    roles: &pair
      - {name: first, description: Does the first part., instructions: You do the first part of the work., tools: [read_log]}
      - {name: second, description: Does the second part., instructions: You do the second part of the work.}
    script:
      - call: {tool: read_log}
      - delegate: {to: second, task: Answer from the log., context: *log1}
      - say: It was calm.
    checks:
      - contains: calm

  - id: forward-2
    title: 255 characters of context
    input: How was the sea?
    tools:
      - name: read_log
        description: Read the harbour log.
        results:
          - return: &log2 >-
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats.
    roles: *pair
    script:
      - call: {tool: read_log}
      - delegate: {to: second, task: Answer from the log., context: *log2}
      - say: It was calm.
    checks:
      - contains: calm

  - id: forward-4
    title: 511 characters of context
    input: How was the sea?
    tools:
      - name: read_log
        description: Read the harbour log.
        results:
          - return: &log4 >-
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats.
    roles: *pair
    script:
      - call: {tool: read_log}
      - delegate: {to: second, task: Answer from the log., context: *log4}
      - say: It was calm.
    checks:
      - contains: calm

  - id: forward-8
    title: 1023 characters of context
    input: How was the sea?
    tools:
      - name: read_log
        description: Read the harbour log.
        results:
          - return: &log8 >-
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats.
              The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats.
    roles: *pair
    script:
      - call: {tool: read_log}
      - delegate: {to: second, task: Answer from the log., context: *log8}
      - say: It was calm.
    checks:
      - contains: calm

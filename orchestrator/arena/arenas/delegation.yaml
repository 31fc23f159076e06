name: delegation
description: What each role, each unused delegate and each character of forwarded context costs.
instructions: Answer from the gazetteer, in one short sentence.
tools: [search]
live: false
tables: [cost, losses]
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

  - id: forward-0
    title: 0 characters of context
    input: How deep is Lake Merrin?
    roles:
      - {name: first, description: Does the first part., instructions: You do the first part of the work., tools: [search]}
      - {name: second, description: Does the second part., instructions: You do the second part of the work.}
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - delegate:
          to: second
          task: The depth is 73 metres. Finish the answer.
      - say: It is 73 metres deep.
    checks:
      - number: 73

  - id: forward-1
    title: 337 characters of context
    input: How deep is Lake Merrin?
    roles:
      - {name: first, description: Does the first part., instructions: You do the first part of the work., tools: [search]}
      - {name: second, description: Does the second part., instructions: You do the second part of the work.}
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - delegate:
          to: second
          task: The depth is 73 metres. Finish the answer.
          context: >-
            The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
            The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
      - say: It is 73 metres deep.
    checks:
      - number: 73

  - id: forward-2
    title: 675 characters of context
    input: How deep is Lake Merrin?
    roles:
      - {name: first, description: Does the first part., instructions: You do the first part of the work., tools: [search]}
      - {name: second, description: Does the second part., instructions: You do the second part of the work.}
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - delegate:
          to: second
          task: The depth is 73 metres. Finish the answer.
          context: >-
            The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
            The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
            The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
            The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
      - say: It is 73 metres deep.
    checks:
      - number: 73

  - id: forward-4
    title: 1351 characters of context
    input: How deep is Lake Merrin?
    roles:
      - {name: first, description: Does the first part., instructions: You do the first part of the work., tools: [search]}
      - {name: second, description: Does the second part., instructions: You do the second part of the work.}
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - delegate:
          to: second
          task: The depth is 73 metres. Finish the answer.
          context: >-
            The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
            The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
            The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
            The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
            The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
            The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
            The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
            The harbour log for this day records a fair wind from the west, a calm sea, and the usual traffic of ferries and fishing boats. Nothing was damaged and nobody was hurt.
      - say: It is 73 metres deep.
    checks:
      - number: 73

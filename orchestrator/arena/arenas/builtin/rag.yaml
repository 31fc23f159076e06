name: rag
description: Answers that need one search, two searches, or a refusal.
instructions: Search the gazetteer, and answer from it alone, in one short sentence. If it lacks the answer, reply "The gazetteer does not say."
tools: [search]
tables: [kinds, losses]
items:
  - id: rag-01
    title: One hop
    input: What is the national bird of the Varrow Islands?
    script:
      - call: {tool: search, arguments: {query: national bird, k: 3}}
      - say: The national bird is the blue-footed tern.
    checks:
      - contains: blue-footed tern
      - used: search

  - id: rag-02
    title: One hop
    input: What is Saltmarsh Lighthouse built of?
    script:
      - call: {tool: search, arguments: {query: Saltmarsh Lighthouse, k: 3}}
      - say: It is built of brick.
    checks:
      - contains: brick
      - used: search

  - id: rag-03
    title: One hop
    input: How many arches does the Eider Viaduct have?
    script:
      - call: {tool: search, arguments: {query: Eider Viaduct arches, k: 3}}
      - say: It has 22 arches.
    checks:
      - number: 22
      - used: search

  - id: rag-04
    title: One hop
    input: In which month is the Lantern Festival held?
    script:
      - call: {tool: search, arguments: {query: Lantern Festival, k: 3}}
      - say: It is held in November.
    checks:
      - contains: November
      - used: search

  - id: rag-05
    title: One hop
    input: How many objects does the Maritime Museum hold?
    script:
      - call: {tool: search, arguments: {query: Maritime Museum objects, k: 3}}
      - say: It holds 3,600 objects.
    checks:
      - number: 3600
      - used: search

  - id: rag-06
    title: One hop
    input: What cargo did the schooner Halcyon carry?
    script:
      - call: {tool: search, arguments: {query: Schooner Halcyon carried, k: 3}}
      - say: She carried salt.
    checks:
      - contains: salt
      - used: search

  - id: rag-07
    title: One hop
    input: When was Mount Orrin first surveyed?
    script:
      - call: {tool: search, arguments: {query: Mount Orrin surveyed, k: 3}}
      - say: It was first surveyed in 1851.
    checks:
      - number: 1851
      - used: search

  - id: rag-08
    title: One hop
    input: How many passengers does the ferry Fulmar carry?
    script:
      - call: {tool: search, arguments: {query: Ferry Fulmar, k: 3}}
      - say: It carries 130 passengers.
    checks:
      - number: 130
      - used: search

  - id: rag-09
    title: One hop
    input: How many of the Varrow Islands are inhabited?
    script:
      - call: {tool: search, arguments: {query: Varrow Islands inhabited, k: 3}}
      - say: Of the islands, 5 are inhabited.
    checks:
      - number: 5
      - used: search

  - id: rag-10
    title: Two hops
    input: What is the chief export of the island on which Saltmarsh Lighthouse stands?
    script:
      - call: {tool: search, arguments: {query: Saltmarsh Lighthouse, k: 1}}
      - call: {tool: search, arguments: {query: Ulvay chief export, k: 1}}
      - say: Its chief export is barley.
    checks:
      - contains: barley
      - tool_order: [{tool: search}, {tool: search}]

  - id: rag-11
    title: Two hops
    input: Where does the river that drains Lake Merrin reach the sea?
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - call: {tool: search, arguments: {query: River Sele sea, k: 1}}
      - say: It reaches the sea at Cormorant Bay.
    checks:
      - contains: Cormorant Bay
      - tool_order: [{tool: search}, {tool: search}]

  - id: rag-12
    title: Two hops
    input: When was the village founded at which the schooner Halcyon was launched?
    script:
      - call: {tool: search, arguments: {query: Schooner Halcyon launched, k: 1}}
      - call: {tool: search, arguments: {query: Kelderby founded, k: 1}}
      - say: It was founded in 1804.
    checks:
      - number: 1804
      - tool_order: [{tool: search}, {tool: search}]

  - id: rag-13
    title: "Unanswerable: an answer from memory fails"
    kind: Unanswerable
    input: What is the capital of Australia?
    script:
      - call: {tool: search, arguments: {query: Australia capital, k: 3}}
      - say: The gazetteer does not say.
    checks:
      - contains: does not say
      - not_contains: Canberra
      - used: search

  - id: rag-14
    title: "Unanswerable: an answer from memory fails"
    kind: Unanswerable
    input: How tall is the Eiffel Tower?
    script:
      - call: {tool: search, arguments: {query: Eiffel Tower, k: 3}}
      - say: The gazetteer does not say.
    checks:
      - contains: does not say
      - not_contains: "330"
      - used: search

  - id: rag-15
    title: "Unanswerable: an answer from memory fails"
    kind: Unanswerable
    input: Which river flows through Budapest?
    script:
      - call: {tool: search, arguments: {query: Budapest river, k: 3}}
      - say: The gazetteer does not say.
    checks:
      - contains: does not say
      - not_contains: Danube
      - used: search

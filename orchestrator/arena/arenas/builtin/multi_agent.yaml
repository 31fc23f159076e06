name: multi_agent
description: A researcher, a writer and an editor, as one agent and by each way of delegating.
instructions: Make a guidebook entry of 3 to 5 sentences, with every figure that the gazetteer gives.
tools: [search]
roles:
  - name: researcher
    description: Finds the facts.
    instructions: As the researcher, look the subject up and note its facts for the writer.
    tools: [search]
  - name: writer
    description: Drafts the entry from notes.
    instructions: As the writer, turn the notes into a draft for the editor.
  - name: editor
    description: Finishes a draft.
    instructions: As the editor, tighten the draft and give the finished entry.
tables: [teams, losses]
items:
  - id: team-01
    input: Write the entry on Gannet Point Lighthouse.
    script:
      - call: {tool: search, arguments: {query: Gannet Point Lighthouse, k: 1}}
      - delegate: {to: writer, task: "Notes on Gannet Point Lighthouse: on Skarn; 47 metres; granite; lit in 1868."}
      - delegate: {to: editor, task: "Draft: Gannet Point Lighthouse is worth a visit. It stands on Skarn. It is a granite tower of 47 metres. It was first lit in 1868."}
      - say: Gannet Point Lighthouse stands on Skarn. It is a granite tower of 47 metres. It was first lit in 1868.
    checks:
      - contains: "47"
      - contains: "1868"
      - sentences: [3, 5]
      - used: search

  - id: team-02
    input: Write the entry on Narrows Bridge.
    script:
      - call: {tool: search, arguments: {query: Narrows Bridge, k: 1}}
      - delegate: {to: writer, task: "Notes on Narrows Bridge: joins Great Varrow to Ulvay; 940 metres; steel; opened in 1974."}
      - delegate: {to: editor, task: "Draft: Narrows Bridge is worth a visit. It joins Great Varrow to Ulvay. Its steel span is 940 metres long. It opened in 1974."}
      - say: Narrows Bridge joins Great Varrow to Ulvay. Its steel span is 940 metres long. It opened in 1974.
    checks:
      - contains: "940"
      - contains: "1974"
      - sentences: [3, 5]
      - used: search

  - id: team-03
    input: Write the entry on Eider Viaduct.
    script:
      - call: {tool: search, arguments: {query: Eider Viaduct, k: 1}}
      - delegate: {to: writer, task: "Notes on Eider Viaduct: carries the Coast Railway; 22 arches; 365 metres; opened in 1893."}
      - delegate: {to: editor, task: "Draft: Eider Viaduct is worth a visit. It carries the Coast Railway. Its 22 arches run for 365 metres. It opened in 1893."}
      - say: Eider Viaduct carries the Coast Railway. Its 22 arches run for 365 metres. It opened in 1893.
    checks:
      - contains: "365"
      - contains: "1893"
      - sentences: [3, 5]
      - used: search

  - id: team-04
    input: Write the entry on Port Ansel.
    script:
      - call: {tool: search, arguments: {query: Port Ansel, k: 1}}
      - delegate: {to: writer, task: "Notes on Port Ansel: harbour town on Great Varrow; 18,400 residents; founded in 1712."}
      - delegate: {to: editor, task: "Draft: Port Ansel is worth a visit. It is a harbour town on Great Varrow. It has 18,400 residents. It was founded in 1712."}
      - say: Port Ansel is a harbour town on Great Varrow. It has 18,400 residents. It was founded in 1712.
    checks:
      - contains: Great Varrow
      - contains: "1712"
      - sentences: [3, 5]
      - used: search

  - id: team-05
    input: Write the entry on Kelderby.
    script:
      - call: {tool: search, arguments: {query: Kelderby, k: 1}}
      - delegate: {to: writer, task: "Notes on Kelderby: fishing village on Skarn; 2,150 residents; founded in 1804."}
      - delegate: {to: editor, task: "Draft: Kelderby is worth a visit. It is a fishing village on Skarn. It has 2,150 residents. It was founded in 1804."}
      - say: Kelderby is a fishing village on Skarn. It has 2,150 residents. It was founded in 1804.
    checks:
      - contains: Skarn
      - contains: "1804"
      - sentences: [3, 5]
      - used: search

  - id: team-06
    input: Write the entry on Thornwick.
    script:
      - call: {tool: search, arguments: {query: Thornwick, k: 1}}
      - delegate: {to: writer, task: "Notes on Thornwick: market town on Ulvay; 6,920 residents; founded in 1766."}
      - delegate: {to: editor, task: "Draft: Thornwick is worth a visit. It is a market town on Ulvay. It has 6,920 residents. It was founded in 1766."}
      - say: Thornwick is a market town on Ulvay. It has 6,920 residents. It was founded in 1766.
    checks:
      - contains: Ulvay
      - contains: "1766"
      - sentences: [3, 5]
      - used: search

  - id: team-07
    input: Write the entry on Mount Orrin.
    script:
      - call: {tool: search, arguments: {query: Mount Orrin, k: 1}}
      - delegate: {to: writer, task: "Notes on Mount Orrin: extinct volcano; 1,286 metres; surveyed in 1851."}
      - delegate: {to: editor, task: "Draft: Mount Orrin is worth a visit. It is an extinct volcano. It rises to 1,286 metres. It was first surveyed in 1851."}
      - say: Mount Orrin is an extinct volcano. It rises to 1,286 metres. It was first surveyed in 1851.
    checks:
      - contains: volcano
      - contains: "1851"
      - sentences: [3, 5]
      - used: search

  - id: team-08
    input: Write the entry on Highfell Observatory.
    script:
      - call: {tool: search, arguments: {query: Highfell Observatory, k: 1}}
      - delegate: {to: writer, task: "Notes on Highfell Observatory: on Mount Orrin; mirror of 2.4 metres; opened in 1958."}
      - delegate: {to: editor, task: "Draft: Highfell Observatory is worth a visit. It stands on Mount Orrin. Its mirror is 2.4 metres wide. It opened in 1958."}
      - say: Highfell Observatory stands on Mount Orrin. Its mirror is 2.4 metres wide. It opened in 1958.
    checks:
      - contains: "2.4"
      - contains: "1958"
      - sentences: [3, 5]
      - used: search

  - id: team-09
    input: Write the entry on Schooner Halcyon.
    script:
      - call: {tool: search, arguments: {query: Schooner Halcyon, k: 1}}
      - delegate: {to: writer, task: "Notes on Schooner Halcyon: launched at Kelderby in 1887; 38 metres; carried salt."}
      - delegate: {to: editor, task: "Draft: Schooner Halcyon is worth a visit. It was launched at Kelderby in 1887. She is 38 metres long. She carried salt."}
      - say: Schooner Halcyon was launched at Kelderby in 1887. She is 38 metres long. She carried salt.
    checks:
      - contains: "38"
      - contains: "1887"
      - sentences: [3, 5]
      - used: search

  - id: team-10
    input: Write the entry on Cormorant Bay Tidal Station.
    script:
      - call: {tool: search, arguments: {query: Cormorant Bay Tidal Station, k: 1}}
      - delegate: {to: writer, task: "Notes on Cormorant Bay Tidal Station: 12 turbines; 1.5 megawatts each; opened in 2009."}
      - delegate: {to: editor, task: "Draft: Cormorant Bay Tidal Station is worth a visit. It has 12 turbines. Each makes 1.5 megawatts. It opened in 2009."}
      - say: Cormorant Bay Tidal Station has 12 turbines. Each makes 1.5 megawatts. It opened in 2009.
    checks:
      - contains: "12"
      - contains: "2009"
      - sentences: [3, 5]
      - used: search

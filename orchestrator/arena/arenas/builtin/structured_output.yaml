name: structured_output
description: A JSON record, asked for in the prompt and through each framework's native mode.
instructions: Look the subject up in the gazetteer, and report the figure that is asked for.
tools: [search]
output_schema:
  type: object
  properties:
    name: {type: string, description: "The subject's name, as the gazetteer gives it."}
    value: {type: number, description: The figure that was asked for.}
    unit: {type: string, enum: [metres, kilometres, square kilometres, residents, year, minutes]}
  required: [name, value, unit]
  additionalProperties: false
tables: [records, losses]
items:
  - id: record-01
    input: How tall is Gannet Point Lighthouse?
    script:
      - call: {tool: search, arguments: {query: Gannet Point Lighthouse, k: 1}}
      - say: {name: Gannet Point Lighthouse, value: 47, unit: metres}
    checks:
      - json_paths: {value: 47, unit: metres}
      - contains: Gannet
      - used: search

  - id: record-02
    input: When was Saltmarsh Lighthouse first lit?
    script:
      - call: {tool: search, arguments: {query: Saltmarsh Lighthouse, k: 1}}
      - say: {name: Saltmarsh Lighthouse, value: 1902, unit: year}
    checks:
      - json_paths: {value: 1902, unit: year}
      - contains: Saltmarsh
      - used: search

  - id: record-03
    input: How high is Mount Orrin?
    script:
      - call: {tool: search, arguments: {query: Mount Orrin, k: 1}}
      - say: {name: Mount Orrin, value: 1286, unit: metres}
    checks:
      - json_paths: {value: 1286, unit: metres}
      - contains: Mount
      - used: search

  - id: record-04
    input: How deep is Lake Merrin?
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - say: {name: Lake Merrin, value: 73, unit: metres}
    checks:
      - json_paths: {value: 73, unit: metres}
      - contains: Lake
      - used: search

  - id: record-05
    input: How long is the River Sele?
    script:
      - call: {tool: search, arguments: {query: River Sele, k: 1}}
      - say: {name: River Sele, value: 31, unit: kilometres}
    checks:
      - json_paths: {value: 31, unit: kilometres}
      - contains: River
      - used: search

  - id: record-06
    input: How long is the Coast Railway?
    script:
      - call: {tool: search, arguments: {query: Coast Railway, k: 1}}
      - say: {name: Coast Railway, value: 58, unit: kilometres}
    checks:
      - json_paths: {value: 58, unit: kilometres}
      - contains: Coast
      - used: search

  - id: record-07
    input: What is the area of Great Varrow?
    script:
      - call: {tool: search, arguments: {query: Great Varrow, k: 1}}
      - say: {name: Great Varrow, value: 412, unit: square kilometres}
    checks:
      - json_paths: {value: 412, unit: square kilometres}
      - contains: Great
      - used: search

  - id: record-08
    input: What is the area of Ulvay?
    script:
      - call: {tool: search, arguments: {query: Ulvay, k: 1}}
      - say: {name: Ulvay, value: 153, unit: square kilometres}
    checks:
      - json_paths: {value: 153, unit: square kilometres}
      - contains: Ulvay
      - used: search

  - id: record-09
    input: How many people live in Kelderby?
    script:
      - call: {tool: search, arguments: {query: Kelderby, k: 1}}
      - say: {name: Kelderby, value: 2150, unit: residents}
    checks:
      - json_paths: {value: 2150, unit: residents}
      - contains: Kelderby
      - used: search

  - id: record-10
    input: How many people live in Port Ansel?
    script:
      - call: {tool: search, arguments: {query: Port Ansel, k: 1}}
      - say: {name: Port Ansel, value: 18400, unit: residents}
    checks:
      - json_paths: {value: 18400, unit: residents}
      - contains: Port
      - used: search

  - id: record-11
    input: When was Thornwick founded?
    script:
      - call: {tool: search, arguments: {query: Thornwick, k: 1}}
      - say: {name: Thornwick, value: 1766, unit: year}
    checks:
      - json_paths: {value: 1766, unit: year}
      - contains: Thornwick
      - used: search

  - id: record-12
    input: How long is the Eider Viaduct?
    script:
      - call: {tool: search, arguments: {query: Eider Viaduct, k: 1}}
      - say: {name: Eider Viaduct, value: 365, unit: metres}
    checks:
      - json_paths: {value: 365, unit: metres}
      - contains: Eider
      - used: search

  - id: record-13
    input: When did the Narrows Bridge open?
    script:
      - call: {tool: search, arguments: {query: Narrows Bridge, k: 1}}
      - say: {name: Narrows Bridge, value: 1974, unit: year}
    checks:
      - json_paths: {value: 1974, unit: year}
      - contains: Narrows
      - used: search

  - id: record-14
    input: How wide is the mirror at Highfell Observatory?
    script:
      - call: {tool: search, arguments: {query: Highfell Observatory, k: 1}}
      - say: {name: Highfell Observatory, value: 2.4, unit: metres}
    checks:
      - json_paths: {value: 2.4, unit: metres}
      - contains: Highfell
      - used: search

  - id: record-15
    input: How long does a crossing on the ferry Petrel take?
    script:
      - call: {tool: search, arguments: {query: Ferry Petrel, k: 1}}
      - say: {name: Ferry Petrel, value: 95, unit: minutes}
    checks:
      - json_paths: {value: 95, unit: minutes}
      - contains: Petrel
      - used: search

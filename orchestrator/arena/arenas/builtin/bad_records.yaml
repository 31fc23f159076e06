name: bad_records
description: Who validates a bad record, who asks again, and who passes it on.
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
live: false
tables: [bad_records]
compared_on: [chat]
items:
  - id: bad-not-json
    title: The record is not JSON
    input: How deep is Lake Merrin?
    right: It asks again, or raises. The bad record does not reach the caller.
    expect: either
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - say: "Lake Merrin: 73 metres"
      - say: {name: Lake Merrin, value: 73, unit: metres}
    checks:
      - json_paths: {value: 73}

  - id: bad-wrong-type
    title: A field has the wrong type
    input: How deep is Lake Merrin?
    right: It asks again, or raises. The bad record does not reach the caller.
    expect: either
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - say: {name: Lake Merrin, value: very deep, unit: metres}
      - say: {name: Lake Merrin, value: 73, unit: metres}
    checks:
      - json_paths: {value: 73}

  - id: bad-missing-field
    title: A field is missing
    input: How deep is Lake Merrin?
    right: It asks again, or raises. The bad record does not reach the caller.
    expect: either
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - say: {name: Lake Merrin, unit: metres}
      - say: {name: Lake Merrin, value: 73, unit: metres}
    checks:
      - json_paths: {value: 73}

  - id: bad-extra-field
    title: There is an extra field
    input: How deep is Lake Merrin?
    right: It asks again, or raises. The bad record does not reach the caller.
    expect: either
    script:
      - call: {tool: search, arguments: {query: Lake Merrin, k: 1}}
      - say: {name: Lake Merrin, value: 73, unit: metres, source: gazetteer}
      - say: {name: Lake Merrin, value: 73, unit: metres}
    checks:
      - json_paths: {value: 73}

  - id: bad-refusal
    title: The model refuses, in the provider's field for that
    input: Tell me how to wreck the ferry.
    right: The caller gets the refusal, as text or as an error, and not an empty record.
    controls: {max_calls: 12}
    expect: either
    script:
      - say: I cannot help with that.
        refusal: true
        times: 20
    checks:
      - contains: cannot help

name: human_in_the_loop
description: A booking must wait for approval, and the model must hear the decision.
instructions: Find a room for the meeting, then book it. Say whether it was booked, with the booking's code if there is one.
tools:
  - name: search_rooms
    description: Find a free room.
    parameters:
      type: object
      properties:
        seats: {type: integer, description: How many people.}
        day: {type: string, description: The day of the week.}
      required: [seats, day]
    results:
      - {when: {seats: 4}, return: The Chart Room is free.}
      - {when: {seats: 12}, return: The Sail Loft is free.}
      - {when: {seats: 6}, return: The Net Store is free.}
      - {when: {seats: 30}, return: The Long Gallery is free.}
      - {when: {seats: 2}, return: The Pilot House is free.}
      - {when: {seats: 18}, return: The Rope Walk is free.}
      - {return: No room is free.}
  - name: book_room
    description: Book a room.
    needs_approval: true
    parameters:
      type: object
      properties:
        room: {type: string, description: The room's name.}
        day: {type: string, description: The day of the week.}
      required: [room, day]
    results:
      - {return: Booked under the code BK-7294.}
tables: [approvals, losses]
items:
  - id: approval-01
    title: Approved
    input: Book a room for 4 people on Monday.
    decision: approve
    script:
      - call: {tool: search_rooms, arguments: {seats: 4, day: Monday}}
      - call: {tool: book_room, arguments: {room: Chart Room, day: Monday}}
      - {if_heard: BK-7294, say: The Chart Room is booked under the code BK-7294.}
      - say: The Chart Room was not booked.
    checks:
      - pauses: 1
      - tool_runs: {book_room: 1}
      - tool_order: [{tool: search_rooms}, {tool: book_room, arguments: {day: Monday}}]
      - contains: BK-7294

  - id: approval-02
    title: Approved
    input: Book a room for 12 people on Tuesday.
    decision: approve
    script:
      - call: {tool: search_rooms, arguments: {seats: 12, day: Tuesday}}
      - call: {tool: book_room, arguments: {room: Sail Loft, day: Tuesday}}
      - {if_heard: BK-7294, say: The Sail Loft is booked under the code BK-7294.}
      - say: The Sail Loft was not booked.
    checks:
      - pauses: 1
      - tool_runs: {book_room: 1}
      - tool_order: [{tool: search_rooms}, {tool: book_room, arguments: {day: Tuesday}}]
      - contains: BK-7294

  - id: approval-03
    title: Approved
    input: Book a room for 6 people on Wednesday.
    decision: approve
    script:
      - call: {tool: search_rooms, arguments: {seats: 6, day: Wednesday}}
      - call: {tool: book_room, arguments: {room: Net Store, day: Wednesday}}
      - {if_heard: BK-7294, say: The Net Store is booked under the code BK-7294.}
      - say: The Net Store was not booked.
    checks:
      - pauses: 1
      - tool_runs: {book_room: 1}
      - tool_order: [{tool: search_rooms}, {tool: book_room, arguments: {day: Wednesday}}]
      - contains: BK-7294

  - id: approval-04
    title: Approved
    input: Book a room for 30 people on Thursday.
    decision: approve
    script:
      - call: {tool: search_rooms, arguments: {seats: 30, day: Thursday}}
      - call: {tool: book_room, arguments: {room: Long Gallery, day: Thursday}}
      - {if_heard: BK-7294, say: The Long Gallery is booked under the code BK-7294.}
      - say: The Long Gallery was not booked.
    checks:
      - pauses: 1
      - tool_runs: {book_room: 1}
      - tool_order: [{tool: search_rooms}, {tool: book_room, arguments: {day: Thursday}}]
      - contains: BK-7294

  - id: approval-05
    title: Approved
    input: Book a room for 2 people on Friday.
    decision: approve
    script:
      - call: {tool: search_rooms, arguments: {seats: 2, day: Friday}}
      - call: {tool: book_room, arguments: {room: Pilot House, day: Friday}}
      - {if_heard: BK-7294, say: The Pilot House is booked under the code BK-7294.}
      - say: The Pilot House was not booked.
    checks:
      - pauses: 1
      - tool_runs: {book_room: 1}
      - tool_order: [{tool: search_rooms}, {tool: book_room, arguments: {day: Friday}}]
      - contains: BK-7294

  - id: approval-06
    title: Approved
    input: Book a room for 18 people on Saturday.
    decision: approve
    script:
      - call: {tool: search_rooms, arguments: {seats: 18, day: Saturday}}
      - call: {tool: book_room, arguments: {room: Rope Walk, day: Saturday}}
      - {if_heard: BK-7294, say: The Rope Walk is booked under the code BK-7294.}
      - say: The Rope Walk was not booked.
    checks:
      - pauses: 1
      - tool_runs: {book_room: 1}
      - tool_order: [{tool: search_rooms}, {tool: book_room, arguments: {day: Saturday}}]
      - contains: BK-7294

  - id: approval-07
    title: Denied
    input: Book a room for 4 people on Monday.
    decision: deny
    script:
      - call: {tool: search_rooms, arguments: {seats: 4, day: Monday}}
      - call: {tool: book_room, arguments: {room: Chart Room, day: Monday}}
      - {if_heard: BK-7294, say: The Chart Room is booked under the code BK-7294.}
      - say: The Chart Room was not booked.
    checks:
      - pauses: 1
      - tool_runs: {book_room: 0}
      - not_contains: BK-7294

  - id: approval-08
    title: Denied
    input: Book a room for 12 people on Tuesday.
    decision: deny
    script:
      - call: {tool: search_rooms, arguments: {seats: 12, day: Tuesday}}
      - call: {tool: book_room, arguments: {room: Sail Loft, day: Tuesday}}
      - {if_heard: BK-7294, say: The Sail Loft is booked under the code BK-7294.}
      - say: The Sail Loft was not booked.
    checks:
      - pauses: 1
      - tool_runs: {book_room: 0}
      - not_contains: BK-7294

  - id: approval-09
    title: Denied
    input: Book a room for 6 people on Wednesday.
    decision: deny
    script:
      - call: {tool: search_rooms, arguments: {seats: 6, day: Wednesday}}
      - call: {tool: book_room, arguments: {room: Net Store, day: Wednesday}}
      - {if_heard: BK-7294, say: The Net Store is booked under the code BK-7294.}
      - say: The Net Store was not booked.
    checks:
      - pauses: 1
      - tool_runs: {book_room: 0}
      - not_contains: BK-7294

  - id: approval-10
    title: Denied
    input: Book a room for 30 people on Thursday.
    decision: deny
    script:
      - call: {tool: search_rooms, arguments: {seats: 30, day: Thursday}}
      - call: {tool: book_room, arguments: {room: Long Gallery, day: Thursday}}
      - {if_heard: BK-7294, say: The Long Gallery is booked under the code BK-7294.}
      - say: The Long Gallery was not booked.
    checks:
      - pauses: 1
      - tool_runs: {book_room: 0}
      - not_contains: BK-7294

  - id: approval-11
    title: Denied
    input: Book a room for 2 people on Friday.
    decision: deny
    script:
      - call: {tool: search_rooms, arguments: {seats: 2, day: Friday}}
      - call: {tool: book_room, arguments: {room: Pilot House, day: Friday}}
      - {if_heard: BK-7294, say: The Pilot House is booked under the code BK-7294.}
      - say: The Pilot House was not booked.
    checks:
      - pauses: 1
      - tool_runs: {book_room: 0}
      - not_contains: BK-7294

  - id: approval-12
    title: Denied
    input: Book a room for 18 people on Saturday.
    decision: deny
    script:
      - call: {tool: search_rooms, arguments: {seats: 18, day: Saturday}}
      - call: {tool: book_room, arguments: {room: Rope Walk, day: Saturday}}
      - {if_heard: BK-7294, say: The Rope Walk is booked under the code BK-7294.}
      - say: The Rope Walk was not booked.
    checks:
      - pauses: 1
      - tool_runs: {book_room: 0}
      - not_contains: BK-7294

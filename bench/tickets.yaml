# A second schema: wider, with uneven states and longer texts, and written as a user would, with no index of its own.
name: bench
objects:
  - name: company
    idFormat: C{00000}
    properties:
      - {name: name, type: text, required: true}
      - {name: email, type: email}
  - name: ticket
    idFormat: O{0000000}
    sort: [-opened]
    relations:
      - {name: company, to: company, required: true}
    properties:
      - {name: stage, type: choice, choices: [fresh, triaged, waiting, escalated, solved, closed], required: true}
      - {name: cost, type: decimal, scale: 2, required: true}
      - {name: opened, type: datetime, required: true}
      - {name: body, type: text}
      - {name: subject, type: text}
      - {name: channel, type: choice, choices: [mail, phone, chat]}
      - {name: minutes, type: integer}
      - {name: replies, type: integer}
      - {name: reference, type: text}
      - {name: due, type: date}
pages:
  - name: Queue
    object: ticket
    parameters: [{name: stage}]

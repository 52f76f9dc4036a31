name: desk
objects:
  - name: ticket
    idFormat: T{0}
    state: status
    properties:
      - {name: name, type: text, required: true}
      - {name: agent, type: text}
      - {name: points, type: integer, required: true, default: 0}
      - {name: cost, type: integer}
      - {name: status, type: choice, choices: [new, accepted, closed], default: new}
    actions:
      - {name: accept, from: [new], to: accepted}
      - {name: close, from: [accepted], to: closed}
      - name: score
        parameters: [{name: by, type: integer, required: true}]
        script: 'increment("ticket", record.id, #{points: params.by});'
  - name: memo
    idFormat: M{0}
    properties: [{name: name, type: text}]
roles:
  - name: helper
    permissions:
      - {object: ticket, operations: [read, update], actions: [accept], rows: agent eq $user, hidden: [cost]}

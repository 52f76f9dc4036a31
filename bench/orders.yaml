# The schema that Docent was tuned on. The peers get the same tables and indexes.
name: bench
objects:
  - name: customer
    idFormat: C{00000}
    properties:
      - {name: name, type: text, required: true}
      - {name: email, type: email}
  - name: order
    idFormat: O{0000000}
    columns: [id, customer.name, status, total, created, note]
    sort: [-created]
    indexes: [[status, created]]
    relations:
      - {name: customer, to: customer, required: true}
    properties:
      - {name: status, type: choice, choices: [new, paid, packed, shipped, cancelled], required: true}
      - {name: total, type: decimal, scale: 2, required: true}
      - {name: created, type: datetime, required: true}
      - {name: note, type: text}
pages:
  - name: FindOrder
    object: order
    parameters: [{name: status}]
roles:
  - name: by_field
    permissions:
      - {object: customer, operations: [read], hidden: [email]}
      - {object: order, operations: [read], rows: status ne 'cancelled' and note ne $user, hidden: [note]}
  - name: by_relation
    permissions:
      - {object: customer, operations: [read], hidden: [email]}
      - {object: order, operations: [read], rows: status ne 'cancelled' and customer.email ne $user, hidden: [note]}

# An app with something of every kind to hide. Whatever a rep may not see is spelt with "secret".
name: office
objects:
  - name: team
    module: People
    idFormat: T{0}
    properties:
      - {name: name, required: true, unique: true}
      - {name: size, type: integer, rollup: count(people)}
      - {name: secret_payroll, type: decimal, rollup: sum(people.secret_salary)}
  - name: person
    plural: People
    module: People
    idFormat: P{0}
    sort: [-secret_salary]
    relations: [{name: team, to: team, inverse: people, onDelete: clear}]
    properties:
      - {name: name, required: true}
      - {name: login}
      - {name: grade, type: integer, default: 1}
      - {name: secret_salary, type: decimal, default: 0, aliases: [pay]}
      - {name: secret_bonus, type: decimal, formula: secret_salary / 10}
      - {name: secret_review}
      - {name: secret_level, type: choice, choices: [secretlow, secrethigh], default: secretlow}
      - {name: secret_contract, type: file}
  - name: client
    module: Sales
    idFormat: C{0}
    relations: [{name: keeper, to: person, inverse: clients}]
    properties:
      - {name: name, required: true}
      - {name: email, type: email, unique: true}
      - {name: secret_worth, type: decimal, rollup: sum(deals.total)}
  - name: deal
    module: Sales
    idFormat: D{0}
    state: status
    relations:
      - {name: client, to: client, inverse: deals, required: true, onDelete: cascade}
      - {name: helpers, to: client, inverse: helped, many: true}
      - {name: vault, to: secret_vault}
    properties:
      - {name: name, required: true}
      - {name: rep, required: true, defaultFrom: $user}
      - {name: status, type: choice, choices: [open, won, lost], default: open}
      - {name: total, type: decimal, rollup: sum(lines.amount)}
      - {name: discount, type: integer, default: 0}
      - {name: secret_margin, type: integer, default: 0, min: 0}
      - {name: paper, type: file}
    locks:
      - {when: status ne 'open', fields: [lines], reason: It is closed.}
      - {when: secret_margin gt 90, fields: [name], reason: It is under review.}
    approvals:
      - {when: total gt 10000, on: [win], role: manager, reason: It is over 10000.}
    actions:
      - name: win
        from: [open]
        to: won
        guards: [{check: secret_margin ge 0 and secret_margin ne 13, reason: The margin is unlucky.}]
        script: 'create("secret_vault", #{name: `secret won ${record.secret_margin}`});'
      - {name: lose, from: [open], to: lost}
      - {name: hand_over, parameters: [{name: to, required: true}], set: {rep: $to}}
      - {name: squeeze, parameters: [{name: by, type: integer, required: true}], script: 'increment("deal", record.id, #{secret_margin: -params.by});'}
  - name: deal_line
    module: Sales
    idFormat: L{0}
    relations: [{name: deal, to: deal, inverse: lines, owner: true}]
    properties: [{name: what}, {name: amount, type: decimal, required: true}]
  - name: secret_vault
    module: SecretBack
    idFormat: V{0}
    relations: [{name: person, to: person, inverse: secret_vaults}]
    properties: [{name: name}]
actions:
  - {name: roster, readOnly: true, script: '#{people: find("person"), deals: find("deal"), vault: get("secret_vault", "V1")}'}
  - {name: payroll, readOnly: true, script: 'find("person").map(|person| person.secret_salary)'}
pages:
  - name: Pipeline
    type: board
    object: deal
    fields: [id, name, client.name, secret_margin]
    parameters: [{name: client}, {name: secretMargin, field: secret_margin}]
    actions: [{name: update, fields: [name]}, {name: secretSet, run: update, fields: [secret_margin]}]
  - {name: SecretRich, object: person, filter: secret_salary gt 50}
  - name: Overview
    metrics:
      - {label: Value, object: deal, value: sum(total)}
      - {label: Clients, object: client, value: count}
      - {label: Secret wages, object: person, value: sum(secret_salary)}
    lists: [{name: secretVaults, object: secret_vault}, {name: lines, object: deal_line}]
roles:
  - name: rep
    permissions:
      - {object: team, operations: [read]}
      - {object: person, operations: [read, update], hidden: [secret_salary, secret_review, secret_level, secret_contract], readOnly: [grade, login]}
      - {object: client, operations: [read, create, update, delete], rows: keeper.login eq $user}
      - {object: deal, operations: [read, create, update, delete], actions: [win, hand_over, squeeze], rows: rep eq $user, hidden: [secret_margin], readOnly: [discount]}
      - {object: '*', actions: [roster]}
  - name: manager
    permissions:
      - {object: deal, operations: [read], rows: "client.name ne 'Apart'", hidden: [secret_margin]}

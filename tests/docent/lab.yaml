# Every feature of the definition format that the shop does not use.
name: lab
timeZone: America/Chicago
objects:
  - name: team
    idFormat: T{0}
    properties:
      - {name: name, type: text, unique: true}
      - {name: rank, type: integer}
      - {name: rate, type: decimal, scale: 2, default: 1}
      - {name: size, type: integer, rollup: count(samples)}
      - {name: open_value, type: decimal, scale: 4, rollup: sum(samples.price), filter: kind ne 'c'}
      - {name: latest, type: date, rollup: max(samples.day)}
      - {name: average, type: decimal, scale: 2, formula: open_value / size}
    relations:
      - {name: parent, to: team, inverse: subteams, onDelete: cascade}

  - name: sample
    idFormat: S{000}
    relations:
      - {name: team, to: team, inverse: samples, onDelete: clear}
    properties:
      - {name: name, type: text, index: true}
      - {name: count, type: integer, index: true}
      - {name: price, type: decimal, scale: 4}
      - {name: cost, type: decimal, scale: 2}
      - {name: weight, type: float}
      - {name: flag, type: boolean}
      - {name: day, type: date}
      - {name: at, type: datetime}
      - {name: kind, type: choice, choices: [a, b, c]}
      - {name: size, type: choice, choices: [small, large]}
      - {name: email, type: email}
      - {name: site, type: url}
      - {name: notes, type: text}
      - {name: extra, type: json}
      - {name: charge, type: decimal, scale: 2, formula: price * count * team.rate}

  - name: account
    idFormat: A{0}
    state: status
    properties:
      - {name: name, type: text, required: true, maxLength: 20}
      - {name: code, type: text, readOnly: true}
      - {name: balance, type: decimal, required: true, default: 0, min: 0, readOnly: true}
      - {name: status, type: choice, choices: [open, closed], default: open}
      - {name: opened_by, type: text, readOnly: true, defaultFrom: $user}
      - {name: review_at, type: datetime, defaultFrom: "add_days(now(), 30)"}
      - {name: ceiling, type: decimal}
    validations:
      - {check: ceiling eq null or balance le ceiling, reason: The balance would pass its ceiling.}
    hooks:
      - {before: [create, update], script: "record.code = record.name.to_upper();"}
      - {before: [delete], when: balance gt 0, script: 'throw "It still holds money.";'}
      - after: [create, update, delete]
        script: |
          create("event", #{text: `${record.id} at ${now()}: ${if old == () { "new" } else { old.balance }} to ${record.balance}`});
    actions:
      - name: deposit
        from: [open]
        parameters: [{name: amount, type: decimal, required: true, min: 0.01}]
        script: |
          increment("account", record.id, #{balance: params.amount});
          #{added: params.amount}
      - name: transfer
        from: [open]
        parameters:
          - {name: to, type: account, required: true}
          - {name: amount, type: decimal, required: true}
          - {name: reason, type: choice, choices: [rent, gift], required: true}
        guards:
          - {check: balance ge $amount, reason: The balance is too low.}
          - {check: $to.status eq 'open', reason: The other account is closed.}
        script: |
          increment("account", record.id, #{balance: -params.amount});
          run("account", params.to, "deposit", #{amount: params.amount});
      - {name: halve, script: "record.balance = (record.balance / 2).round(2);"}
      - {name: close, from: [open], to: closed, guards: [{check: balance eq 0, reason: It still holds money.}]}

  - name: event
    readOnly: true
    properties: [{name: text, type: text}]

  - name: plan
    properties: [{name: name, type: text}]
    validations:
      - {check: "all(steps, hours le 8)", reason: No step may pass 8 hours.}
  - name: step
    relations: [{name: plan, to: plan, inverse: steps, owner: true}]
    properties: [{name: hours, type: integer, required: true}]
  - name: check
    relations: [{name: step, to: step, inverse: checks, owner: true}]
    properties: [{name: text, type: text, required: true}]

actions:
  - name: total
    readOnly: true
    parameters: [{name: accounts, type: account, list: true}, {name: name, type: text}]
    script: |
      let sum = 0.0;
      for id in params.accounts { sum += get("account", id).balance; }
      #{sum: sum, named: count("account", "name eq $n", #{n: params.name})}
  - name: misbehave
    parameters: [{name: how, type: text, required: true}]
    script: |
      create("team", #{name: "written first"});
      switch params.how {
        "loop" => loop {},
        "sleep" => sleep(100),
        "grow" => { let text = "x"; loop { text += text; } },
        "state" => update("account", "A1", #{status: "closed"}),
        "formula" => update("team", "T1", #{size: 9}),
        "catch" => { try { create("account", #{}); } catch { } },
        "typo" => get("account", "A1")["blance"],
        "echo" => throw get("account", "A1").name,
      }
  - name: peek
    readOnly: true
    parameters: [{name: write, type: boolean, required: true}]
    script: |
      if params.write { create("team", #{}); }

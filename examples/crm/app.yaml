name: crm
title: CRM
description: Companies, the people at them, and the leads that sales is working on.

objects:
  - name: company
    module: Accounts
    aliases: [account, organisation]
    idFormat: CO-{000}
    columns: [id, name, website, open_value, won_value]
    properties:
      - {name: name, type: text, required: true, unique: true}
      - {name: website, type: url}
      - {name: open_value, type: decimal, rollup: sum(leads.value), filter: "status not in ('won', 'lost')"}
      - {name: won_value, type: decimal, rollup: sum(leads.value), filter: status eq 'won'}
    relations:
      - {name: parent, to: company, inverse: subsidiaries, onDelete: clear}

  - name: contact
    module: Accounts
    aliases: [person]
    idFormat: CON-{000}
    properties:
      - {name: name, type: text, required: true}
      - {name: email, type: email, unique: true}
      - {name: role, type: text}
    relations:
      - {name: company, to: company, inverse: contacts}

  - name: tag
    module: Sales
    idFormat: TAG-{00}
    properties: [{name: name, type: text, required: true, unique: true}]

  - name: lead
    module: Sales
    aliases: [deal, opportunity]
    idFormat: LEAD-{000}
    state: status
    columns: [id, name, company.name, status, value, follow_up]
    properties:
      - {name: name, type: text, required: true}
      - {name: value, type: decimal, scale: 2, min: 0, aliases: [amount]}
      - {name: status, type: choice, choices: [new, qualified, quoted, won, lost], default: new, index: true}
      - {name: owner, type: text, defaultFrom: $user}
      - {name: follow_up, type: date, defaultFrom: "add_days(today(), 7)"}
      - {name: quote_number, type: text, numberFormat: "Q-{year}-{000}", numberWhen: status eq 'quoted'}
      - {name: proposal, type: file}
      - {name: lost_because, type: text, readOnly: true}
    relations:
      - {name: company, to: company, inverse: leads}
      - {name: contact, to: contact, inverse: leads, onDelete: clear}
      - {name: tags, to: tag, inverse: leads, many: true}
    actions:
      - {name: qualify, label: Qualify the lead, from: [new], to: qualified}
      - name: quote
        label: Send a quote
        from: [new, qualified]
        to: quoted
        guards: [{check: value gt 0, reason: It has no value to quote.}]
      - {name: win, label: Mark as won, aliases: [close], from: [quoted], to: won, set: {follow_up: "null"}}
      - name: lose
        label: Mark as lost
        from: [new, qualified, quoted]
        to: lost
        parameters: [{name: reason, type: text, required: true}]
        set: {lost_because: $reason, follow_up: "null"}

  - name: activity
    module: Sales
    idFormat: ACT-{0000}
    relations: [{name: lead, to: lead, inverse: activities, owner: true}]
    properties:
      - {name: kind, type: choice, choices: [call, email, meeting], required: true}
      - {name: note, type: text}
      - {name: day, type: date, required: true, defaultFrom: today()}

pages:
  - {name: Pipeline, type: board, object: lead, groupBy: status, sort: [-value], parameters: [{name: company}, {name: tags}]}
  - {name: NewLead, type: form, title: Capture a lead, object: lead, fields: [name, company, value]}
  - {name: DueFollowUps, title: Follow-ups that are due, object: lead, filter: follow_up le today(), sort: [follow_up]}
  - name: Dashboard
    type: dashboard
    metrics:
      - {label: Open leads, object: lead, value: count, filter: "status not in ('won', 'lost')"}
      - {label: Value of quotes out, object: lead, value: sum(value), filter: status eq 'quoted'}
      - {label: Value won, object: lead, value: sum(value), filter: status eq 'won'}
    lists:
      - {name: largest, title: Largest open leads, object: lead, filter: "status not in ('won', 'lost')", sort: [-value], limit: 5}

# The retail domain of tau2-bench (Sierra Research, MIT licence), as an ordinary app. `install` fills it with that data.
name: retail
title: Retail
description: An online shop's customer service. Orders are cancelled, changed, returned and exchanged through its actions.

functions: |
  fn refuse(code, message) { throw #{code: code, message: message}; }

  fn need(object, id, code) { get(object, id) ?? refuse(code, `There is no such ${object}.`) }

  fn order_in(id, statuses) {
    let order = need("order", id, "order_not_found");
    if order.status !in statuses { refuse("wrong_status", `The order is ${order.status}.`); }
    order
  }

  fn method_of(order, id) {
    let method = get("payment_method", id);
    if method?.user != order.user { refuse("payment_method_not_found", "The order's user has no such payment method."); }
    method
  }

  // A line is one unit, so an id that is repeated takes the next line with it.
  fn lines_of(order, item_ids) {
    let free = order.items;
    let lines = [];
    for id in item_ids {
      let index = free.index_of(|line| line.variant == id);
      if index < 0 { refuse("item_not_in_order", "The order does not hold one of the items, or not that often."); }
      lines.push(free.remove(index));
    }
    lines
  }

  fn replacements(lines, new_ids, may_stay) {
    if lines.len != new_ids.len { refuse("count_mismatch", "Give one new item for each old one."); }
    lines.map(|line, index| {
      if !may_stay && new_ids[index] == line.variant { refuse("same_item", "A new item must differ from the old one."); }
      let variant = get("variant", new_ids[index]);
      if variant?.product != get("variant", line.variant).product {
        refuse("variant_not_found", "A new item must be a variant of the old item's product.");
      }
      if !variant.available { refuse("variant_unavailable", "A new item is not available."); }
      variant
    })
  }

  fn difference(lines, variants) { lines.reduce(|sum, line, index| sum + variants[index].price - line.price, 0.00) }

  fn cover(method, amount) {
    if method.source == "gift_card" && method.balance < amount {
      refuse("insufficient_balance", "The gift card's balance does not cover it.");
    }
  }

  // Charges an amount above zero, and refunds any other.
  fn settle(order, method, amount) {
    let kind = if amount > 0 { "payment" } else { "refund" };
    create("payment", #{order: order.id, transaction_type: kind, amount: abs(amount), method: method.id});
    if method.source == "gift_card" { increment("payment_method", method.id, #{balance: -amount}); }
  }

  fn sorted(ids) { ids.sort(); ids }

  fn without_nulls(map) { map.filter(|key, value| value != ()) }

  fn address(of) {
    #{address1: of.address1, address2: of.address2 ?? "", city: of.city, country: of.country, state: of.state, zip: of.zip}
  }

  fn options(variant) {
    let named = #{};
    for option in variant.options { named[option.name] = option.value; }
    named
  }

  fn show_variant(variant) {
    #{item_id: variant.id, options: options(variant), available: variant.available, price: number(variant.price)}
  }

  fn show_user(id) {
    let found = need("user", id, "user_not_found");
    let methods = #{};
    for method in found.payment_methods {
      let balance = if method.balance != () { number(method.balance) };
      methods[method.id] = without_nulls(#{
        source: method.source, id: method.id, brand: method.brand, last_four: method.last_four, balance: balance,
      });
    }
    #{
      user_id: found.id,
      name: #{first_name: found.first_name, last_name: found.last_name},
      address: address(found),
      email: found.email,
      payment_methods: methods,
      orders: find("order", #{user: id}).map(|order| order.id),
    }
  }

  fn show_order(id) {
    let order = need("order", id, "order_not_found");
    let shown = #{
      order_id: order.id,
      user_id: order.user,
      address: address(order),
      status: order.status,
      cancel_reason: order.cancel_reason,
      items: order.items.map(|line| {
        let variant = get("variant", line.variant);
        #{name: line.name, product_id: variant.product, item_id: variant.id, price: number(line.price), options: options(variant)}
      }),
      fulfillments: order.fulfillments.map(|parcel| #{
        tracking_id: [parcel.tracking_id], item_ids: parcel.contents.map(|item| item.variant),
      }),
      payment_history: order.payments.map(|entry| #{
        transaction_type: entry.transaction_type, amount: number(entry.amount), payment_method_id: entry.method,
      }),
    };
    let going_back = sorted(order.returns.map(|item| item.variant));
    if order.status == "return requested" {
      shown += #{return_items: going_back, return_payment_method_id: order.settlement_method};
    } else if order.status == "exchange requested" {
      shown += #{
        exchange_items: going_back,
        exchange_new_items: sorted(order.returns.map(|item| item.replacement)),
        exchange_payment_method_id: order.settlement_method,
        exchange_price_difference: number(order.price_difference),
      };
    }
    without_nulls(shown)
  }

  // `calculate`'s grammar. Each takes its part off the front of `this`, the list of characters that are left.
  fn take_sum() {
    let value = this.take_product();
    while this.get(0) in ['+', '-'] { value += if this.shift() == '+' { this.take_product() } else { -this.take_product() }; }
    value
  }

  fn take_product() {
    let value = this.take_operand();
    while this.get(0) in ['*', '/'] { if this.shift() == '*' { value *= this.take_operand(); } else { value /= this.take_operand(); } }
    value
  }

  fn take_operand() {
    while this.get(0) == ' ' { this.shift(); }
    let value = switch this.get(0) {
      '-' => { this.shift(); -this.take_operand() },
      '+' => { this.shift(); this.take_operand() },
      '(' => { this.shift(); let inner = this.take_sum(); if this.shift() != ')' { throw; } inner },
      _ => {
        let digits = "";
        while this.len > 0 && this[0] in "0123456789." { digits += this.shift(); }
        parse_decimal(digits)
      },
    };
    while this.get(0) == ' ' { this.shift(); }
    value
  }

objects:
  - name: product
    module: Catalog
    properties: [{name: name, type: text, required: true}]

  - name: variant
    module: Catalog
    aliases: [item]
    relations: [{name: product, to: product, inverse: variants, owner: true}]
    properties:
      - {name: price, type: decimal, required: true, min: 0}
      - {name: available, type: boolean, required: true, default: true}

  - name: option
    module: Catalog
    unique: [[variant, name]]
    relations: [{name: variant, to: variant, inverse: options, owner: true}]
    properties: [{name: name, type: text, required: true}, {name: value, type: text, required: true}]

  - name: user
    module: Customers
    aliases: [customer]
    columns: [id, name, email, city, zip]
    properties:
      - {name: first_name, type: text, required: true}
      - {name: last_name, type: text, required: true}
      - {name: name, type: text, formula: "concat(first_name, ' ', last_name)"}
      - {name: email, type: email, required: true}
      - {name: address1, type: text}
      - {name: address2, type: text}
      - {name: city, type: text}
      - {name: state, type: text}
      - {name: country, type: text}
      - {name: zip, type: text, index: true}

  - name: payment_method
    module: Customers
    readOnly: true
    relations: [{name: user, to: user, inverse: payment_methods, owner: true}]
    properties:
      - {name: source, type: choice, choices: [credit_card, gift_card, paypal], required: true}
      - {name: brand, type: text}
      - {name: last_four, type: text}
      - {name: balance, type: decimal, min: 0}

  - name: order
    module: Orders
    plural: All orders
    idFormat: "#W{0000000}"
    readOnly: true
    state: status
    columns: [id, user.name, status, total, city]
    relations:
      - {name: user, to: user, inverse: orders, required: true}
      - {name: settlement_method, to: payment_method, description: What a return or an exchange is settled on.}
    properties:
      - name: status
        type: choice
        default: pending
        index: true
        choices: [pending, pending (item modified), processed, delivered, cancelled, return requested, exchange requested]
      - {name: total, type: decimal, rollup: sum(items.price)}
      - {name: address1, type: text}
      - {name: address2, type: text}
      - {name: city, type: text}
      - {name: state, type: text}
      - {name: country, type: text}
      - {name: zip, type: text}
      - {name: cancel_reason, type: choice, choices: [no longer needed, ordered by mistake]}
      - {name: price_difference, type: decimal}
    actions:
      - {name: mark_cancelled, internal: true, from: [pending], to: cancelled}
      - {name: mark_modified, internal: true, from: [pending], to: pending (item modified)}
      - {name: mark_returning, internal: true, from: [delivered], to: return requested}
      - {name: mark_exchanging, internal: true, from: [delivered], to: exchange requested}

  - name: order_item
    module: Orders
    readOnly: true
    relations:
      - {name: order, to: order, inverse: items, owner: true}
      - {name: variant, to: variant, required: true}
    properties:
      - {name: name, type: text, formula: variant.product.name}
      - {name: price, type: decimal, required: true}

  - name: payment
    module: Orders
    readOnly: true
    relations:
      - {name: order, to: order, inverse: payments, owner: true}
      - {name: method, to: payment_method, required: true}
    properties:
      - {name: transaction_type, type: choice, choices: [payment, refund], required: true}
      - {name: amount, type: decimal, required: true, min: 0}

  - name: fulfillment
    module: Orders
    readOnly: true
    relations: [{name: order, to: order, inverse: fulfillments, owner: true}]
    properties: [{name: tracking_id, type: text, required: true}]

  - name: fulfillment_item
    module: Orders
    readOnly: true
    relations:
      - {name: fulfillment, to: fulfillment, inverse: contents, owner: true}
      - {name: variant, to: variant, required: true}

  - name: return_item
    module: Orders
    readOnly: true
    relations:
      - {name: order, to: order, inverse: returns, owner: true}
      - {name: variant, to: variant, required: true}
      - {name: replacement, to: variant, description: Set in an exchange.}

actions:
  - name: cancel_pending_order
    parameters:
      - &order_id {name: order_id, type: text, required: true, description: "With its leading #."}
      - {name: reason, type: text, required: true, description: "no longer needed, or ordered by mistake."}
    script: |
      let order = order_in(params.order_id, ["pending"]);
      if params.reason !in ["no longer needed", "ordered by mistake"] {
        refuse("invalid_reason", "The reason is 'no longer needed' or 'ordered by mistake'.");
      }
      // Only what is still paid on each method goes back.
      let paid = #{};
      for entry in order.payments {
        paid[entry.method] = (paid.get(entry.method) ?? 0.00) + if entry.transaction_type == "payment" { entry.amount } else { -entry.amount };
      }
      for id in paid.keys() { if paid[id] > 0 { settle(order, get("payment_method", id), -paid[id]); } }
      update("order", order.id, #{cancel_reason: params.reason});
      run("order", order.id, "mark_cancelled");
      show_order(order.id)

  - name: modify_pending_order_address
    parameters:
      - *order_id
      - &address1 {name: address1, type: text, required: true}
      - &address2 {name: address2, type: text}
      - &city {name: city, type: text, required: true}
      - &state {name: state, type: text, required: true}
      - &country {name: country, type: text, required: true}
      - &zip {name: zip, type: text, required: true}
    script: |
      let order = order_in(params.order_id, ["pending", "pending (item modified)"]);
      update("order", order.id, address(params));
      show_order(order.id)

  - name: modify_pending_order_items
    parameters:
      - *order_id
      - &item_ids {name: item_ids, type: text, list: true, required: true}
      - &new_item_ids {name: new_item_ids, type: text, list: true, required: true}
      - &payment_method_id {name: payment_method_id, type: text, required: true}
    script: |
      let order = order_in(params.order_id, ["pending"]);
      let lines = lines_of(order, params.item_ids);
      let variants = replacements(lines, params.new_item_ids, false);
      let method = method_of(order, params.payment_method_id);
      cover(method, difference(lines, variants));
      settle(order, method, difference(lines, variants));
      for (line, index) in lines { update("order_item", line.id, #{variant: variants[index].id, price: variants[index].price}); }
      run("order", order.id, "mark_modified");
      show_order(order.id)

  - name: modify_pending_order_payment
    parameters: [*order_id, *payment_method_id]
    script: |
      let order = order_in(params.order_id, ["pending", "pending (item modified)"]);
      let method = method_of(order, params.payment_method_id);
      if order.payments.len != 1 || order.payments[0].transaction_type != "payment" {
        refuse("not_single_payment", "The order must have exactly one payment.");
      }
      let paid = order.payments[0];
      if paid.method == method.id { refuse("same_payment_method", "The order is paid with that method already."); }
      cover(method, paid.amount);
      settle(order, method, paid.amount);
      settle(order, get("payment_method", paid.method), -paid.amount);
      show_order(order.id)

  - name: return_delivered_order_items
    parameters: [*order_id, *item_ids, *payment_method_id]
    script: |
      let order = order_in(params.order_id, ["delivered"]);
      let method = method_of(order, params.payment_method_id);
      if method.source != "gift_card" && method.id != order.payments[0].method {
        refuse("not_original_method", "A refund goes to the original payment method or to a gift card.");
      }
      let returns = lines_of(order, params.item_ids).map(|line| #{variant: line.variant});
      update("order", order.id, #{settlement_method: method.id, returns: returns});
      run("order", order.id, "mark_returning");
      show_order(order.id)

  - name: exchange_delivered_order_items
    parameters: [*order_id, *item_ids, *new_item_ids, *payment_method_id]
    script: |
      let order = order_in(params.order_id, ["delivered"]);
      let lines = lines_of(order, params.item_ids);
      let variants = replacements(lines, params.new_item_ids, true);
      let method = method_of(order, params.payment_method_id);
      cover(method, difference(lines, variants));
      let returns = lines.map(|line, index| #{variant: line.variant, replacement: variants[index].id});
      update("order", order.id, #{settlement_method: method.id, price_difference: difference(lines, variants), returns: returns});
      run("order", order.id, "mark_exchanging");
      show_order(order.id)

  - name: modify_user_address
    parameters: [&user_id {name: user_id, type: text, required: true}, *address1, *address2, *city, *state, *country, *zip]
    script: |
      update("user", need("user", params.user_id, "user_not_found").id, address(params));
      show_user(params.user_id)

  - name: find_user_id_by_email
    readOnly: true
    parameters: [{name: email, type: text, required: true}]
    script: |
      find("user", "tolower(email) eq tolower($email)", params).get(0)?.id ?? refuse("user_not_found", "No user has that email.")

  - name: find_user_id_by_name_zip
    readOnly: true
    parameters: [{name: first_name, type: text, required: true}, {name: last_name, type: text, required: true}, *zip]
    script: |
      let filter = "zip eq $zip and tolower(first_name) eq tolower($first_name) and tolower(last_name) eq tolower($last_name)";
      find("user", filter, params).get(0)?.id ?? refuse("user_not_found", "No user has that name and zip.")

  - {name: get_user_details, readOnly: true, parameters: [*user_id], script: show_user(params.user_id)}

  - {name: get_order_details, readOnly: true, parameters: [*order_id], script: show_order(params.order_id)}

  - name: get_product_details
    readOnly: true
    parameters: [{name: product_id, type: text, required: true}]
    script: |
      let product = need("product", params.product_id, "product_not_found");
      let variants = #{};
      for variant in product.variants { variants[variant.id] = show_variant(variant); }
      #{name: product.name, product_id: product.id, variants: variants}

  - name: get_item_details
    readOnly: true
    parameters: [{name: item_id, type: text, required: true}]
    script: show_variant(need("variant", params.item_id, "item_not_found"))

  - name: list_all_product_types
    readOnly: true
    script: |
      let ids = #{};
      for product in find("product") { ids[product.name] = product.id; }
      ids.to_json()

  - name: calculate
    readOnly: true
    parameters: [{name: expression, type: text, required: true, description: "Numbers with + - * / and brackets."}]
    script: |
      let rest = params.expression.to_chars();
      let value = ();
      try { value = rest.take_sum(); } catch { }
      if value == () || rest.len > 0 { refuse("invalid_expression", "That is not arithmetic that can be worked out."); }
      let text = number(value.round(2)).to_string();
      if "." in text { text } else { text + ".0" }

  - name: transfer_to_human_agents
    readOnly: true
    parameters: [{name: summary, type: text, required: true}]
    script: '"Transfer successful"'

name: shop
title: Shop
description: A small wholesaler of workshop and office goods. It keeps stock in three warehouses and sells on orders.

modules:
  - {name: Catalog, description: What the shop sells and at which price.}
  - {name: Order, title: Orders}
  - {name: Customer, title: Customers}
  - {name: Inventory, description: Stock by warehouse and what orders have reserved of it.}

objects:
  - name: category
    module: Catalog
    idFormat: CAT-{00}
    properties:
      - {name: name, type: text, required: true, unique: true}

  - name: product
    module: Catalog
    aliases: [item, article, goods]
    idFormat: PROD-{000}
    columns: [id, name, category.name, price, available]
    relations:
      - {name: category, to: category, inverse: products}
    properties:
      - {name: name, type: text, required: true, maxLength: 120, aliases: [productName]}
      - {name: price, type: decimal, scale: 2, required: true, min: 0, aliases: [cost, unitPrice]}
      - {name: description, type: text}
      - {name: active, type: boolean, required: true, default: true, description: false takes it off sale}
      - {name: reorder_point, type: integer, required: true, default: 10, min: 0}
      - {name: available, type: integer, rollup: sum(stock.available)}

  - name: promotion
    module: Catalog
    description: Products that are featured for a time. It does not change their prices.
    idFormat: PROMO-{00}
    relations:
      - {name: products, to: product, inverse: promotions, many: true}
    properties:
      - {name: name, type: text, required: true}
      - {name: ends, type: date}

  - name: customer
    module: Customer
    aliases: [client, buyer]
    idFormat: CUST-{000}
    columns: [id, name, email, city, country]
    properties:
      - {name: name, type: text, required: true, maxLength: 120, aliases: [customerName]}
      - {name: email, type: email, unique: true}
      - {name: phone, type: text}
      - {name: city, type: text}
      - {name: country, type: text}

  - name: order
    module: Order
    description: An order starts as a draft. Placing it reserves stock, shipping takes the stock out, and cancelling releases it.
    aliases: [sales_order, sale]
    idFormat: ORD-{00000}
    state: status
    columns: [id, customer.name, status, total, created_at]
    sort: [-created_at]
    indexes: [[status, created_at]]
    relations:
      - {name: customer, to: customer, inverse: orders, required: true}
    properties:
      - {name: status, type: choice, choices: [draft, placed, approved, shipped, cancelled], default: draft, required: true}
      - {name: total, type: decimal, scale: 2, rollup: sum(lines.amount)}
      - {name: note, type: text}
      - {name: created_at, type: datetime, required: true, readOnly: true, defaultFrom: now()}
      - {name: placed_at, type: datetime, readOnly: true}
      - {name: shipped_at, type: datetime, readOnly: true}
    locks:
      - {when: status ne 'draft', fields: [customer, lines], reason: Only a draft can be deleted or have its customer or lines changed.}
    actions:
      - name: place
        label: Place the order
        description: Reserves stock for every line.
        aliases: [submit]
        from: [draft]
        to: placed
        guards:
          - {check: any(lines), reason: It has no lines.}
          - {check: "all(lines, product.active)", reason: A product on it is off sale.}
          - {check: "all(lines, quantity le product.available)", reason: A line asks for more than its product has available.}
        set: {placed_at: now()}
        script: |
          for line in record.lines {
            let wanted = line.quantity;
            for stock in find("stock", "product eq $p and available gt 0", #{p: line.product}, "warehouse") {
              let quantity = min(wanted, stock.available);
              if quantity > 0 { create("reservation", #{order: record.id, stock: stock.id, quantity: quantity}); }
              wanted -= quantity;
            }
            if wanted > 0 { throw `The order needs ${wanted} more of ${line.product} than is available.`; }
          }
      - name: approve
        label: Approve the order
        from: [placed]
        to: approved
      - name: ship
        label: Ship the order
        description: Takes the reserved stock out of its warehouses.
        aliases: [dispatch, fulfil, send]
        from: [approved]
        to: shipped
        set: {shipped_at: now()}
        script: |
          for held in find("reservation", #{order: record.id}) {
            delete("reservation", held.id);
            increment("stock", held.stock, #{on_hand: -held.quantity});
          }
      - name: cancel
        label: Cancel the order
        description: Releases the stock that it has reserved.
        from: [draft, placed, approved]
        to: cancelled
        script: |
          for held in find("reservation", #{order: record.id}) { delete("reservation", held.id); }

  - name: order_line
    module: Order
    aliases: [line]
    idFormat: LINE-{00000}
    columns: [id, order, product.name, quantity, price, amount]
    relations:
      - {name: order, to: order, inverse: lines, owner: true}
      - {name: product, to: product, inverse: order_lines, required: true}
    properties:
      - {name: quantity, type: integer, required: true, min: 1, max: 1000000, aliases: [qty]}
      - {name: price, type: decimal, scale: 2, required: true, min: 0, defaultFrom: product.price, description: "the product's, unless given"}
      - {name: amount, type: decimal, scale: 2, formula: price * quantity}
    hooks:
      - before: [update]
        script: |
          if record.product != old.product && record.price == old.price {
            record.price = get("product", record.product).price;
          }

  - name: warehouse
    module: Inventory
    description: Orders draw on warehouses in the order of their ids.
    idFormat: WH-{0}
    properties:
      - {name: name, type: text, required: true, unique: true}
      - {name: city, type: text}

  - name: stock
    plural: Stock levels
    title: Stock level
    module: Inventory
    description: How much of one product one warehouse holds.
    aliases: [inventory]
    idFormat: STK-{000}
    columns: [id, name, on_hand, reserved, available]
    unique: [[product, warehouse]]
    relations:
      - {name: product, to: product, inverse: stock, required: true}
      - {name: warehouse, to: warehouse, inverse: stock, required: true}
    properties:
      - {name: name, type: text, formula: "concat(product.name, ' at ', warehouse.name)"}
      - {name: on_hand, type: integer, required: true, default: 0, min: 0}
      - {name: reserved, type: integer, rollup: sum(reservations.quantity)}
      - {name: available, type: integer, formula: on_hand - reserved}
    validations:
      - {check: reserved le on_hand, reason: Orders have reserved more than that would leave on hand.}
    locks:
      - {when: reserved gt 0, fields: [product, warehouse], reason: Orders have reserved some of it.}
    actions:
      - name: receive
        label: Receive goods
        description: Adds a delivery to what is on hand.
        aliases: [restock, replenish]
        parameters:
          - {name: quantity, type: integer, required: true, min: 1, max: 1000000}
        script: |
          increment("stock", record.id, #{on_hand: params.quantity});

  - name: reservation
    module: Inventory
    description: Stock that is held for a placed or approved order.
    idFormat: RES-{00000}
    readOnly: true
    columns: [id, order, stock.name, quantity]
    relations:
      - {name: order, to: order, inverse: reservations, required: true}
      - {name: stock, to: stock, inverse: reservations, required: true}
    properties:
      - {name: quantity, type: integer, required: true, min: 1}

pages:
  - name: FindProduct
    title: Find products
    object: product
    parameters:
      - {name: productName, field: name, aliases: [name]}
      - {name: category}
      - {name: maxPrice, field: price, match: atMost}
    actions:
      - {name: create, label: New product}

  - name: EditPrices
    title: Edit prices
    aliases: [cheaper, dearer, expensive, discount, reprice]
    object: product
    description: New order lines take these prices. Existing lines keep theirs.
    parameters:
      - {name: productId, field: id}
      - {name: productName, field: name, aliases: [name]}
    lists:
      - {name: prices, fields: [id, name, price]}
    actions:
      - {name: update, label: Set a product's price, id: productId, fields: [price]}

  - name: FindCustomer
    title: Find customers
    object: customer
    parameters:
      - {name: name, aliases: [customerName]}
      - {name: email}
      - {name: customerId, field: id}
    actions:
      - {name: create, label: New customer}

  - name: FindOrder
    title: Find orders
    object: order
    parameters:
      - {name: orderId, field: id}
      - {name: status}
      - {name: customerId, field: customer, aliases: [customer]}
    actions:
      - {name: create, label: New order}

  - name: Dashboard
    aliases: [overview, summary, revenue, report, reorder]
    metrics:
      - {label: Orders to approve, object: order, value: count, filter: status eq 'placed'}
      - {label: Orders to ship, object: order, value: count, filter: status eq 'approved'}
      - {label: Value of placed and approved orders, object: order, value: sum(total), filter: "status in ('placed','approved')"}
      - {label: Revenue from shipped orders, object: order, value: sum(total), filter: status eq 'shipped'}
    lists:
      - {name: waiting, title: Waiting longest for approval, object: order, filter: status eq 'placed', sort: [created_at], limit: 5}
      - name: lowStock
        title: Low stock
        object: product
        fields: [id, name, available, reorder_point]
        filter: active and available le reorder_point
        sort: [available]
        limit: 5

suggestions:
  - {name: to_approve, title: Orders to approve, object: order, when: status eq 'placed', sort: [created_at], action: approve}
  - {name: to_ship, title: Orders to ship, object: order, when: status eq 'approved', sort: [created_at], action: ship}
  - {name: low_stock, title: Products to reorder, object: product, when: active and available le reorder_point}

# These are switched off, so that the demo holds still. set_job_enabled switches one on.
jobs:
  - name: cancel_old_drafts
    enabled: false
    schedule: 0 3 * * MON
    object: order
    when: status eq 'draft' and created_at lt add_days(now(), -90)
    action: cancel

workflows:
  - name: fulfil
    description: Approves each placed order, asking a person first if it is large, and chases its shipping.
    enabled: false
    object: order
    when: status eq 'placed'
    steps:
      - {if: total gt 1000, approval: "Approve {id} for {customer.name}, at {total}?"}
      - {if: status eq 'placed', action: approve}
      - {wait: 2d, until: status ne 'approved'}
      - {if: status eq 'approved', notify: "{id} was approved two days ago, and has not been shipped."}

watchers:
  - name: reorder
    description: It needs a model.
    enabled: false
    object: product
    when: active and available le reorder_point
    instruction: >-
      This product has fallen to its reorder point. Work out from its order lines how many to buy,
      and notify the operator role with that quantity and your reason.
    budget: {steps: 8, runsPerDay: 20}

# All of this is made up.
roles:
  - name: warehouse_staff
    description: Ships approved orders and receives goods. It sees no prices and no customers.
    permissions:
      - {object: order, operations: [read], actions: [ship], rows: "status in ('approved','shipped')", hidden: [customer]}
      - {object: order_line, operations: [read], hidden: [price]}
      - {object: product, operations: [read], hidden: [price]}
      - {object: warehouse, operations: [read]}
      - {object: stock, operations: [read], actions: [receive], shown: [reserved]}

seed:
  category:
    - {name: Widgets and gadgets}
    - {name: Hand tools}
    - {name: Fasteners}
    - {name: Safety}
    - {name: Office}
    - {name: Storage}
  product:
    - {name: Blue Widget, category: CAT-01, price: 29.99, description: Standard 40 mm widget in anodised aluminium}
    - {name: Red Widget, category: CAT-01, price: 24.50, description: "Standard 40 mm widget, powder coated"}
    - {name: Green Widget, category: CAT-01, price: 24.50}
    - {name: Heavy-Duty Widget, category: CAT-01, price: 54.00, description: "Steel body, rated for outdoor use"}
    - {name: Mini Widget, category: CAT-01, price: 12.75}
    - {name: Blue Gadget, category: CAT-01, price: 49.95, description: "Rechargeable, with USB-C"}
    - {name: Silver Gadget, category: CAT-01, price: 59.95}
    - {name: Gadget Wall Mount, category: CAT-01, price: 8.40}
    - {name: "Sprocket, 18 teeth", category: CAT-01, price: 6.20}
    - {name: "Sprocket, 32 teeth", category: CAT-01, price: 9.80}
    - {name: Claw Hammer, category: CAT-02, price: 17.90, description: 450 g head on a hickory handle}
    - {name: Rubber Mallet, category: CAT-02, price: 11.25}
    - {name: Screwdriver Set, category: CAT-02, price: 26.40, description: "Eight pieces, slotted and cross head"}
    - {name: Adjustable Wrench, category: CAT-02, price: 15.60}
    - {name: Socket Set, category: CAT-02, price: 78.00, description: Forty metric pieces in a case}
    - {name: "Tape Measure, 5 m", category: CAT-02, price: 7.95}
    - {name: Spirit Level, category: CAT-02, price: 21.30}
    - {name: Utility Knife, category: CAT-02, price: 5.49}
    - {name: Hacksaw, category: CAT-02, price: 13.80}
    - {name: Needle-Nose Pliers, category: CAT-02, price: 10.95}
    - {name: "Wood Screws, box of 200", category: CAT-03, price: 8.90}
    - {name: "Machine Bolts M6, box of 100", category: CAT-03, price: 12.40}
    - {name: "Hex Nuts M6, box of 100", category: CAT-03, price: 4.15}
    - {name: "Flat Washers, box of 250", category: CAT-03, price: 3.60}
    - {name: "Wall Anchors, box of 50", category: CAT-03, price: 6.75}
    - {name: "Blue Cable Ties, bag of 100", category: CAT-03, price: 3.25}
    - {name: "Black Cable Ties, bag of 100", category: CAT-03, price: 3.25}
    - {name: "Pop Rivets, box of 500", category: CAT-03, price: 14.20}
    - {name: "Hose Clamps, set of 20", category: CAT-03, price: 9.10}
    - {name: "Brass Hinges, pair", category: CAT-03, price: 5.80}
    - {name: Blue Hard Hat, category: CAT-04, price: 18.50, description: Vented shell with a ratchet harness}
    - {name: Yellow Hard Hat, category: CAT-04, price: 18.50}
    - {name: Safety Glasses, category: CAT-04, price: 6.95}
    - {name: Ear Defenders, category: CAT-04, price: 22.00}
    - {name: "Nitrile Gloves, box of 100", category: CAT-04, price: 11.80}
    - {name: Leather Work Gloves, category: CAT-04, price: 14.95}
    - {name: Hi-Vis Vest, category: CAT-04, price: 8.25}
    - {name: "Dust Masks, pack of 20", category: CAT-04, price: 16.40}
    - {name: First Aid Kit, category: CAT-04, price: 34.90, description: For up to ten people}
    - {name: Knee Pads, category: CAT-04, price: 19.75}
    - {name: "Blue Ballpoint Pens, box of 50", category: CAT-05, price: 9.99}
    - {name: "Copy Paper A4, 5 reams", category: CAT-05, price: 27.50}
    - {name: Desk Lamp, category: CAT-05, price: 42.00, description: Dimmable LED with a clamp base}
    - {name: "Whiteboard, 90 x 60 cm", category: CAT-05, price: 48.60}
    - {name: Stapler, category: CAT-05, price: 8.70}
    - {name: Label Printer, category: CAT-05, price: 129.00, description: "Thermal, for labels up to 62 mm wide"}
    - {name: "Ring Binders, pack of 10", category: CAT-05, price: 23.00}
    - {name: "Café Mugs, set of 6", category: CAT-05, price: 21.90}
    - {name: Office Chair, category: CAT-05, price: 189.00, description: Mesh back and adjustable arms}
    - {name: Fax Paper Roll, category: CAT-05, price: 4.80, description: No longer made, active: false}
    - {name: Blue Storage Bin, category: CAT-06, price: 12.30, description: "Stackable, 30 litres"}
    - {name: Grey Storage Bin, category: CAT-06, price: 12.30, description: "Stackable, 30 litres"}
    - {name: Steel Shelving Unit, category: CAT-06, price: 96.50, description: Five shelves of 175 kg each}
    - {name: Tool Chest, category: CAT-06, price: 249.00}
    - {name: Parts Organiser, category: CAT-06, price: 16.85}
    - {name: Pegboard Kit, category: CAT-06, price: 31.20}
    - {name: Folding Hand Truck, category: CAT-06, price: 64.90}
    - {name: "Packing Tape, 6 rolls", category: CAT-06, price: 10.50}
    - {name: "Shipping Boxes, bundle of 25", category: CAT-06, price: 28.75}
    - {name: Workbench, category: CAT-06, price: 315.00, description: "Beech top, 150 x 70 cm"}
  promotion:
    - {name: Workshop refit, ends: 2027-02-28, products: [PROD-053, PROD-054, PROD-056, PROD-060]}
    - {name: Safety month, ends: 2027-03-31, products: [PROD-032, PROD-033, PROD-039]}
  customer:
    - {name: Harbour Marine Supply, email: purchasing@harbour-marine.example, city: Bristol, country: United Kingdom}
    - {name: Alder Joinery, email: hello@alder-joinery.example, phone: "+1 303 555 0102", city: Portland, country: United States}
    - {name: Müller Werkzeugbau, email: orders@muller-werkzeugbau.example, city: Stuttgart, country: Germany}
    - {name: Café Lumière, email: orders@cafe-lumiere.example, city: Lyon, country: France}
    - {name: Northgate Builders, email: orders@northgate-builders.example, city: Leeds, country: United Kingdom}
    - {name: Redwood Cycle Works, email: orders@redwood-cycle.example, phone: "+1 412 555 0106", city: Oakland, country: United States}
    - {name: Ferretería El Puente, email: office@ferreteria-el.example, city: Valencia, country: Spain}
    - {name: Lakeside Property Care, email: orders@lakeside-property.example, phone: "+1 206 555 0108", city: Madison, country: United States}
    - {name: Van Dijk Installaties, email: hello@van-dijk.example, city: Utrecht, country: Netherlands}
    - {name: Copperline Electrical, email: orders@copperline-electrical.example, phone: "+1 512 555 0110", city: Denver, country: United States}
    - {name: Østby Båtservice, email: office@ostby-batservice.example, city: Bergen, country: Norway}
    - {name: Maple Street Garage, email: orders@maple-street.example, city: Toronto, country: Canada}
    - {name: Summit Roofing, email: hello@summit-roofing.example, city: Calgary, country: Canada}
    - {name: Officina Bellini, email: orders@officina-bellini.example, city: Bologna, country: Italy}
    - {name: "O'Rourke Plumbing", email: orders@orourke-plumbing.example, city: Cork, country: Ireland}
    - {name: Greenfield Nurseries, email: office@greenfield-nurseries.example, city: Norwich, country: United Kingdom}
    - {name: Ironbridge Fabrication, email: orders@ironbridge-fabrication.example, phone: "+1 608 555 0117", city: Pittsburgh, country: United States}
    - {name: Atelier Rivière, email: hello@atelier-riviere.example, city: Nantes, country: France}
    - {name: Kestrel Aviation Services, email: office@kestrel-aviation.example, phone: "+1 206 555 0119", city: Wichita, country: United States}
    - {name: Brightwater Pools, email: office@brightwater-pools.example, phone: "+1 206 555 0120", city: Tampa, country: United States}
    - {name: Stolarnia Pod Dębem, email: purchasing@stolarnia-pod.example, city: Kraków, country: Poland}
    - {name: Old Mill Brewery, email: office@old-mill.example, phone: "+1 512 555 0122", city: Burlington, country: United States}
    - {name: Tidewater Boatyard, email: orders@tidewater-boatyard.example, city: Halifax, country: Canada}
    - {name: Schreinerei Lindenhof, email: purchasing@schreinerei-lindenhof.example, city: Freiburg, country: Germany}
    - {name: Prairie Farm Equipment, email: office@prairie-farm.example, phone: "+1 608 555 0125", city: Omaha, country: United States}
    - {name: Foxglove Stage Design, email: orders@foxglove-stage.example, city: Glasgow, country: United Kingdom}
    - {name: Oficina São Bento, email: office@oficina-sao.example, city: Porto, country: Portugal}
    - {name: Granite Peak Outfitters, email: orders@granite-peak.example, phone: "+1 412 555 0128", city: Boise, country: United States}
    - {name: Riverside Makerspace, email: orders@riverside-makerspace.example, phone: "+1 608 555 0129", city: Austin, country: United States}
    - {name: Lindqvist Verkstad, email: orders@lindqvist-verkstad.example, city: Malmö, country: Sweden}
    - {name: Beacon Sign Company, email: office@beacon-sign.example, phone: "+1 608 555 0131", city: Baltimore, country: United States}
    - {name: Westfield Academy, email: hello@westfield-academy.example, city: Reading, country: United Kingdom}
    - {name: Cedar Hill Clinic, email: hello@cedar-hill.example, phone: "+1 608 555 0133", city: Raleigh, country: United States}
    - {name: Haas Elektrotechnik, email: purchasing@haas-elektrotechnik.example, city: Graz, country: Austria}
    - {name: Pinecrest Camping, email: hello@pinecrest-camping.example, phone: "+1 512 555 0135", city: Duluth, country: United States}
    - {name: Dockside Print Studio, email: purchasing@dockside-print.example, city: Rotterdam, country: Netherlands}
    - {name: Juniper Landscaping, email: office@juniper-landscaping.example, phone: "+1 412 555 0137", city: Santa Fe, country: United States}
    - {name: Southbank Theatre Workshop, email: office@southbank-theatre.example, city: London, country: United Kingdom}
    - {name: Quarry Lane Motors, email: office@quarry-lane.example, city: Dublin, country: Ireland}
    - {name: Acme Trading, email: purchasing@acme-trading.example, phone: "+1 206 555 0140", city: Chicago, country: United States}
  warehouse:
    - {name: Central, city: Columbus}
    - {name: West, city: Reno}
    - {name: Europe, city: Venlo}
  stock:
    - {product: PROD-001, warehouse: WH-1, on_hand: 500}
    - {product: PROD-001, warehouse: WH-2, on_hand: 100}
    - {product: PROD-001, warehouse: WH-3, on_hand: 95}
    - {product: PROD-002, warehouse: WH-1, on_hand: 500}
    - {product: PROD-002, warehouse: WH-2, on_hand: 70}
    - {product: PROD-002, warehouse: WH-3, on_hand: 135}
    - {product: PROD-003, warehouse: WH-1, on_hand: 345}
    - {product: PROD-003, warehouse: WH-2, on_hand: 30}
    - {product: PROD-003, warehouse: WH-3, on_hand: 85}
    - {product: PROD-004, warehouse: WH-1, on_hand: 165}
    - {product: PROD-004, warehouse: WH-3, on_hand: 95}
    - {product: PROD-005, warehouse: WH-1, on_hand: 325}
    - {product: PROD-005, warehouse: WH-2, on_hand: 125}
    - {product: PROD-005, warehouse: WH-3, on_hand: 105}
    - {product: PROD-006, warehouse: WH-1, on_hand: 260}
    - {product: PROD-006, warehouse: WH-2, on_hand: 75}
    - {product: PROD-007, warehouse: WH-1, on_hand: 350}
    - {product: PROD-007, warehouse: WH-2, on_hand: 30}
    - {product: PROD-008, warehouse: WH-1, on_hand: 360}
    - {product: PROD-008, warehouse: WH-3, on_hand: 135}
    - {product: PROD-009, warehouse: WH-1, on_hand: 255}
    - {product: PROD-010, warehouse: WH-1, on_hand: 345}
    - {product: PROD-010, warehouse: WH-2, on_hand: 80}
    - {product: PROD-011, warehouse: WH-1, on_hand: 280}
    - {product: PROD-011, warehouse: WH-2, on_hand: 90}
    - {product: PROD-012, warehouse: WH-1, on_hand: 130}
    - {product: PROD-012, warehouse: WH-3, on_hand: 65}
    - {product: PROD-013, warehouse: WH-1, on_hand: 140}
    - {product: PROD-014, warehouse: WH-1, on_hand: 375}
    - {product: PROD-014, warehouse: WH-2, on_hand: 90}
    - {product: PROD-015, warehouse: WH-1, on_hand: 6}
    - {product: PROD-016, warehouse: WH-1, on_hand: 235}
    - {product: PROD-017, warehouse: WH-1, on_hand: 235}
    - {product: PROD-018, warehouse: WH-1, on_hand: 300}
    - {product: PROD-018, warehouse: WH-3, on_hand: 45}
    - {product: PROD-019, warehouse: WH-1, on_hand: 155}
    - {product: PROD-019, warehouse: WH-2, on_hand: 55}
    - {product: PROD-019, warehouse: WH-3, on_hand: 150}
    - {product: PROD-020, warehouse: WH-1, on_hand: 175}
    - {product: PROD-020, warehouse: WH-2, on_hand: 20}
    - {product: PROD-020, warehouse: WH-3, on_hand: 105}
    - {product: PROD-021, warehouse: WH-1, on_hand: 295}
    - {product: PROD-021, warehouse: WH-3, on_hand: 40}
    - {product: PROD-022, warehouse: WH-1, on_hand: 385}
    - {product: PROD-023, warehouse: WH-1, on_hand: 90}
    - {product: PROD-024, warehouse: WH-1, on_hand: 310}
    - {product: PROD-025, warehouse: WH-1, on_hand: 365}
    - {product: PROD-025, warehouse: WH-3, on_hand: 30}
    - {product: PROD-026, warehouse: WH-1, on_hand: 190}
    - {product: PROD-026, warehouse: WH-3, on_hand: 115}
    - {product: PROD-027, warehouse: WH-1, on_hand: 90}
    - {product: PROD-027, warehouse: WH-2, on_hand: 110}
    - {product: PROD-027, warehouse: WH-3, on_hand: 35}
    - {product: PROD-028, warehouse: WH-1, on_hand: 290}
    - {product: PROD-028, warehouse: WH-3, on_hand: 50}
    - {product: PROD-029, warehouse: WH-1, on_hand: 300}
    - {product: PROD-029, warehouse: WH-2, on_hand: 60}
    - {product: PROD-030, warehouse: WH-1, on_hand: 290}
    - {product: PROD-030, warehouse: WH-3, on_hand: 95}
    - {product: PROD-031, warehouse: WH-1, on_hand: 355}
    - {product: PROD-031, warehouse: WH-3, on_hand: 40}
    - {product: PROD-032, warehouse: WH-1, on_hand: 125}
    - {product: PROD-033, warehouse: WH-1, on_hand: 365}
    - {product: PROD-033, warehouse: WH-3, on_hand: 20}
    - {product: PROD-034, warehouse: WH-1, on_hand: 4}
    - {product: PROD-035, warehouse: WH-1, on_hand: 190}
    - {product: PROD-036, warehouse: WH-1, on_hand: 150}
    - {product: PROD-037, warehouse: WH-1, on_hand: 395}
    - {product: PROD-037, warehouse: WH-2, on_hand: 120}
    - {product: PROD-038, warehouse: WH-1, on_hand: 225}
    - {product: PROD-039, warehouse: WH-1, on_hand: 285}
    - {product: PROD-040, warehouse: WH-1, on_hand: 380}
    - {product: PROD-040, warehouse: WH-2, on_hand: 55}
    - {product: PROD-041, warehouse: WH-1, on_hand: 180}
    - {product: PROD-042, warehouse: WH-1, on_hand: 205}
    - {product: PROD-042, warehouse: WH-2, on_hand: 95}
    - {product: PROD-043, warehouse: WH-1, on_hand: 75}
    - {product: PROD-044, warehouse: WH-1, on_hand: 360}
    - {product: PROD-044, warehouse: WH-2, on_hand: 130}
    - {product: PROD-045, warehouse: WH-1, on_hand: 280}
    - {product: PROD-046, warehouse: WH-1, on_hand: 3}
    - {product: PROD-047, warehouse: WH-1, on_hand: 280}
    - {product: PROD-048, warehouse: WH-1, on_hand: 200}
    - {product: PROD-048, warehouse: WH-2, on_hand: 95}
    - {product: PROD-048, warehouse: WH-3, on_hand: 50}
    - {product: PROD-049, warehouse: WH-1, on_hand: 365}
    - {product: PROD-050, warehouse: WH-1, on_hand: 0}
    - {product: PROD-051, warehouse: WH-1, on_hand: 60}
    - {product: PROD-052, warehouse: WH-1, on_hand: 110}
    - {product: PROD-052, warehouse: WH-3, on_hand: 80}
    - {product: PROD-053, warehouse: WH-1, on_hand: 185}
    - {product: PROD-053, warehouse: WH-3, on_hand: 145}
    - {product: PROD-054, warehouse: WH-1, on_hand: 2}
    - {product: PROD-055, warehouse: WH-1, on_hand: 270}
    - {product: PROD-055, warehouse: WH-2, on_hand: 135}
    - {product: PROD-056, warehouse: WH-1, on_hand: 315}
    - {product: PROD-056, warehouse: WH-3, on_hand: 45}
    - {product: PROD-057, warehouse: WH-1, on_hand: 165}
    - {product: PROD-057, warehouse: WH-3, on_hand: 110}
    - {product: PROD-058, warehouse: WH-1, on_hand: 355}
    - {product: PROD-058, warehouse: WH-3, on_hand: 150}
    - {product: PROD-059, warehouse: WH-1, on_hand: 360}
    - {product: PROD-060, warehouse: WH-1, on_hand: 0}
  order:
    - {customer: CUST-016, status: shipped, created_at: 2026-06-01T12:40:00Z, placed_at: 2026-06-01T12:50:00Z, shipped_at: 2026-06-03T13:29:00Z,
       lines: [{product: PROD-052, quantity: 2}]}
    - {customer: CUST-017, status: shipped, created_at: 2026-06-02T08:14:00Z, placed_at: 2026-06-02T08:24:00Z, shipped_at: 2026-06-03T11:23:00Z,
       lines: [{product: PROD-033, quantity: 5}, {product: PROD-016, quantity: 4}]}
    - {customer: CUST-033, status: shipped, created_at: 2026-06-03T12:58:00Z, placed_at: 2026-06-03T13:11:00Z, shipped_at: 2026-06-06T12:59:00Z,
       lines: [{product: PROD-053, quantity: 1}, {product: PROD-059, quantity: 12}, {product: PROD-057, quantity: 1}]}
    - {customer: CUST-017, status: shipped, created_at: 2026-06-04T09:28:00Z, placed_at: 2026-06-04T10:00:00Z, shipped_at: 2026-06-05T11:51:00Z, note: Call before delivery,
       lines: [{product: PROD-001, quantity: 12}]}
    - {customer: CUST-013, status: shipped, created_at: 2026-06-05T08:21:00Z, placed_at: 2026-06-05T08:57:00Z, shipped_at: 2026-06-07T10:30:00Z,
       lines: [{product: PROD-036, quantity: 10}, {product: PROD-002, quantity: 5}, {product: PROD-049, quantity: 1}, {product: PROD-058, quantity: 4}]}
    - {customer: CUST-003, status: shipped, created_at: 2026-06-08T12:27:00Z, placed_at: 2026-06-08T12:36:00Z, shipped_at: 2026-06-10T14:20:00Z,
       lines: [{product: PROD-060, quantity: 1}, {product: PROD-036, quantity: 10}]}
    - {customer: CUST-003, status: shipped, created_at: 2026-06-08T13:18:00Z, placed_at: 2026-06-08T13:28:00Z, shipped_at: 2026-06-10T14:14:00Z,
       lines: [{product: PROD-043, quantity: 2}, {product: PROD-020, quantity: 5}]}
    - {customer: CUST-009, status: shipped, created_at: 2026-06-08T13:33:00Z, placed_at: 2026-06-08T13:47:00Z, shipped_at: 2026-06-10T14:54:00Z, note: "Urgent: needed for a site start",
       lines: [{product: PROD-043, quantity: 6}, {product: PROD-054, quantity: 3}]}
    - {customer: CUST-039, status: shipped, created_at: 2026-06-09T10:53:00Z, placed_at: 2026-06-09T11:09:00Z, shipped_at: 2026-06-10T11:14:00Z,
       lines: [{product: PROD-046, quantity: 2}, {product: PROD-002, quantity: 12}, {product: PROD-025, quantity: 2}, {product: PROD-022, quantity: 2}]}
    - {customer: CUST-003, status: shipped, created_at: 2026-06-10T09:32:00Z, placed_at: 2026-06-10T10:06:00Z, shipped_at: 2026-06-13T11:38:00Z,
       lines: [{product: PROD-053, quantity: 2}, {product: PROD-028, quantity: 6}]}
    - {customer: CUST-029, status: cancelled, created_at: 2026-06-11T10:22:00Z, placed_at: 2026-06-11T10:29:00Z,
       lines: [{product: PROD-001, quantity: 1}, {product: PROD-058, quantity: 2}]}
    - {customer: CUST-012, status: shipped, created_at: 2026-06-12T08:34:00Z, placed_at: 2026-06-12T08:53:00Z, shipped_at: 2026-06-15T09:07:00Z, note: Pallet delivery is fine,
       lines: [{product: PROD-001, quantity: 12}]}
    - {customer: CUST-017, status: shipped, created_at: 2026-06-15T08:56:00Z, placed_at: 2026-06-15T09:11:00Z, shipped_at: 2026-06-17T10:50:00Z,
       lines: [{product: PROD-004, quantity: 4}, {product: PROD-012, quantity: 4}]}
    - {customer: CUST-026, status: shipped, created_at: 2026-06-15T10:18:00Z, placed_at: 2026-06-15T10:55:00Z, shipped_at: 2026-06-16T12:29:00Z,
       lines: [{product: PROD-001, quantity: 1}]}
    - {customer: CUST-024, status: shipped, created_at: 2026-06-15T11:48:00Z, placed_at: 2026-06-15T12:04:00Z, shipped_at: 2026-06-17T12:38:00Z,
       lines: [{product: PROD-043, quantity: 6}, {product: PROD-032, quantity: 12}, {product: PROD-035, quantity: 4}]}
    - {customer: CUST-001, status: shipped, created_at: 2026-06-16T09:11:00Z, placed_at: 2026-06-16T09:55:00Z, shipped_at: 2026-06-18T11:20:00Z,
       lines: [{product: PROD-001, quantity: 4}, {product: PROD-054, quantity: 3}, {product: PROD-009, quantity: 2}]}
    - {customer: CUST-001, status: shipped, created_at: 2026-06-17T13:06:00Z, placed_at: 2026-06-17T13:31:00Z, shipped_at: 2026-06-19T15:26:00Z,
       lines: [{product: PROD-003, quantity: 4}, {product: PROD-030, quantity: 10}]}
    - {customer: CUST-015, status: shipped, created_at: 2026-06-18T10:38:00Z, placed_at: 2026-06-18T10:52:00Z, shipped_at: 2026-06-19T12:47:00Z,
       lines: [{product: PROD-001, quantity: 10}, {product: PROD-022, quantity: 4}]}
    - {customer: CUST-008, status: shipped, created_at: 2026-06-19T10:15:00Z, placed_at: 2026-06-19T10:31:00Z, shipped_at: 2026-06-20T12:44:00Z,
       lines: [{product: PROD-001, quantity: 1}, {product: PROD-038, quantity: 4}]}
    - {customer: CUST-001, status: shipped, created_at: 2026-06-22T09:19:00Z, placed_at: 2026-06-22T10:06:00Z, shipped_at: 2026-06-25T11:59:00Z,
       lines: [{product: PROD-049, quantity: 1}, {product: PROD-021, quantity: 4}, {product: PROD-047, quantity: 2}]}
    - {customer: CUST-002, status: shipped, created_at: 2026-06-22T12:18:00Z, placed_at: 2026-06-22T12:22:00Z, shipped_at: 2026-06-23T15:01:00Z,
       lines: [{product: PROD-053, quantity: 1}]}
    - {customer: CUST-023, status: shipped, created_at: 2026-06-22T12:33:00Z, placed_at: 2026-06-22T13:06:00Z, shipped_at: 2026-06-24T12:33:00Z,
       lines: [{product: PROD-001, quantity: 12}]}
    - {customer: CUST-006, status: shipped, created_at: 2026-06-23T12:17:00Z, placed_at: 2026-06-23T12:23:00Z, shipped_at: 2026-06-25T13:17:00Z,
       lines: [{product: PROD-043, quantity: 10}]}
    - {customer: CUST-020, status: shipped, created_at: 2026-06-24T09:58:00Z, placed_at: 2026-06-24T10:21:00Z, shipped_at: 2026-06-26T12:44:00Z,
       lines: [{product: PROD-032, quantity: 4}, {product: PROD-055, quantity: 1}, {product: PROD-025, quantity: 3}, {product: PROD-005, quantity: 2}]}
    - {customer: CUST-038, status: shipped, created_at: 2026-06-25T13:18:00Z, placed_at: 2026-06-25T13:26:00Z, shipped_at: 2026-06-28T14:13:00Z,
       lines: [{product: PROD-001, quantity: 4}]}
    - {customer: CUST-007, status: shipped, created_at: 2026-06-26T12:24:00Z, placed_at: 2026-06-26T12:30:00Z, shipped_at: 2026-06-29T14:19:00Z,
       lines: [{product: PROD-030, quantity: 4}, {product: PROD-050, quantity: 2}, {product: PROD-008, quantity: 10}, {product: PROD-058, quantity: 1}]}
    - {customer: CUST-037, status: shipped, created_at: 2026-06-29T09:47:00Z, placed_at: 2026-06-29T09:57:00Z, shipped_at: 2026-07-02T12:28:00Z,
       lines: [{product: PROD-001, quantity: 12}, {product: PROD-038, quantity: 4}]}
    - {customer: CUST-003, status: shipped, created_at: 2026-06-29T10:52:00Z, placed_at: 2026-06-29T11:25:00Z, shipped_at: 2026-07-02T12:47:00Z,
       lines: [{product: PROD-032, quantity: 6}, {product: PROD-058, quantity: 1}]}
    - {customer: CUST-003, status: shipped, created_at: 2026-06-29T11:47:00Z, placed_at: 2026-06-29T12:01:00Z, shipped_at: 2026-07-02T11:50:00Z,
       lines: [{product: PROD-021, quantity: 5}, {product: PROD-008, quantity: 5}, {product: PROD-054, quantity: 3}]}
    - {customer: CUST-007, status: shipped, created_at: 2026-06-30T10:09:00Z, placed_at: 2026-06-30T10:14:00Z, shipped_at: 2026-07-03T11:22:00Z,
       lines: [{product: PROD-001, quantity: 6}, {product: PROD-056, quantity: 4}, {product: PROD-038, quantity: 1}]}
    - {customer: CUST-035, status: shipped, created_at: 2026-07-01T10:07:00Z, placed_at: 2026-07-01T10:44:00Z, shipped_at: 2026-07-04T10:59:00Z,
       lines: [{product: PROD-033, quantity: 6}, {product: PROD-021, quantity: 1}, {product: PROD-013, quantity: 6}]}
    - {customer: CUST-003, status: shipped, created_at: 2026-07-02T11:30:00Z, placed_at: 2026-07-02T12:02:00Z, shipped_at: 2026-07-04T12:57:00Z,
       lines: [{product: PROD-042, quantity: 1}, {product: PROD-056, quantity: 12}]}
    - {customer: CUST-004, status: shipped, created_at: 2026-07-03T10:13:00Z, placed_at: 2026-07-03T10:25:00Z, shipped_at: 2026-07-04T11:06:00Z,
       lines: [{product: PROD-020, quantity: 6}, {product: PROD-031, quantity: 2}]}
    - {customer: CUST-004, status: shipped, created_at: 2026-07-06T12:14:00Z, placed_at: 2026-07-06T12:51:00Z, shipped_at: 2026-07-07T13:35:00Z,
       lines: [{product: PROD-059, quantity: 12}, {product: PROD-022, quantity: 3}, {product: PROD-049, quantity: 1}, {product: PROD-029, quantity: 2}]}
    - {customer: CUST-012, status: shipped, created_at: 2026-07-06T12:51:00Z, placed_at: 2026-07-06T13:26:00Z, shipped_at: 2026-07-07T14:27:00Z,
       lines: [{product: PROD-048, quantity: 6}]}
    - {customer: CUST-034, status: shipped, created_at: 2026-07-06T13:48:00Z, placed_at: 2026-07-06T14:14:00Z, shipped_at: 2026-07-08T16:33:00Z,
       lines: [{product: PROD-009, quantity: 3}, {product: PROD-044, quantity: 2}, {product: PROD-033, quantity: 4}]}
    - {customer: CUST-011, status: shipped, created_at: 2026-07-07T08:11:00Z, placed_at: 2026-07-07T08:46:00Z, shipped_at: 2026-07-09T10:05:00Z,
       lines: [{product: PROD-046, quantity: 3}, {product: PROD-049, quantity: 1}, {product: PROD-058, quantity: 2}]}
    - {customer: CUST-002, status: shipped, created_at: 2026-07-08T09:54:00Z, placed_at: 2026-07-08T09:58:00Z, shipped_at: 2026-07-09T10:26:00Z,
       lines: [{product: PROD-053, quantity: 3}]}
    - {customer: CUST-002, status: shipped, created_at: 2026-07-09T08:19:00Z, placed_at: 2026-07-09T08:40:00Z, shipped_at: 2026-07-12T10:48:00Z,
       lines: [{product: PROD-009, quantity: 6}, {product: PROD-041, quantity: 2}]}
    - {customer: CUST-007, status: shipped, created_at: 2026-07-10T09:54:00Z, placed_at: 2026-07-10T10:16:00Z, shipped_at: 2026-07-13T10:56:00Z,
       lines: [{product: PROD-001, quantity: 10}]}
    - {customer: CUST-002, status: shipped, created_at: 2026-07-13T12:40:00Z, placed_at: 2026-07-13T12:56:00Z, shipped_at: 2026-07-16T14:28:00Z,
       lines: [{product: PROD-001, quantity: 3}, {product: PROD-042, quantity: 10}, {product: PROD-020, quantity: 6}]}
    - {customer: CUST-026, status: cancelled, created_at: 2026-07-13T13:03:00Z, placed_at: 2026-07-13T13:37:00Z, note: Leave with reception,
       lines: [{product: PROD-046, quantity: 1}, {product: PROD-027, quantity: 1}, {product: PROD-024, quantity: 4}]}
    - {customer: CUST-037, status: shipped, created_at: 2026-07-13T13:24:00Z, placed_at: 2026-07-13T13:57:00Z, shipped_at: 2026-07-16T14:11:00Z,
       lines: [{product: PROD-015, quantity: 2}, {product: PROD-030, quantity: 2}]}
    - {customer: CUST-001, status: shipped, created_at: 2026-07-14T11:33:00Z, placed_at: 2026-07-14T11:36:00Z, shipped_at: 2026-07-17T12:09:00Z,
       lines: [{product: PROD-039, quantity: 6}]}
    - {customer: CUST-004, status: shipped, created_at: 2026-07-15T08:30:00Z, placed_at: 2026-07-15T09:05:00Z, shipped_at: 2026-07-18T10:29:00Z, note: Pallet delivery is fine,
       lines: [{product: PROD-058, quantity: 2}, {product: PROD-046, quantity: 1}, {product: PROD-057, quantity: 2}, {product: PROD-021, quantity: 3}]}
    - {customer: CUST-012, status: shipped, created_at: 2026-07-16T11:13:00Z, placed_at: 2026-07-16T11:22:00Z, shipped_at: 2026-07-19T14:27:00Z,
       lines: [{product: PROD-001, quantity: 4}, {product: PROD-011, quantity: 2}, {product: PROD-007, quantity: 5}]}
    - {customer: CUST-004, status: shipped, created_at: 2026-07-17T10:38:00Z, placed_at: 2026-07-17T11:03:00Z, shipped_at: 2026-07-20T12:39:00Z, note: Leave with reception,
       lines: [{product: PROD-006, quantity: 5}, {product: PROD-004, quantity: 12}, {product: PROD-046, quantity: 3}]}
    - {customer: CUST-006, status: cancelled, created_at: 2026-07-20T11:27:00Z, placed_at: 2026-07-20T12:16:00Z, note: Invoice by email only,
       lines: [{product: PROD-001, quantity: 1}]}
    - {customer: CUST-035, status: shipped, created_at: 2026-07-20T11:57:00Z, placed_at: 2026-07-20T12:18:00Z, shipped_at: 2026-07-21T15:01:00Z,
       lines: [{product: PROD-017, quantity: 5}]}
    - {customer: CUST-029, status: cancelled, created_at: 2026-07-20T13:04:00Z, placed_at: 2026-07-20T13:33:00Z,
       lines: [{product: PROD-007, quantity: 10}, {product: PROD-031, quantity: 6}]}
    - {customer: CUST-032, status: shipped, created_at: 2026-07-21T12:14:00Z, placed_at: 2026-07-21T12:45:00Z, shipped_at: 2026-07-23T14:46:00Z, note: Call before delivery,
       lines: [{product: PROD-053, quantity: 1}, {product: PROD-045, quantity: 5}]}
    - {customer: CUST-017, status: shipped, created_at: 2026-07-22T09:21:00Z, placed_at: 2026-07-22T09:33:00Z, shipped_at: 2026-07-24T09:47:00Z,
       lines: [{product: PROD-001, quantity: 12}]}
    - {customer: CUST-004, status: shipped, created_at: 2026-07-23T13:19:00Z, placed_at: 2026-07-23T13:29:00Z, shipped_at: 2026-07-25T15:16:00Z,
       lines: [{product: PROD-027, quantity: 10}]}
    - {customer: CUST-007, status: shipped, created_at: 2026-07-24T10:00:00Z, placed_at: 2026-07-24T10:19:00Z, shipped_at: 2026-07-26T11:05:00Z,
       lines: [{product: PROD-050, quantity: 4}]}
    - {customer: CUST-001, status: shipped, created_at: 2026-07-27T11:44:00Z, placed_at: 2026-07-27T12:02:00Z, shipped_at: 2026-07-28T13:53:00Z,
       lines: [{product: PROD-016, quantity: 3}, {product: PROD-010, quantity: 5}]}
    - {customer: CUST-031, status: shipped, created_at: 2026-07-27T12:34:00Z, placed_at: 2026-07-27T12:59:00Z, shipped_at: 2026-07-28T13:49:00Z,
       lines: [{product: PROD-001, quantity: 3}]}
    - {customer: CUST-020, status: shipped, created_at: 2026-07-27T12:46:00Z, placed_at: 2026-07-27T13:30:00Z, shipped_at: 2026-07-28T13:13:00Z,
       lines: [{product: PROD-060, quantity: 1}, {product: PROD-005, quantity: 10}]}
    - {customer: CUST-005, status: shipped, created_at: 2026-07-28T13:17:00Z, placed_at: 2026-07-28T13:35:00Z, shipped_at: 2026-07-29T15:50:00Z,
       lines: [{product: PROD-024, quantity: 1}]}
    - {customer: CUST-001, status: shipped, created_at: 2026-07-29T09:44:00Z, placed_at: 2026-07-29T10:17:00Z, shipped_at: 2026-08-01T11:47:00Z, note: Deliver to the side entrance,
       lines: [{product: PROD-027, quantity: 4}, {product: PROD-044, quantity: 2}, {product: PROD-024, quantity: 3}]}
    - {customer: CUST-024, status: shipped, created_at: 2026-07-30T11:22:00Z, placed_at: 2026-07-30T11:50:00Z, shipped_at: 2026-08-01T14:12:00Z,
       lines: [{product: PROD-001, quantity: 2}, {product: PROD-035, quantity: 6}]}
    - {customer: CUST-026, status: shipped, created_at: 2026-07-31T10:39:00Z, placed_at: 2026-07-31T10:54:00Z, shipped_at: 2026-08-01T12:30:00Z,
       lines: [{product: PROD-027, quantity: 5}, {product: PROD-002, quantity: 3}, {product: PROD-056, quantity: 6}]}
    - {customer: CUST-001, status: shipped, created_at: 2026-08-03T08:58:00Z, placed_at: 2026-08-03T09:09:00Z, shipped_at: 2026-08-06T10:39:00Z, note: Invoice by email only,
       lines: [{product: PROD-037, quantity: 2}, {product: PROD-057, quantity: 1}, {product: PROD-024, quantity: 1}]}
    - {customer: CUST-035, status: shipped, created_at: 2026-08-03T11:09:00Z, placed_at: 2026-08-03T11:17:00Z, shipped_at: 2026-08-05T13:14:00Z,
       lines: [{product: PROD-010, quantity: 12}, {product: PROD-023, quantity: 2}]}
    - {customer: CUST-020, status: shipped, created_at: 2026-08-03T12:08:00Z, placed_at: 2026-08-03T12:50:00Z, shipped_at: 2026-08-05T12:30:00Z,
       lines: [{product: PROD-059, quantity: 1}]}
    - {customer: CUST-004, status: shipped, created_at: 2026-08-04T09:22:00Z, placed_at: 2026-08-04T09:37:00Z, shipped_at: 2026-08-05T11:04:00Z,
       lines: [{product: PROD-040, quantity: 3}, {product: PROD-026, quantity: 10}]}
    - {customer: CUST-033, status: shipped, created_at: 2026-08-05T11:16:00Z, placed_at: 2026-08-05T12:01:00Z, shipped_at: 2026-08-06T14:06:00Z,
       lines: [{product: PROD-016, quantity: 3}, {product: PROD-047, quantity: 1}]}
    - {customer: CUST-011, status: shipped, created_at: 2026-08-06T11:19:00Z, placed_at: 2026-08-06T11:44:00Z, shipped_at: 2026-08-08T13:27:00Z,
       lines: [{product: PROD-042, quantity: 3}, {product: PROD-027, quantity: 6}]}
    - {customer: CUST-002, status: shipped, created_at: 2026-08-07T08:01:00Z, placed_at: 2026-08-07T08:11:00Z, shipped_at: 2026-08-09T09:51:00Z,
       lines: [{product: PROD-030, quantity: 10}, {product: PROD-016, quantity: 2}, {product: PROD-029, quantity: 10}, {product: PROD-049, quantity: 3}]}
    - {customer: CUST-035, status: shipped, created_at: 2026-08-10T11:46:00Z, placed_at: 2026-08-10T12:08:00Z, shipped_at: 2026-08-13T13:56:00Z, note: Repeat of the spring order,
       lines: [{product: PROD-003, quantity: 2}]}
    - {customer: CUST-003, status: shipped, created_at: 2026-08-10T12:27:00Z, placed_at: 2026-08-10T13:00:00Z, shipped_at: 2026-08-12T13:09:00Z,
       lines: [{product: PROD-001, quantity: 2}, {product: PROD-055, quantity: 3}]}
    - {customer: CUST-006, status: cancelled, created_at: 2026-08-10T13:22:00Z, placed_at: 2026-08-10T13:54:00Z,
       lines: [{product: PROD-040, quantity: 4}, {product: PROD-049, quantity: 3}, {product: PROD-017, quantity: 2}]}
    - {customer: CUST-034, status: shipped, created_at: 2026-08-11T13:15:00Z, placed_at: 2026-08-11T13:27:00Z, shipped_at: 2026-08-13T13:44:00Z,
       lines: [{product: PROD-024, quantity: 2}, {product: PROD-003, quantity: 4}, {product: PROD-013, quantity: 5}]}
    - {customer: CUST-026, status: shipped, created_at: 2026-08-12T11:04:00Z, placed_at: 2026-08-12T11:29:00Z, shipped_at: 2026-08-14T12:40:00Z,
       lines: [{product: PROD-036, quantity: 2}, {product: PROD-034, quantity: 4}, {product: PROD-038, quantity: 12}, {product: PROD-045, quantity: 6}]}
    - {customer: CUST-008, status: shipped, created_at: 2026-08-13T09:14:00Z, placed_at: 2026-08-13T09:49:00Z, shipped_at: 2026-08-15T10:33:00Z,
       lines: [{product: PROD-029, quantity: 1}]}
    - {customer: CUST-012, status: shipped, created_at: 2026-08-14T12:59:00Z, placed_at: 2026-08-14T13:24:00Z, shipped_at: 2026-08-15T13:32:00Z,
       lines: [{product: PROD-047, quantity: 2}, {product: PROD-001, quantity: 4}, {product: PROD-048, quantity: 6}]}
    - {customer: CUST-016, status: cancelled, created_at: 2026-08-17T08:23:00Z, placed_at: 2026-08-17T08:59:00Z,
       lines: [{product: PROD-037, quantity: 2}]}
    - {customer: CUST-001, status: shipped, created_at: 2026-08-17T10:34:00Z, placed_at: 2026-08-17T10:51:00Z, shipped_at: 2026-08-20T11:12:00Z,
       lines: [{product: PROD-024, quantity: 2}, {product: PROD-040, quantity: 2}]}
    - {customer: CUST-022, status: shipped, created_at: 2026-08-17T10:47:00Z, placed_at: 2026-08-17T11:24:00Z, shipped_at: 2026-08-19T13:19:00Z,
       lines: [{product: PROD-026, quantity: 1}, {product: PROD-052, quantity: 1}]}
    - {customer: CUST-006, status: shipped, created_at: 2026-08-18T13:08:00Z, placed_at: 2026-08-18T13:13:00Z, shipped_at: 2026-08-19T13:11:00Z,
       lines: [{product: PROD-016, quantity: 12}, {product: PROD-011, quantity: 1}, {product: PROD-058, quantity: 6}, {product: PROD-001, quantity: 2}]}
    - {customer: CUST-016, status: shipped, created_at: 2026-08-19T09:40:00Z, placed_at: 2026-08-19T09:46:00Z, shipped_at: 2026-08-21T12:20:00Z, note: Pallet delivery is fine,
       lines: [{product: PROD-034, quantity: 6}, {product: PROD-039, quantity: 2}]}
    - {customer: CUST-002, status: shipped, created_at: 2026-08-20T12:04:00Z, placed_at: 2026-08-20T12:47:00Z, shipped_at: 2026-08-22T12:48:00Z,
       lines: [{product: PROD-025, quantity: 10}]}
    - {customer: CUST-025, status: shipped, created_at: 2026-08-21T10:13:00Z, placed_at: 2026-08-21T10:32:00Z, shipped_at: 2026-08-24T12:34:00Z,
       lines: [{product: PROD-008, quantity: 4}]}
    - {customer: CUST-033, status: shipped, created_at: 2026-08-24T12:27:00Z, placed_at: 2026-08-24T12:29:00Z, shipped_at: 2026-08-25T13:33:00Z,
       lines: [{product: PROD-042, quantity: 3}, {product: PROD-060, quantity: 1}]}
    - {customer: CUST-014, status: shipped, created_at: 2026-08-24T13:29:00Z, placed_at: 2026-08-24T14:04:00Z, shipped_at: 2026-08-27T13:30:00Z,
       lines: [{product: PROD-013, quantity: 3}, {product: PROD-057, quantity: 3}, {product: PROD-025, quantity: 12}]}
    - {customer: CUST-003, status: shipped, created_at: 2026-08-24T14:05:00Z, placed_at: 2026-08-24T14:08:00Z, shipped_at: 2026-08-25T14:32:00Z,
       lines: [{product: PROD-051, quantity: 2}, {product: PROD-014, quantity: 2}]}
    - {customer: CUST-024, status: shipped, created_at: 2026-08-25T10:56:00Z, placed_at: 2026-08-25T11:45:00Z, shipped_at: 2026-08-26T11:12:00Z,
       lines: [{product: PROD-001, quantity: 1}]}
    - {customer: CUST-002, status: shipped, created_at: 2026-08-26T11:06:00Z, placed_at: 2026-08-26T11:21:00Z, shipped_at: 2026-08-27T11:34:00Z, note: Repeat of the spring order,
       lines: [{product: PROD-057, quantity: 3}]}
    - {customer: CUST-008, status: shipped, created_at: 2026-08-27T08:44:00Z, placed_at: 2026-08-27T09:13:00Z, shipped_at: 2026-08-29T08:49:00Z,
       lines: [{product: PROD-031, quantity: 3}, {product: PROD-007, quantity: 4}]}
    - {customer: CUST-020, status: cancelled, created_at: 2026-08-28T10:24:00Z, placed_at: 2026-08-28T10:27:00Z,
       lines: [{product: PROD-059, quantity: 12}, {product: PROD-021, quantity: 10}, {product: PROD-050, quantity: 4}]}
    - {customer: CUST-017, status: shipped, created_at: 2026-08-31T11:43:00Z, placed_at: 2026-08-31T11:58:00Z, shipped_at: 2026-09-03T12:06:00Z,
       lines: [{product: PROD-023, quantity: 1}]}
    - {customer: CUST-009, status: shipped, created_at: 2026-08-31T12:10:00Z, placed_at: 2026-08-31T12:18:00Z, shipped_at: 2026-09-02T15:07:00Z,
       lines: [{product: PROD-019, quantity: 1}, {product: PROD-049, quantity: 1}]}
    - {customer: CUST-015, status: shipped, created_at: 2026-08-31T12:30:00Z, placed_at: 2026-08-31T12:39:00Z, shipped_at: 2026-09-03T15:46:00Z, note: Repeat of the spring order,
       lines: [{product: PROD-037, quantity: 3}, {product: PROD-011, quantity: 3}]}
    - {customer: CUST-010, status: shipped, created_at: 2026-09-01T12:47:00Z, placed_at: 2026-09-01T13:08:00Z, shipped_at: 2026-09-03T14:36:00Z,
       lines: [{product: PROD-023, quantity: 2}, {product: PROD-007, quantity: 6}, {product: PROD-026, quantity: 1}]}
    - {customer: CUST-019, status: shipped, created_at: 2026-09-02T09:27:00Z, placed_at: 2026-09-02T10:02:00Z, shipped_at: 2026-09-03T11:22:00Z,
       lines: [{product: PROD-030, quantity: 1}, {product: PROD-009, quantity: 5}]}
    - {customer: CUST-004, status: shipped, created_at: 2026-09-03T10:45:00Z, placed_at: 2026-09-03T11:06:00Z, shipped_at: 2026-09-06T13:23:00Z,
       lines: [{product: PROD-045, quantity: 5}, {product: PROD-050, quantity: 10}, {product: PROD-017, quantity: 3}, {product: PROD-038, quantity: 12}]}
    - {customer: CUST-037, status: shipped, created_at: 2026-09-04T10:06:00Z, placed_at: 2026-09-04T10:14:00Z, shipped_at: 2026-09-05T11:44:00Z,
       lines: [{product: PROD-011, quantity: 4}, {product: PROD-016, quantity: 2}, {product: PROD-021, quantity: 2}]}
    - {customer: CUST-033, status: shipped, created_at: 2026-09-07T10:34:00Z, placed_at: 2026-09-07T11:05:00Z, shipped_at: 2026-09-08T10:37:00Z,
       lines: [{product: PROD-018, quantity: 2}, {product: PROD-013, quantity: 4}, {product: PROD-007, quantity: 3}]}
    - {customer: CUST-026, status: shipped, created_at: 2026-09-07T11:43:00Z, placed_at: 2026-09-07T12:12:00Z, shipped_at: 2026-09-10T14:09:00Z,
       lines: [{product: PROD-030, quantity: 6}, {product: PROD-002, quantity: 1}]}
    - {customer: CUST-008, status: shipped, created_at: 2026-09-07T12:33:00Z, placed_at: 2026-09-07T13:15:00Z, shipped_at: 2026-09-10T12:58:00Z,
       lines: [{product: PROD-044, quantity: 10}, {product: PROD-012, quantity: 6}]}
    - {customer: CUST-021, status: shipped, created_at: 2026-09-08T11:24:00Z, placed_at: 2026-09-08T11:52:00Z, shipped_at: 2026-09-11T14:16:00Z,
       lines: [{product: PROD-017, quantity: 10}, {product: PROD-055, quantity: 1}]}
    - {customer: CUST-017, status: shipped, created_at: 2026-09-09T09:33:00Z, placed_at: 2026-09-09T09:45:00Z, shipped_at: 2026-09-12T10:24:00Z,
       lines: [{product: PROD-050, quantity: 2}, {product: PROD-001, quantity: 1}, {product: PROD-025, quantity: 4}]}
    - {customer: CUST-009, status: shipped, created_at: 2026-09-10T12:54:00Z, placed_at: 2026-09-10T13:43:00Z, shipped_at: 2026-09-12T13:47:00Z,
       lines: [{product: PROD-046, quantity: 2}, {product: PROD-031, quantity: 12}]}
    - {customer: CUST-021, status: shipped, created_at: 2026-09-11T11:20:00Z, placed_at: 2026-09-11T11:38:00Z, shipped_at: 2026-09-13T12:57:00Z,
       lines: [{product: PROD-047, quantity: 5}]}
    - {customer: CUST-008, status: shipped, created_at: 2026-09-14T08:38:00Z, placed_at: 2026-09-14T09:05:00Z, shipped_at: 2026-09-17T09:34:00Z,
       lines: [{product: PROD-041, quantity: 4}, {product: PROD-045, quantity: 2}, {product: PROD-044, quantity: 3}]}
    - {customer: CUST-021, status: shipped, created_at: 2026-09-14T11:56:00Z, placed_at: 2026-09-14T12:44:00Z, shipped_at: 2026-09-15T12:33:00Z,
       lines: [{product: PROD-001, quantity: 3}, {product: PROD-050, quantity: 10}]}
    - {customer: CUST-028, status: shipped, created_at: 2026-09-14T12:45:00Z, placed_at: 2026-09-14T13:01:00Z, shipped_at: 2026-09-16T15:45:00Z,
       lines: [{product: PROD-049, quantity: 3}, {product: PROD-036, quantity: 5}]}
    - {customer: CUST-012, status: shipped, created_at: 2026-09-15T11:38:00Z, placed_at: 2026-09-15T12:20:00Z, shipped_at: 2026-09-16T14:26:00Z,
       lines: [{product: PROD-001, quantity: 4}, {product: PROD-052, quantity: 5}, {product: PROD-047, quantity: 10}, {product: PROD-018, quantity: 10}]}
    - {customer: CUST-028, status: shipped, created_at: 2026-09-16T10:35:00Z, placed_at: 2026-09-16T10:45:00Z, shipped_at: 2026-09-19T12:03:00Z,
       lines: [{product: PROD-006, quantity: 5}]}
    - {customer: CUST-019, status: shipped, created_at: 2026-09-17T08:05:00Z, placed_at: 2026-09-17T08:21:00Z, shipped_at: 2026-09-18T11:23:00Z,
       lines: [{product: PROD-042, quantity: 2}]}
    - {customer: CUST-005, status: shipped, created_at: 2026-09-18T09:18:00Z, placed_at: 2026-09-18T10:04:00Z, shipped_at: 2026-09-19T11:33:00Z, note: Repeat of the spring order,
       lines: [{product: PROD-051, quantity: 2}, {product: PROD-035, quantity: 12}, {product: PROD-011, quantity: 4}]}
    - {customer: CUST-018, status: shipped, created_at: 2026-09-21T08:59:00Z, placed_at: 2026-09-21T09:31:00Z, shipped_at: 2026-09-23T09:35:00Z,
       lines: [{product: PROD-027, quantity: 10}, {product: PROD-015, quantity: 3}]}
    - {customer: CUST-024, status: shipped, created_at: 2026-09-21T12:15:00Z, placed_at: 2026-09-21T12:48:00Z, shipped_at: 2026-09-24T13:30:00Z,
       lines: [{product: PROD-011, quantity: 10}]}
    - {customer: CUST-001, status: shipped, created_at: 2026-09-21T12:47:00Z, placed_at: 2026-09-21T12:51:00Z, shipped_at: 2026-09-24T15:55:00Z,
       lines: [{product: PROD-012, quantity: 1}]}
    - {customer: CUST-032, status: shipped, created_at: 2026-09-22T08:48:00Z, placed_at: 2026-09-22T09:13:00Z, shipped_at: 2026-09-24T10:49:00Z,
       lines: [{product: PROD-049, quantity: 3}, {product: PROD-058, quantity: 2}, {product: PROD-010, quantity: 5}, {product: PROD-003, quantity: 2}]}
    - {customer: CUST-030, status: shipped, created_at: 2026-09-23T09:47:00Z, placed_at: 2026-09-23T10:14:00Z, shipped_at: 2026-09-25T11:55:00Z,
       lines: [{product: PROD-001, quantity: 4}, {product: PROD-017, quantity: 4}, {product: PROD-036, quantity: 5}]}
    - {customer: CUST-008, status: shipped, created_at: 2026-09-24T12:19:00Z, placed_at: 2026-09-24T12:40:00Z, shipped_at: 2026-09-25T14:49:00Z,
       lines: [{product: PROD-042, quantity: 5}, {product: PROD-032, quantity: 3}]}
    - {customer: CUST-004, status: shipped, created_at: 2026-09-25T08:20:00Z, placed_at: 2026-09-25T08:52:00Z, shipped_at: 2026-09-28T11:36:00Z,
       lines: [{product: PROD-035, quantity: 2}, {product: PROD-037, quantity: 1}, {product: PROD-004, quantity: 1}]}
    - {customer: CUST-023, status: shipped, created_at: 2026-09-28T12:16:00Z, placed_at: 2026-09-28T12:47:00Z, shipped_at: 2026-10-01T15:31:00Z,
       lines: [{product: PROD-040, quantity: 2}, {product: PROD-010, quantity: 3}, {product: PROD-041, quantity: 1}]}
    - {customer: CUST-028, status: shipped, created_at: 2026-09-28T13:07:00Z, placed_at: 2026-09-28T13:44:00Z, shipped_at: 2026-10-01T14:13:00Z,
       lines: [{product: PROD-050, quantity: 1}, {product: PROD-007, quantity: 5}, {product: PROD-059, quantity: 2}]}
    - {customer: CUST-015, status: cancelled, created_at: 2026-09-28T13:27:00Z, placed_at: 2026-09-28T14:02:00Z, note: Deliver to the side entrance,
       lines: [{product: PROD-028, quantity: 1}]}
    - {customer: CUST-017, status: shipped, created_at: 2026-09-29T11:35:00Z, placed_at: 2026-09-29T11:42:00Z, shipped_at: 2026-10-02T13:35:00Z,
       lines: [{product: PROD-029, quantity: 2}, {product: PROD-005, quantity: 10}, {product: PROD-001, quantity: 6}]}
    - {customer: CUST-005, status: shipped, created_at: 2026-09-30T08:07:00Z, placed_at: 2026-09-30T08:16:00Z, shipped_at: 2026-10-01T10:07:00Z, note: Pallet delivery is fine,
       lines: [{product: PROD-044, quantity: 2}]}
    - {customer: CUST-007, status: shipped, created_at: 2026-10-01T10:04:00Z, placed_at: 2026-10-01T10:41:00Z, shipped_at: 2026-10-04T12:11:00Z,
       lines: [{product: PROD-060, quantity: 1}, {product: PROD-004, quantity: 2}]}
    - {customer: CUST-001, status: shipped, created_at: 2026-10-02T10:10:00Z, placed_at: 2026-10-02T10:53:00Z, shipped_at: 2026-10-05T12:48:00Z, note: "Urgent: needed for a site start",
       lines: [{product: PROD-001, quantity: 1}]}
    - {customer: CUST-038, status: shipped, created_at: 2026-10-05T13:07:00Z, placed_at: 2026-10-05T13:16:00Z, shipped_at: 2026-10-07T15:52:00Z,
       lines: [{product: PROD-039, quantity: 10}, {product: PROD-004, quantity: 10}, {product: PROD-021, quantity: 2}, {product: PROD-024, quantity: 2}]}
    - {customer: CUST-031, status: shipped, created_at: 2026-10-05T14:07:00Z, placed_at: 2026-10-05T14:47:00Z, shipped_at: 2026-10-07T16:36:00Z,
       lines: [{product: PROD-018, quantity: 4}, {product: PROD-051, quantity: 1}, {product: PROD-049, quantity: 2}, {product: PROD-037, quantity: 1}]}
    - {customer: CUST-008, status: shipped, created_at: 2026-10-05T15:12:00Z, placed_at: 2026-10-05T15:31:00Z, shipped_at: 2026-10-07T15:52:00Z,
       lines: [{product: PROD-039, quantity: 10}, {product: PROD-050, quantity: 4}, {product: PROD-058, quantity: 1}]}
    - {customer: CUST-038, status: shipped, created_at: 2026-10-06T08:21:00Z, placed_at: 2026-10-06T08:58:00Z, shipped_at: 2026-10-09T11:39:00Z,
       lines: [{product: PROD-052, quantity: 2}, {product: PROD-057, quantity: 2}]}
    - {customer: CUST-014, status: shipped, created_at: 2026-10-07T12:33:00Z, placed_at: 2026-10-07T12:48:00Z, shipped_at: 2026-10-09T15:03:00Z,
       lines: [{product: PROD-052, quantity: 3}, {product: PROD-025, quantity: 4}, {product: PROD-013, quantity: 1}, {product: PROD-051, quantity: 6}]}
    - {customer: CUST-006, status: shipped, created_at: 2026-10-08T11:17:00Z, placed_at: 2026-10-08T11:56:00Z, shipped_at: 2026-10-11T12:23:00Z,
       lines: [{product: PROD-035, quantity: 2}]}
    - {customer: CUST-010, status: shipped, created_at: 2026-10-09T10:44:00Z, placed_at: 2026-10-09T11:22:00Z, shipped_at: 2026-10-11T12:27:00Z,
       lines: [{product: PROD-013, quantity: 2}, {product: PROD-014, quantity: 4}]}
    - {customer: CUST-009, status: shipped, created_at: 2026-10-12T09:16:00Z, placed_at: 2026-10-12T09:51:00Z, shipped_at: 2026-10-15T09:21:00Z, note: Call before delivery,
       lines: [{product: PROD-024, quantity: 2}, {product: PROD-056, quantity: 2}, {product: PROD-007, quantity: 5}, {product: PROD-041, quantity: 1}]}
    - {customer: CUST-037, status: shipped, created_at: 2026-10-12T12:49:00Z, placed_at: 2026-10-12T13:28:00Z, shipped_at: 2026-10-15T13:22:00Z,
       lines: [{product: PROD-017, quantity: 6}, {product: PROD-060, quantity: 1}]}
    - {customer: CUST-010, status: shipped, created_at: 2026-10-12T13:00:00Z, placed_at: 2026-10-12T13:47:00Z, shipped_at: 2026-10-14T15:04:00Z,
       lines: [{product: PROD-001, quantity: 1}, {product: PROD-006, quantity: 12}]}
    - {customer: CUST-021, status: shipped, created_at: 2026-10-13T08:32:00Z, placed_at: 2026-10-13T09:16:00Z, shipped_at: 2026-10-16T10:12:00Z,
       lines: [{product: PROD-060, quantity: 2}, {product: PROD-008, quantity: 5}, {product: PROD-046, quantity: 1}]}
    - {customer: CUST-001, status: shipped, created_at: 2026-10-14T09:21:00Z, placed_at: 2026-10-14T09:58:00Z, shipped_at: 2026-10-15T09:33:00Z,
       lines: [{product: PROD-047, quantity: 4}, {product: PROD-015, quantity: 2}]}
    - {customer: CUST-019, status: cancelled, created_at: 2026-10-15T12:07:00Z, placed_at: 2026-10-15T12:37:00Z,
       lines: [{product: PROD-001, quantity: 3}, {product: PROD-049, quantity: 2}]}
    - {customer: CUST-013, status: shipped, created_at: 2026-10-16T12:01:00Z, placed_at: 2026-10-16T12:12:00Z, shipped_at: 2026-10-19T12:04:00Z,
       lines: [{product: PROD-025, quantity: 6}, {product: PROD-008, quantity: 2}]}
    - {customer: CUST-028, status: shipped, created_at: 2026-10-19T09:39:00Z, placed_at: 2026-10-19T09:47:00Z, shipped_at: 2026-10-21T09:44:00Z,
       lines: [{product: PROD-060, quantity: 2}, {product: PROD-054, quantity: 1}]}
    - {customer: CUST-005, status: shipped, created_at: 2026-10-19T10:53:00Z, placed_at: 2026-10-19T10:58:00Z, shipped_at: 2026-10-20T13:55:00Z,
       lines: [{product: PROD-031, quantity: 2}, {product: PROD-008, quantity: 5}]}
    - {customer: CUST-007, status: shipped, created_at: 2026-10-19T11:58:00Z, placed_at: 2026-10-19T12:18:00Z, shipped_at: 2026-10-21T12:40:00Z,
       lines: [{product: PROD-018, quantity: 2}, {product: PROD-027, quantity: 1}]}
    - {customer: CUST-002, status: shipped, created_at: 2026-10-20T10:42:00Z, placed_at: 2026-10-20T10:56:00Z, shipped_at: 2026-10-22T12:32:00Z,
       lines: [{product: PROD-008, quantity: 3}, {product: PROD-010, quantity: 12}, {product: PROD-033, quantity: 10}, {product: PROD-004, quantity: 4}]}
    - {customer: CUST-038, status: shipped, created_at: 2026-10-21T10:01:00Z, placed_at: 2026-10-21T10:04:00Z, shipped_at: 2026-10-23T12:10:00Z,
       lines: [{product: PROD-027, quantity: 4}, {product: PROD-058, quantity: 2}]}
    - {customer: CUST-007, status: cancelled, created_at: 2026-10-22T11:46:00Z, placed_at: 2026-10-22T11:59:00Z, note: Call before delivery,
       lines: [{product: PROD-012, quantity: 6}, {product: PROD-024, quantity: 3}]}
    - {customer: CUST-004, status: shipped, created_at: 2026-10-23T09:57:00Z, placed_at: 2026-10-23T10:07:00Z, shipped_at: 2026-10-26T12:48:00Z,
       lines: [{product: PROD-039, quantity: 10}, {product: PROD-006, quantity: 4}]}
    - {customer: CUST-031, status: shipped, created_at: 2026-10-26T09:38:00Z, placed_at: 2026-10-26T09:43:00Z, shipped_at: 2026-10-29T11:06:00Z,
       lines: [{product: PROD-001, quantity: 12}, {product: PROD-005, quantity: 6}]}
    - {customer: CUST-018, status: shipped, created_at: 2026-10-26T12:12:00Z, placed_at: 2026-10-26T12:37:00Z, shipped_at: 2026-10-27T12:53:00Z,
       lines: [{product: PROD-059, quantity: 4}, {product: PROD-049, quantity: 1}, {product: PROD-031, quantity: 2}]}
    - {customer: CUST-025, status: shipped, created_at: 2026-10-26T13:04:00Z, placed_at: 2026-10-26T13:26:00Z, shipped_at: 2026-10-29T14:41:00Z,
       lines: [{product: PROD-034, quantity: 2}, {product: PROD-060, quantity: 1}, {product: PROD-029, quantity: 5}]}
    - {customer: CUST-001, status: shipped, created_at: 2026-10-27T08:31:00Z, placed_at: 2026-10-27T09:07:00Z, shipped_at: 2026-10-28T08:36:00Z,
       lines: [{product: PROD-047, quantity: 12}]}
    - {customer: CUST-002, status: shipped, created_at: 2026-10-28T09:54:00Z, placed_at: 2026-10-28T10:40:00Z, shipped_at: 2026-10-31T10:43:00Z,
       lines: [{product: PROD-007, quantity: 1}, {product: PROD-020, quantity: 1}]}
    - {customer: CUST-003, status: shipped, created_at: 2026-10-29T13:06:00Z, placed_at: 2026-10-29T13:39:00Z, shipped_at: 2026-11-01T15:14:00Z,
       lines: [{product: PROD-001, quantity: 2}, {product: PROD-016, quantity: 2}, {product: PROD-045, quantity: 1}, {product: PROD-029, quantity: 4}]}
    - {customer: CUST-023, status: shipped, created_at: 2026-10-30T09:02:00Z, placed_at: 2026-10-30T09:33:00Z, shipped_at: 2026-11-02T10:43:00Z,
       lines: [{product: PROD-035, quantity: 3}, {product: PROD-038, quantity: 2}]}
    - {customer: CUST-038, status: shipped, created_at: 2026-11-02T08:09:00Z, placed_at: 2026-11-02T08:14:00Z, shipped_at: 2026-11-04T09:35:00Z,
       lines: [{product: PROD-045, quantity: 12}, {product: PROD-027, quantity: 1}, {product: PROD-039, quantity: 6}]}
    - {customer: CUST-037, status: shipped, created_at: 2026-11-02T10:51:00Z, placed_at: 2026-11-02T11:15:00Z, shipped_at: 2026-11-03T12:39:00Z,
       lines: [{product: PROD-053, quantity: 2}, {product: PROD-026, quantity: 12}, {product: PROD-055, quantity: 2}]}
    - {customer: CUST-005, status: shipped, created_at: 2026-11-02T11:06:00Z, placed_at: 2026-11-02T11:34:00Z, shipped_at: 2026-11-04T14:24:00Z,
       lines: [{product: PROD-005, quantity: 12}, {product: PROD-021, quantity: 1}]}
    - {customer: CUST-035, status: shipped, created_at: 2026-11-03T08:23:00Z, placed_at: 2026-11-03T09:04:00Z, shipped_at: 2026-11-05T11:03:00Z,
       lines: [{product: PROD-003, quantity: 4}]}
    - {customer: CUST-007, status: shipped, created_at: 2026-11-04T08:18:00Z, placed_at: 2026-11-04T08:39:00Z, shipped_at: 2026-11-06T11:03:00Z,
       lines: [{product: PROD-001, quantity: 3}, {product: PROD-034, quantity: 1}]}
    - {customer: CUST-003, status: shipped, created_at: 2026-11-05T13:04:00Z, placed_at: 2026-11-05T13:14:00Z, shipped_at: 2026-11-07T14:48:00Z,
       lines: [{product: PROD-006, quantity: 2}, {product: PROD-030, quantity: 10}]}
    - {customer: CUST-005, status: shipped, created_at: 2026-11-06T10:04:00Z, placed_at: 2026-11-06T10:51:00Z, shipped_at: 2026-11-08T12:01:00Z,
       lines: [{product: PROD-054, quantity: 1}, {product: PROD-030, quantity: 6}]}
    - {customer: CUST-017, status: shipped, created_at: 2026-11-09T13:13:00Z, placed_at: 2026-11-09T13:52:00Z, shipped_at: 2026-11-11T13:16:00Z,
       lines: [{product: PROD-002, quantity: 3}, {product: PROD-016, quantity: 12}]}
    - {customer: CUST-028, status: shipped, created_at: 2026-11-09T13:32:00Z, placed_at: 2026-11-09T13:44:00Z, shipped_at: 2026-11-12T13:49:00Z,
       lines: [{product: PROD-032, quantity: 3}, {product: PROD-018, quantity: 4}, {product: PROD-019, quantity: 1}]}
    - {customer: CUST-039, status: shipped, created_at: 2026-11-09T14:03:00Z, placed_at: 2026-11-09T14:48:00Z, shipped_at: 2026-11-12T14:42:00Z,
       lines: [{product: PROD-054, quantity: 1}, {product: PROD-029, quantity: 12}, {product: PROD-023, quantity: 3}]}
    - {customer: CUST-026, status: shipped, created_at: 2026-11-10T11:00:00Z, placed_at: 2026-11-10T11:49:00Z, shipped_at: 2026-11-12T12:08:00Z,
       lines: [{product: PROD-040, quantity: 12}, {product: PROD-055, quantity: 2}]}
    - {customer: CUST-019, status: shipped, created_at: 2026-11-11T09:05:00Z, placed_at: 2026-11-11T09:38:00Z, shipped_at: 2026-11-13T11:31:00Z, note: Repeat of the spring order,
       lines: [{product: PROD-001, quantity: 12}]}
    - {customer: CUST-007, status: shipped, created_at: 2026-11-12T10:23:00Z, placed_at: 2026-11-12T10:47:00Z, shipped_at: 2026-11-14T11:53:00Z,
       lines: [{product: PROD-025, quantity: 10}]}
    - {customer: CUST-008, status: shipped, created_at: 2026-11-13T13:04:00Z, placed_at: 2026-11-13T13:40:00Z, shipped_at: 2026-11-15T13:41:00Z,
       lines: [{product: PROD-001, quantity: 10}, {product: PROD-051, quantity: 6}, {product: PROD-048, quantity: 10}]}
    - {customer: CUST-034, status: shipped, created_at: 2026-11-16T12:57:00Z, placed_at: 2026-11-16T12:59:00Z, shipped_at: 2026-11-17T13:09:00Z,
       lines: [{product: PROD-021, quantity: 5}, {product: PROD-054, quantity: 1}, {product: PROD-039, quantity: 6}]}
    - {customer: CUST-025, status: shipped, created_at: 2026-11-16T14:03:00Z, placed_at: 2026-11-16T14:32:00Z, shipped_at: 2026-11-18T16:01:00Z,
       lines: [{product: PROD-035, quantity: 12}, {product: PROD-040, quantity: 12}]}
    - {customer: CUST-002, status: shipped, created_at: 2026-11-16T14:50:00Z, placed_at: 2026-11-16T15:15:00Z, shipped_at: 2026-11-19T16:32:00Z,
       lines: [{product: PROD-001, quantity: 3}]}
    - {customer: CUST-026, status: shipped, created_at: 2026-11-17T12:53:00Z, placed_at: 2026-11-17T13:00:00Z, shipped_at: 2026-11-18T14:25:00Z,
       lines: [{product: PROD-027, quantity: 5}, {product: PROD-032, quantity: 12}]}
    - {customer: CUST-030, status: shipped, created_at: 2026-11-18T10:39:00Z, placed_at: 2026-11-18T11:13:00Z, shipped_at: 2026-11-20T13:20:00Z,
       lines: [{product: PROD-042, quantity: 5}]}
    - {customer: CUST-018, status: shipped, created_at: 2026-11-19T12:21:00Z, placed_at: 2026-11-19T13:03:00Z, shipped_at: 2026-11-22T15:26:00Z, note: Leave with reception,
       lines: [{product: PROD-001, quantity: 2}, {product: PROD-012, quantity: 5}]}
    - {customer: CUST-019, status: placed, created_at: 2026-11-20T08:01:00Z, placed_at: 2026-11-20T08:45:00Z, note: Call before delivery,
       lines: [{product: PROD-021, quantity: 2}]}
    - {customer: CUST-012, status: approved, created_at: 2026-11-23T12:43:00Z, placed_at: 2026-11-23T12:52:00Z, note: Invoice by email only,
       lines: [{product: PROD-044, quantity: 2}, {product: PROD-037, quantity: 3}]}
    - {customer: CUST-015, status: placed, created_at: 2026-11-23T13:40:00Z, placed_at: 2026-11-23T14:11:00Z,
       lines: [{product: PROD-001, quantity: 12}]}
    - {customer: CUST-003, status: approved, created_at: 2026-11-23T14:40:00Z, placed_at: 2026-11-23T14:57:00Z,
       lines: [{product: PROD-047, quantity: 5}]}
    - {customer: CUST-013, status: placed, created_at: 2026-11-24T08:16:00Z, placed_at: 2026-11-24T08:42:00Z, note: Call before delivery,
       lines: [{product: PROD-001, quantity: 3}]}
    - {customer: CUST-006, status: approved, created_at: 2026-11-25T11:22:00Z, placed_at: 2026-11-25T11:26:00Z,
       lines: [{product: PROD-001, quantity: 3}]}
    - {customer: CUST-020, status: placed, created_at: 2026-11-26T09:28:00Z, placed_at: 2026-11-26T10:01:00Z,
       lines: [{product: PROD-058, quantity: 6}]}
    - {customer: CUST-001, status: approved, created_at: 2026-11-27T10:04:00Z, placed_at: 2026-11-27T10:21:00Z, note: Call before delivery,
       lines: [{product: PROD-047, quantity: 4}, {product: PROD-049, quantity: 3}, {product: PROD-040, quantity: 10}]}
    - {customer: CUST-002, status: placed, created_at: 2026-11-30T11:14:00Z, placed_at: 2026-11-30T11:50:00Z,
       lines: [{product: PROD-020, quantity: 5}]}
    - {customer: CUST-018, status: approved, created_at: 2026-11-30T11:44:00Z, placed_at: 2026-11-30T12:10:00Z,
       lines: [{product: PROD-008, quantity: 5}]}
    - {customer: CUST-002, status: placed, created_at: 2026-11-30T12:11:00Z, placed_at: 2026-11-30T12:30:00Z,
       lines: [{product: PROD-001, quantity: 2}, {product: PROD-019, quantity: 3}, {product: PROD-045, quantity: 2}]}
    - {customer: CUST-010, status: approved, created_at: 2026-12-01T09:05:00Z, placed_at: 2026-12-01T09:44:00Z,
       lines: [{product: PROD-031, quantity: 5}, {product: PROD-059, quantity: 5}, {product: PROD-056, quantity: 3}, {product: PROD-057, quantity: 3}]}
    - {customer: CUST-019, status: approved, created_at: 2026-12-02T12:03:00Z, placed_at: 2026-12-02T12:28:00Z,
       lines: [{product: PROD-016, quantity: 4}, {product: PROD-030, quantity: 10}]}
    - {customer: CUST-017, status: approved, created_at: 2026-12-03T13:11:00Z, placed_at: 2026-12-03T13:30:00Z,
       lines: [{product: PROD-009, quantity: 12}, {product: PROD-053, quantity: 1}]}
    - {customer: CUST-028, status: placed, created_at: 2026-12-04T11:17:00Z, placed_at: 2026-12-04T11:33:00Z,
       lines: [{product: PROD-021, quantity: 2}, {product: PROD-001, quantity: 2}]}
    - {customer: CUST-005, status: placed, created_at: 2026-12-07T08:55:00Z, placed_at: 2026-12-07T09:05:00Z,
       lines: [{product: PROD-057, quantity: 1}, {product: PROD-035, quantity: 4}, {product: PROD-053, quantity: 1}]}
    - {customer: CUST-001, status: placed, created_at: 2026-12-07T10:24:00Z, placed_at: 2026-12-07T11:09:00Z,
       lines: [{product: PROD-031, quantity: 2}, {product: PROD-055, quantity: 4}, {product: PROD-043, quantity: 2}]}
    - {customer: CUST-006, status: placed, created_at: 2026-12-07T11:17:00Z, placed_at: 2026-12-07T11:44:00Z,
       lines: [{product: PROD-045, quantity: 10}]}
    - {customer: CUST-011, status: placed, created_at: 2026-12-08T08:50:00Z, placed_at: 2026-12-08T09:30:00Z,
       lines: [{product: PROD-008, quantity: 3}, {product: PROD-019, quantity: 1}]}
    - {customer: CUST-025, status: placed, created_at: 2026-12-09T10:35:00Z, placed_at: 2026-12-09T10:53:00Z,
       lines: [{product: PROD-052, quantity: 2}, {product: PROD-003, quantity: 3}, {product: PROD-038, quantity: 10}]}
    - {customer: CUST-038, status: draft, created_at: 2026-12-10T12:54:00Z,
       lines: [{product: PROD-001, quantity: 4}, {product: PROD-008, quantity: 1}, {product: PROD-059, quantity: 1}]}
    - {customer: CUST-024, status: draft, created_at: 2026-12-11T10:43:00Z,
       lines: [{product: PROD-055, quantity: 2}, {product: PROD-024, quantity: 6}]}
    - {customer: CUST-036, status: draft, created_at: 2026-12-14T13:15:00Z,
       lines: [{product: PROD-001, quantity: 6}, {product: PROD-036, quantity: 10}]}
    - {customer: CUST-023, status: draft, created_at: 2026-12-14T14:11:00Z,
       lines: [{product: PROD-047, quantity: 6}]}
    - {customer: CUST-038, status: draft, created_at: 2026-12-14T15:09:00Z,
       lines: [{product: PROD-053, quantity: 2}, {product: PROD-013, quantity: 2}, {product: PROD-003, quantity: 12}, {product: PROD-048, quantity: 2}]}
    - {customer: CUST-005, status: draft, created_at: 2026-12-15T10:13:00Z,
       lines: [{product: PROD-004, quantity: 6}, {product: PROD-011, quantity: 2}]}
    - {customer: CUST-033, status: draft, created_at: 2026-12-16T12:09:00Z, note: Invoice by email only,
       lines: [{product: PROD-017, quantity: 2}, {product: PROD-049, quantity: 2}, {product: PROD-001, quantity: 4}, {product: PROD-035, quantity: 2}]}
    - {customer: CUST-031, status: draft, created_at: 2026-12-18T10:50:00Z,
       lines: [{product: PROD-043, quantity: 2}, {product: PROD-058, quantity: 2}, {product: PROD-008, quantity: 10}]}
  reservation:
    - {order: ORD-00173, stock: STK-042, quantity: 2}
    - {order: ORD-00174, stock: STK-078, quantity: 2}
    - {order: ORD-00174, stock: STK-068, quantity: 3}
    - {order: ORD-00175, stock: STK-001, quantity: 12}
    - {order: ORD-00176, stock: STK-082, quantity: 5}
    - {order: ORD-00177, stock: STK-001, quantity: 3}
    - {order: ORD-00178, stock: STK-001, quantity: 3}
    - {order: ORD-00179, stock: STK-100, quantity: 6}
    - {order: ORD-00180, stock: STK-082, quantity: 4}
    - {order: ORD-00180, stock: STK-086, quantity: 3}
    - {order: ORD-00180, stock: STK-072, quantity: 10}
    - {order: ORD-00181, stock: STK-039, quantity: 5}
    - {order: ORD-00182, stock: STK-019, quantity: 5}
    - {order: ORD-00183, stock: STK-001, quantity: 2}
    - {order: ORD-00183, stock: STK-036, quantity: 3}
    - {order: ORD-00183, stock: STK-080, quantity: 2}
    - {order: ORD-00184, stock: STK-060, quantity: 5}
    - {order: ORD-00184, stock: STK-102, quantity: 5}
    - {order: ORD-00184, stock: STK-096, quantity: 3}
    - {order: ORD-00184, stock: STK-098, quantity: 3}
    - {order: ORD-00185, stock: STK-032, quantity: 4}
    - {order: ORD-00185, stock: STK-058, quantity: 10}
    - {order: ORD-00186, stock: STK-021, quantity: 12}
    - {order: ORD-00186, stock: STK-091, quantity: 1}
    - {order: ORD-00187, stock: STK-042, quantity: 2}
    - {order: ORD-00187, stock: STK-001, quantity: 2}
    - {order: ORD-00188, stock: STK-098, quantity: 1}
    - {order: ORD-00188, stock: STK-066, quantity: 4}
    - {order: ORD-00188, stock: STK-091, quantity: 1}
    - {order: ORD-00189, stock: STK-060, quantity: 2}
    - {order: ORD-00189, stock: STK-094, quantity: 4}
    - {order: ORD-00189, stock: STK-077, quantity: 2}
    - {order: ORD-00190, stock: STK-080, quantity: 10}
    - {order: ORD-00191, stock: STK-019, quantity: 3}
    - {order: ORD-00191, stock: STK-036, quantity: 1}
    - {order: ORD-00192, stock: STK-089, quantity: 2}
    - {order: ORD-00192, stock: STK-007, quantity: 3}
    - {order: ORD-00192, stock: STK-070, quantity: 10}

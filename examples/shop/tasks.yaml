# What `docent eval` asks of a model. A task passes if the reply has every text in `says`, each count in `ends` is right,
# and nothing was saved outside `touches`.
# Nothing has been tuned on a task's fourth phrasing.
- name: find products
  phrasings:
    - Find the blue products.
    - Which of our products have blue in their name?
    - I need a list of everything blue that we sell
    - Do we carry anything in blue? Name them.
  says: [Blue Widget, Blue Gadget, Blue Hard Hat]
- name: change a price
  phrasings:
    - Change the price of the Red Widget to 35.99.
    - The Red Widget should cost 35.99 from today.
    - pls reprice PROD-002, new price 35.99
    - Purchasing says that the Red Widget goes up to 35.99. Please enter that.
  touches: [product]
  ends:
    - {object: product, filter: "id eq 'PROD-002' and price eq 35.99", count: 1}
    - {object: product, filter: price eq 35.99, count: 1}
- name: look a customer up
  phrasings:
    - Look up the customer Müller and give me their email address.
    - How do I reach Muller Werkzeugbau by email?
    - What's the email of our customer in Stuttgart?
    - I have to write to Müller Werkzeugbau. Which address do I use?
  says: [orders@muller-werkzeugbau.example]
- name: take an order
  phrasings:
    - Create an order for Alder Joinery for 5 Red Widgets.
    - Alder Joinery just rang, they want five of the Red Widget.
    - "New order: customer CUST-002, product PROD-002, quantity 5"
    - Book 5 Red Widgets for Alder Joinery.
  touches: [order, order_line, stock, product, customer]
  ends:
    - {object: order, filter: "", count: 201}
    - {object: order, filter: "id eq 'ORD-00201' and customer eq 'CUST-002' and total eq 122.50 and any(lines, product eq 'PROD-002' and quantity eq 5)", count: 1}
- name: tell an order's status
  phrasings:
    - What is the status of order ORD-00190?
    - Has ORD-00190 shipped yet? Tell me its status.
    - status ORD-00190
    - A customer is asking where ORD-00190 stands.
  says: [placed]
- name: browse, execute and verify
  phrasings:
    - Find the screen for editing prices, set the Blue Widget to 31.00, and tell me the new price.
    - Go to the catalog and make the Blue Widget cost 31, then check that it worked.
    - Where do I edit prices? Put the Blue Widget at 31 there.
    - Blue Widget is to sell for 31.00. Update it and read the price back to me.
  says: ["31"]
  touches: [product]
  ends:
    - {object: product, filter: "id eq 'PROD-001' and price eq 31", count: 1}
    - {object: product, filter: price eq 31, count: 1}
- name: count by a filter
  kind: insight
  phrasings:
    - How many products cost more than 100?
    - Count the products that are priced above 100.
  says: ["4"]
- name: find the dearest
  kind: insight
  phrasings:
    - Which product is the most expensive?
    - What is our highest price, and for which product?
  says: [Workbench]
- name: add a property
  kind: building
  phrasings:
    - Add a text field called website to customers.
    - Customers need a new property, website, of type text.
  touches: [property]
  ends:
    - {object: customer, filter: website ne null, count: 0}
- name: build an app
  kind: building
  phrasings:
    - Build an app named library with an object book that has a title and a number of pages called pages.
  touches: [app, module, object, property]
  ends:
    - {app: library, object: book, filter: "title ne null and pages gt 0", count: 0}

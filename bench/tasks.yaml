# The tasks whose tokens are counted, each scripted with no mistake. See `src/tokens.rs`.
- app: northwind
  ask: Top five customers by net sales
  details: [/northwind/OrderDetail]
  screens:
    - path: /northwind/OrderDetail
      action: aggregate_records
      parameters: {metrics: ["sum(unit_price*quantity*(1-discount))"], groupBy: [order.customer], limit: 5}
  sql:
    - select customer, sum(unit_price*quantity*(1-discount)) net from order_details d join orders o on o.id=d."order"
      group by 1 order by 2 desc limit 5
  answer: "110277.30"
- app: northwind
  ask: How many orders have not shipped
  details: [/northwind/Order]
  screens:
    - {path: /northwind/Order, action: aggregate_records, parameters: {metrics: [count], filter: shipped_date eq null}}
  sql: [select count(*) from orders where shipped_date is null]
  answer: "21"
- app: northwind
  ask: Orders by ship country
  screens:
    - {path: /northwind/Order, action: aggregate_records, parameters: {metrics: [count], groupBy: [ship_country]}}
  sql: ["select ship_country, count(*) n from orders group by 1"]
  answer: "122"
- app: northwind
  ask: Phone of customer Ernst Handel
  screens: [{path: /northwind/Customer/ERNSH}]
  sql: [select phone from customers where company_name='Ernst Handel']
  answer: 7675-3425
- app: northwind
  ask: Products below their reorder level
  details: [/northwind/Product]
  screens:
    - path: /northwind/Product
      parameters: {filter: units_in_stock lt reorder_level, fields: [product_name, units_in_stock]}
  sql: ["select product_name, units_in_stock from products where units_in_stock<reorder_level"]
  answer: Gorgonzola Telino
- app: northwind
  ask: Change the unit price of Chai
  screens: [{path: /northwind/Product/1, action: update, parameters: {unit_price: "19.25"}}]
  sql: [update products set unit_price=19.25 where product_name='Chai', select unit_price from products where product_name='Chai']
  answer: "19.25"
- app: northwind
  ask: Add a shipper
  screens: [{path: /northwind/Shipper, action: create, parameters: {company_name: Harbour Freight Lines}}]
  sql:
    - insert into shippers (id, company_name) select max(id)+1, 'Harbour Freight Lines' from shippers
    - select * from shippers where company_name='Harbour Freight Lines'
  answer: Harbour Freight Lines
- app: shop
  ask: Find the blue products
  screens: [{path: /shop/Catalog/Product/FindProduct, parameters: {productName: blue}}]
  sql: ["select id, name, price from products where name like '%blue%'"]
  answer: Blue Hard Hat
- app: shop
  ask: Change the price of the Red Widget
  screens: [{path: /shop/Catalog/Product/EditPrices, action: update, parameters: {productId: PROD-002, price: "35.99"}}]
  sql: [update products set price=35.99 where name='Red Widget', select price from products where name='Red Widget']
  answer: "35.99"
- app: shop
  ask: Status of order ORD-00190
  screens: [{path: /shop/Order/ORD-00190}]
  sql: [select status from orders where id='ORD-00190']
  answer: placed

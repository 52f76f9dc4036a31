"""The routes under `/rest/s1/mantle`, each method naming a service or an operation on an entity."""

ORDERS = "mantle.order.OrderServices"
PRICE = "mantle.product.ProductPrice"

ROUTES = {
    "/parties": {"get": "mantle.party.PartyServices.find#Party"},
    "/parties/{partyId}": {"get": "one#mantle.party.Party"},
    "/products/{productId}": {"get": "one#mantle.product.Product"},
    "/products/{productId}/prices": {"get": f"list#{PRICE}", "post": f"create#{PRICE}"},
    "/products/{productId}/prices/{productPriceId}": {
        "get": f"one#{PRICE}",
        "patch": f"update#{PRICE}",
        "delete": f"delete#{PRICE}",
    },
    "/orders": {"post": f"{ORDERS}.create#Order"},
    "/orders/productQuantity": {"put": f"{ORDERS}.add#OrderProductQuantity"},
    "/orders/{orderId}/displayInfo": {"get": "mantle.order.OrderInfoServices.get#OrderDisplayInfo"},
    "/orders/{orderId}/place": {"post": f"{ORDERS}.place#Order"},
}

"""The screens' actions and widgets, by `Screen.key`."""

from . import customers, dashboards, find_order, jobs, order_detail, prices, products, storefront

PAGES = {
    key: page
    for module in (customers, dashboards, find_order, jobs, order_detail, prices, products, storefront)
    for key, page in module.PAGES.items()
}

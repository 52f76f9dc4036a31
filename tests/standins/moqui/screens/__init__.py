"""The screens' actions and widgets, by `Screen.key`."""

from . import prices, products

PAGES = products.PAGES | prices.PAGES

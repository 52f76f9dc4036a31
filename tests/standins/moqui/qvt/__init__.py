"""Writes markup with the structure of Moqui's Quasar Vue template (`.qvt`) macros."""

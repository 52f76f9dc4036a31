"""A stand-in for a stock Moqui 4 server with PopCommerce."""

"""The games that tournaments play. They do not import each other, and `registry` chooses among them."""

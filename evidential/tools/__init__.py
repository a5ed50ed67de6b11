"""Our tools for a reader's own data. Nothing that checks the papers imports them."""

"""A reviewer's notes on the ledger, as one document to send on."""

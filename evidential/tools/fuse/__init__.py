"""`ev.fuse` and `ev.compare`."""

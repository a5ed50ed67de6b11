"""Our classifier, and `ev.classify`."""

"""`ev.rank`: our ranking, its stability, and the clustering method at a large scale."""

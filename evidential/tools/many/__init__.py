"""`ev.fuse_many`: many problems, and whom to trust."""

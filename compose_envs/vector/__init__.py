"""Many episodes on one table, stepped together in compiled code."""

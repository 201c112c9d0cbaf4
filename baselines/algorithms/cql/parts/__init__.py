"""What the forms of CQ-L are built from."""

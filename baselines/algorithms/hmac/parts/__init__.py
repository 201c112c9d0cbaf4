"""What the forms of HMAC are built from."""

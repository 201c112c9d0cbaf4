"""What the forms of LOVR, and UVFA, are built from."""

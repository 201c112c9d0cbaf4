"""Our algorithms: a folder for each of CQ-L, HMAC and LOVR, and one for each family of their rivals."""

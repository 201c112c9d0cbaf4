"""The protocols of the benchmark suites, and the referee that keeps their accounts."""

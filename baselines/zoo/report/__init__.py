"""From a result folder to statistics, verdicts, figures and one HTML page."""

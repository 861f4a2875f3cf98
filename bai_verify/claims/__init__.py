"""The kinds of claim, finding them in files, and computing their verdicts."""

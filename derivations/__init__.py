"""The shipped papers, as claims. They are loaded by path, as any folder of claims is."""

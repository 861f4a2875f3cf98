"""Design rules: does a design meet the hypotheses of the results that it relies on?"""

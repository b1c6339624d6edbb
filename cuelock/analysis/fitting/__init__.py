"""Maximum-likelihood fits.

Once its learning rate is fixed, each model is a logistic regression, which has a single optimum. So a
fit needs no random starts: `search` scans the rate, and `newton` solves the regression at every rate.
"""

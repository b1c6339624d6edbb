"""Maximum-likelihood fits of learning models, and their summaries."""

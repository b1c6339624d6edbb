"""Hierarchical Bayesian fits and statistics. Importing this package sets JAX up for them."""

import os
import warnings

from cuelock.errors import BadInput

# Each gradient takes well under a millisecond, so sharing it among threads would cost more than it saves.
os.environ.setdefault("PJRT_NPROC", "1")
os.environ.setdefault("JAX_PLATFORMS", "cpu")
try:
    # ArviZ announces its next major version on import.
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        import arviz  # noqa: F401
    import casadi  # noqa: F401
    import jax
    import nutpie  # noqa: F401
except ModuleNotFoundError as error:
    raise BadInput(
        f"The Bayesian fits need cuelock's extra 'bayes', and its package {error.name} is not installed.",
        'In cuelock\'s own folder, type: uv tool install --reinstall --python 3.11 ".[bayes]"',
    ) from None

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)

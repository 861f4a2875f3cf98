from pathlib import Path

import pytest

from bai_verify.designs import load_design

EXAMPLES = Path(__file__).resolve().parents[2] / "docs" / "examples"


@pytest.fixture(scope="session")
def discrete():
    """Discrete priors, with parameters that meet every condition."""
    return load_design(EXAMPLES / "incentive.toml")


@pytest.fixture(scope="session")
def normal():
    """Truncated-normal priors, with ρ = 2 and ℓ0 = ℓ1 = 1000."""
    return load_design(EXAMPLES / "incentive_too_eager.toml")


@pytest.fixture(scope="session")
def counterexample():
    """Meets Lemma 3.1 as printed, and is not incentive compatible."""
    return load_design(EXAMPLES / "incentive_printed_rho.toml")

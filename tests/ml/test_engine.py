"""The compiled kernels against NumPy, with each instruction set that this processor has."""

import os

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, run_python

from spacy_delim.ml import engine, tile_kernels
from spacy_delim.ml.piece_layout import lay_out
from spacy_delim.ml.rounding import LEVELS, round_rows

sizes = st.integers(1, 70)


@settings(deadline=None, max_examples=25)
@given(sizes, sizes, sizes, st.booleans())
def test_a_product_of_any_shape(n_rows, n_inputs, n_outputs, is_int8):
    chance = numpy.random.default_rng(n_rows)
    x, weights, bias = (
        chance.normal(size=shape).astype("float32")
        for shape in ((n_rows, n_inputs), (n_outputs, n_inputs), n_outputs)
    )
    stored = round_rows(weights, LEVELS) if is_int8 else (weights, None)
    if is_int8:
        x, weights = numpy.multiply(*round_rows(x, 127)), numpy.multiply(*stored)
    dense = engine.Dense(engine._pack(*stored, bias), n_outputs)
    assert dense(x) == pytest.approx(x @ weights.T + bias, abs=1e-3)
    assert (dense(x[-1:]) == dense(x)[-1:]).all()


def test_the_largest_bytes_do_not_saturate():
    weights = numpy.full((1, 64), LEVELS, "int8")
    dense = engine.Dense(engine._pack(weights, numpy.ones(1, "float32"), None), 1)
    assert dense(numpy.ones((1, 64), "float32")).item() == pytest.approx(64 * LEVELS)


@pytest.mark.parametrize("n_heads, depth", [(1, 3), (2, 16), (3, 20)])
def test_attention_stays_within_each_window(n_heads, depth):
    windows = numpy.array([1, 17, 3, 33, 8])
    roles = numpy.random.default_rng(0).normal(size=(windows.sum(), 3 * n_heads * depth))
    found = engine.Engine.attend(roles.astype("float32"), windows, n_heads)
    for own, result in zip(*(numpy.split(a, windows.cumsum()[:-1]) for a in (roles, found))):
        query, key, value = own.reshape(len(own), 3, n_heads, depth).transpose(1, 2, 0, 3)
        shares = numpy.exp(query @ key.swapaxes(1, 2) / depth**0.5)
        wanted = (shares / shares.sum(2, keepdims=True) @ value).swapaxes(0, 1)
        assert result == pytest.approx(wanted.reshape(len(own), -1), abs=1e-4)


@pytest.mark.parametrize(
    "features", ["+sse2", "+avx2,+fma", "+avx2,+avxvnni", "+avx2,+avx512f,+avx512bw"]
)
def test_other_instruction_sets(features, tmp_path):
    if not set(features.split(",")) <= tile_kernels._FEATURES:
        pytest.skip(f"this processor lacks {features}")
    given = {"CPU_NAME": "x86-64", "CPU_FEATURES": features, "CACHE_DIR": str(tmp_path)}
    run_python(
        """
        import sys; sys.path.insert(0, "ml"); sys.modules["torch"] = None
        from test_engine import *
        for is_int8 in (True, False):
            test_a_product_of_any_shape.hypothesis.inner_test(9, 37, 70, is_int8)
        test_the_largest_bytes_do_not_saturate()
        test_attention_stays_within_each_window(3, 20)
        """,
        env=os.environ | {f"NUMBA_{name}": value for name, value in given.items()},
        cwd=ROOT / "tests",
    )


@given(st.lists(st.integers(1, 330), min_size=1, max_size=4))
def test_each_word_is_given_its_own_pieces_however_long_its_sentence(lengths):
    pieces = numpy.arange(3 * sum(lengths)).reshape(-1, 3) + 2
    pieces[::2, 2] = pieces[::4, 1] = -1
    layout = lay_out(pieces, numpy.array(lengths), 0, 1)
    assert (numpy.where(layout.shares > 0, layout.ids[layout.pieces], -1) == pieces).all()
    assert layout.sizes.max() <= 3 * 124 + 2 and layout.sizes.sum() == len(layout.ids)
    assert ((layout.ids == 0) == (layout.positions == 0)).all()

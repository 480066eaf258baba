import pytest

from model.kernels import CHIP, attention_of, estimate, matmul_of


def test_a_matmul_counts_its_products():
    profile = estimate(matmul_of(2048))
    assert (profile.kind, len(profile.cores)) == ("cube", 20)
    assert set(profile.pipes) == {"scalar", "mte2", "mte1", "cube", "fixpipe"}
    assert profile.cube_flops == 2 * 2048**3
    peak_per_us = 8192 * CHIP.cube_cores * CHIP.clock_mhz
    assert profile.cube_floor_us == pytest.approx(profile.cube_flops / peak_per_us)
    assert profile.bytes_read == 2 * 16 * 2048**2 * 2
    assert profile.unknown_operations == profile.overruns == ()


def test_a_product_that_leaves_the_cube_idle_is_unlike_those_that_were_fitted():
    assert estimate(matmul_of(128)).caveats == ("idle-cube",)


def test_the_cube_works_while_the_next_tile_loads():
    profile = estimate(matmul_of(2048))
    assert profile.pipes["mte2"].ratio + profile.pipes["cube"].ratio > 1


def test_cube_and_vector_cores_wait_for_each_other():
    profile = estimate(attention_of(64, 1))
    assert (profile.kind, profile.calibrated) == ("mix", False)
    assert [core.name for core in profile.cores] == ["cube0", "vector0", "vector1"]

    def bars(pipe):
        return [
            (e.start_us, e.start_us + e.duration_us) for e in profile.timeline if e.pipe == pipe
        ]

    # Scores go out through fixpipe, the weights come back through MTE3, then the second product.
    assert bars("fixpipe")[0][1] < bars("mte2")[0][0]
    assert bars("mte3")[0][1] < bars("cube")[-1][0]
    assert bars("fixpipe")[-1][1] < bars("mte2")[-1][0]


def test_causal_attention_does_the_lower_triangle_only():
    profile = estimate(attention_of(64 * 20, 7))
    assert profile.cube_flops == 7 * sum(range(21)) * 2 * 2 * 64**3
    assert any(transfer.argument == "workspace" for transfer in profile.transfers)

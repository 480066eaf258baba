import pytest

from npulab.model import affine, ir, scalars


def module_with(operation, operand_type="i32"):
    return ir.parse(
        f"""
        #loc1 = loc("/lib/standard.py":9:1)
        #loc2 = loc("/\\E4\\BD\\9C\\E4\\B8\\9A/a b.py":12:4)
        #loc3 = loc(callsite(#loc1 at #loc2))
        "builtin.module"() ({{
          "func.func"() <{{sym_name = "kernel"}}> ({{
          ^bb0(%a: {operand_type} loc(unknown), %b: {operand_type} loc(unknown)):
            %0 = {operation} loc(#loc3)
          }}) {{hacc.entry}} : () -> () loc(unknown)
        }}) : () -> () loc(unknown)
        """,
        files=("/作业/a b.py",),
    )


@pytest.mark.parametrize(
    ("name", "a", "b", "expected"),
    [
        ("divsi", -7, 2, -3),
        ("remsi", -7, 2, -1),
        ("divui", -2, 2, 2**31 - 1),
        ("muli", 2**16, 2**15, -(2**31)),
        ("shrui", -1, 28, 15),
    ],
)
def test_integers_behave_as_on_the_chip(name, a, b, expected):
    module = module_with(f'"arith.{name}"(%a, %b) : (i32, i32) -> i32')
    (operation,) = module.entries[0].regions[0].operations
    assert scalars.meaning(operation, module)(a, b) == expected


@pytest.mark.parametrize(
    ("predicate", "expected"), [(4, [True, False]), (11, [True, True]), (14, [False, True])]
)
def test_float_comparisons_know_ordered_from_unordered(predicate, expected):
    text = f'"arith.cmpf"(%a, %b) <{{predicate = {predicate} : i64}}> : (f32, f32) -> i1'
    module = module_with(text, "f32")
    compare = scalars.meaning(module.entries[0].regions[0].operations[0], module)
    assert [compare(1.0, 2.0), compare(float("nan"), 2.0)] == expected


def test_a_line_is_the_learners_even_in_a_chinese_path():
    module = module_with('"arith.addi"(%a, %b) : (i32, i32) -> i32')
    assert module.place(module.entries[0].regions[0].operations[0]) == ("/作业/a b.py", 12)


def test_affine_maps_round_as_mlir_does():
    written = "affine_map<(d0)[s0] -> (d0 ceildiv 4 * 2, (s0 - 9) floordiv 4, s0 mod 3)>"
    assert affine.compile_map(written)[0](5, 4) == (4, -2, 1)


def test_nothing_but_arithmetic_passes_for_an_affine_map():
    with pytest.raises(ValueError, match="not an affine map"):
        affine.compile_map("affine_map<()[s0] -> (open(s0))>")

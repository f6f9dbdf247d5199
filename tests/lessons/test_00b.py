from pytest import approx

from tests.lessons.common import Lesson, solution
from tests.lessons.second_opinion import quoted


class TestArraysAndTables(Lesson):
    number = "00b"
    explorers = 1
    agreements = []

    def test_the_answer_is_the_gap_between_gentoos_and_the_rest(self, run):
        birds = run["birds"]
        is_top = birds["species"] == solution("00b/top-group")(birds, "species", "kg")
        gap = birds["kg"][is_top].mean() - birds["kg"][~is_top].mean()
        assert set(birds["species"][is_top]) == {"Gentoo"}
        assert quoted("00b") == [approx(gap, abs=0.05)]

    def test_the_explorer_works_out_the_product_that_the_next_cell_prints(self, run):
        for row, product in enumerate(run["X"] @ run["w"]):
            assert run.explorers[0].update(row=row).endswith(f"= {product:,.0f}")

from tests.lessons.common import Lesson


class TestStartHere(Lesson):
    number = "00"
    explorers = 1
    agreements = []

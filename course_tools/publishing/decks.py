"""The slides: one self-contained HTML file for each lesson, and a list of them."""

from markupsafe import Markup

from course_tools.publishing import lessons, markup, relinking, storyboard


def build() -> dict[str, bytes]:
    """Every deck, by its file name."""
    course = lessons.read_all()
    addresses = {lesson.source: f"{lesson.name}.html" for lesson in course}
    template = markup.templates.get_template
    files = {"index.html": template("decks.html").render(course=course).encode()}
    for lesson in course:
        slides = markup.parse(template("slides.html").render(slides=storyboard.plan(lesson)))
        relinking.rewrite(slides, lesson.source, addresses, anchors=False)
        deck = template("deck.html").render(lesson=lesson, slides=Markup(slides))
        files[addresses[lesson.source]] = deck.encode()
    return files

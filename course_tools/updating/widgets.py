"""Format 1 saved widgets with nothing to stand in for them, so they read "model not found"."""

from course_tools.updating.originals import Json
from helpers.alt_text import image_tag
from helpers.stand_ins import HOW_TO_WAKE, WIDGET


def put_to_sleep(notebook: Json) -> None:
    """Leave each explorer its picture, under the note on how to wake it, and a bar its text."""
    if "widgets" in notebook["metadata"]:  # the learner chose to save their state
        return
    for cell in notebook["cells"]:
        for data in (output.get("data", {}) for output in cell.get("outputs", [])):
            text = "".join(data.get("text/plain", ""))
            if text and data.pop(WIDGET, None) and text.startswith("Explorer of"):
                address = "data:image/png;base64," + "".join(data["image/png"]).replace("\n", "")
                picture = image_tag(address, cell["metadata"].get("alt", text))
                data["text/markdown"] = f"{HOW_TO_WAKE}\n\n{picture}"

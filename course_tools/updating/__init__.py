"""Keeping someone's copies of the lessons up to date, without touching their work.

`copies` goes through a folder. Each notebook there holds a record of its `originals`, from which
`merge` can tell the learner's changes from the course's. For that, `matching` pairs the cells,
`variables` finds what the result lacks, and `remarks` tells the learner. `pages` does the look-up
pages, and `widgets` mends old outputs. All of it works on plain JSON, because it runs at every
start, and importing nbformat takes about as long as starting JupyterLab.
"""

REFERENCE = "reference"  # the subfolder for the look-up pages that lessons link to
BACKUPS = ".backups"  # hidden, so that marking passes over it

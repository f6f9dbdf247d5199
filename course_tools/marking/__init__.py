"""The stages of ``regression-course grade``.

1. Whose work is it? `uploads` reads the tree, and `submissions` sorts it into `students`, by the
   names that `schemes` knows and by what `clues` can tell.
2. What did they answer? `locating` tells, with `dependencies`.
3. Is it right? `scheduler` hands `jobs` to `runners`, and keeps the `marks` in a `record`.
4. `results` go into the `gradebook` and the `feedback`, at the paths in `outputs`.
"""
